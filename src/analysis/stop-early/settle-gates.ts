import {
  type Gate,
  isAboutDataset,
  isThresholdGate,
  type RegressionGate,
  type ThresholdGate,
} from "../../evaluation/gate.ts";
import type { Range } from "../../evaluation/metric.ts";
import { clamp, including } from "../../stats/interval.ts";
import { SequentialTest } from "../../stats/sequential-test.ts";
import { mean } from "../../stats/sum.ts";
import { hasChosenSamples } from "../compare/chosen-samples.ts";
import { gainAt, shiftOf } from "../compare/compare-metric.ts";
import { isUnjudged } from "../gates/judgement.ts";
import { againstBaseline, type Baseline } from "../gates/regression-gate.ts";
import { type MeasuredRun, metricNamed, rowsIn } from "../measured-run.ts";
import type { Metric } from "../metric.ts";
import type { Rows, RunTable } from "../run-table.ts";
import { scoresOf } from "../scores.ts";

/** The chance of any wrong verdict among a run's gates. */
const ERROR_RATE = 0.01;

export interface Settled {
  readonly passed: boolean;
  /** How many samples it took. */
  readonly after: number;
  /** The mean, or its change, over every sample that was run. */
  readonly value: number;
}

/** Settled, or never to be settled early and why, or undefined while more samples may settle it. */
export type Standing = Settled | { readonly runsOn: string } | undefined;

export const isSettled = (standing: Standing): standing is Settled => standing !== undefined && "passed" in standing;

/** A gate, put as whether the mean of one number for each sample is above 0. */
interface Question {
  /** By sample. One that the gate doesn't cover is 0, which favours neither side. */
  readonly margins: Float64Array;
  readonly range: Range;
  readonly value: () => number;
}

/** Where each gate stands after the samples `drawn`: the first row of each, in the random order that they were drawn. */
export function settleGates(run: MeasuredRun, baseline: Baseline<MeasuredRun>, drawn: Rows): Standing[] {
  const { gates, selection, dataset, stopEarly, commandGates = 0 } = run.table.header;
  const draws = drawsOf(run.table, drawn);
  const { count, largest } = stopEarly?.clusters ?? { count: selection.samples, largest: 1 };
  const areIndependent = !run.clusters.joinsSamples || (stopEarly?.clusters && dataset.repeatedInputs === 0);
  return gates.map((gate): Standing => {
    if (isThresholdGate(gate) && gate.statistic !== "mean") return { runsOn: "is not on a metric's mean" };
    if (!isAboutDataset(gate) && !areIndependent)
      return { runsOn: "rests on an interval, and samples that repeat an input are not independent draws" };
    const question = questionOf(run, baseline, gate);
    if (!question || "runsOn" in question) return question;
    // Inputs beyond the dataset don't run out, so a gate about them gains nothing from the samples used up.
    const size = isAboutDataset(gate) ? count : Number.POSITIVE_INFINITY;
    const range = including([...question.range], 0);
    // An unchanged subject sits right on this gate's threshold, in every evaluation of the command.
    const sharers = gate.kind === "noSignificantRegression" ? Math.max(gates.length, commandGates) : gates.length;
    const test = new SequentialTest({ size, range, threshold: 0, errorRate: ERROR_RATE / sharers });
    let after = 0;
    for (const samples of draws) {
      after += samples.length;
      const margin = samples.reduce((total, sample) => total + (question.margins[sample] as number), 0) / largest;
      if (test.add(clamp(margin, range))) return { passed: test.verdict === "above", after, value: question.value() };
    }
    return undefined;
  });
}

/** The samples of each draw: one each, or a whole cluster. The last cluster may be unfinished, and then is left out. */
function drawsOf(table: RunTable, drawn: Rows): number[][] {
  const { stopEarly, selection } = table.header;
  if (!stopEarly?.clusters) return Array.from(drawn, (row) => [table.sample(row)]);
  const draws: number[][] = [];
  let previous: string | undefined;
  for (const row of drawn) {
    const name = table.clusterName(row);
    if (name === undefined || name !== previous) draws.push([]);
    draws.at(-1)?.push(table.sample(row));
    previous = name;
  }
  return drawn.length < selection.samples ? draws.slice(0, -1) : draws;
}

function questionOf(
  run: MeasuredRun,
  baseline: Baseline<MeasuredRun>,
  gate: Gate,
): Question | Exclude<Standing, Settled> {
  const metric = metricNamed(run, gate.metric);
  const rows = rowsIn(run.table, gate.slice);
  // Only its values tell a pass/fail metric from a score.
  if (!metric || !rows.some((row) => metric.status(row) === "scored")) return undefined;
  const { range } = metric.spec;
  if (!range) return { runsOn: "is on a metric with no range" };
  return isThresholdGate(gate)
    ? meanQuestion(run, gate, metric, rows, range)
    : regressionQuestion(run, baseline, gate, metric, rows);
}

/** The mean is past the threshold exactly when the trials' distances from it add up to more than 0. */
function meanQuestion({ table }: MeasuredRun, gate: ThresholdGate, metric: Metric, rows: Rows, range: Range): Question {
  const [worst, best] = gate.kind === "atLeast" ? range : [range[1], range[0]];
  const margin = (value: number): number => (gate.kind === "atLeast" ? value - gate.threshold : gate.threshold - value);
  const scores = scoresOf(metric, rows, () => worst);
  const margins = new Float64Array(table.samples);
  for (let at = 0; at < scores.rows.length; at++)
    (margins[table.sample(scores.rows[at] as number)] as number) +=
      margin(scores.values[at] as number) / table.header.repeats;
  return { margins, range: [margin(worst), margin(best)], value: () => mean(scores.values) as number };
}

function regressionQuestion(
  run: MeasuredRun,
  baseline: Baseline<MeasuredRun>,
  gate: RegressionGate,
  metric: Metric,
  rows: Rows,
): Question | Exclude<Standing, Settled> {
  const scores = againstBaseline(run, baseline, metric, rows, "all");
  if (isUnjudged(scores)) return { runsOn: "has nothing to compare with" };
  if (hasChosenSamples(baseline as MeasuredRun, run)) return { runsOn: "isn't judged on chosen samples" };
  // The whole run may show this rise to be significant, which fails the gate.
  if ((shiftOf(scores.ignored()).difference ?? 0) > 0) return undefined;
  const [min, max] = metric.spec.range as Range;
  const allowed = gate.kind === "regressionAtMost" ? gate.margin : 0;
  const margins = new Float64Array(run.table.samples);
  for (const [at, row] of scores.rows[1].entries())
    margins[run.table.sample(row)] = gainAt(scores, at, metric.spec.better) + allowed;
  return {
    margins,
    range: [min - max + allowed, max - min + allowed],
    value: () => shiftOf(scores).difference as number,
  };
}
