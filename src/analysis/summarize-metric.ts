import { isThresholdGate, type Statistic } from "../evaluation/gate.ts";
import type { MetricSummary, SliceMetric } from "../runlog/summary.ts";
import { describeSorted, sorted } from "../stats/describe.ts";
import { percentileIntervalOfSorted } from "../stats/percentile-interval.ts";
import { sum } from "../stats/sum.ts";
import { countOf, histogram } from "./histogram.ts";
import { effectiveSamples, estimateMean, type MeasuredRun } from "./measured-run.ts";
import type { Metric } from "./metric.ts";
import { summarizeRepeats } from "./repeats.ts";
import { categoryCounts, type Scores, scoresOf } from "./scores.ts";

const PERCENTILES = [5, 25, 75, 95, 99];

/** Every figure of one metric over the whole run. */
export function summarizeMetric(run: MeasuredRun, metric: Metric): MetricSummary {
  const { spec } = metric;
  const scores = scoresOf(metric, run.table.rows());
  const ascending = inAscendingOrder(metric, scores);
  const percentiles = [...PERCENTILES, ...gatedArguments(run, metric, ["percentile"])];
  const { count: _count, mean: _mean, ...description } = describeSorted(ascending, percentiles);
  return {
    ...spec,
    ...headline(run, metric, scores),
    ...description,
    ...(spec.kind === "score" && {
      percentileIntervals: percentileIntervals(ascending, [50, ...percentiles], effectiveSamples(run, scores)),
    }),
    histogram: histogram(ascending, spec),
    ...(spec.kind === "passFail" && summarizeRepeats(run, scores, gatedArguments(run, metric, ["passAll", "passAny"]))),
    ...(isWinRate(metric) && {
      pairwise: { wins: countOf(ascending, 1), ties: countOf(ascending, 0.5), losses: countOf(ascending, 0) },
    }),
    ...(spec.judge && summarizePanel(metric, scores)),
  };
}

/** The figures that a slice has too. */
export function headline(run: MeasuredRun, metric: Metric, scores: Scores): SliceMetric {
  const { ignored, errored } = scores;
  const scored = scores.values.length;
  if (metric.spec.kind === "category") {
    const categories = Object.fromEntries(categoryCounts(metric, scores));
    return { scored, ignored, errored, mean: null, interval: null, categories };
  }
  const { value, interval } = estimateMean(run, scores, metric.spec.range);
  return { scored, ignored, errored, mean: value, interval };
}

function percentileIntervals(ascending: Float64Array, percentiles: readonly number[], samples: number) {
  return Object.fromEntries(percentiles.map((p) => [p, percentileIntervalOfSorted(ascending, p, samples)]));
}

function inAscendingOrder({ spec }: Metric, { values }: Scores): Float64Array {
  if (spec.kind === "category") return new Float64Array();
  return spec.kind === "passFail"
    ? new Float64Array(values.length).fill(1, values.length - sum(values))
    : sorted(values);
}

function isWinRate({ spec }: Metric): boolean {
  return spec.judge?.pairwise === true && spec.kind === "score";
}

function summarizePanel(metric: Metric, { rows }: Scores): Pick<MetricSummary, "panel"> {
  const judged = rows.filter((row) => metric.panelSplit(row) !== undefined);
  const split = judged.filter((row) => metric.panelSplit(row));
  return judged.length === 0 ? {} : { panel: { judged: judged.length, split: split.length } };
}

function gatedArguments({ table }: MeasuredRun, { name }: Metric, statistics: readonly Statistic[]): number[] {
  return table.header.gates
    .filter(isThresholdGate)
    .filter((gate) => gate.metric === name && statistics.includes(gate.statistic))
    .map((gate) => gate.argument as number);
}
