import { readFileSync } from "node:fs";
import { mapEntries } from "../../values/json.ts";
import type { EmbeddedTrial } from "../shared/report-data.ts";
import type { TrialView } from "../shared/source.ts";
import type { ShownTrials } from "./shown-trials.ts";
import { filesIn } from "./stored-files.ts";

export interface Room {
  readonly trials: number;
  readonly characters: number;
}

/** One huge trial mustn't keep out the small ones after it, but a run of them means that the report is full. */
const MAX_TOO_LARGE = 20;

/** As many of the rows in `byNeed` as fit, in dataset order. Their files are added to `files`, as data URLs. */
export function embedTrials(
  trials: ShownTrials,
  byNeed: readonly (readonly number[])[],
  room: Room,
  files: Record<string, string>,
): EmbeddedTrial[] {
  const wanted = [...new Set(byNeed.flatMap((rows) => rows.slice(0, room.trials)))].slice(0, room.trials);
  const kept = new Map<number, EmbeddedTrial>();
  let [left, tooLarge, at] = [room.characters, 0, 0];
  for (const view of trials.views(wanted)) {
    const row = wanted[at++] as number;
    const trial = withColumns(trials, row, view);
    const added = [...filesIn(view, trials.table.log.blobs)].filter(({ hash }) => !(hash in files));
    const size = added.reduce((sum, file) => sum + (file.size * 4) / 3, JSON.stringify(trial).length);
    if (size <= left) {
      left -= size;
      kept.set(row, trial);
      for (const { hash, path, mediaType } of added)
        files[hash] = `data:${mediaType};base64,${readFileSync(path, "base64")}`;
    } else if (++tooLarge > MAX_TOO_LARGE) break;
  }
  return trials.rows.filter((row) => kept.has(row)).map((row) => kept.get(row) as EmbeddedTrial);
}

function withColumns(trials: ShownTrials, row: number, view: TrialView): EmbeddedTrial {
  const keys = [...trials.table.header.sliceBy, "holdout"];
  return {
    ...view,
    kind: trials.kind(row),
    slices: Object.fromEntries(keys.map((key) => [key, trials.sliceValues(key, row)])),
    pairs: view.labels ? mapEntries(trials.metrics, ({ name }) => trials.pair(name, row)) : {},
  };
}
