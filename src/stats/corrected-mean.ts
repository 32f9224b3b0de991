import { checkRange, checkSameLength, checkValues, checkWeights, refuse } from "./check.ts";
import { byCluster, type Clusters } from "./clusters.ts";
import { tCritical } from "./distributions.ts";
import { clamp, type Estimate, type Interval, type Range } from "./interval.ts";
import { moments, scoreInterval } from "./mean-interval.ts";
import { mean } from "./sum.ts";

/** With fewer labels the interval covers too seldom. */
export const MIN_LABELS = 30;

export interface LabelledScores {
  /** People's ratings of rows drawn at random. Null for a row that was drawn and that they skipped. */
  labels: ArrayLike<number | null>;
  /** The judge's scores of those same rows. */
  scores: ArrayLike<number>;
  /** If some rows were likelier to be drawn than others: in proportion to how many rows each stands for. */
  weights?: ArrayLike<number> | undefined;
  /** The judge's scores of every row, the labelled ones included. */
  allScores: ArrayLike<number>;
  /** The cluster of each of `allScores`. */
  clusters?: Clusters | undefined;
}

export interface CorrectedMean extends Estimate {
  /** How far the judge was relied on, from 0 (labels alone) to 1. */
  reliance: number;
}

/** A drawn row, rescaled to lie from 0 to 1. */
interface Row {
  readonly label: number;
  readonly score: number;
  readonly weight: number;
}

/** All rows: the judge's mean of them, and how many there are, in all and counted as independent clusters. */
interface Population {
  readonly meanScore: number;
  readonly rows: number;
  readonly clusters: number;
}

/**
 * The mean that people would have given to every row: PPI++ (Angelopoulos, Duchi and Zrnic 2023, arXiv 2311.01453).
 * Unlike the paper, the labelled rows are among all the rows, and the interval allows for skew and for two imagined
 * worst-case rows, since a normal one covers too seldom with few labels. It also holds whatever the skipped rows
 * would have been rated (Manski 1989). Null with fewer than 30 labels.
 *
 * @example correctedMean({ labels, scores, allScores }, [1, 4]) // { value: 2.9, interval: [2.7, 3.1], reliance: 0.8 }
 */
export function correctedMean(data: LabelledScores, range: Range): CorrectedMean | null {
  const { scores, weights, allScores, clusters } = data;
  const labels = Array.from(data.labels);
  const [min, max] = checked(data, range);
  if (labels.filter((label) => label !== null).length < MIN_LABELS) return null;

  const toShare = (value: number): number => (value - min) / (max - min);
  const toScale = (share: number): number => clamp(min + share * (max - min), range);
  const population = {
    meanScore: toShare(mean(allScores) as number),
    rows: allScores.length,
    clusters: moments(...byCluster(allScores, clusters)).n,
  };
  /** Skipped rows are left out unless `standIn` rates them. */
  const estimateWith = (standIn?: number): CorrectedMean => {
    const rows = labels.flatMap((given, at) => {
      const label = given ?? standIn;
      return label === undefined
        ? []
        : { label: toShare(label), score: toShare(scores[at] as number), weight: weights?.[at] ?? 1 };
    });
    return predictionPowered(rows, population);
  };
  const { value, reliance } = estimateWith();
  const lower = Math.min(value, estimateWith(min).interval[0]);
  const upper = Math.max(value, estimateWith(max).interval[1]);
  return { value: toScale(value), interval: [toScale(lower), toScale(upper)], reliance };
}

function checked({ labels, scores, weights, allScores }: LabelledScores, range: Range): Range {
  checkRange(range);
  checkSameLength({ labels, scores });
  const filled = Array.from(labels, (label) => (label === null ? range[0] : label));
  for (const [name, values] of Object.entries({ labels: filled, scores, allScores })) checkValues(name, values, range);
  checkWeights(weights, scores);
  if (allScores.length < labels.length)
    refuse("The length of allScores", `at least that of labels, ${labels.length}`, allScores.length);
  return range;
}

function predictionPowered(rows: readonly Row[], population: Population): CorrectedMean {
  const weights = rows.map(({ weight }) => weight);
  const labels = rows.map(({ label }) => label);
  const reliance = clamp(slope(rows, weights), [0, 1]);
  const residuals = rows.map(({ label, score }) => label - reliance * score);
  const { mean: meanResidual, n } = moments(residuals, weights);
  const value = clamp(reliance * population.meanScore + meanResidual, [0, 1]);
  // Two errors add up: the rows are a sample of all that could be, and the labelled rows a sample of the rows.
  const ofRows = reaches(labels, weights, [0, 1], population.clusters);
  const unlabelled = 1 / n - 1 / population.rows;
  const ofLabelling = unlabelled > 0 ? reaches(residuals, weights, [-reliance, 1], 1 / unlabelled) : [0, 0];
  const [down, up] = ofRows.map((reach, end) => Math.hypot(reach, ofLabelling[end] as number)) as [number, number];
  return { value, interval: [value - down, value + up], reliance };
}

/** How far down and up the mean of `n` values like these may be off: the further of the t and score intervals. */
function reaches(values: number[], weights: number[], range: Range, n: number): [down: number, up: number] {
  const seen = moments(values, weights);
  const typicalWeight = moments(weights, weights).mean;
  const withWorstCases = moments([...values, ...range], [...weights, typicalWeight, typicalWeight]);
  const byT = (tCritical(Math.max(1, seen.n - 2)) * withWorstCases.stdDev) / Math.sqrt(n);
  const [lower, upper] = scoreInterval({ ...seen, n }, range) as Interval;
  return [Math.max(byT, seen.mean - lower), Math.max(byT, upper - seen.mean)];
}

/** Of the weighted least-squares line of the labels on the scores; 0 if the scores are all the same. */
function slope(rows: readonly Row[], weights: readonly number[]): number {
  const average = (term: (row: Row) => number): number => moments(rows.map(term), weights).mean;
  const [meanScore, meanLabel] = [average(({ score }) => score), average(({ label }) => label)];
  const variance = average(({ score }) => (score - meanScore) ** 2);
  return variance === 0 ? 0 : average(({ label, score }) => (label - meanLabel) * (score - meanScore)) / variance;
}
