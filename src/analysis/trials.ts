import type { Ending, Turn } from "../evaluation/conversation.ts";
import type { ErrorRecord } from "../evaluation/errors.ts";
import type { Labels, Untyped } from "../evaluation/sample.ts";
import type { TimelineEntry } from "../evaluation/timeline.ts";
import type { Message } from "../evaluation/transcript.ts";
import type { Usage } from "../evaluation/usage.ts";
import type { Blobs } from "../runlog/blobs.ts";
import type { TrialRecord } from "../runlog/format.ts";
import type { LogReader } from "../runlog/reader.ts";
import { type Json, mapEntries } from "../values/json.ts";
import { type MeasurementResult, measurementOf } from "./measurement-result.ts";
import { metricsOf } from "./metrics.ts";
import { type Rows, RunTable } from "./run-table.ts";

/** One row of a run: a call of the subject on a sample, and its measurements. */
export interface TrialResult {
  id: string;
  repeat: number;
  input: unknown;
  /** Undefined when the subject failed. */
  output: unknown;
  expected: unknown;
  metadata: Untyped;
  /** Reports count a held-out trial, but never show it. */
  holdout: boolean;
  labels?: Labels;
  /** The transcript. */
  messages?: readonly Message[];
  /** Of a conversation, even one that broke off. */
  turns?: readonly Turn[];
  ended?: Ending;
  /** The subject's model calls, turns and spans. */
  timeline?: readonly TimelineEntry[];
  usage?: Usage;
  evaluatorUsage?: Usage;
  simulatorUsage?: Usage;
  durationMs?: number;
  /** Why the subject failed. */
  error?: ErrorRecord;
  /** By metric name. Pass is 1 and fail 0; an ignored or errored measurement is null. */
  values: Readonly<Record<string, number | string | null>>;
  /** By metric name. Every metric of the run has an entry. */
  measurements: Record<string, MeasurementResult>;
  /** What went wrong in the attempts that this one superseded, oldest first. The subject's error has no metric. */
  earlierErrors: (ErrorRecord & { metric?: string })[];
}

/** The trials of a log in dataset order, decoded one at a time. */
export function* readTrials(log: LogReader): Generator<TrialResult> {
  const table = RunTable.read(log);
  yield* trialsAt(table, table.rows());
}

/** Gives a field of a stored trial. */
export type ReadField = (blobs: Blobs, field: Json | undefined) => unknown;

const decodeField: ReadField = (blobs, field) => blobs.value(field);

/** The trials in these rows, in the order given. */
export function* trialsAt(
  table: RunTable,
  rows: Rows | readonly number[],
  read = decodeField,
): Generator<TrialResult, undefined> {
  const { log } = table;
  const metrics = Object.fromEntries(metricsOf(table).metrics);
  let at = 0;
  for (const record of table.records(rows)) {
    const row = rows[at++] as number;
    const earlier = table.earlier.get(row);
    yield {
      ...decodeTrial(record, log.blobs, read),
      values: mapEntries(metrics, (metric) => metric.reading(row)),
      measurements: mapEntries(metrics, (metric) => measurementOf(record, metric, row)),
      earlierErrors: earlier ? [...log.trialsAt(earlier)].flatMap(errorsIn) : [],
    };
  }
}

/** A trial as it ends. An evaluator that errored or ignored it as a whole has one measurement, under its own name. */
export type EndedTrial = Omit<TrialResult, "values" | "earlierErrors">;

export function endedTrial(record: TrialRecord, blobs: Blobs): EndedTrial {
  const measurements = mapEntries(record.measurements, (stored): MeasurementResult => {
    const fields = typeof stored === "object" ? stored : { value: stored };
    return { status: fields.error ? "errored" : fields.value === null ? "ignored" : "scored", ...fields };
  });
  return { ...decodeTrial(record, blobs), measurements };
}

function decodeTrial(record: TrialRecord, blobs: Blobs, read = decodeField): Omit<EndedTrial, "measurements"> {
  const { id, repeat, labels, usage, evaluatorUsage, durationMs, error } = record;
  return {
    id,
    repeat,
    input: read(blobs, record.input),
    output: read(blobs, record.output),
    expected: read(blobs, record.expected),
    metadata: read(blobs, record.metadata ?? {}),
    holdout: record.holdout === true,
    ...(labels && { labels }),
    ...(record.messages !== undefined && { messages: read(blobs, record.messages) as Message[] }),
    ...(record.turns !== undefined && { turns: read(blobs, record.turns) as Turn[] }),
    ...(record.conversation?.ended && { ended: record.conversation.ended }),
    ...(record.timeline !== undefined && { timeline: read(blobs, record.timeline) as TimelineEntry[] }),
    ...(usage && { usage }),
    ...(evaluatorUsage && { evaluatorUsage }),
    ...(record.simulatorUsage && { simulatorUsage: record.simulatorUsage }),
    ...(durationMs !== undefined && { durationMs }),
    ...(error && { error }),
  };
}

export function errorsIn({ error, measurements }: TrialRecord): TrialResult["earlierErrors"] {
  if (error) return [error];
  return Object.entries(measurements).flatMap(([metric, stored]) =>
    typeof stored === "object" && stored.error ? [{ ...stored.error, metric }] : [],
  );
}
