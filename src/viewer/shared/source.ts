// What the page may ask for. The server answers from the logs, and a static report from what it embeds.

import type { MoveSide } from "../../analysis/compare/moved-samples.ts";
import type { MeasurementResult } from "../../analysis/measurement-result.ts";
import type { ConversationFacts } from "../../evaluation/conversation.ts";
import type { ErrorRecord } from "../../evaluation/errors.ts";
import type { SliceFilter } from "../../evaluation/gate.ts";
import type { Labels } from "../../evaluation/sample.ts";
import type { Usage } from "../../evaluation/usage.ts";
import type { RunListing as Listing } from "../../reporters/run-listing.ts";
import type { Comparison } from "../../runlog/comparison.ts";
import type { Explanation, FailureKind } from "../../runlog/explanation.ts";
import type { RunHeader } from "../../runlog/format.ts";
import type { MetricSummary, RunSummary } from "../../runlog/summary.ts";
import type { Json, JsonObject } from "../../values/json.ts";
import type { OptimizationListing, OptimizationView } from "./optimization-view.ts";

export interface RunSource {
  /** A token that changes when this run does, or without a run, when any does. */
  revision(request: { run?: string | undefined }): Promise<string>;
  runs(request: object): Promise<RunList>;
  /** The `latest` finished runs, oldest first. */
  history(request: { evaluation: string; latest: number }): Promise<HistoryPoint[]>;
  run(request: { run: string }): Promise<RunView>;
  trials(request: { run: string; query: TrialQuery } & Window): Promise<TrialPage>;
  trial(request: { run: string; id: string; repeat: number }): Promise<TrialView>;
  kinds(request: { run: string }): Promise<ShownKinds>;
  comparison(request: RunPair): Promise<Comparison>;
  moves(request: RunPair & MoveQuery & Window): Promise<MovePage>;
  optimization(request: { id: string }): Promise<OptimizationView>;
}

export type Window = { offset: number; limit: number };
type Page<T> = { total: number; items: T[] };
export type RunPair = { before: string; after: string };

/** Only a page that has lost its server says "unknown". */
export type RunState = Listing["state"] | "unknown";

/** The run is whole and valid, so its gates were judged. */
export function hasVerdict({ state }: { state: RunState }): boolean {
  return state === "passed" || state === "failed";
}

export type RunListing = Omit<Listing, "state"> & { state: RunState };

export interface RunList {
  /** Newest first. */
  runs: RunListing[];
  unreadable: { id: string; problem: string }[];
  /** Newest first. A static report has none. */
  optimizations?: OptimizationListing[];
}

/** A finished run's figures, with marks that differ between two runs when the thing that they stand for does. */
export interface HistoryPoint {
  run: Pick<RunListing, "id" | "evaluation" | "variant" | "variantIndex" | "startedAt" | "state" | "partial">;
  /** The model is unknown in a run that called none, such as a rescored one. */
  marks: { dataset: string; settings: string; model: string | undefined };
  /** Gated ones first. */
  metrics: Record<string, PointMetric>;
  /** The subject's mean cost for a trial, and its latency. Null when unknown. Cached calls cost nothing. */
  usage: { cost: number | null; isCached: boolean; medianMs: number | null; p95Ms: number | null };
}

export interface PointMetric extends Pick<MetricSummary, "kind" | "better" | "interval" | "errored"> {
  mean: number;
  marks: { judge: string | undefined; evaluator: string | undefined };
}

export interface RunView extends Pick<RunHeader, "settings" | "gates" | "repeats" | "file" | "git"> {
  id: string;
  state: RunState;
  plannedTrials: number;
  summary: ShownSummary;
  slicesLeftOut: number;
}

/** Its gated metrics come first. */
export type ShownSummary = Omit<RunSummary, "path" | "worst">;

/** A kind's trials are asked for by its key. */
export interface ShownKinds extends Pick<Explanation, "failures" | "read" | "model"> {
  kinds: Omit<FailureKind, "ids" | "repeats" | "example">[];
}

/** A trial takes the last that any measurement earns. It is only "measured" if none of its metrics `canPass`. */
export const OUTCOMES = ["measured", "passed", "failed", "errored"] as const;
export type Outcome = (typeof OUTCOMES)[number];
export type Value = number | string | null;

/** A part of one metric's chart. A bin holds `from` but not `below`. */
export type Condition = { metric: string } & (
  | { is: number | string }
  | { from: number; below?: number }
  | { status: "ignored" | "errored" }
  | { fails: true }
  | { label: number | string; score: number | string }
);

export interface TrialQuery {
  outcome?: Outcome | undefined;
  search?: string | undefined;
  where?: Condition | undefined;
  slice?: SliceFilter | undefined;
  /** The key of a kind of failure. */
  kind?: string | undefined;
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

export interface TrialRow extends Pick<TrialView, "id" | "repeat" | "outcome" | "failedMetrics" | "usageValues"> {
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
  /** The metrics that errored or fell short. */
  failedMetrics: string[];
  input: Json;
  output?: Json | undefined;
  expected?: Json | undefined;
  metadata?: JsonObject | undefined;
  labels?: Labels | undefined;
  messages?: Json | undefined;
  turns?: Json | undefined;
  timeline?: Json | undefined;
  conversation?: ConversationFacts | undefined;
  error?: ErrorRecord | undefined;
  usage?: Usage | undefined;
  simulatorUsage?: Usage | undefined;
  /** By `usage.durationMs` and the like. */
  usageValues: Record<string, Value>;
  measurements: Record<string, MeasurementResult>;
  earlierErrors: ErrorRecord[];
}

/** For a metric with no better direction, a fall or a change of category counts as "regressed". */
export type Direction = "regressed" | "improved";

export interface MoveQuery {
  metric: string;
  direction: Direction;
  slice?: SliceFilter | undefined;
}

/** A sample that moved, with the repeat on each side that shows it best. */
export interface Move {
  id: string;
  before: Omit<MoveSide, "row">;
  after: Omit<MoveSide, "row">;
  /** When two judges are compared. */
  label?: number | string | undefined;
}

export interface MovePage extends Page<Move> {
  /** Samples that moved this way too, and aren't in `total`. */
  heldOut: number;
}
