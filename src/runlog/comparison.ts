import type { Interval } from "../evaluation/aggregate.ts";
import type { MetricKind } from "../evaluation/metric.ts";
import type { Remark, WorstTrial } from "./summary.ts";

export type Verdict = "better" | "worse" | "changed" | "inconclusive";

/** A figure over the paired samples in each run, and the second less the first. */
export interface Shift {
  before: number | null;
  after: number | null;
  difference: number | null;
  /** The 95% interval of the difference. */
  interval: Interval | null;
}

/** The change in a metric's mean. If its judge changed, the means are null, and all else is about `kappa`. */
export interface MetricComparison extends Shift {
  kind: MetricKind;
  better?: "higher" | "lower";
  /** For a category metric, the figures are the share of this category: the one that moved most surely. */
  category?: string;
  pValue: number | null;
  adjustedPValue: number | null;
  /** How many samples moved each way. With no direction declared, a rise counts as improved. */
  improved: number;
  regressed: number;
  verdict: Verdict;
  /** No sample moved, and none newly errored. The verdict is then "inconclusive", and reports say "unchanged". */
  unchanged?: true;
  /** How many trials errored in the second run alone. With a direction they count as the worst score, and as regressions. */
  newErrors?: number;
  /** How many samples this metric scored in both runs. */
  paired: number;
  /** The samples that moved most each way, at most 20 and never held-out ones. */
  improvedIds: string[];
  regressedIds: string[];
  /** When inconclusive: the smallest change that this dataset could detect. */
  detectable?: number;
  /** When inconclusive, but with an adjusted p-value under 0.2: about how many samples would show the change, if it is real. */
  samplesNeeded?: number;
  /** Its evaluator's code differs between the runs, so the change may lie in the measure. */
  evaluatorEdited?: true;
  /** Its evaluator gave one sample and output different scores in the two runs: it has changed, or isn't deterministic. */
  evaluatorInconsistent?: true;
  /** The change on the held-out samples alone. */
  holdout?: Shift;
  /** With labels: the change in agreement with them. */
  kappa?: Shift & { weighting: "plain" | "linear" | "quadratic" };
}

export interface RunReference {
  id: string;
  evaluation: string;
  variant: string;
}

/** One thing that differs between the runs. */
export interface Change {
  kind: "variant" | "info" | "source" | "dataset" | "judge" | "simulator" | "evaluator" | "servedModel";
  description: string;
  /** Of each long text or file in it whose two versions could be had. */
  diffs?: TextDiff[];
}

/** How a text changed, such as a prompt. */
export interface TextDiff {
  /** "setting prompt", "info prompt" or a file's path. */
  name: string;
  /** Each starts with "-", "+" or a space, as in a unified diff. "…" stands for unchanged lines between two parts. */
  lines: string[];
  /** How many more lines the diff has. */
  leftOut: number;
}

/** A trial that got worse. */
export interface RegressedTrial extends WorstTrial {
  /** Its output in the first run. When the two begin alike, both are given from just before they part. */
  before?: string;
}

/** The samples that got worse on any metric, new errors included. */
export interface Regressions {
  count: number;
  /** How many of them are held out, and never shown. */
  heldOut: number;
  /** At most five, of different kinds where there are several. */
  examples: RegressedTrial[];
  /** An output that `count` of the `read` samples now give, when that is at least half of them. */
  commonOutput?: { text: string; count: number; read: number };
}

/** Two runs, paired by sample id. */
export interface Comparison {
  before: RunReference;
  after: RunReference;
  /** Over all metrics. "mixed" has both a better and a worse one. Absent in comparisons stored by version 0.1. */
  verdict?: Verdict | "mixed" | "unchanged";
  /** The samples were chosen by id or by their results, so no metric is tested. */
  chosenSamples?: true;
  paired: number;
  onlyBefore: number;
  onlyAfter: number;
  /** What differs between the runs besides their scores. */
  changed: Change[];
  /** Samples in both runs whose input or expected value differs. They aren't paired. */
  changedSamples: number;
  metrics: Record<string, MetricComparison>;
  /** Left out when no sample regressed. */
  regressions?: Regressions;
  /** `usage.durationMs`, `usage.tokens` and `usage.cost`, with no verdict. A gated one is in `metrics` instead. */
  usage: Record<string, Shift>;
  /** Metrics that could not be compared, each with the reason. */
  notCompared: Record<string, string>;
  warnings: Remark[];
  notes: Remark[];
}

/** Several runs by one metric's mean over the samples that all of them scored, best first. */
export interface Ranking {
  metric: string;
  kind: MetricKind;
  paired: number;
  /** `tiedWithBest` is true of the best, and of each run that isn't significantly worse. */
  runs: (RunReference & { mean: number; tiedWithBest: boolean })[];
}

/** How `--pick-best` ended. */
export interface RaceResult {
  metric: string;
  /** The winner, or the leader so far. */
  variant: string;
  /** False when the race was stopped, or a run is invalid. Then nothing is guaranteed. */
  settled: boolean;
  /** How many samples each variant would have had, without a race. */
  samples: number;
  /** The guarantee, or why there is none. */
  message: string;
}
