import { extent } from "../../stats/describe.ts";
import type { Metric } from "../metric.ts";
import type { RunTable } from "../run-table.ts";
import { scoresOf } from "../scores.ts";
import { type Metrics, type PairedScores, type Pairing, pairedScores, type Read, type Repeats } from "./pairing.ts";

/** One metric in two runs, as comparisons, regression gates and lists of moved samples all read it. */
export interface ComparedScores extends PairedScores {
  /** Each run's value by row, with the stand-ins for errors. */
  readonly reads: readonly [before: Read, after: Read];
  /** How many trials errored in the second run alone, on samples that the first scored. */
  readonly newErrors: number;
  /** False if the metric has no worst score, so that new errors are left out. */
  readonly countsErrors: boolean;
}

/**
 * Pairs a metric's scores, with each new error as the worst score. An error that went away counts as a gain only to
 * offset a new one: errors that come and go at random then cancel, and an outage in the first run flatters nothing.
 */
export function comparedScores(
  pairing: Pairing,
  metrics: Metrics,
  better: "higher" | "lower" | undefined,
  repeats: Repeats = "equal",
): ComparedScores {
  const added = erroredAlone(pairing, metrics, 1);
  const gone = added.length > 0 ? erroredAlone(pairing, metrics, 0).slice(0, added.length) : [];
  const worst = added.length > 0 ? worstScore(pairing.tables, metrics, better) : Number.NaN;
  const readerWith = (metric: Metric, errors: ReadonlySet<number>): Read => {
    return (row) => (errors.has(row) ? worst : metric.value(row));
  };
  const reads = [readerWith(metrics[0], new Set(gone)), readerWith(metrics[1], new Set(added))] as const;
  const scores = pairedScores(pairing, reads, repeats);
  return { ...scores, reads, newErrors: added.length, countsErrors: !Number.isNaN(worst) };
}

/** For runs of which none is the earlier, as in a ranking: each one's values, with every error as the worst score. */
export function readersWithErrors(tables: readonly RunTable[], metrics: readonly Metric[]): Read[] {
  const worst = worstScore(tables, metrics, metrics.at(-1)?.spec.better);
  return metrics.map(
    (metric, at) => (row) => (tables[at]?.has(row) && metric.status(row) === "errored" ? worst : metric.value(row)),
  );
}

/** The rows of one run that errored, where the other run scored the sample and didn't error on that repeat. */
function erroredAlone({ tables, rows }: Pairing, metrics: Metrics, side: 0 | 1): number[] {
  const other = side === 0 ? 1 : 0;
  const statusAt = (run: 0 | 1, at: number, repeat: number) => {
    const row = (rows[run][at] as number) + repeat;
    return repeat < tables[run].header.repeats && tables[run].has(row) ? metrics[run].status(row) : undefined;
  };
  const othersRepeats = Array.from({ length: tables[other].header.repeats }, (_, repeat) => repeat);
  const found: number[] = [];
  for (let at = 0; at < rows[side].length; at++) {
    for (let repeat = 0; repeat < tables[side].header.repeats; repeat++) {
      if (statusAt(side, at, repeat) !== "errored" || statusAt(other, at, repeat) === "errored") continue;
      if (othersRepeats.some((any) => statusAt(other, at, any) === "scored"))
        found.push((rows[side][at] as number) + repeat);
    }
  }
  return found;
}

/** The bad end of the range, or else the worst score in any run. NaN with no direction, and for usage: a crash isn't a cost. */
function worstScore(
  tables: readonly RunTable[],
  metrics: readonly Metric[],
  better: "higher" | "lower" | undefined,
): number {
  const { name, spec } = metrics.at(-1) as Metric;
  if (!better || name.startsWith("usage.")) return Number.NaN;
  const seen = () => metrics.flatMap((metric, side) => extentOf(metric, tables[side] as RunTable));
  return (spec.range ?? extent(seen()))[better === "higher" ? 0 : 1];
}

function extentOf(metric: Metric, table: RunTable): number[] {
  const { values } = scoresOf(metric, table.rows());
  return values.length > 0 ? extent(values) : [];
}
