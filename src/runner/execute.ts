import { setImmediate as nextTurn } from "node:timers/promises";
import type { Definition } from "../evaluation/definition.ts";
import type { Session } from "../execution/session.ts";
import { Dispatcher } from "./dispatcher.ts";
import type { Job, TrialSink } from "./job.ts";
import type { OpenRun } from "./open-run.ts";
import type { EvaluationPlan } from "./plan.ts";
import { createStepRunners, type PaceOptions } from "./step-runners.ts";
import { VariantContext } from "./variant-context.ts";
import type { VariantRace } from "./variant-race.ts";

/** Where a run's jobs come from, and where its trials go. */
export interface ActiveRun extends TrialSink, Pick<OpenRun, "plan" | "jobs" | "halted" | "isAhead"> {}

export interface Execution<Run extends ActiveRun = ActiveRun> extends PaceOptions {
  readonly evaluation: EvaluationPlan;
  readonly runs: readonly Run[];
  readonly session: Session;
  readonly signal: AbortSignal;
  /** With `--pick-best`, this chooses the jobs. */
  readonly race?: VariantRace | undefined;
  /** The jobs hold a baseline's outputs, which get no fixture and leave no trial in the log. */
  readonly measuresBaseline?: boolean;
  /** Says that the next evaluation may begin while this one's last trials end. */
  startNext(): void;
}

/** Gets one evaluation's jobs done, and their trials into its runs. */
export type Execute = (execution: Execution) => Promise<void>;

/** One job from each run in turn, so that a drift in the provider touches every variant alike. */
export function* interleave(runs: readonly ActiveRun[], session: Session): Generator<readonly [run: number, job: Job]> {
  const queues = runs.map((run) => run.jobs()[Symbol.iterator]());
  try {
    for (let more = true; more; ) {
      more = false;
      for (let at = 0; at < runs.length && !session.stopped; at++) {
        const next = runs[at]?.halted ? undefined : queues[at]?.next();
        if (!next || next.done) continue;
        more = true;
        yield [at, next.value];
      }
    }
  } finally {
    for (const queue of queues) queue.return?.();
  }
}

export function definitionFor(
  definition: Definition,
  { measuresBaseline }: Pick<Execution, "measuresBaseline">,
): Definition {
  const { setup: _setup, traces: _traces, ...withoutState } = definition;
  return measuresBaseline ? withoutState : definition;
}

export const executeHere: Execute = async (execution) => {
  const { evaluation, runs, session, signal } = execution;
  const definition = definitionFor(evaluation.definition, execution);
  const runners = createStepRunners(definition, session, execution);
  const variants = runs.map((run) => new VariantContext(definition, run.plan.header.variant, runners, run));
  const dispatcher = new Dispatcher(runners);
  // Overlap waits for a finished trial, so that many small evaluations don't swamp a slow server together.
  const mayOverlap = runners.concurrency === undefined && !definition.setup;
  let allStarted = false;
  const trialEnded = (): void => {
    if (allStarted && mayOverlap) execution.startNext();
  };
  try {
    for (const variant of variants) if (!session.stopped) await variant.open(signal);
    for await (const [at, job] of execution.race?.jobs(dispatcher, session) ?? interleave(runs, session)) {
      void dispatcher.run(variants[at] as VariantContext, job).then(trialEnded);
      await dispatcher.waitWhile(() => runs[at]?.isAhead === true);
      await dispatcher.room();
    }
    allStarted = true;
  } finally {
    await dispatcher.drained();
    for (const variant of variants.toReversed()) await variant.close();
    // A rejection that the last trial leaked is reported on the next turn.
    await nextTurn();
  }
};
