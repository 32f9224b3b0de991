import { centralInterval } from "./bootstrap.ts";
import { extent } from "./describe.ts";
import { tCritical, Z } from "./distributions.ts";
import { clamp, type Estimate } from "./interval.ts";
import { moments } from "./mean-interval.ts";
import { drawGamma, type Random, seededRandom } from "./random.ts";
import type { Scale, Weighting } from "./scale.ts";
import { sum } from "./sum.ts";

/** Rows that got the same ratings and have the same weight. */
export interface Cell {
  /** The index of the label's level, then of each judge's. */
  ratings: readonly number[];
  weight: number;
  count: number;
}

/** One judge's ratings against the labels, added up as far as kappa needs. */
export class Tally {
  rows = 0;
  readonly labels: Float64Array;
  readonly scores: Float64Array;
  readonly #scale: Scale;
  #plain = 0;
  #linear = 0;
  #quadratic = 0;

  constructor(scale: Scale) {
    this.#scale = scale;
    this.labels = new Float64Array(scale.size);
    this.scores = new Float64Array(scale.size);
  }

  add(label: number, score: number, count: number): void {
    this.rows += count;
    (this.labels[label] as number) += count;
    (this.scores[score] as number) += count;
    if (label === score) return;
    const gap = this.#scale.isOrdered ? this.#scale.distance("linear", label, score) : 0;
    this.#plain += count;
    this.#linear += count * gap;
    this.#quadratic += count * gap * gap;
  }

  clear(): void {
    this.rows = this.#plain = this.#linear = this.#quadratic = 0;
    this.labels.fill(0);
    this.scores.fill(0);
  }

  /** Cohen's (1960, 1968) kappa. NaN when chance alone would never disagree. */
  kappa(weighting: Weighting): number {
    const observed = weighting === "plain" ? this.#plain : weighting === "linear" ? this.#linear : this.#quadratic;
    const expected = this.#scale.chanceDistance(weighting, this.labels, this.scores);
    // One division, so that a kappa of exactly 0.6 passes a gate of 0.6.
    return (expected - observed * this.rows) / expected;
  }
}

const MAX_DRAWS = 2000;
const MIN_DRAWS = 400;
/** Draws times cells. */
const MAX_WORK = 500_000;
/** How many imagined rows join the real ones, so that an unseen kind of row stays possible. */
const PRIOR_ROWS = 2;

type Statistic = (...judges: Tally[]) => number;
/** Each draw holds one value for each statistic. */
type Draws = number[][];

/**
 * Statistics of the judges' tallies, each with a 95% interval from seeded Dirichlet draws of the table: Rubin's (1981)
 * Bayesian bootstrap. Alone that is too sure of a good judge, and with a prior of one agreeing and one disagreeing
 * row it is unfair to one, so the interval spans both, and the estimate. `clusters` holds the same rows by cluster,
 * and the interval then also spans draws of whole clusters, with and without one imagined cluster. Null for a statistic that is undefined.
 */
export function estimateFromCells(
  cells: readonly Cell[],
  clusters: readonly (readonly Cell[])[] | undefined,
  scale: Scale,
  statistics: readonly Statistic[],
): (Estimate | null)[] {
  const judges = (cells[0]?.ratings ?? []).slice(1).map(() => new Tally(scale));
  if (judges.length === 0) return statistics.map(() => null);
  for (const { ratings, count, weight } of cells) addRow(judges, ratings, count * weight);
  const values = statistics.map((statistic) => statistic(...judges));
  if (!values.some(Number.isFinite)) return statistics.map(() => null);

  const random = seededRandom("kappa");
  const [withoutPrior, withPrior, byCluster, byClusterWithPrior]: [Draws, Draws, Draws, Draws] = [[], [], [], []];
  const measure = (): number[] => statistics.map((statistic) => statistic(...judges));
  const addPrior = priorFor(cells, scale.size, random);
  const rowsPerCluster = sum(cells.map(({ count }) => count)) / (clusters?.length ?? 1);
  const draws = clamp(MAX_WORK / (clusters ?? [cells]).flat().length, [MIN_DRAWS, MAX_DRAWS]);
  for (let draw = 0; draw < draws; draw++) {
    for (const judge of judges) judge.clear();
    for (const { ratings, count, weight } of cells) addRow(judges, ratings, drawGamma(random, count) * weight);
    withoutPrior.push(measure());
    addPrior(judges, 1);
    withPrior.push(measure());
    if (!clusters) continue;
    for (const judge of judges) judge.clear();
    for (const cluster of clusters) {
      const share = drawGamma(random, 1);
      for (const { ratings, count, weight } of cluster) addRow(judges, ratings, share * count * weight);
    }
    byCluster.push(measure());
    addPrior(judges, rowsPerCluster / PRIOR_ROWS);
    byClusterWithPrior.push(measure());
  }
  return values.map((value, at) => {
    if (!Number.isFinite(value)) return null;
    const endsOf = (drawn: Draws) => centralInterval(drawn.map((all) => all[at] as number).filter(Number.isFinite));
    const clusterEnds = clusters
      ? [byCluster, byClusterWithPrior].flatMap(endsOf).map((end) => value + (end - value) * stretchFor(clusters))
      : [];
    return { value, interval: extent([value, ...endsOf(withoutPrior), ...endsOf(withPrior), ...clusterEnds]) };
  });
}

/** Draws of few clusters vary too little. This stretches them to Student's t, on the effective number of clusters. */
function stretchFor(clusters: readonly (readonly Cell[])[]): number {
  const sizes = clusters.map((cells) => sum(cells.map(({ count, weight }) => count * weight)));
  const n = Math.max(2, moments(sizes, sizes).n);
  return (tCritical(n - 1) / Z) * Math.sqrt((n + 1) / (n - 1));
}

function addRow(judges: readonly Tally[], ratings: readonly number[], count: number): void {
  for (const [at, judge] of judges.entries()) judge.add(ratings[0] as number, ratings[at + 1] as number, count);
}

/**
 * Gives a function that adds some copies of the imagined rows, half of which agree. Where weights differ, rows of one weight were
 * drawn from one level of scores, so each weight gets one imagined row with the scores of a real one.
 */
function priorFor(
  cells: readonly Cell[],
  levels: number,
  random: Random,
): (judges: readonly Tally[], copies: number) => void {
  const pick = (size: number): number => Math.floor(random() * size);
  const sameOrOther = (level: number): number => (random() < 0.5 ? level : (level + 1 + pick(levels - 1)) % levels);
  const weights = [...new Set(cells.map(({ weight }) => weight))];
  const strata = weights.map((weight) => cells.filter((cell) => cell.weight === weight));
  if (strata.length === 1)
    return (judges, copies) => {
      for (const count of pieces(PRIOR_ROWS, random)) {
        const label = pick(levels);
        for (const judge of judges) judge.add(label, sameOrOther(label), copies * count * (weights[0] as number));
      }
    };
  return (judges, copies) => {
    for (const stratum of strata) {
      for (const count of pieces(1, random)) {
        const { ratings, weight } = stratum[pick(stratum.length)] as Cell;
        addRow(
          judges,
          ratings.with(0, sameOrOther(ratings[1 + pick(judges.length)] as number)),
          copies * count * weight,
        );
      }
    }
  };
}

/** Splits a draw of `rows` imagined rows by stick-breaking (Sethuraman 1994), which needn't visit every cell. */
function* pieces(rows: number, random: Random): Generator<number> {
  for (let left = drawGamma(random, rows); left > 1e-3; ) {
    const piece = left * (1 - random() ** (1 / rows));
    left -= piece;
    yield piece;
  }
}
