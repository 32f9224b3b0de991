import { shortHash } from "../../values/hash.ts";
import type { ScoredRun } from "../scored-run.ts";

/**
 * One row of each sample that has an output and isn't held out, in a seeded random order, so that its first n are a
 * random sample of n. A sample's turn hangs on its id alone, which lets a draw be enlarged or checked later.
 */
export function drawOrder(table: ScoredRun, seed: string): number[] {
  const bySample = new Map<number, { row: number; turn: string }>();
  const lot = (...parts: unknown[]): string => shortHash([seed, ...parts].join("\n"));
  for (const row of table.rows()) {
    if (table.subjectFailed(row) || table.heldOut(row)) continue;
    const id = table.id(row);
    const known = bySample.get(table.sample(row));
    if (!known) bySample.set(table.sample(row), { row, turn: lot(id) });
    else if (lot(id, table.repeat(row)) < lot(id, table.repeat(known.row))) known.row = row;
  }
  return [...bySample.values()].sort((a, b) => (a.turn < b.turn ? -1 : 1)).map(({ row }) => row);
}
