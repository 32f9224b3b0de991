// What a coordinator and its workers send each other. Each trial is one BullMQ job: its data is a `TrialJobData`, and
// its return value a `TrialJobResult`. Everywhere here, a `run` is a place in `QueueSettings.headers`.

import type { Job as BullJob } from "bullmq";
import type { MetricSpec } from "../evaluation/metric.ts";
import type { Prices } from "../evaluation/prices.ts";
import type { StopReason } from "../execution/fault.ts";
import type { OutputRecord, RunHeader, TrialRecord, UsageRecord } from "../runlog/format.ts";
import type { Job } from "../runner/job.ts";
import type { PaceOptions } from "../runner/step-runners.ts";
import type { FileIdentity } from "../values/file-ref.ts";

/** A job's lock, and a process's heartbeat, expire after this long without being renewed. */
export const LOCK_MS = 8000;
/** A trial that has lost this many workers is probably what kills them. */
export const MAX_WORKER_DEATHS = 5;
/** How long results wait in Redis for a killed coordinator to be resumed. */
export const KEEP_MS = 7 * 86_400_000;

/** What holds for every job of one queue. */
export interface QueueSettings extends PaceOptions {
  readonly version: string;
  /** Names the coordinator's command, whose queues share their judges' verdicts. */
  readonly command: string;
  readonly createdAt: number;
  readonly headers: readonly [RunHeader, ...RunHeader[]];
  /** The size of each run's log when the queue was made. */
  readonly logSizes: readonly number[];
  readonly measuresBaseline: boolean;
  readonly cache: boolean;
  readonly fresh: boolean | undefined;
  readonly prices: Prices | undefined;
  readonly maxCost: number | undefined;
}

/** Trials that have begun may finish, may finish only if they need no further request, or end at once. */
export type Ending = "finish" | "stop" | "abort";

export interface CoordinatorStatus {
  readonly queue: string;
  readonly createdAt: number;
  readonly haltedRuns: readonly number[];
  /** How often Redis has lost data since the queue was made. */
  readonly dataLosses: number;
  readonly ending?: Ending | undefined;
}

export interface WorkerStatus {
  /** For people: the host and process. */
  readonly name: string;
  /** The queue that it has joined. */
  readonly queue: string | undefined;
  /** Why it won't join, by queue. */
  readonly refusals: Readonly<Record<string, string>>;
}

export interface SerializedFile extends FileIdentity {
  readonly base64: string;
}

/** Lines for a run's log, with what they need beside them. */
export interface TrialJobResult {
  readonly records: readonly (TrialRecord | OutputRecord | UsageRecord)[];
  readonly files: readonly SerializedFile[];
  readonly metrics: Readonly<Record<string, MetricSpec>>;
}

/** A sample that holds an output already. */
export interface SerializedSample {
  /** The fields to take from the worker's own dataset. They never travel, since they may hold credentials. */
  readonly fromDataset: readonly string[];
  readonly fields: object;
  /** Whether the dataset's functions and class instances take the place of their stored forms. */
  readonly isLive: boolean;
  readonly files: readonly SerializedFile[];
}

export interface TrialJobData extends Omit<Job, "sample"> {
  readonly run: number;
  readonly id: string;
  readonly index: number;
  readonly stored?: SerializedSample | undefined;
  /** What its attempts have done so far, such as the subject's output. */
  readonly saved?: TrialJobResult;
  /** How many of its stalls `saved` accounts for. */
  readonly stalls?: number;
}

export type TrialJob = BullJob<TrialJobData, TrialJobResult>;

/** What happens on a worker outside any job. */
export type WorkerEvent =
  | { readonly type: "spent"; readonly cost: number | null; readonly model: string }
  | { readonly type: "stopped"; readonly problem: StopReason }
  | { readonly type: "halted"; readonly run: number; readonly problem: StopReason }
  /** The usage of `setup`, or a trial whose code failed after its end. */
  | { readonly type: "record"; readonly run: number; readonly record: TrialRecord | UsageRecord };

/** An event may be sent twice, under one `id`. */
export type SentEvent = WorkerEvent & { readonly id: string };

/** BullMQ keeps colons for itself. */
export function jobIdOf(run: number, { id, repeat }: { readonly id: string; readonly repeat: number }): string {
  return `${run}-${repeat}-${id.replace(/[%:]/g, encodeURIComponent)}`;
}
