import { unknownUsage } from "../evaluation/usage.ts";
import type { OutputRecord } from "../runlog/format.ts";
import type { Job } from "../runner/job.ts";
import type { OpenRun } from "../runner/open-run.ts";

const UNREPORTED = { name: "AbortError", message: "its worker's report never came, so what it spent is unknown" };

export interface UnreportedAttempt {
  readonly job: Job;
  /** The subject's answer, if it has come ahead of the measurements. */
  readonly output?: OutputRecord;
  /** When it was last handed out, by `performance.now()`. */
  readonly sentAt: number;
}

/**
 * Logs an attempt that a worker may have paid for and never reported, as a cancelled one is logged. The run's total
 * tokens and cost are then unknown, after a resume or a merge too.
 */
export function logUnknownSpending(run: OpenRun, { job, output, sentAt }: UnreportedAttempt): void {
  const hasAnswer = output || job.earlier || run.plan.header.recorded;
  const record: OutputRecord = {
    type: "output",
    id: job.sample.id,
    index: job.sample.index,
    repeat: job.repeat,
    input: null,
    // Its own duration keeps the next attempt's line from taking its place.
    durationMs: performance.now() - sentAt,
    usage: hasAnswer ? undefined : unknownUsage(0),
    evaluatorUsage: unknownUsage(0),
    simulatorUsage: hasAnswer || !run.plan.header.simulator ? undefined : unknownUsage(0),
    error: UNREPORTED,
    measurements: {},
  };
  // A resume goes on from a trial's last line, so that must be the one with the answer.
  for (const line of output ? [record, output] : [record]) run.write(line);
}
