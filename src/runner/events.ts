import { type EndedTrial, endedTrial } from "../analysis/trials.ts";
import type { Blobs } from "../runlog/blobs.ts";
import type { TrialRecord } from "../runlog/format.ts";
import { hasError } from "../runlog/has-error.ts";
import type { RunSummary } from "../runlog/summary.ts";
import type { EvaluationPlan } from "./plan.ts";

/** What happens in a run, for custom reporters. */
export type RunEvent = RunStarted | TrialEnded | RunEnded;

interface RunStarted {
  readonly type: "run-started";
  readonly runId: string;
  readonly evaluation: string;
  readonly variant: string;
  /** How many trials are to run. */
  readonly trials: number;
}

/** It comes again for a trial whose code fails after its end, as by leaking a rejection. */
interface TrialEnded {
  readonly type: "trial-ended";
  readonly runId: string;
  /** Whether the subject or any evaluator failed. */
  readonly errored: boolean;
  readonly trial: EndedTrial;
}

interface RunEnded {
  readonly type: "run-ended";
  readonly runId: string;
  readonly summary: RunSummary;
}

export type RunListener = (event: RunEvent) => void;

/** By the name that a listener goes by if it throws. */
export type RunListeners = Readonly<Record<string, RunListener | undefined>>;

/** The trial is decoded only if it is read. */
export function trialEnded(runId: string, record: TrialRecord, blobs: Blobs): TrialEnded {
  return {
    type: "trial-ended",
    runId,
    errored: hasError(record),
    get trial() {
      return endedTrial(record, blobs);
    },
  };
}

export interface Progress {
  readonly done: number;
  readonly total: number;
  readonly errored: number;
}

/** Tells `onProgress` the totals over all these plans after each trial. */
export function progressListener(
  plans: readonly EvaluationPlan[],
  onProgress: (progress: Progress) => void,
): RunListener {
  const total = plans.flatMap((plan) => plan.runs).reduce((sum, run) => sum + run.jobCount, 0);
  let done = 0;
  let errored = 0;
  return (event) => {
    if (event.type !== "trial-ended") return;
    if (event.errored) errored++;
    onProgress({ done: Math.min(++done, total), total, errored });
  };
}
