import type { RunTable } from "../../analysis/run-table.ts";
import { declarationOf, evaluatorOf } from "../../evaluation/declaration.ts";
import type { Definition } from "../../evaluation/definition.ts";
import type { OutputRecord, TrialRecord } from "../../runlog/format.ts";
import type { LogReader } from "../../runlog/reader.ts";
import type { Job } from "../job.ts";
import { storedSample, withWholeSample } from "../samples/stored-sample.ts";
import { goneParts } from "./gone-state.ts";

export type Attempted = TrialRecord | OutputRecord;

/** Whether the measurements that an attempt lacks can be made without calling the subject again. */
export function outputStands(
  table: RunTable,
  record: Attempted,
  definition: Definition,
  fresh: () => Job["sample"],
): boolean {
  if (!definition.subject) return true;
  const gone = goneParts(table.log, withWholeSample(table.log, record, fresh), definition);
  if (gone.length === 0 && !record.deferred) return true;
  const measured = Object.keys(soundMeasurements(record)).map(evaluatorOf);
  const left = Object.entries(definition.evaluators).filter(([name]) => !measured.includes(name));
  if (gone.some(([field]) => field !== "fixture")) return left.length === 0;
  const mayReadFixture = (name: string): boolean =>
    !table.header.recordsReads || table.size === 0 || table.evaluators.reads(name).includes("fixture");
  // Code may look at what the subject left anywhere. A judge sees only what it reads from the trial.
  return left.every(
    ([name, evaluator]) => declarationOf(evaluator)?.calls && !(definition.setup && mayReadFixture(name)),
  );
}

/** `fresh` is the same sample from today's dataset, which has whole what the log doesn't. */
export function jobOnStoredOutput(
  log: LogReader,
  attempt: Attempted,
  definition: Definition,
  fresh: Job["sample"] | undefined,
): Job {
  const record = withWholeSample(log, attempt, () => fresh);
  const { type, repeat, reused, evaluatorUsage, reads, outputUnread, costly, verdicts, deferred, redacted } = record;
  // Only a trial's line is counted, so what an output's line spent is still to be added.
  const spent = type === "trial" ? { reused: true as const } : { reused, evaluatorUsage };
  const measurements = soundMeasurements(record);
  const measured = Object.keys(measurements).map(evaluatorOf);
  const missedNames = record.missedNames?.filter(({ evaluator }) => measured.includes(evaluator));
  const gone = goneParts(log, record, definition).filter(([field = ""]) => !(field in (fresh?.live?.fields ?? {})));
  return {
    sample: storedSample(log, record, fresh),
    repeat,
    earlier: { measurements, reads, outputUnread, costly, verdicts, missedNames, deferred, redacted, gone, ...spent },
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
