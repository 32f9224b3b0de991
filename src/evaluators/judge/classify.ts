import { checkOptions, type Rule, rules } from "../../evaluation/check-options.ts";
import type { Measurement } from "../../evaluation/measurement.ts";
import type { AnyTrial } from "../../evaluation/trial.ts";
import { SOLE } from "./answer-form.ts";
import { checkWording } from "./check-wording.ts";
import type { Judge } from "./declare-judge.ts";
import type { Example } from "./examples.ts";
import { MATERIAL_RULES, type MaterialOptions } from "./material.ts";
import { PANEL_RULES, type PanelOptions } from "./panel.ts";
import { categoryGrading } from "./scale.ts";
import { scoringJudge } from "./scoring-judge.ts";

export interface ClassifyOptions<T = AnyTrial, Name extends string = string> extends PanelOptions, MaterialOptions<T> {
  /** What the feature is for, and what the categories tell apart. The same for every sample. */
  readonly instructions: string;
  /** Each category's description, by name. The model must choose one, so include one for "none of these". */
  readonly categories: Readonly<Record<Name, string>>;
  readonly examples?: readonly (Omit<Example, "score"> & { readonly category: NoInfer<Name> })[] | undefined;
}

const RULES: Record<string, Rule> = {
  ...PANEL_RULES,
  ...MATERIAL_RULES,
  instructions: ["text that says what the feature is for and what the categories tell apart", rules.text[1]],
  categories: ['an object of descriptions by name, such as { vague: "Gives no date.", fine: "…" }', rules.record[1]],
  examples: ["an array of { input, output, category, rationale }", Array.isArray],
};

/**
 * An evaluator that has a model put each output in one of `categories`. Gate on it with `share(name)`.
 * Any other answer is asked for again once, and is then an error. With several models, the commonest vote wins,
 * and a tie goes to the earliest model.
 *
 * @example
 * classify({
 *   model,
 *   instructions: "These replies tell customers when a refund arrives.",
 *   categories: { vague: "Gives no date.", wrongPolicy: "Cites another policy.", fine: "Has neither fault." },
 * });
 */
export function classify<T = AnyTrial, Name extends string = string>(
  options: ClassifyOptions<T, Name>,
): Judge<T, Measurement<NoInfer<Name> | null>>;
export function classify(options: ClassifyOptions): Judge<AnyTrial, unknown> {
  checkOptions("classify", options, RULES, ["model", "instructions", "categories"]);
  checkWording('classify: "instructions"', options.instructions);
  const grading = categoryGrading("classify", options.categories);
  return scoringJudge("classify", { ...options, criteria: [{ key: SOLE, grading }] });
}
