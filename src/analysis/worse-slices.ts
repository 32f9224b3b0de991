import { MetricLabels } from "../calibration/agreement/metric-labels.ts";
import type { MetricSummary, SliceSummary } from "../runlog/summary.ts";
import { ALPHA } from "../stats/interval.ts";
import { lowerThanRest } from "../stats/lower-than-rest.ts";
import { mean } from "../stats/sum.ts";
import { type MeasuredRun, rowsIn } from "./measured-run.ts";
import type { Metric } from "./metric.ts";
import { scoresOf } from "./scores.ts";

/** A slice that is significantly worse than the rest of the run on one metric. */
export interface WorseSlice {
  readonly slice: SliceSummary;
  readonly metric: string;
  readonly restMean: number;
}

/** Each test reads the whole run, so only the slices that look worst are tested. */
const MAX_TESTED = 8;
const MIN_GAP = 2;

/** Bonferroni's correction covers every slice and every metric with a direction. The worst comes first. */
export function findWorseSlices(
  run: MeasuredRun,
  slices: readonly SliceSummary[],
  overall: Record<string, MetricSummary>,
): WorseSlice[] {
  // A labelled metric is itself under test, and a slice of poor outputs should score low.
  const directed = [...run.metrics.values()].filter(
    (metric) => metric.spec.better && overall[metric.name]?.stdDev && !MetricLabels.of(run.table, metric).isRated,
  );
  const level = ALPHA / (slices.length * directed.length);
  return directed
    .flatMap((metric) =>
      slices
        .filter((slice) => gap(slice, metric, overall) > MIN_GAP)
        .map((slice) => ({ metric, slice, gap: gap(slice, metric, overall) })),
    )
    .sort((a, b) => b.gap - a.gap)
    .slice(0, MAX_TESTED)
    .flatMap(({ metric, slice }) => {
      const restMean = restIfWorse(run, metric, slice, level);
      return restMean === null ? [] : [{ slice, metric: metric.name, restMean }];
    });
}

const sign = ({ spec }: Metric): number => (spec.better === "higher" ? 1 : -1);

/** About how many standard errors the slice falls short of the rest. */
function gap(slice: SliceSummary, metric: Metric, overall: Record<string, MetricSummary>): number {
  const [part, whole] = [slice.metrics[metric.name], overall[metric.name]];
  if (!part || !whole || part.mean === null || part.scored === whole.scored) return 0;
  const standardError = (whole.stdDev as number) * Math.sqrt(1 / part.scored - 1 / whole.scored);
  return (sign(metric) * ((whole.mean as number) - part.mean)) / standardError;
}

/** The mean of the rest of the run, if the slice is worse than it at this significance level. */
function restIfWorse(run: MeasuredRun, metric: Metric, { slice }: SliceSummary, level: number): number | null {
  const inside = rowsIn(run.table, slice);
  const members = new Set(inside);
  const outside = run.table.rows().filter((row) => !members.has(row));
  const rest = scoresOf(metric, outside);
  const [part, others] = [scoresOf(metric, inside), rest].map((scores) =>
    Array.from(run.clusters.groups(scores).means, (value) => sign(metric) * value),
  ) as [number[], number[]];
  const all = part.concat(others);
  const centre = mean(all) as number;
  // Random draws can't reach the level that thousands of slices need, but the exact test on two values can.
  const views = [(value: number) => Number(value >= centre), (value: number) => value];
  const isWorse = views.some((view) => (lowerThanRest(all.map(view), [part.map(view)])[0] ?? 1) < level / views.length);
  return isWorse ? mean(rest.values) : null;
}
