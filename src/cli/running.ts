import { readFileSync } from "node:fs";
import type { Command } from "commander";
import { RefusalError } from "../evaluation/errors.ts";
import type { Prices } from "../evaluation/prices.ts";
import { createProgress } from "../reporters/terminal/progress.ts";
import type { RunStore } from "../runlog/store.ts";
import type { Execute } from "../runner/execute.ts";
import type { Outcome } from "../runner/outcome.ts";
import type { EvaluationPlan } from "../runner/plan.ts";
import { type ExecuteOptions, runPlans } from "../runner/run-plans.ts";
import { dollars, duration, envFileOption, wholeNumber } from "./arguments.ts";
import { interruptible } from "./interruption.ts";

/** The flags of every command that calls users' code or a model. */
export interface RunningFlags {
  timeout?: number;
  concurrency?: number;
  cache?: boolean;
  fresh?: boolean;
  maxCost?: number;
  prices?: Prices;
  envFile?: string[];
}

export function addRunningFlags(command: Command): Command {
  return command
    .option("--timeout <time>", "limit for one call: 5000, 30s, 5m (default: 2m)", duration)
    .option("--concurrency <n>", "a fixed number of calls at once (default: found while running)", wholeNumber)
    .option("--cache", "answer repeated model calls from .plumbline/cache")
    .option("--max-cost <dollars>", "stop at this cost, keeping what is done", dollars)
    .option("--prices <file>", "a JSON file of dollars per million tokens, by model id", readPrices)
    .addOption(envFileOption());
}

function readPrices(path: string): Prices {
  try {
    return JSON.parse(new TextDecoder().decode(readFileSync(path))) as Prices;
  } catch (error) {
    throw new RefusalError(
      `--prices ${path}: ${(error as Error).message}. It should hold { "model-id": { "input": 0.25, "output": 2 } }.`,
      { code: "bad-file", data: { path }, cause: error },
    );
  }
}

export function executeOptions({ timeout, concurrency, cache, maxCost, prices }: RunningFlags): ExecuteOptions {
  return { timeoutMs: timeout, concurrency, cache, maxCost, prices };
}

/** Runs the plans with a progress bar, until they end or Ctrl-C is pressed. */
export async function runWithProgress(
  plans: readonly EvaluationPlan[],
  store: RunStore,
  flags: RunningFlags,
  execute?: Execute,
): Promise<Outcome> {
  const progress = createProgress(process.stderr);
  const canResume = plans.every(({ runs }) => runs.every(({ header }) => header.rescoredFrom === undefined));
  try {
    return await interruptible(
      (signal) =>
        runPlans(
          plans,
          store,
          { ...executeOptions(flags), fresh: flags.fresh, signal, onProgress: (state) => progress.update(state) },
          { execute, ownsProcess: true },
        ),
      { canResume },
    );
  } finally {
    progress.stop();
  }
}
