import { declarationOf } from "../../evaluation/declaration.ts";
import { DEFAULT_TIMEOUT_MS, type Definition } from "../../evaluation/definition.ts";
import type { Session } from "../../execution/session.ts";
import { Stage } from "../../execution/step-runner.ts";
import { mapEntries } from "../../values/json.ts";

export interface PaceOptions {
  /** Overrides the evaluation's `timeoutMs`. */
  readonly timeoutMs?: number | undefined;
  /** Overrides the evaluation's `concurrency`. */
  readonly concurrency?: number | undefined;
}

/** The subject and each evaluator find their own pace, so that none waits for another. Variants share them. */
export interface Stages {
  readonly timeoutMs: number;
  readonly concurrency: number | undefined;
  readonly subject: Stage;
  readonly evaluators: Readonly<Record<string, Stage>>;
}

export function createStages(definition: Definition, session: Session, options: PaceOptions): Stages {
  const timeoutMs = options.timeoutMs ?? definition.timeoutMs ?? DEFAULT_TIMEOUT_MS;
  const concurrency = options.concurrency ?? definition.concurrency;
  const stage = (pacedByModel: boolean): Stage => new Stage({ session, timeoutMs, concurrency, pacedByModel });
  return {
    timeoutMs,
    concurrency,
    subject: stage(false),
    evaluators: mapEntries(definition.evaluators, (evaluator) => stage(Boolean(declarationOf(evaluator)?.calls))),
  };
}
