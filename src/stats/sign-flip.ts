import { lowerTail, normalTail } from "./distributions.ts";
import { drawNormal, seededRandom } from "./random.ts";
import { mean, sum } from "./sum.ts";

/** Sums closer than this, with the largest difference as 1, are a tie. */
const TOLERANCE = 1e-9;
const MAX_CONVOLUTION_STEPS = 2e7;
const MAX_ENUMERATED = 20;
const MIN_FOR_SADDLEPOINT = 100;
const FLIPS = 10_000;
const MAX_FLIPPED = 300;
/** Each random number gives three bytes of signs. */
const BYTES_PER_DRAW = 3;

/**
 * Fisher's (1935) two-sided sign-flip test: how often random signs give a sum as far from 0 as the one observed.
 * Exact where that is quick; otherwise by saddlepoint or seeded flips. The order of `differences` doesn't matter.
 */
export function signFlipPValue(differences: ArrayLike<number>): number {
  const sizes = sizesOf(differences);
  const largest = sizes.sort().at(-1);
  if (largest === undefined) return 1;
  for (let i = 0; i < sizes.length; i++) (sizes[i] as number) /= largest;
  const observed = Math.abs((mean(differences) as number) / largest) * differences.length;
  if (observed < TOLERANCE) return 1;
  return Math.min(1, Math.max(2 * upperTail(sizes, observed), smallestPValue(sizes.length)));
}

/** The sizes of the differences that aren't 0. A typed array's `filter` would box every one. */
export function sizesOf(differences: ArrayLike<number>): Float64Array {
  const sizes = new Float64Array(differences.length);
  let found = 0;
  for (let i = 0; i < differences.length; i++)
    if (differences[i] !== 0) sizes[found++] = Math.abs(differences[i] as number);
  return sizes.subarray(0, found);
}

/** The p-value when all of `n` differences point the same way. */
export function smallestPValue(n: number): number {
  return Math.min(1, Math.max(2 ** (1 - n), Number.MIN_VALUE));
}

/** P(Σ ±size ≥ observed), for ascending sizes that end in 1. */
function upperTail(sizes: Float64Array, observed: number): number {
  const n = sizes.length;
  const step = commonStep(sizes);
  // The sum is reached when the sizes that get a minus add up to no more than this.
  const against = Math.max(0, (sum(sizes) - observed) / 2);
  if (step > 0) {
    const steps = Math.round(against / step);
    if (n * steps <= MAX_CONVOLUTION_STEPS && n <= 20_000) return byConvolution(sizes, step, steps);
    if (Math.round(1 / step) === 1) return lowerTail(steps, [0, n], (x) => (n - x) / (x + 1));
  }
  if (against === 0) return 0;
  if (n <= MAX_ENUMERATED) return byEnumeration(sizes, observed);
  // On a grid, sums lie two steps apart, so one step is the continuity correction.
  return effectiveCount(sizes) >= MIN_FOR_SADDLEPOINT
    ? bySaddlepoint(sizes, observed - step)
    : byFlips(sizes, observed);
}

/** A step that every size is a multiple of, as with ratings and their means over repeats; 0 if there is none. */
function commonStep(sizes: Float64Array): number {
  for (let parts = 1; parts <= 100; parts++) {
    const step = (sizes[0] as number) / parts;
    if (step < 1e-6) break;
    if (sizes.every((size) => Math.abs(size - Math.round(size / step) * step) < TOLERANCE)) return step;
  }
  return 0;
}

function byConvolution(sizes: Float64Array, step: number, most: number): number {
  const chances = new Float64Array(most + 1);
  chances[0] = 1;
  for (const size of sizes) {
    const shift = Math.round(size / step);
    for (let total = most; total >= 0; total--) {
      chances[total] = ((chances[total] as number) + (total >= shift ? (chances[total - shift] as number) : 0)) / 2;
    }
  }
  return sum(chances);
}

/** Σ ±size for every pattern of signs. Bit i of a sum's index is set where the ith size has a plus. */
function signedSums(sizes: Float64Array): Float64Array {
  const sums = new Float64Array(2 ** sizes.length);
  for (const [i, size] of sizes.entries()) {
    for (let pattern = 0; pattern < 1 << i; pattern++) {
      sums[pattern | (1 << i)] = (sums[pattern] as number) + size;
      (sums[pattern] as number) -= size;
    }
  }
  return sums;
}

/** Counts the patterns of one half of the sizes that each pattern of the other half needs (Horowitz and Sahni 1974). */
function byEnumeration(sizes: Float64Array, observed: number): number {
  const half = sizes.length >> 1;
  const others = signedSums(sizes.subarray(half)).sort();
  let enoughFrom = others.length;
  let hits = 0;
  for (const part of signedSums(sizes.subarray(0, half)).sort()) {
    while (enoughFrom > 0 && part + (others[enoughFrom - 1] as number) >= observed - TOLERANCE) enoughFrom--;
    hits += others.length - enoughFrom;
  }
  return hits / 2 ** sizes.length;
}

/** How many sizes carry the sum's variance: few when outliers dominate, and then the sum is far from normal. */
function effectiveCount(sizes: Float64Array): number {
  let squares = 0;
  let fourths = 0;
  for (const size of sizes) {
    squares += size * size;
    fourths += size * size * size * size;
  }
  return (squares * squares) / fourths;
}

/** The saddlepoint approximation of the tail, in Barndorff-Nielsen's r* form. */
function bySaddlepoint(sizes: Float64Array, observed: number): number {
  let tilt = 0;
  for (let round = 0; ; round++) {
    const { value, slope, curvature } = cumulants(sizes, tilt);
    const move = (observed - slope) / curvature;
    const w = Math.sqrt(2 * Math.max(0, tilt * observed - value));
    if (w > 39) return 0;
    if (Math.abs(move) * Math.sqrt(curvature) < 1e-7 || round === 100) {
      // Near the centre the correction is 0/0, and negligible.
      return normalTail(w < 0.05 ? w : w + Math.log((tilt * Math.sqrt(curvature)) / w) / w);
    }
    tilt += move;
  }
}

/** Σ log cosh(tilt · size), and its first two derivatives. */
function cumulants(sizes: Float64Array, tilt: number) {
  let value = 0;
  let slope = 0;
  let curvature = 0;
  for (let i = 0; i < sizes.length; i++) {
    const size = sizes[i] as number;
    const decay = Math.exp(-2 * tilt * size);
    const tanh = (1 - decay) / (1 + decay);
    value += tilt * size + Math.log((1 + decay) / 2);
    slope += size * tanh;
    curvature += size * size * (1 - tanh * tanh);
  }
  return { value, slope, curvature };
}

/** Flips the largest sizes, eight at a time; the many small ones, if any, add up to one normal draw. */
function byFlips(sizes: Float64Array, observed: number): number {
  const random = seededRandom("sign-flip");
  const flipped = sizes.subarray(-MAX_FLIPPED);
  const bytes = Math.ceil(flipped.length / 8);
  const sumsByByte = Array.from({ length: bytes }, (_, byte) => signedSums(flipped.subarray(8 * byte, 8 * byte + 8)));
  const restStdDev = Math.sqrt(sum(sizes.subarray(0, -MAX_FLIPPED).map((size) => size * size)));
  let hits = 0;
  for (let flip = 0; flip < FLIPS; flip++) {
    let total = restStdDev * drawNormal(random);
    for (let byte = 0, signs = 0; byte < bytes; byte++, signs >>= 8) {
      if (byte % BYTES_PER_DRAW === 0) signs = Math.floor(random() * (1 << (8 * BYTES_PER_DRAW)));
      const sums = sumsByByte[byte] as Float64Array;
      total += sums[signs & (sums.length - 1)] as number;
    }
    if (Math.abs(total) >= observed - TOLERANCE) hits++;
  }
  return (1 + hits) / (1 + FLIPS) / 2;
}
