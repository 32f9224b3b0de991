import type { MetricSummary } from "../runlog/summary.ts";
import { sum } from "../stats/sum.ts";
import type { SettledSpec } from "./metric.ts";

type Histogram = MetricSummary["histogram"];

const MAX_BINS = 12;
const EVEN_BINS = 10;

/**
 * A bin for each step of a short scale, empty ones included. Whole numbers on a longer one get bins with whole edges,
 * and all else ten even bins. A bin holds its lower edge, and the last of the ten its upper edge too.
 */
export function histogram(ascending: Float64Array, { range, levels, continuous }: SettledSpec): Histogram {
  if (ascending.length === 0) return [];
  const [min, max] = range ?? [ascending[0] as number, ascending.at(-1) as number];
  const atSteps = (steps: readonly number[]): Histogram =>
    steps.map((step) => ({ from: step, to: step, count: countOf(ascending, step) }));
  if (continuous) return between(ascending, evenEdges(min, max));
  const byLevel = atSteps(min === max ? [min] : (levels ?? []).map(({ value }) => value));
  if (byLevel.length <= MAX_BINS && sum(byLevel.map(({ count }) => count)) === ascending.length) return byLevel;
  const isWhole = [min, max, max - min].every(Number.isSafeInteger) && ascending.every(Number.isInteger);
  if (!isWhole) return between(ascending, evenEdges(min, max));
  const starts = wholeStarts(min, max);
  return max - min < MAX_BINS ? atSteps(starts) : between(ascending, [...starts, max + 1]);
}

/** Interpolated, since max − min can overflow. */
function evenEdges(min: number, max: number): number[] {
  return Array.from({ length: EVEN_BINS + 1 }, (_, at) => min * (1 - at / EVEN_BINS) + (max * at) / EVEN_BINS);
}

/** Where bins start that are 1, 2, 5, 10, 20 or so wide: the narrowest that hold every number from `min` to `max`. */
function wholeStarts(min: number, max: number): number[] {
  const least = Math.ceil((max - min + 1) / MAX_BINS);
  const power = 10 ** Math.floor(Math.log10(least));
  const width = power * ([1, 2, 5].find((factor) => factor * power >= least) ?? 10);
  return Array.from({ length: Math.floor((max - min) / width) + 1 }, (_, at) => min + at * width);
}

function between(ascending: Float64Array, edges: readonly number[]): Histogram {
  const inner = edges.slice(1, -1).map((edge) => firstWhere(ascending, (value) => value >= edge));
  const places = [0, ...inner, ascending.length];
  return edges.slice(0, -1).map((from, at) => ({
    from,
    to: edges[at + 1] as number,
    count: (places[at + 1] as number) - (places[at] as number),
  }));
}

export function countOf(ascending: Float64Array, wanted: number): number {
  return firstWhere(ascending, (value) => value > wanted) - firstWhere(ascending, (value) => value >= wanted);
}

function firstWhere(ascending: Float64Array, holds: (value: number) => boolean): number {
  let [low, high] = [0, ascending.length];
  while (low < high) {
    const middle = (low + high) >>> 1;
    if (holds(ascending[middle] as number)) high = middle;
    else low = middle + 1;
  }
  return low;
}
