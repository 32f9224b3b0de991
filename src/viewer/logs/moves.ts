import { gainAt } from "../../analysis/compare/compare-metric.ts";
import { isHeldOut, type Pairing, pairedScores, pairSamples, readerOf } from "../../analysis/compare/pairing.ts";
import type { Metric } from "../../analysis/metric.ts";
import { distance } from "../../calibration/agreement/common-scale.ts";
import type { Comparison, MetricComparison } from "../../runlog/comparison.ts";
import { basisOf } from "../shared/basis.ts";
import type { Direction, Move, MovePage, Window } from "../shared/source.ts";
import type { ShownTrials } from "./shown-trials.ts";

/** Lists the samples that moved one way on a metric, furthest first. */
export type Moves = (metric: string, direction: Direction, window: Window) => MovePage;

type Sides<T> = readonly [before: T, after: T];

/** How the paired samples moved on one metric. `at` is a sample's place in `pairing`. */
interface Movement {
  readonly pairing: Pairing;
  /** Positive if the sample improved, and negative if it regressed. */
  gain(at: number): number;
  describe(at: number): Omit<Move, "id">;
}

/** Pairs the two runs once, for all the metrics of their comparison. */
export function movesOf(runs: Sides<ShownTrials>, comparison: Comparison): Moves {
  const pairing = pairSamples([runs[0].table, runs[1].table]);
  const movementIn = (name: string): Movement | undefined => {
    const [before, after] = runs.map((run) => run.metric(name));
    const figures = comparison.metrics[name];
    if (!before || !after || !figures) return undefined;
    if (basisOf(figures) === "label") return towardsLabels(pairing, runs, name);
    return basisOf(figures) === "category"
      ? amongCategories(pairing, [before, after])
      : ofMeans(pairing, [before, after], figures.better);
  };
  return (metric, direction, window) => {
    const movement = movementIn(metric);
    return movement ? pageOf(movement, direction, window) : { total: 0, heldOut: 0, items: [] };
  };
}

/** Only the samples in the window become objects, since a million may have moved. */
function pageOf({ pairing, gain, describe }: Movement, direction: Direction, { offset, limit }: Window): MovePage {
  const [, rows] = pairing.rows;
  const sign = direction === "improved" ? 1 : -1;
  const sizes = new Float64Array(rows.length).map((_zero, at) => sign * gain(at));
  const moved = rows.map((_row, at) => at).filter((at) => (sizes[at] as number) > 0);
  const shown = moved.filter((at) => !isHeldOut(pairing, at));
  shown.sort((a, b) => (sizes[b] as number) - (sizes[a] as number) || a - b);
  const moveAt = (at: number): Move => ({ id: pairing.tables[1].id(rows[at] as number), ...describe(at) });
  return {
    total: shown.length,
    heldOut: moved.length - shown.length,
    items: Array.from(shown.subarray(offset, offset + limit), moveAt),
  };
}

function ofMeans(all: Pairing, metrics: Sides<Metric>, better: MetricComparison["better"]): Movement {
  const scores = pairedScores(all, [readerOf(metrics[0]), readerOf(metrics[1])]);
  /** With the repeat that scored highest, if this side is the higher, or else lowest. */
  const sideOf = (side: 0 | 1, at: number): Move["before"] => {
    const value = scores.values[side][at] as number;
    const sign = value > (scores.values[1 - side]?.[at] as number) ? 1 : -1;
    const reach = Array.from({ length: scores.tables[side].header.repeats }, (_, repeat) => {
      const score = metrics[side].value((scores.rows[side][at] as number) + repeat);
      return Number.isNaN(score) ? Number.NEGATIVE_INFINITY : sign * score;
    });
    return { value, repeat: reach.indexOf(Math.max(...reach)) };
  };
  return {
    pairing: scores,
    gain: (at) => gainAt(scores, at, better),
    describe: (at) => ({ before: sideOf(0, at), after: sideOf(1, at) }),
  };
}

function amongCategories(pairing: Pairing, metrics: Sides<Metric>): Movement {
  const read = (side: 0 | 1, at: number) => metrics[side].reading(pairing.rows[side][at] as number);
  return {
    pairing,
    gain(at) {
      const [was, is] = [read(0, at), read(1, at)];
      return was === null || is === null || was === is ? 0 : -1;
    },
    describe: (at) => firstRepeats(read(0, at), read(1, at)),
  };
}

function towardsLabels(pairing: Pairing, runs: Sides<ShownTrials>, metric: string): Movement {
  const read = (side: 0 | 1, at: number) => runs[side].pair(metric, pairing.rows[side][at] as number);
  return {
    pairing,
    gain(at) {
      const [was, is] = [read(0, at), read(1, at)];
      return was && was.label === is?.label ? distance(was.label, was.score) - distance(is.label, is.score) : 0;
    },
    describe: (at) => ({ ...firstRepeats(read(0, at)?.score, read(1, at)?.score), label: read(1, at)?.label }),
  };
}

function firstRepeats(before: unknown, after: unknown): Omit<Move, "id"> {
  return { before: { value: before, repeat: 0 }, after: { value: after, repeat: 0 } } as Omit<Move, "id">;
}
