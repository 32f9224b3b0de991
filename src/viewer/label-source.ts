import { basename } from "node:path";
import type { Labelling } from "../calibration/labels/labelling.ts";
import { RefusalError } from "../evaluation/errors.ts";
import { shortHash } from "../values/hash.ts";
import { filesIn, type StoredFile } from "./logs/stored-files.ts";
import type { LabelSource } from "./shared/label-source.ts";

/** Answers the labelling page. `offer` is told of each file in an output that was shown. */
export function labelSource(labelling: Labelling, offer: (file: StoredFile) => void): LabelSource {
  const { path, rater, metrics, blobs } = labelling;
  const file = basename(path);
  const token = shortHash(JSON.stringify([path, rater, metrics]));

  function refuseOtherSheet(request: { token: string }): void {
    if (request.token === token) return;
    throw new RefusalError(
      `This tab was opened for another rater, file or question. The command now serves ${rater}, on ${file}. Reload the page to go on as ${rater}.`,
      { code: "other-sheet", data: { rater, path } },
    );
  }

  return {
    labelSheet: async () => ({ token, file, rater, metrics, items: labelling.items() }),

    async labelSections(request) {
      refuseOtherSheet(request);
      const sections = labelling.sections(request.id);
      for (const stored of filesIn({ output: sections.map(({ json }) => json) }, blobs)) offer(stored);
      return sections;
    },

    async saveAnswer(request) {
      refuseOtherSheet(request);
      labelling.answer(request.id, request.metric, request.change);
      return null;
    },
  };
}
