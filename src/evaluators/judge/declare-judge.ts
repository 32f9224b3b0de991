import { type DatasetCheck, declareEvaluator } from "../../evaluation/declaration.ts";
import { type Measurement, measure } from "../../evaluation/measurement.ts";
import type { MetricSpec } from "../../evaluation/metric.ts";
import type { AnyTrial } from "../../evaluation/trial.ts";
import type { Question } from "../../models/ask.ts";
import { fingerprint } from "../../values/hash.ts";
import { sourceFingerprint } from "../../values/settings.ts";
import { SOLE } from "./answer-form.ts";
import { isIgnored, type Picker } from "./material.ts";
import type { Panel } from "./panel.ts";
import { promptText } from "./render-material.ts";

/** An evaluator that asks a model. */
export interface Judge<T, Result> {
  (trial: T): Promise<Result>;
  /** Exactly what the model would read for this trial. No model is called. */
  prompt(trial: Partial<T>): Promise<string>;
}

export type Measurements = Record<string, Measurement>;

/** One kind of judge. `Prepared` is what it makes of a trial before any call. */
interface JudgeParts<Prepared> {
  readonly stamp: JudgeStamp;
  readonly metrics: readonly { readonly key: string; readonly spec: MetricSpec }[];
  readonly calls: number;
  readonly checkDataset?: (() => DatasetCheck) | undefined;
  prepare(trial: AnyTrial): Promise<Prepared | Measurement<null>>;
  questions(prepared: Prepared): readonly Question[];
  /** One measurement for each of `metrics`, in their order. */
  decide(prepared: Prepared): Promise<Measurement[]>;
}

type JudgeStamp = NonNullable<MetricSpec["judge"]>;

/** Names a judge by all that could change its scores: the models, what they are told, and what picks their material. */
export function stampOf(panel: Panel, told: unknown, pickers: readonly (Picker<never> | undefined)[]): JudgeStamp {
  const sources = pickers.map((picker) => (picker ? sourceFingerprint(picker) : null));
  return { fingerprint: fingerprint([panel.identity, told, sources]), models: panel.names };
}

export function declareJudge<Prepared>(parts: JudgeParts<Prepared>): Judge<AnyTrial, Measurement | Measurements> {
  const { stamp, metrics, calls, checkDataset } = parts;

  async function evaluate(trial: AnyTrial): Promise<Measurement | Measurements> {
    const prepared = await parts.prepare(trial);
    const measurements = isIgnored(prepared)
      ? metrics.map(({ spec }) => measure(null, prepared.rationale, undefined, spec))
      : await parts.decide(prepared);
    if (metrics[0]?.key === SOLE) return measurements[0] as Measurement;
    return Object.fromEntries(metrics.map(({ key }, i) => [key, measurements[i] as Measurement]));
  }

  async function questions(trial: Partial<AnyTrial>): Promise<readonly Question[]> {
    const prepared = await parts.prepare(trial as AnyTrial);
    return isIgnored(prepared) ? [] : parts.questions(prepared);
  }

  // A function in a variant's settings is logged by its name.
  Object.defineProperty(evaluate, "name", { value: `judge ${stamp.fingerprint}` });
  const judge = Object.assign(evaluate, { prompt: (trial: Partial<AnyTrial>) => questions(trial).then(promptText) });
  const prompts = async (trial: AnyTrial) => (await questions(trial)).map((question) => promptText([question]));
  const specs = Object.fromEntries(metrics.map(({ key, spec }) => [key, spec]));
  return declareEvaluator(judge, { metrics: specs, calls, prompts, ...(checkDataset && { checkDataset }) });
}
