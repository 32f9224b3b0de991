import type { Metric } from "../metric.ts";
import { differ } from "./changed-keys.ts";

export const JUDGE_CHANGED = "its judge changed";
export const EVALUATOR_EDITED = "its evaluator was edited";

const KINDS = { passFail: "pass/fail", score: "a score", category: "a category" };

/** Why a metric's scores in one run mean something else in another, if they do. Such scores are never tested. */
export function whyIncomparable(before: Metric, after: Metric): string | undefined {
  if (after.hasOtherSimulator(before)) return "its simulated user, script or limit of turns changed";
  const [a, b] = [before.spec, after.spec];
  if (a.kind !== b.kind) return `it was ${KINDS[a.kind]} and is now ${KINDS[b.kind]}`;
  if (differ(a.range, b.range)) {
    const [from, to] = [a.range, b.range].map((range) => range?.join(" to ") ?? "none");
    return `its range was ${from} and is now ${to}`;
  }
  const [scaleA, scaleB] = [a, b].map(({ levels }) => levels?.map(({ value }) => value));
  return differ(scaleA, scaleB) ? "its scale changed" : changeOfEvaluator(before, after);
}

export function changeOfEvaluator(before: Metric, after: Metric): string | undefined {
  if (before.spec.judge?.fingerprint !== after.spec.judge?.fingerprint) return JUDGE_CHANGED;
  const [from, to] = [before.evaluatorCode, after.evaluatorCode];
  return from !== undefined && to !== undefined && from !== to ? EVALUATOR_EDITED : undefined;
}
