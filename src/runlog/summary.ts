import type { CountTable, Estimate, Interval } from "../evaluation/aggregate.ts";
import type { ConversationSummary } from "../evaluation/conversation.ts";
import type { Gate, SliceFilter } from "../evaluation/gate.ts";
import type { MetricKind, MetricSpec } from "../evaluation/metric.ts";
import type { Usage } from "../evaluation/usage.ts";
import type { Description } from "../stats/describe.ts";
import type { OpenInterval } from "../stats/interval.ts";
import type { JsonObject } from "../values/json.ts";
import type { Agreement, JudgeStanding } from "./agreement.ts";
import type { Comparison } from "./comparison.ts";

export type RunStatus = "passed" | "failed" | "invalid";

/** Something to tell the user. `code` is stable, in kebab case; `message` says what to do. */
export interface Remark {
  code: string;
  message: string;
}

/** `scored`, `ignored` and `errored` add up to the number of trials. An aggregate of nothing is null. */
export interface MetricSummary extends Omit<MetricSpec, "kind">, Omit<Description, "count"> {
  kind: MetricKind;
  scored: number;
  ignored: number;
  errored: number;
  /** The 95% interval of the mean, clustered by input. */
  interval: Interval | null;
  /** By p: 5, 25, 75, 95, 99 and any that a gate names. */
  percentiles: Record<string, number>;
  /** By p, the median's 50 included: the percentile's 95% interval. An end that takes more samples is null. */
  percentileIntervals?: Record<string, OpenInterval>;
  /** At most 12 bins, lowest first. A bin whose ends are equal holds one exact value. */
  histogram: { from: number; to: number; count: number }[];
  /** Counts by name, for a category metric. */
  categories?: Record<string, number>;
  /** With repeats, on pass/fail, by k. */
  passAll?: Record<string, number | null>;
  passAny?: Record<string, number | null>;
  /** Samples that both passed and failed across repeats: how many, and the first ids. */
  flaky?: { count: number; ids: string[] };
  /** For a pairwise judge's win rate. */
  pairwise?: { wins: number; ties: number; losses: number };
  /** For a panel of judges: how many trials it judged, and on how many its members differed. */
  panel?: { judged: number; split: number };
  /** With labels. */
  agreement?: Agreement;
  /** From `plumbline report --labels`: the mean corrected for the judge's bias, and how many labels it rests on. */
  corrected?: { mean: number; interval: Interval; labels: number; skipped?: number };
  /** For a judged metric: how far its judge can be trusted. */
  calibration?: JudgeStanding;
}

export type SliceMetric = Pick<
  MetricSummary,
  "scored" | "ignored" | "errored" | "mean" | "interval" | "categories" | "agreement"
>;

export interface SliceSummary {
  slice: SliceFilter;
  samples: number;
  trials: number;
  metrics: Record<string, SliceMetric>;
  /** The metrics on which this slice is significantly worse than the rest of the run. */
  worse?: string[];
}

export interface GateResult {
  description: string;
  /** The figure that was judged. Null when there is none, which makes the run invalid. */
  value: number | null;
  /** No gate passes in an invalid run. */
  passed: boolean;
  /** Why it failed or what it left out, where the value alone doesn't say. */
  detail?: string;
  gate: Gate;
}

/** What one metric said of a trial. The subject's error has no metric. */
export interface Reason {
  metric?: string;
  /** The part of the trial that errored, such as "simulated user", where it isn't the subject. */
  culprit?: string;
  text: string;
  errored: boolean;
}

/** One of the few trials that a report shows. Never a held-out one. */
export interface WorstTrial {
  id: string;
  repeat: number;
  /** Shortened, as text. */
  input: string;
  output?: string;
  expected?: string;
  /** At most four. */
  reasons: Reason[];
  /** The tool calls made, shortened, step by step. */
  path?: string[];
  /** When it stands for a kind of failure: `count` of the `read` failures are like it, and the run has `failures`. */
  kind?: { count: number; read: number; failures: number };
}

/** The figures of one run. The terminal, CI reports and the viewer all show this. */
export interface RunSummary {
  id: string;
  /** Where the log lies. */
  path: string;
  evaluation: string;
  variant: string;
  status: RunStatus;
  samples: number;
  trials: number;
  /** Trials whose subject or any evaluator errored. */
  errored: number;
  info: JsonObject;
  startedAt: string;
  durationMs: number;
  /** Present when the run covers only part of the dataset. `reason` reads like "--limit 10" or "stopped early". */
  partial?: { samples: number; of: number; reason: string };
  /** The kind of search that the run was a candidate of. */
  search?: "race" | "optimize";
  metrics: Record<string, MetricSummary>;
  /** The subject's `durationMs`, `tokens` and `cost` per trial. Gates name them `usage.cost` and so on. */
  usageMetrics: Record<string, MetricSummary>;
  aggregates: Record<string, Estimate>;
  /** Tables that aggregates returned. */
  tables?: Record<string, CountTable>;
  slices: SliceSummary[];
  gates: GateResult[];
  /** `simulator` is present when a simulated user made calls. */
  usage: { subject: Usage; evaluators: Usage; simulator?: Usage };
  /** Present when the subject is a conversation. */
  conversations?: ConversationSummary;
  /** Why the run is invalid. Empty exactly when it isn't. */
  problems: Remark[];
  warnings: Remark[];
  notes: Remark[];
  worst: WorstTrial[];
  /** The change against the baseline, when there is one. */
  baseline?: Comparison;
  /** In watch mode, the change against the run before. */
  previous?: Comparison;
}
