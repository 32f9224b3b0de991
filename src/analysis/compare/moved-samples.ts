import type { MetricComparison } from "../../runlog/comparison.ts";
import type { Level } from "../../stats/scale.ts";
import { type MeasuredRun, measureRun, metricNamed } from "../measured-run.ts";
import type { Rows } from "../run-table.ts";
import { distancesFromLabels } from "./compare-kappa.ts";
import { gainAt } from "./compare-metric.ts";
import { comparedScores } from "./compared-scores.ts";
import { isHeldOut, type Metrics, type Pairing, pairSamples } from "./pairing.ts";
import { asMeasuredBy } from "./same-measure.ts";

export type MoveDirection = "improved" | "regressed";

/** One run's side of a move. */
export interface MoveSide {
  /** The sample's mean, or its category. An error counts as the worst score. */
  readonly value: Level;
  /** The repeat that shows the move best, and its row in that run's table. */
  readonly repeat: number;
  readonly row: number;
  /** That repeat errored. */
  readonly errored: boolean;
}

/** A sample that moved. `before` and `after` are on the first of its `metrics`. */
export interface MovedSample {
  readonly id: string;
  /** The metrics on which it moved this way, furthest first. */
  readonly metrics: readonly string[];
  readonly before: MoveSide;
  readonly after: MoveSide;
  /** When two judges are compared. */
  readonly label?: Level;
}

/** The samples that moved one way, furthest first. A million may have, so they are made a page at a time. */
export interface MovedSamples {
  /** How many can be shown. */
  readonly total: number;
  /** How many more are held out. */
  readonly heldOut: number;
  page(offset: number, limit: number): MovedSample[];
}

/** How the samples moved on one metric. `at` is a sample's place in `pairing`. */
interface Movement {
  readonly pairing: Pairing;
  /** Positive if the sample improved, and negative if it regressed. */
  gain(at: number): number;
  describe(at: number): Pick<MovedSample, "before" | "after" | "label">;
}

/**
 * The samples that improved or regressed on any of `metrics`, which is a comparison's `metrics` or a part of it.
 * For one metric, these are the samples that its `improved` or `regressed` counts, new errors included. A category has
 * no direction, so every change of category is listed as "regressed". `among` keeps to some rows of the second run.
 */
export function movedSamples(
  [stored, after]: readonly [MeasuredRun, MeasuredRun],
  metrics: Readonly<Record<string, MetricComparison>>,
  direction: MoveDirection,
  among?: Rows,
): MovedSamples {
  const remeasured = asMeasuredBy(stored.table, after.table);
  const before = remeasured === stored.table ? stored : measureRun(remeasured);
  const pairing = pairSamples([before.table, after.table], among);
  const { table } = after;
  const moves = Object.entries(metrics).flatMap(([name, figures]) => {
    const [from, to] = [metricNamed(before, name), metricNamed(after, name)];
    return from && to ? [{ name, ...movesOneWay(movementOf(pairing, [from, to], figures), direction) }] : [];
  });
  const sizes = new Float64Array(table.samples);
  for (const move of moves) for (const [sample, at] of move.places) (sizes[sample] as number) += move.size(at);
  const sizeAt = (at: number): number => sizes[table.sample(pairing.rows[1][at] as number)] as number;
  const moved = pairing.rows[1].map((_row, at) => at).filter((at) => sizeAt(at) > 0);
  const shown = moved.filter((at) => !isHeldOut(pairing, at)).sort((a, b) => sizeAt(b) - sizeAt(a) || a - b);

  const describe = (place: number): MovedSample => {
    const row = pairing.rows[1][place] as number;
    const found = moves
      .flatMap(({ name, places, size, movement }) => {
        const at = places.get(table.sample(row));
        return at === undefined ? [] : [{ name, size: size(at), ...movement.describe(at) }];
      })
      .sort((a, b) => b.size - a.size);
    const { name: _name, size: _size, ...furthest } = found[0] as (typeof found)[number];
    return { id: table.id(row), metrics: found.map(({ name }) => name), ...furthest };
  };
  return {
    total: shown.length,
    heldOut: moved.length - shown.length,
    page: (offset, limit) => Array.from(shown.subarray(offset, offset + limit), describe),
  };
}

/** The place of each sample that moved this way, and its move as a share of the largest, so that metrics add up. */
function movesOneWay(movement: Movement, direction: MoveDirection) {
  const { tables, rows } = movement.pairing;
  const distance = (at: number): number => (direction === "improved" ? 1 : -1) * movement.gain(at);
  const places = new Map<number, number>();
  let largest = 0;
  for (const [at, row] of rows[1].entries()) {
    if (distance(at) > 0) places.set(tables[1].sample(row), at);
    largest = Math.max(largest, distance(at));
  }
  return { movement, places, size: (at: number) => distance(at) / largest };
}

function movementOf(pairing: Pairing, metrics: Metrics, { kind, before, kappa, better }: MetricComparison): Movement {
  if (before === null && kappa) return towardsLabels(pairing, metrics);
  return kind === "category" ? amongCategories(pairing, metrics) : ofMeans(pairing, metrics, better);
}

function ofMeans(pairing: Pairing, metrics: Metrics, better: MetricComparison["better"]): Movement {
  const scores = comparedScores(pairing, metrics, better);
  /** With the repeat that scored highest, if this side is the higher, or else lowest. */
  const sideOf = (side: 0 | 1, at: number): MoveSide => {
    const [value, firstRow] = [scores.values[side][at] as number, scores.rows[side][at] as number];
    const sign = value > (scores.values[1 - side]?.[at] as number) ? 1 : -1;
    const reach = Array.from({ length: scores.tables[side].header.repeats }, (_, repeat) => {
      const score = scores.reads[side](firstRow + repeat);
      return Number.isNaN(score) ? Number.NEGATIVE_INFINITY : sign * score;
    });
    const repeat = reach.indexOf(Math.max(...reach));
    return { value, repeat, row: firstRow + repeat, errored: metrics[side].status(firstRow + repeat) === "errored" };
  };
  return {
    pairing: scores,
    gain: (at) => gainAt(scores, at, better),
    describe: (at) => ({ before: sideOf(0, at), after: sideOf(1, at) }),
  };
}

function amongCategories(pairing: Pairing, metrics: Metrics): Movement {
  const read = (side: 0 | 1, at: number) => metrics[side].reading(pairing.rows[side][at] as number);
  return {
    pairing,
    gain(at) {
      const [was, is] = [read(0, at), read(1, at)];
      return was === null || is === null || was === is ? 0 : -1;
    },
    describe: (at) => firstRepeats(pairing, at, read(0, at) as Level, read(1, at) as Level),
  };
}

function towardsLabels(pairing: Pairing, metrics: Metrics): Movement {
  const { rated, ...distances } = distancesFromLabels(pairing, metrics);
  return {
    pairing: distances,
    gain: (at) => gainAt(distances, at, "lower"),
    describe(at) {
      const { before, after, label } = rated[at] as (typeof rated)[number];
      return { ...firstRepeats(distances, at, before, after), label };
    },
  };
}

function firstRepeats(
  { rows }: Pairing,
  at: number,
  before: Level,
  after: Level,
): Pick<MovedSample, "before" | "after"> {
  const side = (value: Level, row: number | undefined) => ({ value, repeat: 0, row: row as number, errored: false });
  return { before: side(before, rows[0][at]), after: side(after, rows[1][at]) };
}
