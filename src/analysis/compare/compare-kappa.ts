import { distance } from "../../calibration/agreement/common-scale.ts";
import { MetricLabels } from "../../calibration/agreement/metric-labels.ts";
import { isContinuous, type LabelledPair, labelledPair, levelsOf } from "../../calibration/agreement/pairs.ts";
import type { MetricComparison, Shift } from "../../runlog/comparison.ts";
import { kappaChange, kappaOf } from "../../stats/agreement.ts";
import { normalTail, Z } from "../../stats/distributions.ts";
import type { Level, Weighting } from "../../stats/scale.ts";
import { Grouping } from "../grouping.ts";
import type { Metric } from "../metric.ts";
import type { RunTable } from "../run-table.ts";
import { movers, untested } from "./compare-metric.ts";
import { isHeldOut, type Metrics, type PairedScores, type Pairing, type Two } from "./pairing.ts";

/** A sample with the same label in both runs, and its place in their pairing. */
interface Rated {
  readonly at: number;
  readonly label: Level;
  readonly before: Level;
  readonly after: Level;
}

/** The change in a metric's agreement with the labels. Undefined when the runs share no labelled sample. */
export function kappaShift(pairing: Pairing, metrics: Metrics): MetricComparison["kappa"] {
  return shiftOn(ratedSamples(pairing, metrics), pairing, metrics);
}

/** Compares two judges, whose scores mean different things, by how well each agrees with the labels. */
export function compareJudges(pairing: Pairing, metrics: Metrics): MetricComparison | undefined {
  const { rated, ...distances } = distancesFromLabels(pairing, metrics);
  const kappa = shiftOn(rated, pairing, metrics);
  if (!kappa) return undefined;
  const holdout = shiftOn(
    rated.filter(({ at }) => isHeldOut(pairing, at)),
    pairing,
    metrics,
  );
  return {
    ...untested(metrics[1].spec, rated.length),
    ...movers(distances, "lower"),
    better: "higher",
    pValue: pValueOf(kappa),
    kappa,
    ...(holdout && { holdout }),
  };
}

/** How far each run's score lies from the label, on the samples that both have with the same label. */
export function distancesFromLabels(pairing: Pairing, metrics: Metrics): PairedScores & { rated: Rated[] } {
  const rated = ratedSamples(pairing, metrics);
  const rowsIn = (side: 0 | 1) => Uint32Array.from(rated, ({ at }) => pairing.rows[side][at] as number);
  const misses = (side: "before" | "after") => Float64Array.from(rated, (one) => distance(one.label, one[side]));
  return { tables: pairing.tables, rows: [rowsIn(0), rowsIn(1)], values: [misses("before"), misses("after")], rated };
}

function ratedSamples({ tables, rows }: Pairing, metrics: Metrics): Rated[] {
  if (tables.some((table) => !table.header.recorded || table.isCutShort)) return [];
  const rated: Rated[] = [];
  for (let at = 0; at < rows[0].length; at++) {
    const before = firstPair(tables[0], metrics[0], rows[0][at] as number);
    const after = before && firstPair(tables[1], metrics[1], rows[1][at] as number);
    if (after && before.label === after.label)
      rated.push({ at, label: after.label, before: before.score, after: after.score });
  }
  return rated;
}

function firstPair(table: RunTable, metric: Metric, firstRow: number): LabelledPair | undefined {
  for (let row = firstRow; row < firstRow + table.header.repeats; row++) {
    const pair = labelledPair(table, metric, row);
    if (pair) return pair;
  }
  return undefined;
}

function shiftOn(rated: readonly Rated[], { tables, rows }: Pairing, metrics: Metrics): MetricComparison["kappa"] {
  if (rated.length === 0) return undefined;
  const used = new Set([...levelsOf(tables[0], metrics[0]), ...levelsOf(tables[1], metrics[1])]);
  const levels = [...used].sort((a, b) => (a < b ? -1 : 1));
  const weighting = weightingOf(tables, metrics);
  const column = (name: "label" | "before" | "after") => rated.map((one) => one[name]);
  const [labels, before, after] = [column("label"), column("before"), column("after")];
  const ratedRows = rated.map(({ at }) => rows[1][at] as number);
  const [clusters, labelled] = [Grouping.byCluster(tables[1]), MetricLabels.of(tables[1], metrics[1])];
  if (labelled.weights.lacksLevelOf !== undefined) return undefined;
  const design = { weights: labelled.weightsOf(ratedRows), clusters: ratedRows.map((row) => clusters.of(row)) };
  const change = kappaChange(labels, { before, after }, levels, weighting, design);
  return {
    weighting,
    before: kappaOf(labels, before, levels, weighting, design),
    after: kappaOf(labels, after, levels, weighting, design),
    difference: change?.value ?? null,
    interval: change?.interval ?? null,
  };
}

/** The kappa that a gate names. Otherwise the plain one, which means nothing for scores that fall between levels. */
function weightingOf([earlier, table]: Two, [before, metric]: Metrics): Weighting {
  if (metric.spec.kind === "category") return "plain";
  const gated = table.header.gates.flatMap((gate) =>
    gate.metric === metric.name && "statistic" in gate ? gate.statistic : [],
  );
  if (gated.includes("linearKappa")) return "linear";
  const fallsBetween = isContinuous(earlier, before) || isContinuous(table, metric);
  return gated.includes("quadraticKappa") || fallsBetween ? "quadratic" : "plain";
}

/** Read off the interval's end that faces 0 (Altman and Bland 2011), so that kappa can join Holm's correction. */
function pValueOf({ difference, interval }: Shift): number | null {
  if (difference === null || !interval) return null;
  const reach = Math.abs(difference - interval[difference > 0 ? 0 : 1]);
  return reach === 0 ? Number(difference === 0) : Math.min(1, 2 * normalTail((Z * Math.abs(difference)) / reach));
}
