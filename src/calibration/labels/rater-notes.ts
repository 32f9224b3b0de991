import { existsSync } from "node:fs";
import type { Labels, Rating } from "../../evaluation/sample.ts";
import type { TrialRecord } from "../../runlog/format.ts";
import type { LogReader } from "../../runlog/reader.ts";
import { valuesOf } from "./draw-labels.ts";
import { ratedHash } from "./drawn.ts";
import { defaultLabelsPath, readLabelRows } from "./labels-file.ts";
import { answersIn } from "./ratings.ts";

export interface RaterNote {
  readonly metric: string;
  readonly rater: string;
  /** Null when the rater left only a note. */
  readonly rating: Rating;
  readonly note: string;
}

export interface RaterNotes {
  /** The notes on this very output: the same input, output, expected value and transcript, from whichever run. */
  of(trial: TrialRecord): RaterNote[];
}

/**
 * What raters wrote about a run's outputs, in its labels file or, for recorded samples, in the samples' own labels.
 * The default labels file may be absent. Throws a `RefusalError` when a file can't be read.
 */
export function notesOfRun(log: LogReader, labelsPath?: string): RaterNotes {
  const path = labelsPath ?? defaultLabelsPath(log.header);
  const byOutput = new Map<string, RaterNote[]>();
  for (const { labels, values } of labelsPath !== undefined || existsSync(path)
    ? readLabelRows(path, Object.keys(log.header.metrics))
    : []) {
    const notes = notesIn(labels);
    const hash = ratedHash(values);
    if (notes.length > 0) byOutput.set(hash, [...(byOutput.get(hash) ?? []), ...notes]);
  }
  return {
    of(trial) {
      const inFile = byOutput.size > 0 ? byOutput.get(ratedHash(valuesOf(log, trial))) : undefined;
      return inFile ?? notesIn(trial.labels);
    },
  };
}

function notesIn(labels: Labels = {}): RaterNote[] {
  return Object.entries(labels).flatMap(([metric, label]) =>
    [...answersIn(label)]
      .filter(([, { note }]) => note !== "")
      .map(([rater, answer]) => ({ metric, rater, ...answer })),
  );
}
