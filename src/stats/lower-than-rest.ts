import { checkValues } from "./check.ts";
import { sorted, unitOf } from "./describe.ts";
import { lowerTail, normalTail } from "./distributions.ts";
import type { Range } from "./interval.ts";
import { seededRandom } from "./random.ts";
import { mean, sum } from "./sum.ts";

const ENOUGH_HITS = 50;
const MAX_DRAWS = 20_000;
const MAX_WORK = 5e6;
/** Lyapunov's ratio, below which a sum is taken as normal. */
const NEARLY_NORMAL = 0.1;

/**
 * For each slice, the one-sided p-value that its values are lower than the rest of `all`, which includes them: how
 * often a random slice of that size does as badly (Pitman 1937). On pass/fail it is Fisher's exact test. Where
 * lower is better, negate the values. Null for a slice that is empty or is everything. Adjust with `holm`.
 *
 * @example lowerThanRest([0, 0, 0, 1, 1, 1], [[0, 0, 0]]) // [0.05]
 */
export function lowerThanRest(all: ArrayLike<number>, slices: readonly ArrayLike<number>[]): (number | null)[] {
  const ascending = sorted(all);
  const range: Range = [ascending[0] ?? 0, ascending.at(-1) ?? 0];
  const isTwoValued = ascending.every((value) => value === range[0] || value === range[1]);
  const test = (isTwoValued ? fisherTest : permutationTest)(ascending, range);
  return slices.map((slice, index) => {
    checkValues(`slices[${index}]`, slice);
    if (slice.length > all.length || Array.from(slice).some((value) => value < range[0] || value > range[1])) {
      throw new RangeError(`slices[${index}] must be a part of all the values, but has some that they lack.`);
    }
    if (slice.length === 0 || slice.length === all.length) return null;
    return range[0] === range[1] ? 1 : test(slice);
  });
}

type SliceTest = (slice: ArrayLike<number>) => number;

function fisherTest(ascending: Float64Array, [, high]: Range): SliceTest {
  const lows = ascending.indexOf(high);
  const highs = ascending.length - lows;
  return (slice) => {
    const size = slice.length;
    const observed = Array.from(slice).filter((value) => value === high).length;
    const ratio = (x: number) => ((highs - x) * (size - x)) / ((x + 1) * (lows - size + x + 1));
    return lowerTail(observed, [Math.max(0, size - lows), Math.min(size, highs)], ratio);
  };
}

function permutationTest(ascending: Float64Array, range: Range): SliceTest {
  const n = ascending.length;
  const unit = unitOf(range);
  const centre = (mean(ascending) as number) / unit;
  const centred = (value: number) => value / unit - centre;
  const pool = ascending.map(centred);
  const variance = sum(pool.map((x) => x * x)) / n;
  const lopsidedness = sum(pool.map((x) => Math.abs(x * x * x))) / n / variance ** 1.5;
  return (slice) => {
    const observed = sum(Float64Array.from(slice, centred));
    // A large slice is low exactly when the small remainder is high.
    const size = Math.min(slice.length, n - slice.length);
    const sign = size === slice.length ? 1 : -1;
    if (lopsidedness / Math.sqrt(size) < NEARLY_NORMAL) {
      return normalTail(-observed / Math.sqrt((variance * size * (n - size)) / (n - 1)));
    }
    return shareOfDraws(pool, size, (total) => sign * total <= observed + 1e-9 * Math.sqrt(variance));
  };
}

/** Besag and Clifford's (1991) sequential p-value, which stops early on an unremarkable slice. */
function shareOfDraws(pool: Float64Array, size: number, isHit: (total: number) => boolean): number {
  const random = seededRandom("slices");
  const draws = Math.max(1000, Math.min(MAX_DRAWS, Math.floor(MAX_WORK / size)));
  const lastDrawnIn = new Uint16Array(pool.length);
  let hits = 0;
  for (let draw = 1; draw <= draws; draw++) {
    let total = 0;
    // Floyd's sampling without replacement.
    for (let last = pool.length - size; last < pool.length; last++) {
      const candidate = Math.floor(random() * (last + 1));
      const index = lastDrawnIn[candidate] === draw ? last : candidate;
      lastDrawnIn[index] = draw;
      total += pool[index] as number;
    }
    if (isHit(total) && ++hits === ENOUGH_HITS) return hits / draw;
  }
  return (hits + 1) / (draws + 1);
}
