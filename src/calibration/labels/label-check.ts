import { declaredMetrics } from "../../evaluation/check-definition.ts";
import { declarationOf, evaluatorOf, metricName } from "../../evaluation/declaration.ts";
import type { Definition } from "../../evaluation/definition.ts";
import type { Labels, Rating } from "../../evaluation/sample.ts";
import { preview, suggest } from "../../values/text.ts";
import { isBlank, ratingsIn, readRating } from "./ratings.ts";
import { renameLabels, spelledAs } from "./spellings.ts";

/**
 * Gives a function that checks a sample's labels, and returns them spelt as the metrics are, without those for
 * evaluators that a calibration leaves out. It throws at a label for an unknown metric or off its scale. A plain
 * evaluator's keys and kind show only once it has run, so what can't be told here is checked again in the summary.
 */
export function labelCheck(definition: Definition): (labels: Labels) => Labels {
  const specs = new Map(Object.entries(declaredMetrics(definition)));
  const keysOf = new Map(
    Object.entries(definition.evaluators).map(([name, evaluator]) => [
      name,
      Object.keys(declarationOf(evaluator)?.metrics ?? {}).map((key) => metricName(name, key)),
    ]),
  );
  const known = [...keysOf].flatMap(([name, declared]) => (declared.length > 0 ? declared : name));
  const leftOut = definition.calibrates?.otherEvaluators ?? [];
  const evaluators = [...keysOf.keys(), ...leftOut];

  function respell(name: string): string {
    const evaluator = evaluatorOf(name);
    return spelledAs(known, spelledAs(evaluators, evaluator) + name.slice(evaluator.length));
  }

  function check(name: string, rating: Rating): void {
    if (isBlank(rating)) return;
    const declared = keysOf.get(evaluatorOf(name));
    if (!declared || (declared.length > 0 && !declared.includes(name)))
      throw new Error(`has a label for the unknown metric ${preview(name)}. ${suggest(name, known)}`);
    readRating(name, { ...specs.get(evaluatorOf(name)), ...specs.get(name) }, rating);
  }

  return (labels) => {
    const own = Object.entries(renameLabels(labels, respell)).filter(([name]) => !leftOut.includes(evaluatorOf(name)));
    for (const [name, label] of own) for (const rating of ratingsIn(label)) check(name, rating);
    return Object.fromEntries(own);
  };
}
