import type { Estimate } from "../evaluation/aggregate.ts";
import type { SliceFilter } from "../evaluation/gate.ts";
import type { Range } from "../evaluation/metric.ts";
import { moments, scoreInterval } from "../stats/mean-interval.ts";
import { mean } from "../stats/sum.ts";
import { Grouping } from "./grouping.ts";
import type { Metric } from "./metric.ts";
import { metricsOf, type RunMetrics } from "./metrics.ts";
import type { Rows, RunTable } from "./run-table.ts";
import type { Scores } from "./scores.ts";

/** A table as it stands, with its metrics and clusters settled. Every figure is drawn from this. */
export interface MeasuredRun extends RunMetrics {
  readonly table: RunTable;
  /** The trials of one input or one `clusterBy` value, which aren't independent of each other. */
  readonly clusters: Grouping;
  /** The tries that `passAll` and `passAny` draw from. */
  readonly tries: Grouping;
}

export function measureRun(table: RunTable): MeasuredRun {
  // A log has no subject to call again, so its rows that share an input are that input's repeats.
  const isLog = table.header.recorded && table.header.repeats === 1;
  return {
    table,
    ...metricsOf(table),
    clusters: Grouping.byCluster(table),
    tries: isLog ? Grouping.byInput(table) : Grouping.bySample(table),
  };
}

/** An evaluator's metric, or one of the subject's usage. */
export function metricNamed({ metrics, usage }: MeasuredRun, name: string): Metric | undefined {
  return metrics.get(name) ?? usage.get(name);
}

/** The rows that have every value in `filter`. */
export function rowsIn(table: RunTable, filter: SliceFilter | undefined): Rows {
  if (!filter) return table.rows();
  const wanted = Object.entries(filter);
  return table.rows().filter((row) => wanted.every(([key, value]) => table.sliceValues(row, key).includes(value)));
}

/** The mean of the scores, with its 95% interval over the clusters. */
export function estimateMean({ clusters }: MeasuredRun, scores: Scores, range: Range | undefined): Estimate {
  const value = mean(scores.values);
  if (value === null) return { value, interval: null };
  const { means, sizes } = clusters.groups(scores);
  return { value, interval: scoreInterval({ ...moments(means, sizes), mean: value }, range) };
}

/** How many independent samples the scores are worth at the least: Kish's (1965) effective number of clusters. */
export function effectiveSamples({ clusters }: MeasuredRun, scores: Scores): number {
  const { means, sizes } = clusters.groups(scores);
  return sizes && sizes.length > 0 ? Math.floor(moments(means, sizes).n + 1e-9) : means.length;
}

/** The rows among `rows` whose subject or any of `metrics` errored. */
export function erroredRows(run: MeasuredRun, rows: Rows, metrics: Iterable<Metric> = run.metrics.values()): Rows {
  const list = [...metrics];
  return rows.filter((row) => run.table.subjectFailed(row) || list.some((metric) => metric.status(row) === "errored"));
}
