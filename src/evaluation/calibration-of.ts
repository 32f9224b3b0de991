import { suggest } from "../values/text.ts";
import { checkOptions, type Rule, rules } from "./check-options.ts";
import { evaluatorOf } from "./declaration.ts";
import {
  type AnyEvaluation,
  chain,
  defineEvaluation,
  definitionOf,
  type Evaluation,
  isEvaluation,
  type TrialParts,
} from "./define-evaluation.ts";
import { type EvaluationSettings, variantNames } from "./definition.ts";
import { RefusalError } from "./errors.ts";
import type { Dataset, Sample } from "./sample.ts";

interface CalibrationOptions<Name, Variant> extends Partial<EvaluationSettings> {
  /** Recorded samples that carry labels. */
  readonly dataset: Dataset<Sample>;
  /** The evaluators to check against the labels. */
  readonly evaluators: readonly Name[];
  /** The variant whose settings the evaluators get. Default: the first. */
  readonly variant?: Variant;
}

/**
 * An evaluation with no subject that runs some of another's evaluators, the very same functions, on labelled outputs.
 * It keeps their `.metrics()` options and the other's `setup`, `clusterBy` and time limit, but none of its gates or aggregates.
 * Its name is the other's plus "-calibration", unless one is given.
 *
 * @example
 * export default calibrationOf(bookTags, { dataset: loadSamples("labels.jsonl"), evaluators: ["quality"] })
 *   .gates((m) => [m.quality.kappa.atLeast(0.6)]);
 */
export function calibrationOf<
  T extends TrialParts,
  Variant extends string,
  Results,
  Aggregates,
  Name extends keyof Results,
>(
  evaluation: Evaluation<T, Variant, Results, Aggregates>,
  options: CalibrationOptions<Name, NoInfer<Variant>>,
): Evaluation<T, Variant, Pick<Results, Name>>;
export function calibrationOf(
  evaluation: AnyEvaluation,
  options: CalibrationOptions<PropertyKey, string>,
): AnyEvaluation {
  if (!isEvaluation(evaluation))
    throw new RefusalError("calibrationOf() takes what defineEvaluation() returns.", { code: "bad-option" });
  const { evaluators, variant, ...settings } = Object(options) as CalibrationOptions<string, string>;
  const own: Record<string, Rule> = { evaluators: rules.texts, variant: rules.text };
  checkOptions("calibrationOf", { evaluators, variant }, own, ["evaluators"]);
  const original = definitionOf(evaluation);
  const chosen = variant ?? (variantNames(original)[0] as string);
  refuseUnknown(original.name, "variant", [chosen], variantNames(original));
  refuseUnknown(original.name, "evaluator", evaluators, Object.keys(original.evaluators));
  const picked = <V>(record: Readonly<Record<string, V>>) =>
    Object.fromEntries(Object.entries(record).filter(([name]) => evaluators.includes(evaluatorOf(name))));
  const { name, setup, timeoutMs, clusterBy, variants } = original;
  const inherited = {
    name: `${name}-calibration`,
    setup,
    timeoutMs,
    clusterBy,
    variants: variants && { [chosen]: variants[chosen] },
  };
  const otherEvaluators = Object.keys(original.evaluators).filter((other) => !evaluators.includes(other));
  const calibration = defineEvaluation({ ...inherited, ...settings } as never)
    .evaluators(picked(original.evaluators) as never)
    .metrics(picked(original.metrics));
  return chain({ ...definitionOf(calibration), calibrates: { otherEvaluators } });
}

function refuseUnknown(evaluation: string, kind: string, names: readonly string[], known: readonly string[]): void {
  const unknown = names.find((name) => !known.includes(name));
  if (unknown !== undefined)
    throw new RefusalError(`calibrationOf: "${evaluation}" has no ${kind} "${unknown}". ${suggest(unknown, known)}`, {
      code: `unknown-${kind}`,
      data: { name: unknown },
    });
}
