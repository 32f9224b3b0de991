import { checkOptions, type Rule, rules } from "../../evaluation/check-options.ts";
import { ignore, type Measurement } from "../../evaluation/measurement.ts";
import type { AnyTrial } from "../../evaluation/trial.ts";
import { SOLE } from "../judge/answer-form.ts";
import { checkWording } from "../judge/check-wording.ts";
import type { Judge } from "../judge/declare-judge.ts";
import { type Example, examplesRule } from "../judge/examples.ts";
import { isBlank, isIgnored, type MaterialOptions, type Picker } from "../judge/material.ts";
import { PANEL_RULES, type PanelOptions } from "../judge/panel.ts";
import type { Grading } from "../judge/scale.ts";
import { type ScoringSettings, scoringJudge } from "../judge/scoring-judge.ts";

interface CommonOptions<T> extends PanelOptions, Pick<MaterialOptions<T>, "input"> {
  /** About your application. Added to the judge's own instructions. */
  readonly instructions?: string | undefined;
}

export interface ReadyJudgeOptions<T> extends CommonOptions<T> {
  /** What is judged. Default: the whole output. */
  readonly output?: Picker<T> | undefined;
  readonly examples?: readonly Example[] | undefined;
}

export interface ContextOption<T> {
  /** The passages that were retrieved for this trial: a text, or an array. */
  readonly context: Picker<T>;
}

export const COMMON_RULES = { ...PANEL_RULES, input: rules.function, instructions: rules.text };
export const READY_RULES = { ...COMMON_RULES, output: rules.function, examples: examplesRule };
export const contextRule: Rule = ["a function that picks the retrieved passages from a trial", rules.function[1]];

/** Checks a ready-made judge's options, and gives its task followed by the user's own instructions. */
export function instructionsFor(
  who: string,
  task: string,
  options: CommonOptions<never>,
  known: Readonly<Record<string, Rule>>,
): string {
  checkOptions(who, options, known, "context" in known ? ["model", "context"] : ["model"]);
  if (options.instructions === undefined) return task;
  checkWording(`${who}: "instructions"`, options.instructions);
  return `${task}\n\nAbout this application:\n${options.instructions}`;
}

interface Recipe
  extends Pick<ScoringSettings, "input" | "target" | "reference" | "innerPickers" | "blankIsLowest" | "lowestBecause"> {
  readonly task: string;
  readonly question: string;
  readonly grading: Grading;
  readonly known?: Readonly<Record<string, Rule>>;
}

/** A judge with one scale, from a fixed recipe and the user's options. */
export function readyJudge<Value>(
  who: string,
  options: ReadyJudgeOptions<AnyTrial>,
  { task, question, grading, known = READY_RULES, ...recipe }: Recipe,
): Judge<AnyTrial, Measurement<Value | null>> {
  const instructions = instructionsFor(who, task, options, known);
  const criteria = [{ key: SOLE, description: question, grading }];
  return scoringJudge(who, { ...options, target: options.output, ...recipe, instructions, criteria }) as Judge<
    AnyTrial,
    Measurement<Value>
  >;
}

/** A reference of one labelled section. A sample that has none is ignored, since any verdict would be a guess. */
export function labelled(label: string, picker: Picker<AnyTrial> = ({ expected }) => expected): Picker<AnyTrial> {
  return async (trial) => {
    const value = await picker(trial);
    if (value === undefined || isBlank(value)) return ignore(`This sample has no ${label.toLowerCase()} to judge by.`);
    return isIgnored(value) ? value : { [label]: value };
  };
}
