import { checkValues } from "./check.ts";

/**
 * The exact sum, rounded once, so order doesn't matter. The sum of nothing is 0, and a sum beyond the largest
 * number is infinite. After Neal (2015, arXiv 1505.05571), with BigInt in place of his small accumulator.
 *
 * @example sum([1e100, 1, -1e100]) // 1
 */
export function sum(values: ArrayLike<number>): number {
  checkValues("values", values);
  return sumOver(values, 1);
}

/**
 * The exact mean, rounded once: the mean of equal values is that value, and it can't overflow. Null for no values.
 *
 * @example mean(Array(10).fill(0.8)) // 0.8
 */
export function mean(values: ArrayLike<number>): number | null {
  checkValues("values", values);
  return values.length === 0 ? null : sumOver(values, values.length);
}

/** The exact sum divided by `divisor`, rounded once, by the quickest of three ways that is exact for these values. */
function sumOver(values: ArrayLike<number>, divisor: number): number {
  let total = 0;
  for (let i = 0; i < values.length; i++) {
    const value = values[i] as number;
    total += value;
    // Passes, ratings and counts add up without rounding.
    if (!Number.isInteger(value) || !Number.isSafeInteger(total))
      return inTwoNumbers(values, divisor) ?? roundQuotient(exactSum(values), divisor);
  }
  return total / divisor;
}

/** What rounding took from `total`, the sum of `a` and `b` (Knuth's two-sum). */
function lostIn(total: number, a: number, b: number): number {
  const fromB = total - a;
  return a - (total - fromB) + (b - fromB);
}

/** The quick way, for sums that two numbers hold exactly, as most do. Undefined unless the result is certain. */
function inTwoNumbers(values: ArrayLike<number>, divisor: number): number | undefined {
  let high = 0;
  let low = 0;
  for (let i = 0; i < values.length; i++) {
    const value = values[i] as number;
    const lost = lostIn(high + value, high, value);
    if (lostIn(low + lost, low, lost) !== 0) return undefined;
    high += value;
    low += lost;
  }
  const total = high + low;
  const rest = lostIn(total, high, low);
  if (!(Math.abs(total) > 1e-200 && Math.abs(total) < 1e200 && divisor < 2 ** 26)) return undefined;
  const quotient = total / divisor;
  if (rest === 0 || (divisor & (divisor - 1)) === 0) return quotient;
  // Each half of the quotient times the divisor is exact (Dekker 1971), and so the remainder is.
  const scaled = quotient * (2 ** 27 + 1);
  const head = scaled - (scaled - quotient);
  const correction = (total - head * divisor - (quotient - head) * divisor + rest) / divisor;
  const nearest = quotient + correction * (1 + 1e-9);
  return nearest === quotient + correction * (1 - 1e-9) ? nearest : undefined;
}

/** `digits` × 2^`exponent`. */
interface Exact {
  digits: bigint;
  exponent: number;
}

const MIN_EXPONENT = -1074;
const bits = new DataView(new ArrayBuffer(8));
// The upper 21 and lower 32 bits of the significands, added up by exponent. Both are all zero between calls.
const uppers = new Float64Array(2047);
const lowers = new Float64Array(2047);
const CARRY = 2 ** 52;

function exactSum(values: ArrayLike<number>): Exact {
  let first = uppers.length;
  let last = 0;
  for (let i = 0; i < values.length; i++) {
    const value = values[i] as number;
    if (value === 0) continue;
    bits.setFloat64(0, value);
    const head = bits.getInt32(0);
    const biased = (head >>> 20) & 0x7ff;
    const bin = Math.max(0, biased - 1);
    const sign = head < 0 ? -1 : 1;
    const lower = (lowers[bin] as number) + sign * bits.getUint32(4);
    const carried = Math.abs(lower) < CARRY ? 0 : Math.sign(lower) * CARRY;
    lowers[bin] = lower - carried;
    (uppers[bin] as number) += sign * ((head & 0xfffff) | (biased ? 0x100000 : 0)) + carried / 2 ** 32;
    if (bin < first) first = bin;
    if (bin > last) last = bin;
  }
  let digits = 0n;
  for (let bin = last; bin >= first; bin--) {
    digits = (digits << 1n) + (BigInt(uppers[bin] as number) << 32n) + BigInt(lowers[bin] as number);
    uppers[bin] = lowers[bin] = 0;
  }
  return { digits, exponent: first + MIN_EXPONENT };
}

/** The nearest number to the exact quotient; a tie goes to the even one. */
function roundQuotient({ digits, exponent }: Exact, divisor: number): number {
  if (digits === 0n) return 0;
  if (digits < 0n) return -roundQuotient({ digits: -digits, exponent }, divisor);
  const guardBits = 128;
  const quotient = (digits << BigInt(guardBits)) / BigInt(divisor);
  const dropped = Math.max(quotient.toString(2).length - 53, MIN_EXPONENT - exponent + guardBits);
  const kept = quotient >> BigInt(dropped);
  const rest = quotient - (kept << BigInt(dropped));
  const half = 1n << BigInt(dropped - 1);
  const roundsUp = rest > half || (rest === half && kept % 2n === 1n);
  return Number(roundsUp ? kept + 1n : kept) * 2 ** (exponent - guardBits + dropped);
}
