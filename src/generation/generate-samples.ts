import { checkOptions, type Rule, rules } from "../evaluation/check-options.ts";
import { RefusalError } from "../evaluation/errors.ts";
import { maxCostRule } from "../execution/budget.ts";
import type { ExecuteOptions } from "../runner/run-plans.ts";
import { count, preview } from "../values/text.ts";
import { isGenerator, type SampleGenerator, settingsOf } from "./define-generator.ts";
import type { Generation } from "./generation.ts";

type Amount =
  | {
      /** How many new samples to make. */
      readonly add: number;
      readonly total?: undefined;
    }
  | {
      /** How many samples to end with, counting the seeds and the rows already in `out`. */
      readonly total: number;
      readonly add?: undefined;
    };

export type GenerateOptions = Amount &
  Omit<ExecuteOptions, "onProgress" | "onEvent" | "fresh"> & {
    /** A JSON Lines file to append each accepted sample to. One that exists is continued. */
    readonly out?: string | URL | undefined;
    /** Called at the start, and after each sample that is accepted or rejected. */
    readonly onProgress?: ((progress: { added: number; wanted: number; rejected: number }) => void) | undefined;
  };

const MAX_SAMPLES = 1_000_000;
const AMOUNT: Rule = [
  `a whole number, from 1 to ${count(MAX_SAMPLES, "sample")}`,
  (value) => rules.count[1](value) && (value as number) <= MAX_SAMPLES,
];

const OPTIONS: Readonly<Record<keyof GenerateOptions, Rule>> = {
  add: AMOUNT,
  total: AMOUNT,
  out: ["a path or a file URL", (value) => typeof value === "string" || value instanceof URL],
  onProgress: rules.function,
  signal: rules.signal,
  maxCost: maxCostRule,
  prices: rules.record,
  cache: rules.flag,
  concurrency: rules.count,
  timeoutMs: rules.milliseconds,
};

/**
 * Has a model write new samples, none a repeat of another or of a seed. It rejects with a `RefusalError`, before any
 * call, if `total` is already met or a seed or the schema is unfit. If it ends short for any reason, it rejects with a
 * `ShortfallError` whose `result` holds what was made.
 *
 * @example const { samples, rejected, coverage } = await generateSamples(generator, { total: 100 });
 */
export async function generateSamples<S>(
  generator: SampleGenerator<S>,
  options: GenerateOptions,
): Promise<Generation<S>> {
  if (!isGenerator(generator))
    throw new RefusalError(
      `generateSamples() takes what defineGenerator() returns, and was given ${preview(generator)}.`,
      { code: "bad-option" },
    );
  checkOptions("generateSamples()", options ?? {}, OPTIONS);
  if ((options?.add === undefined) === (options?.total === undefined))
    throw new RefusalError(
      'generateSamples() needs exactly one of "add" (how many new samples) and "total" (how many in the end, seeds included).',
      { code: "bad-option" },
    );
  const { runGeneration } = await import("./run-generation.ts");
  return runGeneration(settingsOf(generator), options);
}
