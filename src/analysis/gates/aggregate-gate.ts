import { evaluatorOf } from "../../evaluation/declaration.ts";
import type { ThresholdGate } from "../../evaluation/gate.ts";
import { count, suggest } from "../../values/text.ts";
import type { CustomAggregates } from "../aggregates.ts";
import { withinNoise } from "./doubts.ts";
import { againstThreshold, gatedFigure, type Judgement } from "./judgement.ts";

export const AGGREGATE_PREFIX = "aggregates.";

/** Judges a gate on a custom aggregate. `errored` is how many of its trials had an error. */
export function judgeAggregateGate(aggregates: CustomAggregates, gate: ThresholdGate, errored: number): Judgement {
  const name = gate.metric.slice(AGGREGATE_PREFIX.length);
  const outcome = aggregates.outcome(evaluatorOf(name), gate.slice);
  if (!outcome)
    return {
      code: "unknown-aggregate",
      reason: `the aggregate "${name}" is code in the eval file, which wasn't loaded.`,
    };
  if (outcome.problem)
    return { code: outcome.problem.code, reason: gate.slice ? outcome.problem.message : "its aggregate failed." };
  const estimate = Object.hasOwn(outcome.figures, name) ? outcome.figures[name] : undefined;
  if (!estimate) {
    const hint = suggest(name, Object.keys(outcome.figures));
    return { code: "unknown-aggregate", reason: `no figure is named "${name}". ${hint}` };
  }
  const figure = gatedFigure(gate, estimate);
  if (figure !== null) {
    const details = [
      withinNoise(gate, estimate, againstThreshold(gate, figure).passed, false),
      errored > 0 && `leaves out the errors of ${count(errored, "trial")}`,
    ];
    return againstThreshold(gate, figure, details.filter(Boolean).join("; "));
  }
  const reason =
    estimate.value === null
      ? "the aggregate gave null for these trials."
      : "it has no interval: on resampled trials it never varied, was often undefined, or took too long. Gate on the figure itself, or return { value, interval }.";
  return { code: "no-figure", reason };
}
