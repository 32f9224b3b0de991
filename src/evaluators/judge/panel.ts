import type { Rule } from "../../evaluation/check-options.ts";
import { RefusalError } from "../../evaluation/errors.ts";
import { type Measurement, measure } from "../../evaluation/measurement.ts";
import type { MetricSpec } from "../../evaluation/metric.ts";
import { ask, type Question } from "../../models/ask.ts";
import { checkModel, type Model, modelName } from "../../models/model.ts";
import { SAMPLING_RULES, type Sampling, samplingIn } from "../../models/sampling.ts";
import { sourceFingerprint } from "../../values/settings.ts";
import { type AnswerForm, sameVerdicts, type Verdict } from "./answer-form.ts";
import type { PickedMaterial } from "./picked-material.ts";

export interface PanelOptions extends Sampling {
  /** One model, or several for a panel. */
  readonly model: Model | readonly Model[];
}

/** The models behind a judge. One model is a panel of one. */
export interface Panel {
  readonly models: readonly Model[];
  readonly names: readonly string[];
  readonly sampling: Sampling;
  /** All about the models that could change a score. */
  readonly identity: unknown;
}

export const PANEL_RULES: Record<string, Rule> = {
  model: ["a language model, or an array of them", () => true],
  ...SAMPLING_RULES,
};

export function panelOf(who: string, options: PanelOptions): Panel {
  const models: readonly Model[] = [options.model].flat();
  if (models.length === 0)
    throw new RefusalError(`${who}: "model" is an empty array. Give at least one model.`, { code: "bad-option" });
  for (const model of models) checkModel(model, who);
  const sampling = samplingIn(options);
  return { models, names: models.map(modelName), sampling, identity: [models.map(identityOf), sampling] };
}

/** A plain function has no model id, so a change of model shows only in its source. */
export function identityOf(model: Model): string {
  const source = typeof model === "function" && !("modelId" in model) ? sourceFingerprint(model) : "";
  return modelName(model) + source;
}

/** Each model's verdicts. One member's failure fails them all: a smaller panel would be a different judge. */
export function askPanel<Value>(
  { models, sampling }: Panel,
  question: Question,
  form: AnswerForm<Value>,
): Promise<Verdict<Value>[][]> {
  return allFinished(
    models.map((model) => ask(model, { ...sampling, ...question }, form.read, { same: sameVerdicts })),
  );
}

/** Like `Promise.all`, but waits for every call before it fails, so that all that was spent is counted. */
export function allFinished<T>(calls: readonly Promise<T>[]): Promise<T[]> {
  return Promise.all(calls).catch(async (error) => {
    await Promise.allSettled(calls);
    throw error;
  });
}

/** The median. With an even count, scores that must stay on a level take the lower of the middle two. */
export function middleVote(votes: readonly Verdict<number>[], continuous = false): number {
  const sorted = votes.map(({ value }) => value).sort((a, b) => a - b);
  const lower = sorted[(sorted.length - 1) >> 1] as number;
  return continuous ? (lower + (sorted[sorted.length >> 1] as number)) / 2 : lower;
}

/** The value with the most votes. Of values that tie, the one that the earliest model gave. */
export function commonestVote(votes: readonly Verdict<number>[]): number {
  const values = votes.map(({ value }) => value);
  const support = (value: number): number => values.filter((other) => other === value).length;
  return values.reduce((leader, value) => (support(value) > support(leader) ? value : leader));
}

interface Outcome {
  readonly value: number;
  /** One for each model of the panel. */
  readonly votes: readonly Verdict<number>[];
  /** What the judge read. One metric of a judge carries it for all. */
  readonly read?: { readonly prompt: string; readonly material: PickedMaterial | undefined } | undefined;
}

/** A judge's result on one metric, with its evidence. */
export function judgeMeasurement({ names }: Panel, spec: MetricSpec, { value, votes, read }: Outcome): Measurement {
  const typed = (score: number) => (spec.kind === "passFail" ? score === 1 : (spec.choices?.[score]?.name ?? score));
  const evidence = read && { prompt: read.prompt, ...(read.material && { material: read.material }) };
  if (votes.length === 1) return measure(typed(value), votes[0]?.rationale, evidence, spec);

  const named = (score: number) => spec.levels?.find((level) => level.value === score)?.name ?? typed(score);
  const rationale = votes.map((vote, i) => `${names[i]} (${named(vote.value)}): ${vote.rationale}`).join("\n");
  const byModel = votes.map((vote, i) => ({ model: names[i] as string, value: typed(vote.value) }));
  return measure(typed(value), rationale, { ...evidence, votes: byModel }, spec);
}
