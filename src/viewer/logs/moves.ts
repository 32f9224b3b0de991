import { type MovedSamples, type MoveSide, movedSamples } from "../../analysis/compare/moved-samples.ts";
import { rowsIn } from "../../analysis/measured-run.ts";
import type { Comparison } from "../../runlog/comparison.ts";
import type { MovePage, MoveQuery, Window } from "../shared/source.ts";
import type { ShownTrials } from "./shown-trials.ts";

/** The samples that moved one way on a metric, furthest first. */
export function movesOf(
  [before, after]: readonly [ShownTrials, ShownTrials],
  { metrics }: Comparison,
  { metric, direction, slice }: MoveQuery,
): MovedSamples {
  const wanted = Object.entries(metrics).filter(([name]) => name === metric);
  return movedSamples([before.run, after.run], Object.fromEntries(wanted), direction, rowsIn(after.table, slice));
}

export function pageOfMoves({ total, heldOut, page }: MovedSamples, { offset, limit }: Window): MovePage {
  const shown = ({ row: _row, ...side }: MoveSide) => side;
  const items = page(offset, limit).map(({ id, label, before, after }) => ({
    id,
    label,
    before: shown(before),
    after: shown(after),
  }));
  return { total, heldOut, items };
}
