import { checkCount, checkNumber } from "./check.ts";
import { percentileOfSorted, sorted } from "./describe.ts";
import type { Interval } from "./interval.ts";
import { type Seed, seededRandom } from "./random.ts";

export interface BootstrapOptions {
  seed?: Seed;
  /** By default 1,000, falling to 200 as the data grows from 2,000 clusters to 10,000. */
  resamples?: number;
  /** Resampling stops after this long, or as soon as 200 resamples plainly won't fit. By default 2,000. */
  budgetMs?: number;
}

const MIN_RESAMPLES = 200;
const MAX_RESAMPLES = 1000;
const DRAWS = 2_000_000;
/** A statistic that is undefined on more resamples than this has no interval. */
const MAX_UNDEFINED = 0.1;

/**
 * The 95% percentile bootstrap interval (Efron 1979) of any statistic. Each item of `clusters` is drawn as a whole,
 * so put a sample's repeats into one item. Null for fewer than two clusters, if fewer than 200 resamples fit in the
 * time budget, or if the statistic is null or not finite on more than a tenth of them.
 *
 * @example bootstrap([3, 1, 4, 1, 5, 9, 2, 6], median)
 */
export function bootstrap<T>(
  clusters: ArrayLike<T>,
  statistic: (resample: T[]) => number | null,
  options?: BootstrapOptions,
): Interval | null {
  return bootstrapEach(clusters, (resample) => [statistic(resample)], options)?.[0] ?? null;
}

/** `bootstrap` for several statistics of the same resamples. Null as a whole where none can have an interval. */
export function bootstrapEach<T>(
  clusters: ArrayLike<T>,
  statistics: (resample: T[]) => ArrayLike<number | null>,
  { seed = 0, resamples = resamplesFor(clusters.length), budgetMs = 2000 }: BootstrapOptions = {},
): (Interval | null)[] | null {
  checkCount("resamples", resamples, MIN_RESAMPLES);
  if (budgetMs !== Infinity) checkNumber("budgetMs", budgetMs, [0, Infinity]);
  const n = clusters.length;
  if (n < 2) return null;
  const random = seededRandom(seed);
  const rows: (number | null)[][] = [];
  const start = performance.now();
  while (rows.length < resamples) {
    const resample = new Array<T>(n);
    for (let i = 0; i < n; i++) resample[i] = clusters[Math.floor(random() * n)] as T;
    rows.push(Array.from(statistics(resample)));
    const spent = performance.now() - start;
    const isHopeless = spent > budgetMs / 10 && (spent / rows.length) * MIN_RESAMPLES > 2 * budgetMs;
    if (spent > budgetMs || isHopeless) break;
  }
  if (rows.length < MIN_RESAMPLES) return null;
  return (rows[0] ?? []).map((_, column) => {
    const defined = rows.map((row) => row[column]).filter((value): value is number => Number.isFinite(value));
    return defined.length < (1 - MAX_UNDEFINED) * rows.length ? null : centralInterval(defined);
  });
}

function resamplesFor(clusters: number): number {
  return Math.max(MIN_RESAMPLES, Math.min(MAX_RESAMPLES, Math.floor(DRAWS / clusters)));
}

/** The middle 95% of one or more draws. */
export function centralInterval(draws: ArrayLike<number>): Interval {
  const ascending = sorted(draws);
  return [percentileOfSorted(ascending, 2.5) as number, percentileOfSorted(ascending, 97.5) as number];
}
