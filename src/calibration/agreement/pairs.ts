import type { Level } from "../../stats/scale.ts";
import type { ScoredMetric, ScoredRun } from "../scored-run.ts";
import { MetricLabels } from "./metric-labels.ts";

export interface LabelledPair {
  label: Level;
  score: Level;
}

/**
 * A row's label and score, each one of `levelsOf(table, metric)`. Undefined when it lacks either, and for a sample's
 * later repeats: a label counts once, against the first score. Several raters' ratings come to one label.
 */
export function labelledPair(table: ScoredRun, metric: ScoredMetric, row: number): LabelledPair | undefined {
  const labels = MetricLabels.of(table, metric);
  const label = labels.label(row);
  if (label === undefined || !isFirstScore(table, metric, row)) return undefined;
  return { label: labels.scale.place(label), score: labels.scale.place(metric.reading(row) as Level) };
}

export interface Pair extends LabelledPair {
  readonly row: number;
}

/** Some rows' labels beside their scores, one pair for a sample. */
export interface Pairs {
  readonly pairs: readonly Pair[];
  /** How many samples have no label. */
  readonly unrated: number;
  /** A row of each labelled sample that has no score. */
  readonly unscored: readonly number[];
}

export function pairsIn(table: ScoredRun, metric: ScoredMetric, rows: Uint32Array): Pairs {
  const labels = MetricLabels.of(table, metric);
  const pairs: Pair[] = [];
  const withoutPair = new Map<number, number>();
  for (const row of rows) {
    const pair = labelledPair(table, metric, row);
    if (pair) pairs.push({ row, ...pair });
    else if (!withoutPair.has(table.sample(row))) withoutPair.set(table.sample(row), row);
  }
  for (const { row } of pairs) withoutPair.delete(table.sample(row));
  const unscored = [...withoutPair.values()].filter((row) => labels.label(row) !== undefined);
  return { pairs, unrated: withoutPair.size - unscored.length, unscored };
}

/** Numbers in ascending order, or names. Where no scale is declared they are the values in use, and differ by run. */
export function levelsOf(table: ScoredRun, metric: ScoredMetric): Level[] {
  return MetricLabels.of(table, metric).scale.levels;
}

/** The scores fall between levels, so only the weighted kappas mean anything. */
export function isContinuous(table: ScoredRun, metric: ScoredMetric): boolean {
  return MetricLabels.of(table, metric).scale.continuous;
}

function isFirstScore(table: ScoredRun, metric: ScoredMetric, row: number): boolean {
  if (Number.isNaN(metric.value(row))) return false;
  for (let earlier = row - table.repeat(row); earlier < row; earlier++)
    if (!Number.isNaN(metric.value(earlier))) return false;
  return true;
}
