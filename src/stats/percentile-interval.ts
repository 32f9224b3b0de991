import { checkCount, checkNumber } from "./check.ts";
import { sorted } from "./describe.ts";
import { lowerTail } from "./distributions.ts";
import { ALPHA, type OpenInterval } from "./interval.ts";

/**
 * The 95% interval of the `p`th percentile, whatever the values' distribution: its ends are two of the values, whose
 * ranks come from the binomial distribution. An end is null when even the most extreme value can't bound it. If the
 * values aren't independent, `samples` is how many independent ones they are worth.
 *
 * @example percentileInterval([1, 2, 3, 4, 5, 6, 7, 8, 9, 10], 50) // [2, 9]
 */
export function percentileInterval(values: ArrayLike<number>, p: number, samples = values.length): OpenInterval {
  return percentileIntervalOfSorted(sorted(values), p, samples);
}

export function percentileIntervalOfSorted(ascending: Float64Array, p: number, samples: number): OpenInterval {
  checkNumber("The percentile", p, [0, 100]);
  checkCount("samples", samples);
  /** How many of the values lie beyond an end. */
  const beyond = (end: "lower" | "upper"): number | undefined => {
    if (samples < samplesToBound(p, end)) return undefined;
    const outside = maxOutside(samples, (end === "lower" ? p : 100 - p) / 100);
    return Math.floor((outside * ascending.length) / samples);
  };
  const [below, above] = [beyond("lower"), beyond("upper")];
  return [
    below === undefined ? null : (ascending[below] ?? null),
    above === undefined ? null : (ascending.at(-1 - above) ?? null),
  ];
}

/** The fewest samples that give the `p`th percentile this end: 72 for the upper end of the 95th. May be infinite. */
export function samplesToBound(p: number, end: "lower" | "upper"): number {
  const tail = (end === "lower" ? p : 100 - p) / 100;
  return tail === 0 ? Infinity : Math.max(1, Math.ceil(Math.log(ALPHA / 2) / Math.log1p(-tail)));
}

/** The largest share of all values that could lie beyond the most extreme of `samples`, at one end of a 95% interval. */
export function unseenShare(samples: number): number {
  return 1 - (ALPHA / 2) ** (1 / samples);
}

/** The largest count such that so few of `n` values, or fewer, fall in a tail of this share at most 2.5% of the time. */
function maxOutside(n: number, tail: number): number {
  if (tail === 1) return n - 1;
  // Counts further than this from the mean are too rare to show in a sum.
  const reach = 10 * Math.sqrt(n * tail * (1 - tail)) + 10;
  const span = [Math.max(0, Math.floor(n * tail - reach)), Math.min(n, Math.ceil(n * tail + reach))] as const;
  const ratio = (x: number): number => ((n - x) * tail) / ((x + 1) * (1 - tail));
  let [rare, common] = span;
  while (common - rare > 1) {
    const middle = (rare + common) >> 1;
    if (lowerTail(middle, span, ratio) <= ALPHA / 2) rare = middle;
    else common = middle;
  }
  return rare;
}
