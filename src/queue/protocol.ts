// What a coordinator and its workers send each other.
//
// A sitting is one coordinator's attempt at one evaluation, and a shift is one worker's part in a sitting. The
// coordinator announces its `Terms`, keeps renewing its `Orders`, and queues batches of `Assignment`s. Each shift
// answers with `Report`s, whose lines the coordinator alone writes into the logs.

import type { MetricSpec } from "../evaluation/metric.ts";
import type { Prices } from "../evaluation/prices.ts";
import type { StopReason } from "../execution/fault.ts";
import type { RunHeader } from "../runlog/format.ts";
import type { EarlierAttempt } from "../runner/job.ts";
import type { PaceOptions } from "../runner/step-runners.ts";
import type { Parcel } from "./parcel.ts";

/** What a coordinator asks of workers for one evaluation. Elsewhere, a `run` is a place in `headers`. */
export interface Terms extends PaceOptions {
  readonly version: string;
  readonly headers: readonly [RunHeader, ...RunHeader[]];
  readonly cache: boolean;
  readonly prices: Prices | undefined;
  readonly maxCost: number | undefined;
}

/** Begun trials may finish, may finish only if they need no further request, or end at once. */
export type Ending = "drain" | "stop" | "abort";

/** Which runs have halted, and whether to end. They expire when the coordinator dies. */
export interface Orders {
  readonly halted: readonly number[];
  readonly ending?: Ending | undefined;
}

/** A trial as it travels. The worker has the sample already, though perhaps at another index. */
export interface Assignment {
  readonly run: number;
  readonly id: string;
  readonly index: number;
  readonly repeat: number;
  /** For a trial whose subject has already answered. */
  readonly stored?: { readonly text: string; readonly files: readonly Parcel[]; readonly earlier: EarlierAttempt };
}

/** Repeated in every report, so that none of it is lost with Redis's data. */
export interface ShiftState {
  /** Names one worker's stay on one sitting. */
  readonly shift: string;
  /** For people: the host and process. */
  readonly worker: string;
  status: "checking" | "queued" | "working" | "left";
  refusal?: string;
  stopped?: StopReason | undefined;
  readonly metrics: [run: number, name: string, spec: MetricSpec][];
  readonly problems: [run: number, problem: StopReason][];
}

/** What has happened since a worker's last report. */
export interface News {
  /** The ids of batches. */
  readonly took: string[];
  readonly spent: [cost: number | null, model: string][];
  readonly files: [run: number, file: Parcel][];
  readonly lines: [run: number, line: string][];
  /** The key of every trial that the worker still means to finish. */
  holding?: string[];
}

export interface Report extends Readonly<ShiftState>, Readonly<News> {
  /** Counts up within a shift. A report may arrive twice after a reconnection. */
  readonly serial: number;
}

/** Where a run's results gather, for a coordinator that resumes it. */
export interface Bookmark {
  readonly sitting: string;
  readonly run: number;
  /** The size of the log when the sitting began. */
  readonly offset: number;
}

export function trialKey(run: number, { id, repeat }: { id: string; repeat: number }): string {
  return `${run} ${repeat} ${id}`;
}
