import type { Comparison } from "../../runlog/comparison.ts";
import type { RunSummary } from "../../runlog/summary.ts";
import type { RunTable } from "../run-table.ts";
import { compareWithFirst } from "./compare-runs.ts";
import { isAboutBaseline } from "./why-not-compare.ts";

export interface FinishedRun {
  readonly table: RunTable;
  readonly summary: RunSummary;
}

/** Each later variant of one evaluation against the first. A shard, or a run with unsound figures, isn't compared. */
export function compareVariants(runs: readonly FinishedRun[]): Comparison[] {
  const sound = runs.filter(
    ({ table, summary }) => !table.header.selection.shard && summary.problems.every(isAboutBaseline),
  );
  return sound.length > 1 && sound[0] === runs[0] ? compareWithFirst(sound.map(({ table }) => table)) : [];
}
