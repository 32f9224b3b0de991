import { preview } from "../values/text.ts";
import { checkSameLength, checkWeights } from "./check.ts";
import type { Clusters } from "./clusters.ts";
import type { Estimate } from "./interval.ts";
import { type Cell, estimateFromCells, Tally } from "./kappa.ts";
import { type Level, Scale, type Weighting } from "./scale.ts";
import { sum } from "./sum.ts";

/** How the labelled rows were chosen, if not independently and all alike. */
export interface Design {
  /** For rows drawn level by level: in proportion to how many rows each stands for. */
  weights?: ArrayLike<number> | undefined;
  /** For each row, the name of its cluster. Rows of one cluster don't count as independent. */
  clusters?: Clusters | undefined;
}

export interface Agreement {
  n: number;
  /** `confusion[label][score]`, in the order of the levels. */
  confusion: number[][];
  /** With weights: the same, with each row counted by its weight. All other figures follow from this one. */
  weightedConfusion?: number[][];
  /** The share of exact agreement, and what chance alone would give. */
  accuracy: number | null;
  chance: number | null;
  /** The scores' mean less the labels' mean. Null for named levels, as are the weighted kappas. */
  bias: number | null;
  kappa: Estimate | null;
  linearKappa: Estimate | null;
  quadraticKappa: Estimate | null;
  /** Why `kappa` is null. */
  undefinedBecause?: string;
}

/**
 * How well a judge's `scores` agree with `labels`: Cohen's kappa, plain and weighted, with 95% intervals. `levels`
 * is the whole declared scale. Weights follow the distances between its values, where scikit-learn counts steps.
 * Kappa is null with no rows, or when both sides give one and the same level throughout.
 *
 * @example agreement([1, 2, 3, 3], [1, 2, 2, 3], [1, 2, 3]).kappa // { value: 0.636, interval: […] }
 */
export function agreement(
  labels: ArrayLike<Level>,
  scores: ArrayLike<Level>,
  levels: readonly Level[],
  design: Design = {},
): Agreement {
  const scale = new Scale(levels);
  const { cells, clusters } = countCells({ labels, scores }, scale, design);
  const n = labels.length;
  const tally = tallyOf(cells, scale);
  const tableOf = (amount: (cell: Cell) => number): number[][] => {
    const table = levels.map(() => levels.map(() => 0));
    for (const cell of cells)
      ((table[cell.ratings[0] as number] as number[])[cell.ratings[1] as number] as number) += amount(cell);
    return table;
  };
  const weightedConfusion = tableOf(({ count, weight }) => count * weight);
  const weightings: Weighting[] = scale.isOrdered ? ["plain", "linear", "quadratic"] : ["plain"];
  const kappas = weightings.map((weighting) => (judge: Tally) => judge.kappa(weighting));
  const [kappa = null, linearKappa = null, quadraticKappa = null] = estimateFromCells(
    cells,
    clusters,
    scale,
    kappas,
  ).map((estimate) => within(estimate, 1));
  const overLevels = (term: (i: number) => number, divisor: number) =>
    n === 0 ? null : sum(levels.map((_, i) => term(i))) / divisor;
  const surplus = (i: number) => (tally.scores[i] as number) - (tally.labels[i] as number);
  return {
    n,
    confusion: tableOf(({ count }) => count),
    ...(design.weights && { weightedConfusion }),
    accuracy: overLevels((i) => weightedConfusion[i]?.[i] as number, tally.rows),
    chance: overLevels((i) => (tally.labels[i] as number) * (tally.scores[i] as number), tally.rows ** 2),
    bias: scale.isOrdered ? overLevels((i) => surplus(i) * (levels[i] as number), tally.rows) : null,
    kappa,
    linearKappa,
    quadraticKappa,
    ...(kappa ? {} : { undefinedBecause: whyUndefined(labels) }),
  };
}

function whyUndefined(labels: ArrayLike<Level>): string {
  return labels.length === 0
    ? "no row has both a label and a score"
    : `every label and every score is ${preview(labels[0])}, so chance alone would agree on every row`;
}

/**
 * The kappa of `after` less that of `before`, two judges of the same labelled rows, with a 95% interval that keeps
 * each row's ratings together. Null if either kappa is undefined.
 *
 * @example kappaChange(labels, { before, after }, [1, 2, 3, 4]) // { value: 0.21, interval: [0.05, 0.36] }
 */
export function kappaChange(
  labels: ArrayLike<Level>,
  { before, after }: { before: ArrayLike<Level>; after: ArrayLike<Level> },
  levels: readonly Level[],
  weighting: Weighting = "plain",
  design: Design = {},
): Estimate | null {
  const scale = new Scale(levels);
  scale.checkWeighting(weighting);
  const change = (first: Tally, second: Tally) => second.kappa(weighting) - first.kappa(weighting);
  const { cells, clusters } = countCells({ labels, before, after }, scale, design);
  return within(estimateFromCells(cells, clusters, scale, [change])[0], 2);
}

/** One kappa, with no interval. Null where it is undefined. */
export function kappaOf(
  labels: ArrayLike<Level>,
  scores: ArrayLike<Level>,
  levels: readonly Level[],
  weighting: Weighting,
  { weights }: Design = {},
): number | null {
  const scale = new Scale(levels);
  const kappa = tallyOf(countCells({ labels, scores }, scale, { weights }).cells, scale).kappa(weighting);
  return Number.isFinite(kappa) ? kappa : null;
}

function tallyOf(cells: readonly Cell[], scale: Scale): Tally {
  const tally = new Tally(scale);
  for (const { ratings, count, weight } of cells) tally.add(ratings[0] as number, ratings[1] as number, count * weight);
  return tally;
}

/** Stretching the draws of few clusters can carry an end past what the statistic can be. */
function within(estimate: Estimate | null | undefined, max: number): Estimate | null {
  if (!estimate) return null;
  const [lower, upper] = estimate.interval;
  return { value: estimate.value, interval: [Math.max(lower, Math.min(estimate.value, -max)), Math.min(upper, max)] };
}

/** The rows as cells, and by cluster too if any cluster has several rows. */
function countCells(columns: Record<string, ArrayLike<Level>>, scale: Scale, { weights, clusters }: Design) {
  checkSameLength({ ...columns, ...(clusters && { clusters }) });
  const named = Object.entries(columns);
  const rows = Array.from(named[0]?.[1] ?? [], (_, row): Cell => {
    const ratings = named.map(([name, column]) => scale.indexAt(name, column, row));
    return { ratings, weight: weights?.[row] ?? 1, count: 1 };
  });
  checkWeights(
    weights,
    rows.map(({ count }) => count),
  );
  const byCluster = new Map<number | string, Cell[]>();
  for (const [at, cluster] of Array.from(clusters ?? []).entries()) {
    if (!byCluster.has(cluster)) byCluster.set(cluster, []);
    byCluster.get(cluster)?.push(rows[at] as Cell);
  }
  if (!clusters || byCluster.size === rows.length) return { cells: merged(rows), clusters: undefined };
  const keyed = Array.from(byCluster.values(), merged).map((cells) => ({ cells, key: JSON.stringify(cells) }));
  return { cells: merged(rows), clusters: keyed.sort((a, b) => (a.key < b.key ? -1 : 1)).map(({ cells }) => cells) };
}

/** In the order of the scale, so that the order of rows can't reach the seeded draws. */
function merged(rows: readonly Cell[]): Cell[] {
  const cells = new Map<string, Cell>();
  for (const row of rows) {
    const key = `${row.ratings} ${row.weight}`;
    cells.set(key, { ...row, count: row.count + (cells.get(key)?.count ?? 0) });
  }
  const order = (a: Cell, b: Cell) => a.ratings.map((index, at) => index - (b.ratings[at] as number)).find(Boolean);
  return [...cells.values()].sort((a, b) => order(a, b) ?? a.weight - b.weight);
}
