import { compareVariants, type FinishedRun } from "../analysis/compare/compare-variants.ts";
import type { Comparison, RaceResult } from "../runlog/comparison.ts";
import type { Remark, RunSummary } from "../runlog/summary.ts";

export interface Outcome {
  readonly runs: readonly RunSummary[];
  /** Each later variant against the first. */
  readonly comparisons: readonly Comparison[];
  /** With `--pick-best`. */
  readonly best?: RaceResult | undefined;
  /** Why some evaluation was never begun. */
  readonly stopped?: Remark | undefined;
}

/** The outcome of one evaluation's runs, given in the order of their variants. */
export function outcomeOf(runs: readonly FinishedRun[]): Outcome {
  return { runs: runs.map(({ summary }) => summary), comparisons: compareVariants(runs) };
}

export function joinOutcomes(outcomes: readonly Outcome[]): Outcome {
  return {
    runs: outcomes.flatMap(({ runs }) => runs),
    comparisons: outcomes.flatMap(({ comparisons }) => comparisons),
    best: outcomes.find(({ best }) => best)?.best,
  };
}
