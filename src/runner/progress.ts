import type { TrialFacts } from "../analysis/run-table.ts";
import { hasError } from "../runlog/has-error.ts";
import type { EvaluationPlan } from "./plan.ts";

export interface Progress {
  readonly done: number;
  readonly total: number;
  readonly errored: number;
}

/** Makes the function that is told of each finished trial, and tells `onProgress` the totals. */
export function progressCounter(
  plans: readonly EvaluationPlan[],
  onProgress: ((progress: Progress) => void) | undefined,
): (facts: TrialFacts) => void {
  if (!onProgress) return () => {};
  const total = plans.flatMap((plan) => plan.runs).reduce((sum, run) => sum + run.jobCount, 0);
  let done = 0;
  let errored = 0;
  return (facts) => {
    if (hasError(facts)) errored++;
    onProgress({ done: Math.min(++done, total), total, errored });
  };
}
