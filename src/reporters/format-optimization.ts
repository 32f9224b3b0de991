// How an optimisation reads in the terminal and on the page.

import type { Optimization, OptimizationPlan, OptimizationVerdict } from "../optimize/optimization.ts";
import { count } from "../values/text.ts";
import { formatCount, formatGateValue, formatNumber, usageParts } from "./format.ts";
import { cellsOf } from "./format-change.ts";

export const VERDICT_MEANINGS: Readonly<Record<OptimizationVerdict, string>> = {
  better: "The held-out samples confirm the gain. Use these settings.",
  worse: "The winner of the search does worse on the held-out samples. Keep the settings you have.",
  inconclusive: "The held-out samples don't confirm a gain. Keep the settings you have.",
  unchanged: "No candidate beat the start, so the held-out samples were not run.",
  "breaks-gate": "The gain is confirmed, but the winner breaks a gate. Keep the settings you have.",
};

/** "correct", or "the kappa of polite". */
export function formatGoal({ metric, statistic }: OptimizationPlan): string {
  return statistic === "kappa" ? `the kappa of ${metric}` : metric;
}

export function formatTuning(plan: OptimizationPlan): string {
  return `Tuning ${plan.tune.join(" and ")} of "${plan.evaluation}" for ${formatGoal(plan)}`;
}

export function formatBrokenGates({ brokenGates }: Optimization): string[] {
  return brokenGates.map((gate) => `Breaks "${gate.description}": got ${formatGateValue(gate)}.`);
}

export function formatSpending({ trials, rewrites, plan, usage }: Optimization): string[] {
  return [
    `${count(trials, "trial")} and ${count(rewrites, "rewrite")}, with the seed ${plan.seed}`,
    ...Object.entries(usage).flatMap(([role, used]) =>
      used.calls > 0 ? `${role}: ${usageParts(used).join(" · ")}` : [],
    ),
  ];
}

/** "62.0% → 88.0%, +26.0 pts (+16.1 to +36.0), p < 0.001, on 100 held-out samples". */
export function formatHoldout({ holdout, kind }: Optimization): string {
  const [before, after, change, interval] = cellsOf(holdout, kind === "passFail");
  const { pValue, samples } = holdout;
  const p = pValue === null ? [] : pValue < 0.001 ? "p < 0.001" : `p = ${formatNumber(pValue, 2)}`;
  const difference = holdout.interval ? `${change} (95% interval ${interval})` : change;
  return [`${before} → ${after}`, difference, p, `on ${count(samples, "held-out sample")}`].flat().join(", ");
}

/** What is said before anything is spent. */
export function planSentences(plan: OptimizationPlan): string[] {
  const { budget, heldOutTrials, heldOutSamples, searchSamples, detectable, earlierUses, statistic } = plan;
  const figure = statistic === "kappa" ? "agreement with the labels" : "a pass rate";
  return [
    `The search has ${count(searchSamples, "sample")} and up to ${count(budget - heldOutTrials, "trial")}.`,
    `The verdict takes ${formatCount(heldOutTrials)} more, on ${count(heldOutSamples, "held-out sample")}.`,
    `Those can detect a gain of about ${Math.round(100 * detectable)} points in ${figure}.`,
    earlierUses > 0
      ? `This holdout has been used ${count(earlierUses, "time")} before.`
      : "This holdout hasn't been used before.",
  ];
}
