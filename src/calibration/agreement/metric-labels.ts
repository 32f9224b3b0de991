import type { Level } from "../../stats/scale.ts";
import { mean } from "../../stats/sum.ts";
import { answersIn, readRating } from "../labels/ratings.ts";
import { spelledAs } from "../labels/spellings.ts";
import type { ScoredMetric, ScoredRun } from "../scored-run.ts";
import { type CommonScale, commonScale } from "./common-scale.ts";
import { type LabelWeights, labelWeights } from "./label-weights.ts";

/** What one sample's raters gave. */
export interface Consensus {
  readonly ratings: ReadonlyMap<string, Level>;
  /**
   * The one label that the ratings come to: their median, and the lower level in an even split, as on a panel of
   * judges. Of categories it is the commonest, and then the first in the alphabet.
   */
  readonly label: Level;
  readonly isSplit: boolean;
  /** Unlike the label, it doesn't lean low. Null for categories. */
  readonly mean: number | null;
}

const read = new WeakMap<ScoredMetric, MetricLabels>();

/** One metric's labels in a run, read onto its scale once. */
export class MetricLabels {
  /** Some sample has a label under the metric's name, even an empty one. */
  named = false;
  /** The rows with a label that is off the scale, and what is wrong with it. */
  readonly faults: { row: number; message: string }[] = [];
  readonly weights: LabelWeights;
  readonly #bySample = new Map<number, Consensus>();
  readonly #table: ScoredRun;
  readonly #metric: ScoredMetric;
  readonly #spellings: Map<string, string>;
  #scale: CommonScale | undefined;

  static of(table: ScoredRun, metric: ScoredMetric): MetricLabels {
    if (!read.has(metric)) read.set(metric, new MetricLabels(table, metric));
    return read.get(metric) as MetricLabels;
  }

  private constructor(table: ScoredRun, metric: ScoredMetric) {
    this.#table = table;
    this.#metric = metric;
    this.#spellings = new Map(metric.categories.map((name) => [name.toLowerCase(), name]));
    const rows = table.header.recorded ? table.rows() : new Uint32Array();
    const firstRows = [...rows].filter((row, at) => at === 0 || table.sample(row) !== table.sample(rows[at - 1] ?? 0));
    const metrics = [metric.name, ...table.columns.keys()];
    for (const row of firstRows) this.#readRow(row, metrics);
    this.weights = labelWeights(
      table,
      firstRows.filter((row) => this.consensus(row)),
    );
  }

  /** Some sample has a rating. */
  get isRated(): boolean {
    return this.#bySample.size > 0;
  }

  /** Undefined when the row is unrated. */
  label(row: number): Level | undefined {
    return this.consensus(row)?.label;
  }

  consensus(row: number): Consensus | undefined {
    return this.#bySample.get(this.#table.sample(row));
  }

  /** The weight of each of these rows. Undefined when no label was drawn by level. */
  weightsOf(rows: readonly number[]): number[] | undefined {
    const { bySample } = this.weights;
    return bySample.size > 0 ? rows.map((row) => bySample.get(this.#table.sample(row)) ?? 1) : undefined;
  }

  get scale(): CommonScale {
    this.#scale ??= commonScale(this.#metric.spec, () => this.#valuesInUse());
    return this.#scale;
  }

  #valuesInUse(): Set<Level> {
    const values = new Set<Level>();
    for (const row of this.#table.rows()) {
      const [consensus, score] = [this.consensus(row), this.#metric.reading(row)];
      for (const rating of consensus?.ratings.values() ?? []) values.add(rating);
      if (consensus && score !== null) values.add(score);
    }
    return values;
  }

  #readRow(row: number, metrics: readonly string[]): void {
    const { name, spec } = this.#metric;
    const labels = this.#table.labels(row) ?? {};
    const written = Object.keys(labels).find((key) => spelledAs(metrics, key) === name);
    if (written === undefined) return;
    this.named = true;
    try {
      const ratings = new Map<string, Level>();
      for (const [rater, { rating }] of answersIn(labels[written])) {
        const value = readRating(name, spec, rating);
        if (value !== undefined) ratings.set(rater, typeof value === "string" ? this.#category(value) : value);
      }
      if (ratings.size > 0) this.#bySample.set(this.#table.sample(row), consensusOf(ratings));
    } catch (error) {
      this.faults.push({ row, message: (error as Error).message });
    }
  }

  /** People type "Spam" for "spam". */
  #category(name: string): string {
    if (this.#metric.categories.includes(name)) return name;
    if (!this.#spellings.has(name.toLowerCase())) this.#spellings.set(name.toLowerCase(), name);
    return this.#spellings.get(name.toLowerCase()) as string;
  }
}

function consensusOf(ratings: ReadonlyMap<string, Level>): Consensus {
  const ascending = [...ratings.values()].sort((a, b) => (a < b ? -1 : 1));
  const label = firstChoice(ascending);
  const isSplit = label !== firstChoice(ascending.toReversed());
  return { ratings, label, isSplit, mean: typeof label === "number" ? mean(ascending as number[]) : null };
}

/** The median or the commonest of one or more ratings, and the earlier in a tie. */
function firstChoice(sorted: readonly Level[]): Level {
  if (typeof sorted[0] === "number") return sorted[Math.floor((sorted.length - 1) / 2)] as Level;
  const votes = (name: Level): number => sorted.lastIndexOf(name) - sorted.indexOf(name);
  return sorted.reduce((leader, name) => (votes(name) > votes(leader) ? name : leader));
}
