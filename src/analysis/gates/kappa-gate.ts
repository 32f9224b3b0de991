import { compareWithLabels, kappasOf, type Pairs } from "../../calibration/agreement/agreement-of.ts";
import { distance } from "../../calibration/agreement/common-scale.ts";
import { MetricLabels } from "../../calibration/agreement/metric-labels.ts";
import type { ThresholdGate } from "../../evaluation/gate.ts";
import type { Level } from "../../stats/scale.ts";
import { count } from "../../values/text.ts";
import type { MeasuredRun } from "../measured-run.ts";
import type { Metric } from "../metric.ts";
import { errorsDetail } from "../remarks/wording.ts";
import type { Rows, RunTable } from "../run-table.ts";
import { againstThreshold, gatedFigure, type Judgement, type Unjudged } from "./judgement.ts";

/** Judges a gate on a metric's agreement with its labels. A labelled sample that errored counts against the gate. */
export function judgeKappaGate({ table }: MeasuredRun, gate: ThresholdGate, metric: Metric, rows: Rows): Judgement {
  const statistic = gate.statistic as "kappa" | "linearKappa" | "quadraticKappa";
  if (statistic !== "kappa" && metric.spec.kind === "category")
    return { code: "wrong-kind", reason: `${metric.name} is a category, which has no distances. Gate on its kappa.` };
  const { pairs, kappas } = compareWithLabels(table, metric, rows);
  if (pairs.rows.length + pairs.unscored.length === 0) return noLabels(table, metric, pairs.unrated);

  const errored = pairs.unscored.filter((row) => metric.status(row) === "errored");
  if (!kappas[statistic])
    return { code: "kappa-undefined", reason: `${statistic} is undefined: ${kappas.undefinedBecause}.` };
  const cases =
    errored.length > 0 ? [kappas, kappasOf(table, metric, withErrors(table, metric, gate, pairs, errored))] : [kappas];
  const figures = cases.flatMap(({ [statistic]: estimate }) => (estimate && gatedFigure(gate, estimate)) ?? []);
  const detail = errorsDetail(errored.length, true);
  return againstThreshold(gate, (gate.kind === "atLeast" ? Math.min : Math.max)(...figures), detail);
}

/** Each error as the level furthest from its label or, under `atMost`, as the label itself. */
function withErrors(table: RunTable, metric: Metric, gate: ThresholdGate, pairs: Pairs, errored: readonly number[]) {
  const all = MetricLabels.of(table, metric);
  const { levels, place } = all.scale;
  const labels = errored.map((row) => place(all.label(row) as Level));
  const furthest = (label: Level): Level =>
    levels.reduce((far, level) => (distance(label, level) > distance(label, far) ? level : far));
  const scores = gate.kind === "atLeast" ? labels.map(furthest) : labels;
  return { labels: pairs.labels.concat(labels), scores: pairs.scores.concat(scores) };
}

function noLabels({ header }: RunTable, { name }: Metric, unrated: number): Unjudged {
  const reason = header.recorded
    ? `none of its ${count(unrated, "sample")} is rated for ${name} yet. Rate them with "plumbline label", or fill in their labels. Other evaluations don't depend on this one.`
    : `kappa needs labelled outputs, and this evaluation makes new ones. "plumbline label" draws some to rate, and writes the calibration that the gate belongs in.`;
  return { code: "no-labels", reason };
}
