// What the page may ask for. The server answers from the logs, and a static report from what it embeds.

import type { MeasurementResult } from "../../analysis/measurement-result.ts";
import type { LabelItem } from "../../calibration/labels/labelling.ts";
import type { Interval } from "../../evaluation/aggregate.ts";
import type { ErrorRecord } from "../../evaluation/errors.ts";
import type { SliceFilter } from "../../evaluation/gate.ts";
import type { MetricKind, MetricSpec } from "../../evaluation/metric.ts";
import type { Labels, Rating } from "../../evaluation/sample.ts";
import type { Usage } from "../../evaluation/usage.ts";
import type { Comparison } from "../../runlog/comparison.ts";
import type { RunHeader } from "../../runlog/format.ts";
import type { RunStatus, RunSummary } from "../../runlog/summary.ts";
import type { Json, JsonObject } from "../../values/json.ts";

export interface RunSource {
  /** A token that changes when this run does, or without a run, when any does. */
  revision(request: { run?: string | undefined }): Promise<string>;
  runs(request: object): Promise<RunList>;
  /** The `latest` finished runs, oldest first. */
  history(request: { evaluation: string; latest: number }): Promise<HistoryPoint[]>;
  run(request: { run: string }): Promise<RunView>;
  trials(request: { run: string; query: TrialQuery } & Window): Promise<TrialPage>;
  trial(request: { run: string; id: string; repeat: number }): Promise<TrialView>;
  comparison(request: RunPair): Promise<Comparison>;
  moves(request: RunPair & { metric: string; direction: Direction } & Window): Promise<MovePage>;
}

export interface LabelSource {
  labelSheet(request: object): Promise<LabelSheet>;
  labelItem(request: { id: string }): Promise<Pick<LabelItem, "input"> & Partial<Omit<LabelItem, "id" | "ratings">>>;
  rate(request: { id: string; metric: string; rating: Rating }): Promise<null>;
}

export interface LabelSheet {
  file: string;
  rater: string;
  metrics: Record<string, MetricSpec>;
  items: { id: string; ratings: Record<string, Rating> }[];
}

export type Window = { offset: number; limit: number };
type Page<T> = { total: number; items: T[] };
export type RunPair = { before: string; after: string };

/** Only a page that has lost its server says "unknown". */
export type RunState = RunStatus | "running" | "interrupted" | "unknown";

/** The run is whole and valid, so its gates were judged. */
export function hasVerdict({ state }: { state: RunState }): boolean {
  return state === "passed" || state === "failed";
}

export interface RunListing extends Pick<RunSummary, "id" | "evaluation" | "variant" | "startedAt"> {
  /** Its variant's place among the evaluation's, as written. */
  variantIndex: number;
  state: RunState;
  samples: number;
  partial?: RunSummary["partial"];
  failedGates: number;
  gates: number;
  durationMs: number | null;
}

export interface RunList {
  /** Newest first. Of variants that started at once, the one written first counts as the oldest. */
  runs: RunListing[];
  unreadable: { id: string; problem: string }[];
}

/** A finished run's means, with marks that differ between two runs when the thing that they stand for does. */
export interface HistoryPoint {
  run: RunListing;
  marks: { dataset: string; settings: string; model: string };
  metrics: Record<string, { kind: MetricKind; mean: number; interval: Interval | null; judge?: string | undefined }>;
}

export interface RunView extends Pick<RunHeader, "settings" | "gates" | "repeats" | "file" | "git"> {
  id: string;
  state: RunState;
  plannedTrials: number;
  summary: ShownSummary;
  slicesLeftOut: number;
}

export type ShownSummary = Omit<RunSummary, "path" | "worst">;

/** A trial takes the last that any measurement earns. One that only "measured" has none that `fallsShort` applies to. */
export const OUTCOMES = ["measured", "passed", "failed", "errored"] as const;
export type Outcome = (typeof OUTCOMES)[number];
export type Value = number | string | null;

/** A part of one metric's chart. A bin holds `from` but not `below`. */
export type Condition = { metric: string } & (
  | { is: number | string }
  | { from: number; below?: number }
  | { status: "ignored" | "errored" }
  | { label: number | string; score: number | string }
);

export interface TrialQuery {
  outcome?: Outcome | undefined;
  search?: string | undefined;
  where?: Condition | undefined;
  slice?: SliceFilter | undefined;
  /** A metric. Without one, the order is the dataset's. */
  sort?: string | undefined;
  descending?: boolean | undefined;
}

export interface TrialPage extends Page<TrialRow> {
  /** How many trials of each outcome meet the rest of the query. */
  outcomes: Record<Outcome, number>;
  heldOut: number;
  /** Trials that a static report had no room for. */
  leftOut: number;
}

export interface TrialRow extends Pick<TrialView, "id" | "repeat" | "outcome" | "usageValues"> {
  input: string;
  output: string;
  /** The subject's error, if it gave one in place of an output. */
  error?: string | undefined;
  measurements: Record<string, Measured>;
}

export type Measured = Pick<MeasurementResult, "status" | "value">;

/** Values are in the log's tagged encoding. */
export interface TrialView {
  id: string;
  repeat: number;
  outcome: Outcome;
  input: Json;
  output?: Json | undefined;
  expected?: Json | undefined;
  metadata?: JsonObject | undefined;
  labels?: Labels | undefined;
  messages?: Json | undefined;
  error?: ErrorRecord | undefined;
  usage?: Usage | undefined;
  /** By `usage.durationMs` and the like. */
  usageValues: Record<string, Value>;
  measurements: Record<string, MeasurementResult>;
  earlierErrors: ErrorRecord[];
}

/** For a metric with no better direction, a fall or a change of category counts as "regressed". */
export type Direction = "regressed" | "improved";

/** A sample that moved, with the repeat on each side that shows it best. */
export interface Move {
  id: string;
  before: { value: number | string; repeat: number };
  after: { value: number | string; repeat: number };
  /** When two judges are compared. */
  label?: number | string | undefined;
}

export interface MovePage extends Page<Move> {
  /** Samples that moved this way too, and aren't in `total`. */
  heldOut: number;
}
