// Quality, cost and latency of an evaluation's variants, side by side.

import { gatedFirst } from "../evaluation/gate-order.ts";
import { NONE } from "../runlog/format-figures.ts";
import type { MetricSummary, RunSummary } from "../runlog/summary.ts";
import {
  formatCost,
  formatCount,
  formatDuration,
  formatInterval,
  formatMean,
  formatMeanInterval,
  formatNumber,
} from "./format.ts";
import { formatKappa } from "./format-kappa.ts";

/** A column of the table, with a cell for each variant. */
export interface Column {
  readonly title: string;
  readonly cells: readonly string[];
}

export interface VariantsTable {
  /** Each metric's mean (its kappa, if it has labels), gated ones first, and its 95% interval. */
  readonly quality: readonly (Column & { readonly intervals: readonly string[] })[];
  /** What is known of the subject's cost and latency (the median, then p95), the counts if they differ, and any errors. */
  readonly others: readonly Column[];
}

/** The runs in their order, with the variants of one evaluation together. */
export function byEvaluation(runs: readonly RunSummary[]): RunSummary[][] {
  const groups: RunSummary[][] = [];
  for (const run of runs) {
    const group = groups.find((others) =>
      others.every(({ evaluation, variant }) => evaluation === run.evaluation && variant !== run.variant),
    );
    if (group) group.push(run);
    else groups.push([run]);
  }
  return groups;
}

export function variantsTable(runs: readonly RunSummary[]): VariantsTable {
  const metrics: Record<string, MetricSummary> = Object.assign({}, ...runs.map((run) => run.metrics));
  const quality = Object.keys(
    gatedFirst(
      metrics,
      runs.flatMap(({ gates }) => gates),
    ),
  )
    .filter((name) => metrics[name]?.kind !== "category" || metrics[name]?.agreement)
    .map((title) => {
      const each = runs.map((run) => (Object.hasOwn(run.metrics, title) ? run.metrics[title] : undefined));
      if (each.some((metric) => metric?.agreement)) return kappaColumn(title, each);
      return {
        title,
        cells: each.map((metric) => (metric ? formatMean(metric, metric.mean) : NONE)),
        intervals: each.map((metric) => (metric ? formatMeanInterval(metric, metric.interval) : NONE)),
      };
    });
  const column = (title: string, cell: (run: RunSummary) => string | undefined): Column[] => {
    const cells = runs.map(cell);
    return cells.some((text) => text !== undefined) ? [{ title, cells: cells.map((text) => text ?? "unknown") }] : [];
  };
  const cost = column("cost/trial", (run) => meanOfAll(run, "cost", formatCost));
  const others = [
    ...(new Set(runs.map(({ trials }) => trials)).size > 1
      ? column("trials", ({ trials }) => formatCount(trials))
      : []),
    ...(runs.some(({ errored }) => errored > 0) ? column("errored", ({ errored }) => formatCount(errored)) : []),
    ...(cost.length > 0 ? cost : column("tokens/trial", (run) => meanOfAll(run, "tokens", formatNumber))),
    ...column("latency", (run) => latencyOf(run, ({ median }) => median)),
    ...column("p95", (run) => latencyOf(run, ({ percentiles }) => percentiles[95] ?? null)),
  ];
  return { quality, others };
}

/** Against labels, the best variant is the one that agrees most, and not the one that scores highest. */
function kappaColumn(name: string, metrics: readonly (MetricSummary | undefined)[]): VariantsTable["quality"][number] {
  // Continuous scores have no plain kappa.
  const isQuadratic = metrics.some(
    (metric) => metric?.agreement?.kappa === null && metric.agreement.quadraticKappa !== null,
  );
  const agreements = metrics.map((metric) => metric?.agreement);
  return {
    title: `${name} ${isQuadratic ? "quadratic kappa" : "kappa"}`,
    cells: agreements.map((one) => formatKappa((isQuadratic ? one?.quadraticKappa : one?.kappa) ?? null)),
    intervals: agreements.map((one) => {
      const interval = isQuadratic ? one?.quadraticInterval : one?.interval;
      return interval ? formatInterval(interval, (end) => end.toFixed(2)) : NONE;
    }),
  };
}

/** Unknown unless every trial's figure is known. Cached calls cost nothing, so a cell says when there were some. */
function meanOfAll(
  { usageMetrics, usage }: RunSummary,
  name: string,
  format: (mean: number) => string,
): string | undefined {
  const metric = usageMetrics[name];
  if (!metric || metric.mean === null || metric.ignored > 0) return undefined;
  return format(metric.mean) + (name === "cost" && usage.subject.cachedCalls ? " (cached)" : "");
}

function latencyOf({ usageMetrics }: RunSummary, figure: (metric: MetricSummary) => number | null): string | undefined {
  return usageMetrics.durationMs?.scored ? formatDuration(figure(usageMetrics.durationMs)) : undefined;
}
