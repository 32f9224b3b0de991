import { declarationOf, evaluatorOf } from "../../evaluation/declaration.ts";
import type { Definition } from "../../evaluation/definition.ts";
import type { OutputRecord, TrialRecord } from "../../runlog/format.ts";
import type { LogReader } from "../../runlog/reader.ts";
import type { Job } from "../job.ts";
import { storedSample } from "../samples/stored-sample.ts";

export type Attempted = TrialRecord | OutputRecord;

/** Whether the measurements that an attempt lacks can be made from its output alone. */
export function outputStands(record: Attempted, { setup, evaluators }: Definition): boolean {
  if (!record.deferred && !setup) return true;
  // Code may inspect what the subject left in the fixture, which is gone. A judge reads the output.
  const measured = Object.keys(soundMeasurements(record)).map(evaluatorOf);
  return Object.entries(evaluators).every(
    ([name, evaluator]) => measured.includes(name) || declarationOf(evaluator)?.calls,
  );
}

export function jobOnStoredOutput(log: LogReader, record: Attempted, fresh: Job["sample"] | undefined): Job {
  const { type, repeat, reused, evaluatorUsage, reads, outputUnread, costly, verdicts } = record;
  // Only a trial's line is counted, so what an output's line spent is still to be added.
  const spent = type === "trial" ? { reused: true as const } : { reused, evaluatorUsage };
  return {
    sample: storedSample(log, record, fresh),
    repeat,
    earlier: { measurements: soundMeasurements(record), reads, outputUnread, costly, verdicts, ...spent },
    verdicts,
  };
}

/** The measurements of the evaluators that gave no error. */
function soundMeasurements(record: Attempted): Attempted["measurements"] {
  const errored = Object.entries(record.measurements).filter(([, stored]) => (stored as { error?: unknown }).error);
  return withoutEvaluators(
    record,
    errored.map(([name]) => evaluatorOf(name)),
  ).measurements;
}

export function withoutEvaluators(record: Attempted, evaluators: readonly string[]): Attempted {
  const kept = Object.entries(record.measurements).filter(([name]) => !evaluators.includes(evaluatorOf(name)));
  return { ...record, measurements: Object.fromEntries(kept) };
}
