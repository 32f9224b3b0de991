import type { MetricKind, MetricSpec } from "../evaluation/metric.ts";
import type { Labels } from "../evaluation/sample.ts";
import type { RunHeader, TrialRecord } from "../runlog/format.ts";
import type { LogReader } from "../runlog/reader.ts";
import type { Drawn } from "./labels/drawn.ts";

/** What calibration reads of a run. A row is one repeat of one sample. The analysis layer's `RunTable` is one. */
export interface ScoredRun {
  readonly header: RunHeader;
  readonly log: LogReader;
  /** By the name of each measurement. */
  readonly columns: ReadonlyMap<string, unknown>;
  /** Every row, in dataset order and then by repeat. */
  rows(): Uint32Array;
  records(rows: Iterable<number>): Iterable<TrialRecord>;
  sample(row: number): number;
  repeat(row: number): number;
  id(row: number): string;
  index(row: number): number;
  heldOut(row: number): boolean;
  subjectFailed(row: number): boolean;
  labels(row: number): Labels | undefined;
  drawn(row: number): Drawn | undefined;
}

/** What calibration reads of one metric of a run. The analysis layer's `Metric` is one. */
export interface ScoredMetric {
  readonly name: string;
  readonly spec: MetricSpec & { readonly kind: MetricKind };
  readonly categories: readonly string[];
  /** Pass is 1 and fail 0. NaN unless scored. */
  value(row: number): number;
  /** As `value`, but a category is its name, and an unscored row is null. */
  reading(row: number): number | string | null;
  status(row: number): "scored" | "ignored" | "errored";
}

export interface RunWithMetrics {
  readonly table: ScoredRun;
  readonly metrics: ReadonlyMap<string, ScoredMetric>;
  /** Names the cluster of each row. */
  readonly clusters: { of(row: number): number };
}
