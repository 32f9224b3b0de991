import { whyNotRace } from "../analysis/race-scores.ts";
import { declaredMetrics } from "../evaluation/check-definition.ts";
import { evaluatorOf } from "../evaluation/declaration.ts";
import { RefusalError } from "../evaluation/errors.ts";
import { suggest } from "../values/text.ts";
import type { Target } from "./plan.ts";

/** The one evaluation whose variants `--pick-best` races. Refuses if there are none or several, or its metric is unfit. */
export function evaluationToRace<T extends Target & { readonly variants: readonly string[] }>(
  targets: readonly T[],
  metric: string,
): T {
  const refusal = (why: string) => new RefusalError(`--pick-best ${why}`, { code: "cannot-race", data: { metric } });
  const withVariants = targets.filter(({ variants }) => variants.length > 1);
  if (withVariants.length === 0) throw refusal("needs an evaluation with two or more variants to choose from.");
  const measuring = withVariants.filter(({ definition }) => Object.hasOwn(definition.evaluators, evaluatorOf(metric)));
  const [target, ...others] = measuring;
  if (!target) {
    const known = withVariants.flatMap(({ definition }) => Object.keys(definition.evaluators));
    throw refusal(`takes a metric of an evaluator, and none is named "${metric}". ${suggest(metric, known)}`);
  }
  if (others.length > 0) {
    const names = measuring.map(({ definition }) => `"${definition.name}"`).join(", ");
    throw refusal(`races one evaluation, and several have variants and "${metric}": ${names}. Choose one with --name.`);
  }
  const why = whyNotRace(metric, declaredMetrics(target.definition)[metric] ?? {});
  if (why) throw refusal(`can't race "${target.definition.name}": ${why}.`);
  return target;
}
