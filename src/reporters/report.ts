import type { Comparison, RaceResult } from "../runlog/comparison.ts";
import type { RunStatus, RunSummary } from "../runlog/summary.ts";

/** What a command came to. `--json` prints this, and every other format is drawn from it. */
export interface Report {
  /** The worst of the runs and of `unchanged`. It is "invalid" when the command was refused or stopped. */
  readonly status: RunStatus;
  /** Why the command was refused, or ran less than it was asked to. */
  readonly error?: string | undefined;
  readonly runs: readonly RunSummary[];
  /** Each later variant against the first. */
  readonly comparisons: readonly Comparison[];
  /** With `--pick-best`. */
  readonly best?: RaceResult | undefined;
  /** The comparisons are what was asked for, so a page opens on them. */
  readonly isComparison?: boolean;
  /** Calibrations that weren't run again. Their recorded verdicts count in `status`. */
  readonly unchanged?: readonly UnchangedCalibration[] | undefined;
}

export interface UnchangedCalibration {
  readonly evaluation: string;
  readonly status: "passed" | "failed";
}
