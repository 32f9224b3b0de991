import { type MoveSide, movedSamples } from "../../analysis/compare/moved-samples.ts";
import { measureRun } from "../../analysis/measured-run.ts";
import type { Comparison } from "../../runlog/comparison.ts";
import type { Direction, MovePage, Window } from "../shared/source.ts";
import type { ShownTrials } from "./shown-trials.ts";

/** Lists the samples that moved one way on a metric, furthest first. */
export type Moves = (metric: string, direction: Direction, window: Window) => MovePage;

export function movesOf([before, after]: readonly [ShownTrials, ShownTrials], comparison: Comparison): Moves {
  const runs = [measureRun(before.table), measureRun(after.table)] as const;
  const shown = ({ value, repeat }: MoveSide) => ({ value, repeat });
  return (metric, direction, { offset, limit }) => {
    const figures = comparison.metrics[metric];
    const { total, heldOut, page } = movedSamples(runs, figures ? { [metric]: figures } : {}, direction);
    const items = page(offset, limit).map(({ metrics: _metrics, ...move }) => ({
      ...move,
      before: shown(move.before),
      after: shown(move.after),
    }));
    return { total, heldOut, items };
  };
}
