// How figures read in every report. Nothing here needs Node, so the browser page can share it.

import type { Interval } from "../evaluation/aggregate.ts";
import { DEFAULT_VARIANT } from "../evaluation/definition.ts";
import type { SliceFilter } from "../evaluation/gate.ts";
import type { Usage } from "../evaluation/usage.ts";
import {
  formatCost,
  formatDuration,
  formatGateValue,
  formatNumber,
  formatPercent,
  NONE,
} from "../runlog/format-figures.ts";
import type { MetricSummary, RunSummary } from "../runlog/summary.ts";
import { formatCount } from "../values/format-count.ts";

export { formatCost, formatCount, formatDuration, formatGateValue, formatNumber, formatPercent };

/** An estimate that happens to be whole keeps its decimals, so that a column of them lines up. */
function formatEstimate(value: number | null): string {
  const isShortWhole = value !== null && Number.isInteger(value) && Math.abs(value) < 100;
  return isShortWhole ? value.toPrecision(3) : formatNumber(value);
}

/** A metric's mean, or an end of its interval: a percentage for pass/fail. */
export function formatMean(metric: Pick<MetricSummary, "kind">, value: number | null): string {
  return metric.kind === "passFail" ? formatPercent(value) : formatEstimate(value);
}

export function formatInterval(interval: Interval | null, format: (end: number) => string = formatNumber): string {
  return interval ? `${format(interval[0])} to ${format(interval[1])}` : NONE;
}

export function formatMeanInterval(metric: Pick<MetricSummary, "kind">, interval: Interval | null): string {
  return formatInterval(interval, (end) => formatMean(metric, end));
}

export function formatBytes(bytes: number): string {
  const power = Math.min(4, Math.floor(Math.log10(Math.max(1, bytes)) / 3));
  return `${formatNumber(bytes / 1000 ** power, 2)} ${["B", "kB", "MB", "GB", "TB"][power]}`;
}

/** The parts of "40 calls (12 cached) · 5,200 tokens in, 900 out · $0.012 · gpt-5-mini". */
export function usageParts({
  calls,
  cachedCalls,
  reusedVerdicts,
  inputTokens,
  outputTokens,
  cost,
  models = [],
}: Usage): string[] {
  return [
    `${formatCount(calls)} ${calls === 1 ? "call" : "calls"}${cachedCalls ? ` (${formatCount(cachedCalls)} cached)` : ""}`,
    ...(reusedVerdicts
      ? [`${formatCount(reusedVerdicts)} ${reusedVerdicts === 1 ? "verdict" : "verdicts"} reused`]
      : []),
    inputTokens === null || outputTokens === null
      ? "tokens unknown"
      : `${formatCount(inputTokens)} tokens in, ${formatCount(outputTokens)} out`,
    formatCost(cost),
    ...models.slice(0, 3),
    ...(models.length > 3 ? [`${models.length - 3} more models`] : []),
  ];
}

/** "genre=horror", "held out". */
export function formatSlice(slice: SliceFilter): string {
  const parts = Object.entries(slice).map(([key, value]) => {
    if (key === "holdout" && typeof value === "boolean") return value ? "held out" : "not held out";
    return value === null ? `no ${key}` : `${key}=${value}`;
  });
  return parts.join(", ");
}

/** "book-tags › control". An evaluation with no variants goes by its name alone. */
export function formatRunName({ evaluation, variant }: Pick<RunSummary, "evaluation" | "variant">): string {
  return variant === DEFAULT_VARIANT ? evaluation : `${evaluation} › ${variant}`;
}

/** "10 of 40 samples (--limit 10)". */
export function formatPartial({ samples, of, reason }: NonNullable<RunSummary["partial"]>): string {
  return `${formatCount(samples)} of ${formatCount(of)} samples${reason ? ` (${reason})` : ""}`;
}

/** "repeat 2 of 3". Stored repeats count from 0, and people from 1. */
export function formatRepeat(repeat: number, repeats: number): string {
  return `repeat ${repeat + 1} of ${repeats}`;
}
