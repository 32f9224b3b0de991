import type { Rating } from "../../evaluation/sample.ts";
import type { Level } from "../../stats/scale.ts";
import { answersIn, readRating } from "../labels/ratings.ts";
import type { ScoredMetric, ScoredRun } from "../scored-run.ts";
import { type CommonScale, commonScale } from "./common-scale.ts";
import { Consensus } from "./consensus.ts";

const read = new WeakMap<ScoredMetric, MetricLabels>();

/** One metric's labels in a run, read onto its scale once. */
export class MetricLabels {
  /** Some sample has a label under the metric's name, be it empty. */
  named = false;
  /** The rows with a label that is off the scale, and what is wrong with it. */
  readonly faults: { row: number; message: string }[] = [];
  readonly #unrated = new Consensus();
  readonly #bySample: Consensus[];
  /** Few ratings differ, so each is read once. */
  readonly #values = new Map<Rating, Level | undefined>();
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
    this.#bySample = new Array(table.header.recorded ? table.samples : 0).fill(this.#unrated);
    let last = -1;
    for (const row of table.header.recorded ? table.rows() : []) {
      if (table.sample(row) !== last) this.#readRow(row);
      last = table.sample(row);
    }
  }

  /** Some sample has a rating. */
  get isRated(): boolean {
    return this.#bySample.some(({ label }) => label !== undefined);
  }

  /** Undefined when the row is unrated. */
  label(row: number): Level | undefined {
    return this.consensus(row).label;
  }

  consensus(row: number): Consensus {
    return this.#bySample[this.#table.sample(row)] ?? this.#unrated;
  }

  get scale(): CommonScale {
    this.#scale ??= commonScale(this.#metric.spec, () => this.#valuesInUse());
    return this.#scale;
  }

  #valuesInUse(): Set<Level> {
    const values = new Set<Level | null | undefined>(this.#values.values());
    for (const row of this.#table.rows()) if (this.label(row) !== undefined) values.add(this.#metric.reading(row));
    values.delete(null);
    values.delete(undefined);
    return values as Set<Level>;
  }

  #readRow(row: number): void {
    const labels = this.#table.labels(row);
    if (!labels || !Object.hasOwn(labels, this.#metric.name)) return;
    this.named = true;
    try {
      let consensus = this.#unrated;
      for (const [rater, { rating }] of answersIn(labels[this.#metric.name])) {
        const value = this.#value(rating);
        if (value !== undefined) consensus = consensus.with(rater, value);
      }
      this.#bySample[this.#table.sample(row)] = consensus;
    } catch (error) {
      this.faults.push({ row, message: (error as Error).message });
    }
  }

  #value(rating: Rating = null): Level | undefined {
    let value = this.#values.get(rating);
    if (value !== undefined) return value;
    value = readRating(this.#metric.name, this.#metric.spec, rating);
    if (typeof value === "string") value = this.#category(value);
    this.#values.set(rating, value);
    return value;
  }

  /** People type "Spam" for "spam". */
  #category(name: string): string {
    if (this.#metric.categories.includes(name)) return name;
    if (!this.#spellings.has(name.toLowerCase())) this.#spellings.set(name.toLowerCase(), name);
    return this.#spellings.get(name.toLowerCase()) as string;
  }
}
