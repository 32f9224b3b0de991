import { join } from "node:path";
import type { Prices } from "../evaluation/prices.ts";
import type { Budget } from "../execution/budget.ts";
import { inContext } from "../execution/context.ts";
import { PaceMemory } from "../execution/pacing/pace-memory.ts";
import { guardProcess } from "../execution/process-guard.ts";
import { Session } from "../execution/session.ts";
import type { RunStore } from "../runlog/store.ts";
import { completeRuns } from "./complete-runs.ts";
import { type Progress, progressListener, type RunListener } from "./events.ts";
import { type Execute, executeHere } from "./execute.ts";
import { OpenRun } from "./open-run.ts";
import { joinOutcomes, type Outcome, outcomeOf } from "./outcome.ts";
import type { EvaluationPlan } from "./plan.ts";
import type { PaceOptions } from "./step-runners.ts";
import { VariantRace } from "./variant-race.ts";

export interface ExecuteOptions extends PaceOptions {
  /** Answer repeated model calls from `.plumbline/cache`. */
  readonly cache?: boolean | undefined;
  /** Ask judges again, even for verdicts that the baseline or a rescored run has. */
  readonly fresh?: boolean | undefined;
  /** US dollars per million tokens, for models whose price isn't known or is different for you. */
  readonly prices?: Prices | undefined;
  /** Stop, keeping what is done, once this many US dollars are spent. Several runs can share a `Budget`. */
  readonly maxCost?: number | Budget | undefined;
  /** Interrupts the run, which is then invalid and keeps its finished trials. */
  readonly signal?: AbortSignal | undefined;
  /** Called after each trial. */
  readonly onProgress?: ((progress: Progress) => void) | undefined;
  /** Called when a run starts, when each trial ends, and when the run ends. */
  readonly onEvent?: RunListener | undefined;
}

interface Host {
  /** Default: in this process. */
  readonly execute?: Execute | undefined;
  /** The process is there for these runs alone, so any uncaught error makes them invalid. */
  readonly ownsProcess?: boolean;
}

/** Runs what was planned, one evaluation after another, under one budget. */
export async function runPlans(
  plans: readonly EvaluationPlan[],
  store: RunStore,
  options: ExecuteOptions,
  { execute = executeHere, ownsProcess = false }: Host = {},
): Promise<Outcome> {
  const { prices, maxCost, signal = new AbortController().signal } = options;
  const paces = new PaceMemory(join(store.folder, "pace.json"));
  const session = new Session({
    paces,
    cacheDir: options.cache ? store.cacheFolder : undefined,
    fresh: options.fresh,
    prices,
    maxCost,
    signal,
  });
  const open = new Set<OpenRun>();
  const { onEvent, onProgress } = options;
  const listeners = { onEvent, onProgress: onProgress && progressListener(plans, onProgress) };

  const runEvaluation = async (evaluation: EvaluationPlan, startNext: () => void): Promise<Outcome> => {
    const runs: OpenRun[] = [];
    try {
      for (const plan of evaluation.runs)
        runs.push(new OpenRun(plan, store.pathOf(plan.header.id), listeners, evaluation.filesRead));
      for (const run of runs) open.add(run);
      const race = VariantRace.among(runs);
      await completeRuns(
        {
          race,
          evaluation,
          runs,
          session,
          signal,
          startNext,
          timeoutMs: options.timeoutMs,
          concurrency: options.concurrency,
        },
        execute,
      );
      evaluation.releaseSamples?.();
      const isRaceSettled = race?.isSettled;
      const finished = runs.map((run) => ({
        table: run.table,
        summary: run.close(evaluation.definition.aggregates, session.stopped, isRaceSettled),
      }));
      return race ? race.outcome(finished.map(({ summary }) => summary)) : outcomeOf(finished);
    } finally {
      for (const run of runs) {
        open.delete(run);
        run.release();
      }
    }
  };

  const lift = guardProcess({
    session,
    ownsProcess,
    report(problem) {
      for (const run of open) run.halt(problem);
    },
  });
  try {
    const evaluations = await inContext({ session }, () => oneAfterAnother(plans, session, runEvaluation));
    return { ...joinOutcomes(evaluations), stopped: evaluations.length < plans.length ? session.stopped : undefined };
  } finally {
    lift();
    paces.save();
  }
}

/** Begins each plan when the one before it calls `startNext` or ends. The first failure stops them all, and is thrown when they have. */
async function oneAfterAnother<T>(
  plans: readonly EvaluationPlan[],
  session: Session,
  begin: (plan: EvaluationPlan, startNext: () => void) => Promise<T>,
): Promise<T[]> {
  const begun: Promise<T>[] = [];
  for (const plan of plans) {
    if (session.stopped && begun.length > 0) break;
    await new Promise<unknown>((startNext) => {
      const result = begin(plan, () => startNext(undefined));
      begun.push(result);
      result.then(startNext, () =>
        startNext(session.stop({ code: "failed", message: "Another evaluation failed." }, { abort: true })),
      );
    });
  }
  await Promise.allSettled(begun);
  return Promise.all(begun);
}
