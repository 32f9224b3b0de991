import { checkOptions, type Rule, rules } from "../evaluation/check-options.ts";
import { type AnyEvaluation, definitionOf, type Evaluation, isEvaluation } from "../evaluation/define-evaluation.ts";
import { type Definition, variantNames } from "../evaluation/definition.ts";
import { RefusalError } from "../evaluation/errors.ts";
import { maxCostRule } from "../execution/budget.ts";
import type { RaceResult } from "../runlog/comparison.ts";
import { RunStore } from "../runlog/store.ts";
import type { RunSummary } from "../runlog/summary.ts";
import { recordFilesRead } from "../values/files-read.ts";
import { preview } from "../values/text.ts";
import { type DryRun, dryRun } from "./dry-run.ts";
import { evalFileOf } from "./eval-file-of.ts";
import type { EvaluationPlan } from "./plan.ts";
import { type PrepareOptions, withPlans } from "./prepare.ts";
import { type ExecuteOptions, runPlans } from "./run-plans.ts";
import { type RunOf, validRun } from "./run-result.ts";
import type { SelectionOptions } from "./samples/select.ts";

export interface RunOptions<Variant extends string = string>
  extends ExecuteOptions,
    Pick<SelectionOptions, "limit" | "ids"> {
  /** Default: the first. */
  readonly variant?: Variant | undefined;
  /** Labels stored with the run, over the evaluation's own. */
  readonly info?: Readonly<Record<string, unknown>> | undefined;
  /** Where runs and the cache are kept. Default: `.plumbline` in the working folder. */
  readonly dir?: string | undefined;
  /** A file, folder, git ref or run id to compare with. Default: the baseline beside the eval file. */
  readonly baseline?: string | undefined;
  /** Take samples in random order, and stop once every gate is settled. */
  readonly stopEarly?: boolean | undefined;
  /** Fixes that order. Default: a fresh one for each run. */
  readonly seed?: string | undefined;
  /** How many regression gates the whole build has, so that they share one 5% chance of a false alarm. Default: this run's. */
  readonly regressionGates?: number | undefined;
}

export type VariantOf<E> =
  E extends Evaluation<infer _Trial, infer Variant, infer _Results, infer _Aggregates> ? Variant : string;

const SHARED_OPTIONS = {
  info: rules.record,
  dir: rules.text,
  seed: rules.text,
  limit: rules.count,
  ids: rules.texts,
  timeoutMs: rules.milliseconds,
  concurrency: rules.count,
  cache: rules.flag,
  fresh: rules.flag,
  prices: rules.record,
  maxCost: maxCostRule,
  signal: rules.signal,
  onProgress: rules.function,
  onEvent: rules.function,
};

const OPTIONS: Record<keyof RunOptions | "dryRun", Rule> = {
  ...SHARED_OPTIONS,
  variant: rules.text,
  baseline: rules.text,
  stopEarly: rules.flag,
  regressionGates: rules.count,
  dryRun: rules.flag,
};

/**
 * Runs one variant of an evaluation and stores the run. A failed gate resolves, with `status: "failed"`; an
 * invalid run rejects with an `InvalidRunError`, and what can't start with a `RefusalError`.
 * With `dryRun`, it checks everything and counts the calls, making none.
 *
 * @example
 * (await run(evaluation, { variant: "candidate" })).assert();
 */
export function run<E extends AnyEvaluation>(
  evaluation: E,
  options: RunOptions<VariantOf<E>> & { readonly dryRun: true },
): Promise<DryRun>;
export function run<E extends AnyEvaluation>(evaluation: E, options?: RunOptions<VariantOf<E>>): Promise<RunOf<E>>;
export async function run(
  evaluation: AnyEvaluation,
  options: RunOptions & { readonly dryRun?: boolean } = {},
): Promise<unknown> {
  const definition = checkArguments("run()", evaluation, options, OPTIONS);
  const variants = options.variant === undefined ? variantNames(definition).slice(0, 1) : [options.variant];
  return withOwnPlans(definition, { ...options, variants }, async (plans, store) => {
    if (options.dryRun) return (await dryRun(plans, store))[0];
    const { runs } = await runPlans(plans, store, options);
    return validRun(runs[0] as RunSummary);
  });
}

export interface PickBestOptions<Variant extends string = string>
  extends Omit<RunOptions, "variant" | "baseline" | "stopEarly" | "regressionGates"> {
  /** The metric to race on. It needs a range and a direction. */
  readonly metric: string;
  /** Default: all of them. */
  readonly variants?: readonly Variant[] | undefined;
}

const RACE_OPTIONS: Record<keyof PickBestOptions, Rule> = {
  ...SHARED_OPTIONS,
  metric: rules.text,
  variants: rules.texts,
};

/**
 * Races an evaluation's variants, as `plumbline run --pick-best` does. Unless the result is `settled`, its
 * `variant` is only the leader so far, and its `message` says why.
 *
 * @example
 * const { variant, settled } = await pickBest(evaluation, { metric: "correct" });
 */
export async function pickBest<E extends AnyEvaluation>(
  evaluation: E,
  options: PickBestOptions<VariantOf<E>>,
): Promise<RaceResult & { variant: VariantOf<E>; runs: readonly RunSummary[] }> {
  const definition = checkArguments("pickBest()", evaluation, options, RACE_OPTIONS);
  if (options?.metric === undefined)
    throw new RefusalError('pickBest() needs the metric to race on, such as { metric: "correct" }.', {
      code: "bad-option",
    });
  return withOwnPlans(definition, { ...options, pickBest: options.metric }, async (plans, store) => {
    const { best, runs } = await runPlans(plans, store, options);
    return { ...(best as RaceResult & { variant: VariantOf<E> }), runs };
  });
}

function checkArguments(caller: string, evaluation: unknown, options: object, known: Record<string, Rule>): Definition {
  if (!isEvaluation(evaluation))
    throw new RefusalError(`${caller} takes what defineEvaluation() returns, and was given ${preview(evaluation)}.`, {
      code: "bad-definition",
    });
  checkOptions(caller, options, known);
  return definitionOf(evaluation);
}

/** Plans an evaluation that a program gave, noting the files that it reads. */
function withOwnPlans<T>(
  definition: Definition,
  options: PrepareOptions & Pick<RunOptions, "dir">,
  use: (plans: readonly EvaluationPlan[], store: RunStore) => Promise<T>,
): Promise<T> {
  const store = new RunStore(options.dir);
  const { files: filesRead, stop } = recordFilesRead();
  const target = { definition, file: evalFileOf(definition), filesRead };
  return withPlans([target], store, options, (plans) => use(plans, store)).finally(stop);
}
