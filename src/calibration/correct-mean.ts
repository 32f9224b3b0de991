import type { Range } from "../evaluation/metric.ts";
import type { MetricSummary } from "../runlog/summary.ts";
import { correctedMean, LEAST_LABELS } from "../stats/corrected-mean.ts";
import { stdDev } from "../stats/describe.ts";
import { tCritical } from "../stats/distributions.ts";
import { clamp, type Estimate } from "../stats/interval.ts";
import { mean } from "../stats/sum.ts";
import { count } from "../values/text.ts";
import { idWithRun, valuesOf } from "./labels/draw-labels.ts";
import { drawOrder } from "./labels/draw-order.ts";
import { ratedHash } from "./labels/drawn.ts";
import { type LabelRow, ratingsOnScale } from "./labels/labels-file.ts";
import type { ScoredMetric, ScoredRun } from "./scored-run.ts";

/** Raters may skip a row now and then. Past this share, what they chose to rate is no random sample. */
const MOST_SKIPPED = 0.05;

/** A turn of the draw: the run's row, and the file's row for that very output, if it still has one. */
export interface Turn {
  readonly row: number;
  readonly rated: LabelRow | undefined;
}

/** Repeats the draw rather than trust the file, so that rows picked or removed by hand show. Empty if it has none. */
export function replayDraw(table: ScoredRun, rows: readonly LabelRow[]): Turn[] {
  const { id, rescoredFrom } = table.header;
  // A rescored run has the outputs of the run that it measured again.
  const drawn = [id, rescoredFrom].map((run) => rows.find((row) => run && row.drawn?.run === run)?.drawn).find(Boolean);
  if (!drawn) return [];
  const own = new Map(rows.filter((row) => row.drawn?.run === drawn.run).map((row) => [row.id, row]));
  const order = drawOrder(table, drawn.seed).slice(0, 2 * own.size);
  return [...table.records(order)].map((record, at) => {
    const rated = own.get(record.id) ?? own.get(idWithRun(record.id, drawn.run));
    const isSame = rated?.drawn?.hash === ratedHash(valuesOf(table.log, record));
    return { row: order[at] as number, rated: isSame ? rated : undefined };
  });
}

/** One metric's scores over a whole run. */
export interface RunScores {
  id: string;
  sampleMeans: Float64Array;
  clusters: number;
}

export type Correction = { corrected: NonNullable<MetricSummary["corrected"]>; leftOut: number } | { whyNot: string };

/** The mean that the raters would have given the whole run, from the labels at the start of the draw. */
export function correctMean(run: RunScores, metric: ScoredMetric, turns: readonly Turn[], path: string): Correction {
  const { range } = metric.spec;
  if (metric.spec.kind === "category") return { whyNot: "it is a category, which has no mean." };
  if (!range) return { whyNot: "it has no range. Declare one in .metrics()." };
  const scored = turns.filter(({ row }) => metric.status(row) === "scored");
  const labels = scored.map(({ rated }) =>
    rated ? mean(ratingsOnScale(path, rated, metric.name, metric.spec) as number[]) : null,
  );
  const usable = labels
    .slice(0, randomLength(labels))
    .flatMap((label, at) => (label === null ? [] : { label, score: metric.value((scored[at] as Turn).row) }));
  const leftOut = labels.filter((label) => label !== null).length - usable.length;
  const given = usable.map(({ label }) => label);
  const allScores = run.sampleMeans;
  const estimate = correctedMean({ labels: given, scores: usable.map(({ score }) => score), allScores }, range);
  if (!estimate) return { whyNot: tooFew(usable.length, leftOut, run.id) };
  const shortfall = 1 / run.clusters - 1 / allScores.length;
  const interval = widened(
    estimate,
    tCritical(given.length - 1) * (stdDev(given) as number) * Math.sqrt(shortfall),
    range,
  );
  return { corrected: { mean: estimate.value, interval, labels: usable.length }, leftOut };
}

/** The longest start of the draw in which few rows were skipped. */
function randomLength(labels: readonly (number | null)[]): number {
  let [length, skipped] = [0, 0];
  for (const [at, label] of labels.entries()) {
    if (label === null) skipped++;
    else if (skipped <= MOST_SKIPPED * (at + 1)) length = at + 1;
  }
  return length;
}

/** Samples that share an input tell less than as many others would. `extra` takes them to tell no more than one. */
function widened({ value, interval: [lower, upper] }: Estimate, extra: number, range: Range): [number, number] {
  if (extra === 0) return [lower, upper];
  return [
    clamp(value - Math.hypot(value - lower, extra), range),
    clamp(value + Math.hypot(upper - value, extra), range),
  ];
}

function tooFew(usable: number, leftOut: number, run: string): string {
  const needs = `that needs at least ${LEAST_LABELS} labels drawn at random, and it has ${usable}.`;
  return leftOut > 0
    ? `${needs} ${skippedRows(leftOut)}`
    : `${needs} Rate more; "plumbline label ${run} --count N" draws more.`;
}

export function skippedRows(leftOut: number): string {
  return `${count(leftOut, "more label doesn't", "more labels don't")} count, since rows drawn earlier are unrated or were removed. Rate every row of the draw.`;
}
