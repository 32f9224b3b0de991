import { extent } from "../../stats/describe.ts";
import type { Level } from "../../stats/scale.ts";
import { shortHash } from "../../values/hash.ts";
import type { ScoredMetric, ScoredRun } from "../scored-run.ts";
import type { Stratum } from "./drawn.ts";

/** A score with more distinct values than this is drawn by bands of equal width. */
const MAX_LEVELS = 11;
const BANDS = 5;
/** Each round takes this many outputs of every level and shuffles them, so that a rater can't tell levels by turn. */
const ROUND_SIZE = 4;

export interface DrawnTurn {
  readonly row: number;
  readonly stratum?: Stratum;
}

/**
 * One row of each sample that has an output and isn't held out, in a seeded order whose first n are a random sample
 * of n. With `byLevel` they are a random sample of each of that metric's levels, as near equal in size as can be, and
 * rows with no score are left out. The same seed gives the same order, which lets a draw be enlarged or checked later.
 */
export function drawOrder(table: ScoredRun, seed: string, byLevel?: ScoredMetric): DrawnTurn[] {
  const lot = (...parts: unknown[]): string => shortHash([seed, ...parts].join("\n"));
  const bySample = new Map<number, { row: number; lot: string }>();
  for (const row of table.rows()) {
    if (table.subjectFailed(row) || table.heldOut(row)) continue;
    const id = table.id(row);
    const known = bySample.get(table.sample(row));
    if (!known) bySample.set(table.sample(row), { row, lot: lot(id) });
    else if (lot(id, table.repeat(row)) < lot(id, table.repeat(known.row))) known.row = row;
  }
  const shuffled = [...bySample.values()].sort(byLot).map(({ row }) => row);
  if (!byLevel) return shuffled.map((row) => ({ row }));

  const turns = [...rowsByLevel(byLevel, shuffled)].flatMap(([level, rows]) =>
    rows.map((row, nth) => ({
      row,
      stratum: { metric: byLevel.name, level, size: rows.length },
      // The first round takes one of each level, so that even a small draw has them all.
      round: Math.ceil(nth / ROUND_SIZE),
      lot: lot(table.id(row), "turn"),
    })),
  );
  return turns.sort((a, b) => a.round - b.round || byLot(a, b));
}

const byLot = (a: { lot: string }, b: { lot: string }): number => (a.lot < b.lot ? -1 : 1);

function rowsByLevel(metric: ScoredMetric, rows: readonly number[]): Map<Level, number[]> {
  const scored = rows.filter((row) => metric.status(row) === "scored");
  const values = scored.map((row) => metric.value(row));
  const isBanded = metric.spec.kind === "score" && new Set(values).size > MAX_LEVELS;
  const [min, max] = extent(values);
  const width = (max - min) / BANDS;
  const bandStart = (value: number): number => min + width * Math.min(BANDS - 1, Math.floor((value - min) / width));
  const byLevel = new Map<Level, number[]>();
  for (const row of scored) {
    const level = isBanded ? bandStart(metric.value(row)) : (metric.reading(row) as Level);
    if (!byLevel.has(level)) byLevel.set(level, []);
    byLevel.get(level)?.push(row);
  }
  return byLevel;
}
