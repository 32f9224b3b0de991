import { DEFAULT_TIMEOUT_MS } from "../evaluation/definition.ts";
import { addUsage, noUsage, type Usage } from "../evaluation/usage.ts";
import type { Session } from "../execution/session.ts";
import { RunningStep, type StepOutcome, type StepTerms, scopes } from "../execution/step.ts";
import { Stage } from "../execution/step-runner.ts";
import type { PaceOptions } from "../runner/trial/stages.ts";

const labelled = (name: string) => ({ sampleId: "", repeat: 0, name });

/** Runs each piece of a generation under its time-out and cost cap, and adds up what the models consumed. */
export class Steps {
  usage: Usage = noUsage();
  readonly session: Session;
  readonly #terms: StepTerms;
  readonly #stage: Stage;

  constructor(session: Session, { timeoutMs = DEFAULT_TIMEOUT_MS, concurrency }: PaceOptions) {
    this.session = session;
    this.#terms = { session, timeoutMs, concurrency };
    this.#stage = new Stage({ session, timeoutMs, concurrency, pacedByModel: true });
  }

  /** Waits for its turn, and is cancelled if the session stops first. */
  async paced<T>(name: string, work: () => Promise<T>): Promise<StepOutcome<T>> {
    return this.#counted(await this.#stage.run(labelled(name), work));
  }

  /** Starts even after the session has stopped, so that a batch which reached the cost cap can still be checked. */
  async now<T>(name: string, work: () => Promise<T>): Promise<StepOutcome<T>> {
    const step = new RunningStep<T>(labelled(name), this.#terms, performance.now());
    const outcome = new Promise<StepOutcome<T>>((resolve) => step.watch(resolve));
    scopes.run({ step: step as RunningStep }, work).then(
      (value) => step.finish(value),
      (error) => step.fail(error),
    );
    return this.#counted(await outcome);
  }

  #counted<T>(outcome: StepOutcome<T>): StepOutcome<T> {
    if (outcome.usage) this.usage = addUsage(this.usage, outcome.usage);
    return outcome;
  }
}
