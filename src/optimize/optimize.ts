import { checkOptions, type Rule, rules } from "../evaluation/check-options.ts";
import { type AnyEvaluation, definitionOf, isEvaluation } from "../evaluation/define-evaluation.ts";
import { RefusalError } from "../evaluation/errors.ts";
import { maxCostRule } from "../execution/budget.ts";
import { checkModel } from "../models/model.ts";
import { RunStore } from "../runlog/store.ts";
import { evalFileOf } from "../runner/eval-file-of.ts";
import { recordFilesRead } from "../values/files-read.ts";
import { preview } from "../values/text.ts";
import type { Optimization, OptimizationPlan } from "./optimization.ts";
import type { SearchOptions } from "./prepare.ts";
import type { RunningOptions } from "./run-optimization.ts";

export interface OptimizeOptions extends SearchOptions, RunningOptions {
  /** Where optimisations and the cache are kept. Default: `.plumbline` in the working folder. */
  readonly dir?: string | undefined;
  /** Called before any call is made, with what the held-out samples can detect. Throw to go no further. */
  readonly onPlan?: ((plan: OptimizationPlan) => void) | undefined;
}

const OPTIONS: Record<keyof OptimizeOptions, Rule> = {
  model: rules.anything,
  tune: rules.texts,
  metric: rules.text,
  budget: rules.count,
  variant: rules.text,
  seed: rules.text,
  resume: rules.flag,
  dir: rules.text,
  timeoutMs: rules.milliseconds,
  concurrency: rules.count,
  cache: rules.flag,
  prices: rules.record,
  maxCost: maxCostRule,
  signal: rules.signal,
  onProgress: rules.function,
  onPlan: rules.function,
};

/**
 * Has a model rewrite text settings from the failures they cause, and compares the best with the start on held-out
 * samples. Only the verdict "better" recommends the settings. What can't start rejects with a `RefusalError`. What is
 * stopped short rejects with a `PlumblineError`, and goes on with `resume`.
 *
 * @example
 * const { verdict, settings } = await optimize(evaluation, { model, tune: ["prompt"], metric: "correct", budget: 2000 });
 */
export async function optimize(evaluation: AnyEvaluation, options: OptimizeOptions): Promise<Optimization> {
  if (!isEvaluation(evaluation))
    throw new RefusalError(`optimize() takes what defineEvaluation() returns, and was given ${preview(evaluation)}.`, {
      code: "bad-argument",
    });
  checkOptions("optimize()", options, OPTIONS, ["tune", "metric", "budget"]);
  checkModel(options.model, "optimize()");
  const [{ withOptimizationPlan }, { runOptimization }] = await Promise.all([
    import("./prepare.ts"),
    import("./run-optimization.ts"),
  ]);
  const definition = definitionOf(evaluation);
  const store = new RunStore(options.dir);
  const { files: filesRead, stop } = recordFilesRead();
  return withOptimizationPlan({ definition, file: evalFileOf(definition), filesRead }, store, options, (prepared) => {
    options.onPlan?.(prepared.plan);
    return runOptimization(prepared, store, options);
  }).finally(stop);
}
