import { DEFAULT_TIMEOUT_MS } from "../evaluation/definition.ts";
import { addUsage, noUsage, type Usage } from "../evaluation/usage.ts";
import type { Session } from "../execution/session.ts";
import { runStep, type StepOptions, type StepResult } from "../execution/step.ts";
import { StepRunner } from "../execution/step-runner.ts";
import { readFault } from "../models/calls/read-fault.ts";
import type { PaceOptions } from "../runner/step-runners.ts";

/** Runs each piece of a generation under its time-out and cost cap, and adds up what the models consumed. */
export class GenerationSteps {
  usage: Usage = noUsage();
  readonly session: Session;
  readonly #options: StepOptions;
  readonly #runner: StepRunner;

  constructor(session: Session, { timeoutMs = DEFAULT_TIMEOUT_MS, concurrency }: PaceOptions) {
    this.session = session;
    this.#options = { session, role: "generator", name: "a call to the model", timeoutMs, concurrency };
    this.#runner = new StepRunner({ ...this.#options, readFault, pacedByModel: true });
  }

  /** Waits for its turn, and is cancelled if the session stops first. */
  async callModel<T>(work: () => Promise<T>): Promise<StepResult<T>> {
    return this.#counted(await this.#runner.run(work));
  }

  /** Starts even after the session has stopped, so that a batch which reached the cost cap can still be checked. */
  async validate(work: () => unknown): Promise<StepResult<unknown>> {
    return this.#counted(await runStep({ ...this.#options, name: "validate" }, work));
  }

  #counted<T>(result: StepResult<T>): StepResult<T> {
    if (result.usage) this.usage = addUsage(this.usage, result.usage);
    return result;
  }
}
