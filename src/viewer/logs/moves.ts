import { type PairedRow, pairedRows } from "../../analysis/compare/paired-rows.ts";
import type { Direction, Move, Page, Window } from "../shared/source.ts";
import type { ShownTrials } from "./shown-trials.ts";

export type Moves = (direction: Direction, window: Window) => Page<Move>;

/** The samples that moved on a metric, furthest first. */
export function movesOf(before: ShownTrials, after: ShownTrials, metric: string): Moves {
  const pairs = pairedRows(before.table, after.table, metric);
  const describe = (pair: PairedRow): Move => ({
    id: pair.id,
    before: { value: pair.before, repeat: furthestRepeat(before, metric, pair.beforeRow, -riseOf(pair)) },
    after: { value: pair.after, repeat: furthestRepeat(after, metric, pair.afterRow, riseOf(pair)) },
  });
  return (direction, { offset, limit }) => {
    const all = pairs.filter((pair) => directionOf(pair) === direction);
    return { total: all.length, items: all.slice(offset, offset + limit).map(describe) };
  };
}

function riseOf({ before, after }: PairedRow): number {
  return typeof after === "number" ? Math.sign(after - (before as number)) : 0;
}

function directionOf(pair: PairedRow): Direction {
  if (pair.direction !== "changed") return pair.direction;
  return riseOf(pair) > 0 ? "improved" : "regressed";
}

/** The repeat that scored highest, or lowest when `sign` is negative. */
function furthestRepeat(trials: ShownTrials, metric: string, firstRow: number, sign: number): number {
  const reach = Array.from({ length: trials.table.header.repeats }, (_, repeat) => {
    const value = (trials.metric(metric)?.value(firstRow + repeat) ?? Number.NaN) * sign;
    return Number.isNaN(value) ? Number.NEGATIVE_INFINITY : value;
  });
  return reach.indexOf(Math.max(...reach));
}
