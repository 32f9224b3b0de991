// The tables of a run's figures, each with at most `limit` rows.

import { gatedFirst } from "../../evaluation/gate-order.ts";
import type { MetricSummary, RunSummary } from "../../runlog/summary.ts";
import { count } from "../../values/text.ts";
import {
  formatCount,
  formatInterval,
  formatMean,
  formatMeanInterval,
  formatNumber,
  formatPercent,
  formatSlice,
} from "../format.ts";
import { describeKappa, formatKappa } from "../format-kappa.ts";
import { variantsTable } from "../variants-table.ts";
import { code, prose } from "./inert.ts";
import { table } from "./table.ts";

const CATEGORIES_SHOWN = 6;
const SLICE_METRICS_SHOWN = 6;
const VARIANT_METRICS_SHOWN = 6;

function estimate(metric: MetricSummary, { mean, interval }: Pick<MetricSummary, "mean" | "interval">): string[] {
  return [formatMean(metric, mean), formatMeanInterval(metric, interval)];
}

export function metricsTable(run: RunSummary, limit: number): string[] {
  const entries = Object.entries(gatedFirst(run.metrics, run.gates));
  const hasDetail = entries.some(([, metric]) => detailOf(metric) !== "");
  const rows = entries.map(([name, metric]) => [
    code(name),
    ...estimate(metric, metric),
    ...[metric.scored, metric.ignored, metric.errored].map(formatCount),
    ...(hasDetail ? [detailOf(metric)] : []),
  ]);
  const titles = ["Metric", "Mean", "95% interval", "Scored", "Ignored", "Errored", ...(hasDetail ? ["Detail"] : [])];
  return table(titles, "lrlrrrl", rows, limit);
}

function detailOf({ categories = {}, scored, passAll, passAny, flaky, pairwise, calibration }: MetricSummary): string {
  const shares = Object.entries(categories).sort(([, a], [, b]) => b - a);
  const k = Object.keys(passAll ?? {}).findLast((tries) => tries !== "1" && passAll?.[tries] !== null);
  return [
    ...shares.slice(0, CATEGORIES_SHOWN).map(([name, times]) => `${code(name, 30)} ${formatPercent(times / scored)}`),
    shares.length > CATEGORIES_SHOWN && `${formatCount(shares.length - CATEGORIES_SHOWN)} more`,
    k && `passAll(${k}) ${formatPercent(passAll?.[k] ?? null)}, passAny(${k}) ${formatPercent(passAny?.[k] ?? null)}`,
    flaky?.count && count(flaky.count, "flaky sample"),
    pairwise &&
      `won ${formatCount(pairwise.wins)}, tied ${formatCount(pairwise.ties)}, lost ${formatCount(pairwise.losses)}`,
    calibration?.status === "calibrated" && `judge's ${describeKappa(calibration)} on ${count(calibration.n, "label")}`,
  ]
    .filter(Boolean)
    .join(", ");
}

/** Quality, cost and latency of one evaluation's variants. */
export function sideBySideTable(runs: readonly RunSummary[], limit: number): string[] {
  const { quality, others } = variantsTable(runs);
  const shown = quality.slice(0, VARIANT_METRICS_SHOWN);
  const rows = runs.map(({ variant }, at) => [
    code(variant, 60),
    ...shown.map(({ cells, intervals }) => `${cells[at]} (${intervals[at]})`),
    ...others.map(({ cells }) => cells[at]?.replace("$", "\\$") ?? ""),
  ]);
  return table(
    ["Variant", ...shown.map(({ title }) => code(title, 60)), ...others.map(({ title }) => title)],
    "l",
    rows,
    limit,
  );
}

export function correctedMeansTable({ metrics }: RunSummary, limit: number): string[] {
  const rows = Object.entries(metrics).flatMap(([name, metric]) =>
    metric.corrected ? [[code(name), ...estimate(metric, metric.corrected), formatCount(metric.corrected.labels)]] : [],
  );
  return table(["Corrected with labels", "Mean", "95% interval", "Labels"], "lrlr", rows, limit);
}

export function agreementTable({ metrics }: RunSummary, limit: number): string[] {
  const rows = Object.entries(metrics).flatMap(([name, { agreement }]) => {
    if (!agreement) return [];
    const { n, kappa, interval, undefinedBecause, quadraticKappa, accuracy, bias } = agreement;
    const spread = undefinedBecause ? prose(undefinedBecause) : formatInterval(interval);
    const others = [formatKappa(quadraticKappa), formatPercent(accuracy), formatNumber(bias), formatCount(n)];
    return [[code(name), formatKappa(kappa), spread, ...others]];
  });
  const titles = ["Agreement with labels", "Kappa", "95% interval", "Quadratic kappa", "Exact", "Bias", "Labelled"];
  return table(titles, "lrlrrrr", rows, limit);
}

export function aggregatesTable(run: RunSummary, limit: number): string[] {
  // The least nested sum up the rest, so they come first.
  const rows = Object.entries(run.aggregates)
    .sort(([a], [b]) => a.split(".").length - b.split(".").length)
    .map(([name, { value, interval }]) => [code(name), formatNumber(value), formatInterval(interval)]);
  return table(["Aggregate", "Value", "95% interval"], "lrl", rows, limit);
}

export function slicesTable({ slices, metrics, gates }: RunSummary, limit: number): string[] {
  const worseSomewhere = new Set(slices.flatMap(({ worse }) => worse ?? []));
  const isWorse = (name: string): number => Number(worseSomewhere.has(name));
  const all = Object.entries(gatedFirst(metrics, gates))
    .filter(([, { mean }]) => mean !== null)
    .sort(([a], [b]) => isWorse(b) - isWorse(a));
  const shown = all.slice(0, SLICE_METRICS_SHOWN);
  const rows = slices
    .toSorted((a, b) => Number(!a.worse) - Number(!b.worse))
    .slice(0, limit)
    .map(({ slice, samples, metrics: figures, worse }) => [
      code(formatSlice(slice)),
      formatCount(samples),
      ...shown.map(([name, metric]) => {
        const [mean, interval] = estimate(metric, figures[name] ?? { mean: null, interval: null });
        return `${mean} (${interval})${worse?.includes(name) ? " **worse**" : ""}`;
      }),
    ]);
  const blocks = table(["Slice", "Samples", ...shown.map(([name]) => code(name))], "l", rows, limit, slices.length);
  const hidden = all.length - shown.length;
  return blocks.length > 0 && hidden > 0 ? [...blocks, `_${count(hidden, "more metric")} not shown._`] : blocks;
}
