import { compareWithLabels, kappasOf } from "../../calibration/agreement/agreement-of.ts";
import { distance } from "../../calibration/agreement/common-scale.ts";
import { MetricLabels } from "../../calibration/agreement/metric-labels.ts";
import type { Pair } from "../../calibration/agreement/pairs.ts";
import type { ThresholdGate } from "../../evaluation/gate.ts";
import type { Level } from "../../stats/scale.ts";
import { count } from "../../values/text.ts";
import type { MeasuredRun } from "../measured-run.ts";
import type { Metric } from "../metric.ts";
import { errorsDetail } from "../remarks/wording.ts";
import type { Rows, RunTable } from "../run-table.ts";
import { againstThreshold, gatedFigure, type Judgement, type Unjudged } from "./judgement.ts";

/** Judges a gate on a metric's agreement with its labels. A labelled sample that errored counts against the gate. */
export function judgeKappaGate(run: MeasuredRun, gate: ThresholdGate, metric: Metric, rows: Rows): Judgement {
  const { table } = run;
  const statistic = gate.statistic as "kappa" | "linearKappa" | "quadraticKappa";
  if (statistic !== "kappa" && metric.spec.kind === "category")
    return { code: "wrong-kind", reason: `${metric.name} is a category, which has no distances. Gate on its kappa.` };
  const { pairs, unscored, unrated, kappas } = compareWithLabels(run, metric, rows);
  if (pairs.length + unscored.length === 0) return noLabels(table, metric, unrated);

  const errored = unscored.filter((row) => metric.status(row) === "errored");
  if (!kappas[statistic])
    return { code: "kappa-undefined", reason: `${statistic} is undefined: ${kappas.undefinedBecause}.` };
  const cases =
    errored.length > 0
      ? [kappas, kappasOf(run, metric, [...pairs, ...asPairs(table, metric, gate, errored)])]
      : [kappas];
  const figures = cases.flatMap(({ [statistic]: estimate }) => (estimate && gatedFigure(gate, estimate)) ?? []);
  const detail = errorsDetail(errored.length, true);
  return againstThreshold(gate, (gate.kind === "atLeast" ? Math.min : Math.max)(...figures), detail);
}

/** Each error as the level furthest from its label or, under `atMost`, as the label itself. */
function asPairs(table: RunTable, metric: Metric, gate: ThresholdGate, errored: readonly number[]): Pair[] {
  const all = MetricLabels.of(table, metric);
  const { levels, place } = all.scale;
  const furthest = (label: Level): Level =>
    levels.reduce((far, level) => (distance(label, level) > distance(label, far) ? level : far));
  return errored.map((row) => {
    const label = place(all.label(row) as Level);
    return { row, label, score: gate.kind === "atLeast" ? furthest(label) : label };
  });
}

function noLabels({ header }: RunTable, { name }: Metric, unrated: number): Unjudged {
  const reason = header.recorded
    ? `none of its ${count(unrated, "sample")} is rated for ${name} yet. Rate them with "plumbline label", or fill in their labels. Other evaluations don't depend on this one.`
    : `kappa needs labelled outputs, and this evaluation makes new ones. "plumbline label" draws some to rate, and writes the calibration that the gate belongs in.`;
  return { code: "no-labels", reason };
}
