import { evaluatorOf } from "../../evaluation/declaration.ts";
import type { MetricSummary, Remark } from "../../runlog/summary.ts";
import { mode } from "../../stats/describe.ts";
import { dot } from "../../stats/dot.ts";
import { mean } from "../../stats/sum.ts";
import type { MeasuredRun } from "../measured-run.ts";
import type { Metric } from "../metric.ts";
import { scoresOf } from "../scores.ts";
import { type MetricRemark, mergeRemarks } from "./wording.ts";

const MIN_INPUTS_FOR_REPETITION = 20;
/** Dimensions that are both nearly always at one score agree without repeating each other. */
const MIN_VARYING = 5;
const REPEATING_CORRELATION = 0.95;

/** A warning about a judge's dimensions whose scores only repeat those of an earlier one. */
export function redundantDimensions(run: MeasuredRun, summaries: Record<string, MetricSummary>): Remark[] {
  const dimensions = [...run.metrics.values()]
    .filter(({ name, spec }) => spec.judge && !spec.judge.pairwise && summaries[name]?.stdDev)
    .map((metric) => ({ name: metric.name, means: meansByCluster(run, metric) }));
  const remarks = dimensions.flatMap(({ name, means }, at): MetricRemark[] => {
    const twin = dimensions
      .slice(0, at)
      .find((other) => evaluatorOf(other.name) === evaluatorOf(name) && moveTogether(other.means, means));
    if (!twin) return [];
    const say: MetricRemark["say"] = (names, areSeveral) =>
      `${names} only ${areSeveral ? "repeat" : "repeats"} ${twin.name}: their scores move together. Drop ${areSeveral ? "them" : "one"}, reword them to ask different things, or give each its own judge.`;
    return [{ code: "redundant-dimensions", metric: name, say }];
  });
  return mergeRemarks(remarks);
}

/** NaN where there is no score. */
function meansByCluster({ table, clusters }: MeasuredRun, metric: Metric): Float64Array {
  const { means, rows } = clusters.groups(scoresOf(metric, table.rows()));
  const byCluster = new Float64Array(table.samples).fill(Number.NaN);
  for (let at = 0; at < rows.length; at++) byCluster[clusters.of(rows[at] as number)] = means[at] as number;
  return byCluster;
}

function moveTogether(a: Float64Array, b: Float64Array): boolean {
  const [xs, ys] = [centredWhereBoth(a, b), centredWhereBoth(b, a)];
  const correlation = dot(xs, ys) / Math.sqrt(dot(xs, xs) * dot(ys, ys));
  if (!(xs.length >= MIN_INPUTS_FOR_REPETITION && correlation >= REPEATING_CORRELATION)) return false;
  const commonest = mode(xs);
  return xs.filter((x) => x !== commonest).length >= MIN_VARYING;
}

/** The values at the places where `other` has one too, less their mean. */
function centredWhereBoth(values: Float64Array, other: Float64Array): Float64Array {
  const kept = new Float64Array(values.length);
  let size = 0;
  for (let at = 0; at < values.length; at++)
    if (!Number.isNaN((values[at] as number) + (other[at] as number))) kept[size++] = values[at] as number;
  const centre = mean(kept.subarray(0, size)) ?? 0;
  for (let at = 0; at < size; at++) (kept[at] as number) -= centre;
  return kept.subarray(0, size);
}
