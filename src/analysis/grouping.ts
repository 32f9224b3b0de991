import type { Rows, RunTable } from "./run-table.ts";
import type { Scores } from "./scores.ts";

/** The groups that some scores fall into, in dataset order. */
export interface Groups {
  readonly means: Float64Array;
  /** Undefined when every value is a group of its own. */
  readonly sizes: Uint32Array | undefined;
  /** The first row of each. */
  readonly rows: Uint32Array;
}

type Key = (row: number) => string | undefined;

function inputKeys(table: RunTable): Key[] {
  return table.header.dataset.repeatedInputs > 0 ? [(row) => table.inputHash(row)] : [];
}

/** Rows that belong together: the repeats of a sample, all trials of one input, or a whole cluster. */
export class Grouping {
  readonly #table: RunTable;
  /** By sample, the sample that stands for its group. Undefined when each sample is its own. */
  readonly #leaders: Uint32Array | undefined;
  /** By group, its place in the result plus one. All zero between calls, so a small slice costs only its own rows. */
  #places: Uint32Array | undefined;

  static bySample(table: RunTable): Grouping {
    return new Grouping(table, undefined);
  }

  static byInput(table: RunTable): Grouping {
    return Grouping.#bySharing(table, inputKeys(table));
  }

  /** The clusters that intervals treat as independent: samples are joined by an equal input or `clusterBy` value. */
  static byCluster(table: RunTable): Grouping {
    const declared: Key[] = table.header.clusterBy === undefined ? [] : [(row) => table.clusterName(row)];
    return Grouping.#bySharing(table, [...inputKeys(table), ...declared]);
  }

  /** Joins samples that share any of the keys, directly or through other samples (union–find). */
  static #bySharing(table: RunTable, keys: readonly Key[]): Grouping {
    if (keys.length === 0) return Grouping.bySample(table);
    const leaders = new Uint32Array(table.samples).map((_zero, sample) => sample);
    const leaderOf = (sample: number): number => {
      let at = sample;
      while (leaders[at] !== at) {
        leaders[at] = leaders[leaders[at] as number] as number;
        at = leaders[at] as number;
      }
      return at;
    };
    for (const key of keys) {
      const firstWith = new Map<string, number>();
      for (const row of table.rows()) {
        const value = key(row);
        if (value === undefined) continue;
        const first = firstWith.get(value);
        if (first === undefined) firstWith.set(value, table.sample(row));
        else leaders[leaderOf(table.sample(row))] = leaderOf(first);
      }
    }
    return new Grouping(
      table,
      leaders.map((_leader, sample) => leaderOf(sample)),
    );
  }

  private constructor(table: RunTable, leaders: Uint32Array | undefined) {
    this.#table = table;
    this.#leaders = leaders;
  }

  /** True when no two rows share a group. */
  get isTrivial(): boolean {
    return !this.#leaders && this.#table.header.repeats === 1;
  }

  /** True when a group may hold several samples. */
  get joinsSamples(): boolean {
    return this.#leaders !== undefined;
  }

  /** How many groups these rows fall into. */
  count(rows: Rows): number {
    return this.isTrivial ? rows.length : new Set(rows.map((row) => this.of(row))).size;
  }

  /** A number that names the row's group. */
  of(row: number): number {
    const sample = this.#table.sample(row);
    return this.#leaders ? (this.#leaders[sample] as number) : sample;
  }

  groups({ values, rows }: Pick<Scores, "values" | "rows">): Groups {
    if (this.isTrivial) return { means: values, sizes: undefined, rows };
    this.#places ??= new Uint32Array(this.#table.samples);
    const places = this.#places;
    const means = new Float64Array(values.length);
    const sizes = new Uint32Array(values.length);
    const firstRows = new Uint32Array(values.length);
    let found = 0;
    for (let at = 0; at < values.length; at++) {
      const group = this.of(rows[at] as number);
      if (places[group] === 0) {
        firstRows[found] = rows[at] as number;
        places[group] = ++found;
      }
      const place = (places[group] as number) - 1;
      const size = ++(sizes[place] as number);
      // A running mean, unlike a sum divided, gives equal values back exactly and never leaves their range.
      (means[place] as number) += (values[at] as number) / size - (means[place] as number) / size;
    }
    for (let place = 0; place < found; place++) places[this.of(firstRows[place] as number)] = 0;
    return { means: means.subarray(0, found), sizes: sizes.subarray(0, found), rows: firstRows.subarray(0, found) };
  }
}
