import { checkOptions, type Rule, rules } from "../../evaluation/check-options.ts";
import { RefusalError } from "../../evaluation/errors.ts";
import type { Measurement } from "../../evaluation/measurement.ts";
import type { AnyTrial } from "../../evaluation/trial.ts";
import { SOLE } from "./answer-form.ts";
import { checkDimension, checkWording, dimensionsRule } from "./check-wording.ts";
import type { Judge } from "./declare-judge.ts";
import { type AnyExample, type Example, type ExampleScore, examplesRule } from "./examples.ts";
import { MATERIAL_RULES, type MaterialOptions } from "./material.ts";
import { PANEL_RULES, type PanelOptions } from "./panel.ts";
import { gradingOf, type Scale, type Scoring } from "./scale.ts";
import { type Criterion, scoringJudge } from "./scoring-judge.ts";

export interface JudgeOptions<T = AnyTrial> extends PanelOptions, MaterialOptions<T> {
  /** What the feature is for, and what a good output looks like. The same for every sample. */
  readonly instructions: string;
  /** "discrete" (default) takes one of the levels; "continuous" any number from the lowest to the highest. */
  readonly scoring?: Scoring | undefined;
}

/** One question that a judge answers about an output. */
interface Dimension {
  readonly description?: string;
  readonly scale: Scale;
}

interface OneScale {
  readonly scale: Scale;
  readonly dimensions?: never;
  readonly examples?: readonly Example[];
}

interface Dimensions<D extends string> {
  readonly dimensions: Readonly<Record<D, Dimension>>;
  readonly scale?: never;
  readonly examples?: readonly NoInfer<Example<Record<D, ExampleScore>, string | Partial<Record<D, string>>>>[];
}

type Score = Measurement<number | boolean | null>;

const RULES: Record<string, Rule> = {
  ...PANEL_RULES,
  ...MATERIAL_RULES,
  scoring: ['"discrete" or "continuous"', (value) => value === "discrete" || value === "continuous"],
  examples: examplesRule,
  instructions: ["text that says what the feature is for and what a good output looks like", rules.text[1]],
  scale: rules.record,
  dimensions: dimensionsRule,
};

/**
 * An evaluator that has a model score each output, on one `scale` or on several `dimensions` in one call.
 * A reply that is refused, cut off, incomplete or off the scale is asked for again once, and is then an error.
 * With several models, the score is their median; an even split takes the lower level.
 *
 * @example
 * judge({
 *   model,
 *   instructions: "These replies go to customers of a bank.",
 *   scale: { pass: "Answers the question that was asked.", fail: "Evades it, or answers another." },
 * });
 */
export function judge<T = AnyTrial>(options: JudgeOptions<T> & OneScale): Judge<T, Score>;
export function judge<T = AnyTrial, D extends string = string>(
  options: JudgeOptions<T> & Dimensions<D>,
): Judge<T, Record<NoInfer<D>, Score>>;
export function judge(options: AnyJudgeOptions): Judge<AnyTrial, unknown> {
  checkOptions("judge", options, RULES, ["model", "instructions"]);
  checkWording('judge: "instructions"', options.instructions);
  return scoringJudge("judge", { ...options, criteria: criteriaOf(options) });
}

interface AnyJudgeOptions extends JudgeOptions {
  readonly scale?: Scale | undefined;
  readonly dimensions?: Readonly<Record<string, Dimension>> | undefined;
  readonly examples?: readonly AnyExample[] | undefined;
}

function criteriaOf({ scale, dimensions, scoring }: AnyJudgeOptions): Criterion[] {
  if (scale && !dimensions) return [{ key: SOLE, grading: gradingOf("judge: the scale", scale, scoring) }];
  if (scale || !dimensions)
    throw new RefusalError('judge needs either "scale", for one score, or "dimensions", each with its own scale.', {
      code: "bad-option",
    });
  return Object.entries(dimensions).map(([key, dimension]) => {
    const where = checkDimension("judge", key, dimension, { scale: rules.record });
    return {
      key,
      description: dimension.description,
      grading: gradingOf(`${where}: the scale`, dimension.scale, scoring),
    };
  });
}
