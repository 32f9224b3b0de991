import type { MetricSummary } from "../runlog/summary.ts";
import { correctedMean, MIN_LABELS } from "../stats/corrected-mean.ts";
import { mean } from "../stats/sum.ts";
import { count } from "../values/text.ts";
import { idWithRun, valuesOf } from "./labels/draw-labels.ts";
import { type DrawnTurn, drawOrder } from "./labels/draw-order.ts";
import { ratedHash } from "./labels/drawn.ts";
import { type LabelRow, ratingsOnScale } from "./labels/labels-file.ts";
import type { RunWithMetrics, ScoredMetric } from "./scored-run.ts";

/** After this many unrated rows in a row the raters have stopped, and any later label is one that they picked. */
const STOPPED_AFTER = 10;

/** A turn of the draw, with the file's row for that very output, if it still has one. */
export interface Turn extends DrawnTurn {
  readonly labelRow: LabelRow | undefined;
}

/** Repeats the draw rather than trust the file, so that rows picked or removed by hand show. Empty if it has none. */
export function replayDraw({ table, metrics }: RunWithMetrics, rows: readonly LabelRow[]): Turn[] {
  const { id, rescoredFrom } = table.header;
  // A rescored run has the outputs of the run that it measured again, but not the scores that a draw by level went by.
  const { drawn } =
    rows.find((row) => row.drawn?.run === id) ??
    rows.find((row) => rescoredFrom && row.drawn?.run === rescoredFrom && !row.drawn.stratum) ??
    {};
  if (!drawn) return [];
  const own = rows.filter((row) => row.drawn?.run === drawn.run);
  const byId = new Map(own.map((row) => [row.id, row]));
  const order = drawOrder(table, drawn.seed, drawn.stratum && metrics.get(drawn.stratum.metric));
  const last = own.reduce((max, row) => Math.max(max, row.drawn?.place ?? 0), 0);
  return order.slice(0, last).map((turn): Turn => {
    const [record] = table.records([turn.row]);
    const labelRow = byId.get(table.id(turn.row)) ?? byId.get(idWithRun(table.id(turn.row), drawn.run));
    const isSame = record && labelRow?.drawn?.hash === ratedHash(valuesOf(table.log, record));
    return { ...turn, labelRow: isSame ? labelRow : undefined };
  });
}

/** One metric's scores over a whole run. */
export interface RunScores {
  readonly id: string;
  readonly sampleMeans: Float64Array;
  /** The cluster of each. */
  readonly clusters: ArrayLike<number>;
}

/** `leftOut` counts the labels that came after the raters had stopped. */
export type Correction = { corrected: NonNullable<MetricSummary["corrected"]>; leftOut: number } | { whyNot: string };

/** The mean that the raters would have given the whole run, from the labels at the start of the draw. */
export function correctMean(run: RunScores, metric: ScoredMetric, draw: readonly Turn[], path: string): Correction {
  const { range } = metric.spec;
  if (metric.spec.kind === "category") return { whyNot: "it is a category, which has no mean." };
  if (!range) return { whyNot: "it has no range. Declare one in .metrics()." };
  const scored = draw.filter(({ row }) => metric.status(row) === "scored");
  const everyLabel = scored.map(({ labelRow }) =>
    labelRow ? mean(ratingsOnScale(path, labelRow, metric.name, metric.spec) as number[]) : null,
  );
  const labels = everyLabel.slice(0, stoppingPoint(everyLabel));
  const [rated = 0, ratedInAll = 0] = [labels, everyLabel].map((some) => some.filter((it) => it !== null).length);
  const leftOut = ratedInAll - rated;
  const turns = scored.slice(0, labels.length);
  const weights = weightsOf(turns, draw);
  const scores = turns.map(({ row }) => metric.value(row));
  const estimate = correctedMean(
    { labels, scores, weights, allScores: run.sampleMeans, clusters: run.clusters },
    range,
  );
  if (!estimate) {
    const remedy =
      leftOut > 0 ? leftOutLabels(leftOut) : `Rate more; "plumbline label ${run.id} --count N" draws more.`;
    return { whyNot: `that needs at least ${MIN_LABELS} labels drawn at random, and it has ${rated}. ${remedy}` };
  }
  const skipped = labels.length - rated;
  const { value, interval } = estimate;
  return { corrected: { mean: value, interval, labels: rated, ...(skipped > 0 && { skipped }) }, leftOut };
}

function stoppingPoint(labels: readonly (number | null)[]): number {
  let unrated = 0;
  for (const [at, label] of labels.entries()) {
    unrated = label === null ? unrated + 1 : 0;
    if (unrated === STOPPED_AFTER) return at + 1 - STOPPED_AFTER;
  }
  return labels.length;
}

/** In a draw by level, how many of the run's outputs each of the turns that count stands for. */
function weightsOf(counted: readonly Turn[], turns: readonly Turn[]): number[] | undefined {
  const last = counted.at(-1);
  if (!last?.stratum) return undefined;
  // Outputs that this metric didn't score were drawn too, and stand for others like them.
  const drawnAt = new Map<unknown, number>();
  for (const { stratum } of turns.slice(0, turns.indexOf(last) + 1))
    drawnAt.set(stratum?.level, (drawnAt.get(stratum?.level) ?? 0) + 1);
  return counted.map(({ stratum }) => (stratum?.size ?? 0) / (drawnAt.get(stratum?.level) ?? 1));
}

export function leftOutLabels(leftOut: number): string {
  return `${count(leftOut, "more label doesn't", "more labels don't")} count, since rows drawn earlier are unrated or were removed. Rate every row of the draw.`;
}
