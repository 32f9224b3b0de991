import { setImmediate as nextTurn } from "node:timers/promises";
import type { Session } from "../execution/session.ts";
import type { OpenRun } from "./open-run.ts";
import type { EvaluationPlan } from "./plan.ts";
import { Dispatcher } from "./trial/dispatcher.ts";
import type { Job } from "./trial/job.ts";
import { createStages, type PaceOptions } from "./trial/stages.ts";
import { Workbench } from "./trial/workbench.ts";

export interface Execution extends PaceOptions {
  readonly evaluation: EvaluationPlan;
  readonly runs: readonly OpenRun[];
  readonly session: Session;
  readonly signal: AbortSignal;
  /** Says that the next evaluation may begin while this one's last trials end. */
  makeWay(): void;
}

/** Gets one evaluation's jobs done, and their trials into its runs. */
export type Execute = (execution: Execution) => Promise<void>;

/** One job from each run in turn, so that a drift in the provider touches every variant alike. */
export function* interleave(runs: readonly OpenRun[], session: Session): Generator<readonly [run: number, job: Job]> {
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

export const executeHere: Execute = async (execution) => {
  const { evaluation, runs, session, signal } = execution;
  const stages = createStages(evaluation.definition, session, execution);
  const benches = runs.map((run) => new Workbench(evaluation.definition, run.plan.header.variant, stages, run));
  const dispatcher = new Dispatcher(stages);
  // Overlap waits for a finished trial, lest many small evaluations swamp a slow server together.
  const mayOverlap = stages.concurrency === undefined && !evaluation.definition.setup;
  let allStarted = false;
  const trialEnded = (): void => {
    if (allStarted && mayOverlap) execution.makeWay();
  };
  try {
    for (const bench of benches) if (!session.stopped) await bench.open(signal);
    for (const [at, job] of interleave(runs, session)) {
      dispatcher.start(benches[at] as Workbench, job, trialEnded);
      if (runs[at]?.isAhead) await dispatcher.waitWhile(() => runs[at]?.isAhead === true);
      await dispatcher.room();
    }
    allStarted = true;
  } finally {
    await dispatcher.drained();
    for (const bench of benches.toReversed()) await bench.close();
    // A rejection that the last trial leaked is reported on the next turn.
    await nextTurn();
  }
};
