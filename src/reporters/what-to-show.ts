// What every format leads with, and what it leaves out.

import { isThresholdGate } from "../evaluation/gate.ts";
import { gatedFirst } from "../evaluation/gate-order.ts";
import type { Change, Comparison, MetricComparison, Regressions, TextDiff } from "../runlog/comparison.ts";
import type { GateResult, RunSummary, WorstTrial } from "../runlog/summary.ts";
import { count } from "../values/text.ts";
import { formatCount, formatRepeat } from "./format.ts";

const MAX_KINDS = 4;
const MAX_TRIALS = 3;

export const failedFirst = (gates: readonly GateResult[]): GateResult[] =>
  gates.toSorted((a, b) => Number(a.passed) - Number(b.passed));

/** A comparison's metrics: worse ones, then gated ones, then the rest. */
export function inReportOrder({ metrics }: Comparison, gates: readonly GateResult[]): [string, MetricComparison][] {
  const isWorseOne = ([, { verdict }]: [string, MetricComparison]): number => Number(verdict === "worse");
  return Object.entries(gatedFirst(metrics, gates)).sort((a, b) => isWorseOne(b) - isWorseOne(a));
}

/** Some metric is significantly worse, or has new errors. */
export function isWorse({ metrics }: Comparison): boolean {
  return Object.values(metrics).some(({ verdict, newErrors }) => verdict === "worse" || newErrors);
}

/** Whether a run's report leads with the samples that regressed. A few always do by chance, so a pass needs more. */
export function leadsWithRegressions(run: Pick<RunSummary, "status">, comparison: Comparison | undefined): boolean {
  return comparison?.regressions !== undefined && (run.status === "failed" || isWorse(comparison));
}

/** Whether the regressions against the baseline are why this gate failed. */
export function isExplainedByRegressions({ baseline }: RunSummary, { gate }: GateResult): boolean {
  const change = baseline?.regressions && Object.hasOwn(baseline.metrics, gate.metric) && baseline.metrics[gate.metric];
  if (!change || change.regressed === 0) return false;
  return !isThresholdGate(gate) || change.verdict === "worse" || metThresholdBefore(change, gate);
}

function metThresholdBefore({ before }: MetricComparison, gate: GateResult["gate"]): boolean {
  if (before === null || !isThresholdGate(gate) || gate.statistic !== "mean") return false;
  return gate.kind === "atLeast" ? before >= gate.threshold : before <= gate.threshold;
}

/**
 * The worst trials that a report shows. Where regressions explain the result they are left out, since the baseline
 * probably had them too. When errors made the run invalid, its problems have already said why, and one is enough.
 */
export function shownTrials(run: RunSummary): WorstTrial[] {
  const { worst, status, gates, baseline } = run;
  if (status === "invalid") return worst.filter(({ reasons }) => reasons.some(({ errored }) => errored)).slice(0, 1);
  const isExplained = gates.every((gate) => gate.passed || isExplainedByRegressions(run, gate));
  if (leadsWithRegressions(run, baseline) && isExplained) return [];
  return worst.slice(0, worst.some(({ kind }) => kind) ? MAX_KINDS : MAX_TRIALS);
}

/** "repeat 2 of 3", "one of 24 like it". */
export function trialFacts({ repeat, kind }: WorstTrial, { samples, trials }: RunSummary): string[] {
  const repeats = Math.max(repeat + 1, Math.ceil(trials / samples));
  const like = kind && kind.count * (kind.failures / kind.read);
  const facts = [
    repeats > 1 && formatRepeat(repeat, repeats),
    kind &&
      like &&
      `${kind.read < kind.failures ? `about ${formatCount(Number(like.toPrecision(2)))}` : formatCount(like)} of ${count(kind.failures, "failure")}`,
  ];
  return facts.filter((fact) => typeof fact === "string");
}

/** "33 samples regressed against the baseline, 4 of them held out". */
export function formatRegressed({ count: amount, heldOut }: Regressions, against?: string): string {
  return `${count(amount, "sample")} regressed${against ? ` against ${against}` : ""}${heldOut > 0 ? `, ${formatCount(heldOut)} of them held out` : ""}`;
}

/** What comes before the common output: "All 33 now answer", "29 of them now answer". */
export function commonOutputLead({ count: amount, heldOut, commonOutput }: Regressions): string {
  const { count: alike = 0, read = 0 } = commonOutput ?? {};
  if (read < amount - heldOut) return `${formatCount(alike)} of the first ${formatCount(read)} now answer`;
  if (alike < read)
    return `${formatCount(alike)} of ${heldOut > 0 ? `the other ${formatCount(read)}` : "them"} now answer`;
  return `All ${formatCount(alike)}${heldOut > 0 ? " others" : ""} now answer`;
}

/** Whether the names of these diffs say all that the change's description would. */
export function isToldBy({ kind, description }: Change, diffs: readonly Pick<TextDiff, "name">[]): boolean {
  const names = diffs.map(({ name }) => name).sort();
  return names.length > 0 && (kind !== "source" || description === `source: ${names.join(", ")}`);
}

/** The command that prints every regressed sample. With a baseline it finds the other run by itself. */
export function showRegressedCommand({ before, after }: Comparison, isBaseline: boolean): string {
  return `plumbline show ${after.id} --regressed${isBaseline ? "" : ` --against ${before.id}`}`;
}
