import { checkCount, checkNumber } from "./check.ts";
import type { PairedComparison } from "./compare-paired.ts";
import { bisect, zCritical } from "./distributions.ts";
import { ALPHA } from "./interval.ts";
import { scoreInterval } from "./mean-interval.ts";

/** The normal quantile for finding a change four times in five. */
const Z_POWER = 0.8416212335729143;
const MAX_SAMPLES = 1e9;

/** The fewest pairs that can be significant when Holm's correction covers `tests` comparisons: 6 for one. */
export function minPairs(tests = 1): number {
  checkCount("tests", tests, 1);
  return Math.floor(Math.log2(tests / ALPHA)) + 2;
}

/**
 * About the smallest true change that these samples would find four times in five, as one of `tests` comparisons.
 * It is the usual normal formula, plus the variance that a change adds by moving samples that now stand still.
 * Null if no change could be significant, or if nothing moved and there is no range.
 *
 * @example detectableChange(comparison) // 0.12
 */
export function detectableChange({ n, spread }: PairedComparison, tests = 1): number | null {
  const span = spread.range?.[1];
  const move = spread.typicalMove || span;
  if (n < minPairs(tests) || move === undefined) return null;
  const k = (zCritical(ALPHA / tests) + Z_POWER) ** 2 / spread.n;
  const step = move * spread.unmoved;
  const half = (k * step) / 2;
  const continuityCorrection = step / spread.n;
  const noise = spread.stdDev || Math.abs(spread.mean);
  return Math.min(span ?? Infinity, half + Math.hypot(half, Math.sqrt(k) * noise) + continuityCorrection);
}

/**
 * About how many pairs in all would make the observed difference significant four times in five, were it the true
 * one (Connor 1987). Always more than there are now. Null if the difference is 0, or would take over a billion.
 *
 * @example samplesNeeded(comparison) // 430
 */
export function samplesNeeded({ n, difference, spread }: PairedComparison, tests = 1): number | null {
  const least = Math.max(minPairs(tests), n + 1);
  const reach = zCritical(ALPHA / tests) * Math.hypot(spread.stdDev, difference) + Z_POWER * spread.stdDev;
  const needed = Math.ceil((reach / difference) ** 2 * (n / spread.n));
  return needed <= MAX_SAMPLES ? Math.max(least, needed) : null;
}

/**
 * About how many pairs in all would lift the lower of `bounds` above −`margin` four times in five, were the observed
 * difference the true one. Where lower is better, compare with the sides swapped. Null if the observed drop is itself `margin` or more.
 *
 * @example samplesToRuleOut(comparison, 0.1) // 85
 */
export function samplesToRuleOut({ n, spread }: PairedComparison, margin: number): number | null {
  checkNumber("margin", margin, [0, Infinity]);
  const suffices = (pairs: number) => {
    const effective = (pairs * spread.n) / n;
    const bounds = scoreInterval({ ...spread, n: effective }, spread.range);
    const luck = (Z_POWER * spread.stdDev) / Math.sqrt(effective);
    const continuityCorrection = (spread.typicalMove * spread.unmoved) / effective;
    return bounds !== null && bounds[0] - luck - continuityCorrection > -margin;
  };
  return suffices(MAX_SAMPLES) ? Math.ceil(bisect(1, MAX_SAMPLES, suffices)) : null;
}
