import { basename } from "node:path";
import type { Labelling } from "../calibration/labels/labelling.ts";
import { RefusalError } from "../evaluation/errors.ts";
import { filesIn, type StoredFile } from "./logs/stored-files.ts";
import type { LabelSource } from "./shared/source.ts";

/** Answers the labelling page. `offer` is told of each file in an item that was shown. */
export function labelSource(labelling: Labelling, offer: (file: StoredFile) => void): LabelSource {
  const { path, rater, metrics, blobs } = labelling;
  return {
    labelSheet: async () => ({
      file: basename(path),
      rater,
      metrics,
      items: labelling.items().map(({ id, ratings }) => ({ id, ratings })),
    }),

    async labelItem({ id }) {
      const item = labelling.items().find((candidate) => candidate.id === id);
      if (!item) throw new RefusalError(`${path} has no row "${id}".`);
      const fields = [item.input, item.output, item.expected, item.metadata, item.messages].map((it) => blobs.json(it));
      const [input = null, output, expected, metadata, messages] = fields;
      const values = { input, output, expected, metadata, messages };
      for (const file of filesIn(values, blobs)) offer(file);
      return values;
    },

    async rate({ id, metric, rating }) {
      labelling.rate(id, metric, rating);
      return null;
    },
  };
}
