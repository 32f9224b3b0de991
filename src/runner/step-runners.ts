import { declarationOf } from "../evaluation/declaration.ts";
import { DEFAULT_TIMEOUT_MS, type Definition } from "../evaluation/definition.ts";
import type { Trial } from "../evaluation/trial.ts";
import type { Session } from "../execution/session.ts";
import { StepRunner } from "../execution/step-runner.ts";
import { readFault } from "../models/calls/read-fault.ts";

export interface PaceOptions {
  /** Overrides the evaluation's `timeoutMs`. */
  readonly timeoutMs?: number | undefined;
  /** Overrides the evaluation's `concurrency`. */
  readonly concurrency?: number | undefined;
}

/** The subject and each evaluator find their own pace, so that none waits for another. Variants share them. */
export interface StepRunners {
  readonly session: Session;
  readonly timeoutMs: number;
  readonly concurrency: number | undefined;
  readonly subject: StepRunner;
  readonly evaluators: readonly { name: string; measure: (trial: Trial) => unknown; runner: StepRunner }[];
}

export function createStepRunners(definition: Definition, session: Session, options: PaceOptions): StepRunners {
  const timeoutMs = options.timeoutMs ?? definition.timeoutMs ?? DEFAULT_TIMEOUT_MS;
  const concurrency = options.concurrency ?? definition.concurrency;
  const common = { session, timeoutMs, concurrency, readFault };
  // What the code calls can't be seen, so its pace is remembered under its own name.
  const serverBehind = (step: string) => ({ kind: "maybe-local", name: `${definition.name} ${step}` }) as const;
  return {
    session,
    timeoutMs,
    concurrency,
    subject: new StepRunner({
      ...common,
      role: "subject",
      name: "subject",
      server: serverBehind("subject"),
      retries: definition.retries,
    }),
    evaluators: Object.entries(definition.evaluators).map(([name, measure]) => {
      const pacedByModel = Boolean(declarationOf(measure)?.calls);
      return {
        name,
        measure,
        runner: new StepRunner({
          ...common,
          role: "evaluator",
          name,
          server: serverBehind(`evaluator ${name}`),
          pacedByModel,
        }),
      };
    }),
  };
}
