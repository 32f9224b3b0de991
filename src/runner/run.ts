import { checkOptions, type Rule, rules } from "../evaluation/check-options.ts";
import { type AnyEvaluation, definitionOf, type Evaluation, isEvaluation } from "../evaluation/define-evaluation.ts";
import { variantNames } from "../evaluation/definition.ts";
import { RefusalError } from "../evaluation/errors.ts";
import { maxCostRule } from "../execution/budget.ts";
import { RunStore } from "../runlog/store.ts";
import type { RunSummary } from "../runlog/summary.ts";
import { recordFilesRead } from "../values/files-read.ts";
import { preview } from "../values/text.ts";
import { type DryRun, dryRun } from "./dry-run.ts";
import { evalFileOf } from "./eval-file-of.ts";
import { withPlans } from "./prepare.ts";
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
}

export type VariantOf<E> =
  E extends Evaluation<infer _Trial, infer Variant, infer _Results, infer _Aggregates> ? Variant : string;

const OPTIONS: Record<keyof RunOptions | "dryRun", Rule> = {
  variant: rules.text,
  info: rules.record,
  dir: rules.text,
  baseline: rules.text,
  stopEarly: rules.flag,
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
  if (!isEvaluation(evaluation))
    throw new RefusalError(`run() takes what defineEvaluation() returns, and was given ${preview(evaluation)}.`, {
      code: "bad-definition",
    });
  checkOptions("run()", options, OPTIONS);
  const definition = definitionOf(evaluation);
  const store = new RunStore(options.dir);
  const variants = options.variant === undefined ? variantNames(definition).slice(0, 1) : [options.variant];
  const { files: filesRead, stop } = recordFilesRead();
  return withPlans(
    [{ definition, file: evalFileOf(definition), filesRead }],
    store,
    { ...options, variants },
    async (plans) => {
      if (options.dryRun) return (await dryRun(plans, store))[0];
      const { runs } = await runPlans(plans, store, options);
      return validRun(runs[0] as RunSummary);
    },
  ).finally(stop);
}
