import { checkCount, checkNumber, checkRange, checkValues, refuse } from "./check.ts";
import { bisect } from "./distributions.ts";
import { ALPHA, clamp, type Interval, including, type Range } from "./interval.ts";
import { mean } from "./sum.ts";

export interface Population {
  /** How many values there are in all, drawn in random order. `Infinity` asks about whatever they are a sample of. */
  size: number;
  range: Range;
}

export interface SequentialOptions extends Population {
  threshold: number;
  /** The chance of a wrong verdict, however often it is looked at. By default 0.01. Divide it among several tests. */
  errorRate?: number;
}

export type Side = "above" | "below";

/** Each bet suits a gap of this many standard deviations from the threshold, and starts with this share of the money. */
type Bets = readonly { readonly gap: number; readonly share: number }[];

const DEFAULT_BETS: Bets = [
  { gap: 0.1, share: 0.2 },
  { gap: 0.25, share: 0.6 },
  { gap: 0.7, share: 0.2 },
];
/** No bet may lose more than this share of its money on one value. */
const MAX_AT_STAKE = 0.9;
/** Keeps rounding from settling a mean that lies exactly on the threshold. */
const TOLERANCE = 1e-9;

/** Bets that the mean of values in [0, 1] is above a threshold. If it isn't, the money can't be expected to grow. */
class Gambler {
  readonly #size: number;
  readonly #threshold: number;
  readonly #purses: { gap: number; money: number }[];
  #seen = 0;
  #total = 0;
  // As if one value of the greatest possible variance had been seen already.
  #squares = 0.25;

  constructor(size: number, threshold: number, bets = DEFAULT_BETS) {
    this.#purses = bets.map(({ gap, share }) => ({ gap, money: share }));
    this.#size = size;
    this.#threshold = threshold;
  }

  /** Returns the money after `value`, as a multiple of the start. */
  play(value: number): number {
    const isEndless = this.#size === Infinity;
    const left = this.#size - this.#seen;
    const needed = this.#size * this.#threshold - this.#total;
    // What the values not yet drawn would average, were the mean on the threshold.
    const fair = clamp(isEndless ? this.#threshold : needed / left, [TOLERANCE, 1]);
    // A gap in the whole is a larger gap in what is left.
    const boldness = (isEndless ? 1 : this.#size / left) / Math.sqrt(this.#squares / (this.#seen + 1));
    let money = 0;
    for (const purse of this.#purses) {
      purse.money *= 1 + Math.min(purse.gap * boldness, MAX_AT_STAKE / fair) * (value - fair);
      money += purse.money;
    }
    this.#total += value;
    this.#seen++;
    this.#squares += (value - (0.5 + this.#total) / (this.#seen + 1)) ** 2;
    if (isEndless) return money;
    // Certainty comes before any bet: either it is already above, or it can no longer get there.
    if (value - needed > TOLERANCE * this.#size) return Infinity;
    return needed - value >= left - 1 - TOLERANCE * this.#size ? 0 : money;
  }
}

/**
 * Tells, from values drawn without replacement, whether the mean of them all is above or below a threshold, and may
 * be asked after every value: the betting test of Waudby-Smith and Ramdas (arXiv 2010.09686). The mixture of
 * three bet sizes is our own. For paired differences, the range is ± the metric's span.
 *
 * @example
 * const test = new SequentialTest({ size: 1000, range: [0, 1], threshold: 0.8 });
 * for (const value of inRandomOrder) if (test.add(value)) break;
 */
export class SequentialTest {
  /** Null until settled; it never changes after that. A mean exactly on the threshold is on neither side. */
  verdict: Side | null = null;
  readonly #range: Range;
  readonly #goal: number;
  readonly #above: Gambler;
  readonly #below: Gambler;
  #left: number;

  /** `bets`, whose shares add up to 1, change how soon it settles, and never its error rate. */
  constructor({ size, range, threshold, errorRate = 0.01 }: SequentialOptions, bets = DEFAULT_BETS) {
    if (size !== Infinity) checkCount("size", size, 1);
    checkRange(range);
    checkNumber("threshold", threshold);
    if (!(errorRate > 0 && errorRate < 1)) refuse("errorRate", "above 0 and below 1", errorRate);
    this.#range = range;
    this.#left = size;
    // Only one side can be wrong, so the two needn't share the error rate.
    this.#goal = 1 / errorRate;
    this.#above = new Gambler(size, shareOf(threshold, range), bets);
    this.#below = new Gambler(size, 1 - shareOf(threshold, range), bets);
  }

  /** Takes the next value in drawn order, in constant time, and returns the verdict so far. */
  add(value: number): Side | null {
    checkNumber("The value", value, this.#range);
    if (this.#left === 0) throw new RangeError("There are more values than the population's size.");
    this.#left--;
    if (this.verdict) return this.verdict;
    const share = shareOf(value, this.#range);
    if (this.#above.play(share) >= this.#goal) this.verdict = "above";
    else if (this.#below.play(1 - share) >= this.#goal) this.verdict = "below";
    return this.verdict;
  }
}

/**
 * The 95% interval of the mean of all `size` values, from the first of them in drawn order. It holds wherever and
 * why ever the drawing stopped: it is every threshold that `SequentialTest` hasn't ruled out. Null for no values.
 *
 * @example sequentialInterval(drawn, { size: 1000, range: [0, 1] }) // [0.83, 0.95]
 */
export function sequentialInterval(values: ArrayLike<number>, { size, range }: Population): Interval | null {
  checkRange(range);
  checkValues("values", values, range);
  if (size !== Infinity) checkCount("size", size, values.length);
  const centre = mean(values);
  if (centre === null) return null;
  if (values.length === size) return [centre, centre];
  const shares = new Float64Array(values).map((value) => shareOf(value, range));
  const [min, max] = range;
  const lower = min + (max - min) * highestRuledOut(shares, size);
  const upper =
    max -
    (max - min) *
      highestRuledOut(
        shares.map((share) => 1 - share),
        size,
      );
  return including([lower, upper], centre);
}

function highestRuledOut(shares: Float64Array, size: number): number {
  const isRuledOut = (threshold: number) => {
    const gambler = new Gambler(size, threshold);
    return shares.some((share) => gambler.play(share) >= 2 / ALPHA);
  };
  return bisect(1, 0, isRuledOut, 24);
}

function shareOf(value: number, [min, max]: Range): number {
  return (value - min) / (max - min);
}
