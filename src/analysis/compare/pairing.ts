import { mean } from "../../stats/sum.ts";
import type { Metric } from "../metric.ts";
import type { Rows, RunTable } from "../run-table.ts";

/** One of something for each of the runs compared. */
type Each<Runs extends readonly unknown[], T> = { readonly [At in keyof Runs]: T };

type Tables = readonly RunTable[];
export type Two = readonly [before: RunTable, after: RunTable];
export type Metrics = readonly [before: Metric, after: Metric];

/** Whether each run gives as many of a sample's repeats as the others have, or all of its own. */
export type Repeats = "equal" | "all";

/** The samples that several runs share, in the last run's order. */
export interface Pairing<Runs extends Tables = Two> {
  readonly tables: Runs;
  /** In each run, the first row of each sample. */
  readonly rows: Each<Runs, Rows>;
}

/** The samples that every run scored, with each one's mean in each run. */
export interface PairedScores<Runs extends Tables = Two> extends Pairing<Runs> {
  readonly values: Each<Runs, Float64Array>;
}

/** A row's value, or NaN if it has none. */
export type Read = (row: number) => number;

export function readerOf(metric: Metric): Read {
  return (row) => metric.value(row);
}

/**
 * Pairs samples by id. One whose input or expected value differs is a different question under the same name, and
 * counts as `changed`. `among` keeps to some rows of the last run.
 */
export function pairSamples<const Runs extends Tables>(
  tables: Runs,
  among?: Rows,
): Pairing<Runs> & { changed: number } {
  const last = tables.at(-1) as RunTable;
  const candidates = among ?? last.rows();
  const rows = tables.map(() => new Uint32Array(Math.min(last.samples, candidates.length)));
  let [paired, changed, previous] = [0, 0, -1];
  for (const row of candidates) {
    const first = row - last.repeat(row);
    if (first === previous) continue;
    previous = first;
    const id = last.id(row);
    const found = tables.map((table) => (table === last ? first : table.firstRow(id)));
    if (found.includes(undefined)) continue;
    if (tables.every((table, at) => table === last || table.isSameSample(found[at] as number, last, row))) {
      for (let at = 0; at < rows.length; at++) (rows[at] as Rows)[paired] = found[at] as number;
      paired++;
    } else changed++;
  }
  return { tables, rows: rows.map((all) => all.subarray(0, paired)) as Each<Runs, Rows>, changed };
}

/**
 * Averages each sample's repeats. The sign-flip test needs equally many from every run: a mean of five is spread
 * differently from a single try, which it would take for a change. Intervals and the sequential test can use all.
 */
export function pairedScores<Runs extends Tables>(
  pairing: Pairing<Runs>,
  reads: Each<Runs, Read>,
  repeats: Repeats = "equal",
): PairedScores<Runs> {
  const size = pairing.rows[0]?.length ?? 0;
  const sides = pairing.tables.map((table, at) => ({
    read: reads[at] as Read,
    shared: pairing.rows[at] as Rows,
    tries: new Float64Array(table.header.repeats),
    found: 0,
    values: new Float64Array(size),
  }));
  const isScored = new Uint8Array(size);
  let scored = 0;
  for (let at = 0; at < size; at++) {
    let fewest = Number.POSITIVE_INFINITY;
    for (const side of sides) {
      side.found = readTries(side.read, side.shared[at] as number, side.tries);
      fewest = Math.min(fewest, side.found);
    }
    if (fewest === 0) continue;
    for (const { tries, found, values } of sides) {
      const used = repeats === "all" ? found : fewest;
      values[scored] = (used === 1 ? tries[0] : mean(tries.subarray(0, used))) as number;
    }
    isScored[at] = 1;
    scored++;
  }
  return {
    tables: pairing.tables,
    rows: sides.map(({ shared }) => (scored === size ? shared : shared.filter((_row, at) => isScored[at]))) as Each<
      Runs,
      Rows
    >,
    values: sides.map(({ values }) => values.subarray(0, scored)) as Each<Runs, Float64Array>,
  };
}

/** Fills `tries` with a sample's values, and says how many it has. */
function readTries(read: Read, firstRow: number, tries: Float64Array): number {
  let found = 0;
  for (let repeat = 0; repeat < tries.length; repeat++) {
    const value = read(firstRow + repeat);
    if (!Number.isNaN(value)) tries[found++] = value;
  }
  return found;
}

/** Whether either run holds the sample at this place out, in which case it is never shown. */
export function isHeldOut({ tables, rows }: Pairing, at: number): boolean {
  return tables[0].heldOut(rows[0][at] as number) || tables[1].heldOut(rows[1][at] as number);
}
