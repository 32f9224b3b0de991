import { declaredMetrics } from "../../evaluation/check-definition.ts";
import { declarationOf, evaluatorOf, metricName } from "../../evaluation/declaration.ts";
import type { Definition } from "../../evaluation/definition.ts";
import type { Labels, Rating } from "../../evaluation/sample.ts";
import { preview, suggest } from "../../values/text.ts";
import { isBlank, ratingsIn, readRating } from "./ratings.ts";

/**
 * Gives a function that throws at a label for an unknown metric or off its scale. A plain evaluator's keys and kind
 * show only once it has run, so what can't be told here is checked again in the summary.
 */
export function labelCheck(definition: Definition): (labels: Labels) => void {
  const specs = new Map(Object.entries(declaredMetrics(definition)));
  const keysOf = new Map(
    Object.entries(definition.evaluators).map(([name, evaluator]) => [
      name,
      Object.keys(declarationOf(evaluator)?.metrics ?? {}).map((key) => metricName(name, key)),
    ]),
  );
  const known = [...keysOf].flatMap(([name, declared]) => (declared.length > 0 ? declared : name));
  const accepted = new Map<string, Set<Rating>>();

  function check(name: string, rating: Rating): void {
    if (accepted.get(name)?.has(rating) || isBlank(rating)) return;
    const declared = keysOf.get(evaluatorOf(name));
    if (!declared || (declared.length > 0 && !declared.includes(name)))
      throw new Error(`has a label for the unknown metric ${preview(name)}. ${suggest(name, known)}`);
    readRating(name, { ...specs.get(evaluatorOf(name)), ...specs.get(name) }, rating);
    accepted.set(name, (accepted.get(name) ?? new Set()).add(rating));
  }

  return (labels) => {
    for (const name in labels) {
      for (const rating of ratingsIn(labels[name])) check(name, rating);
    }
  };
}
