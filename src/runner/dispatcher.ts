import { setImmediate as nextTurn } from "node:timers/promises";
import type { Job } from "./job.ts";
import { runTrial, type TrialListener } from "./run-trial.ts";
import type { StepRunners } from "./step-runners.ts";
import type { VariantContext } from "./variant-context.ts";

/** How far subjects may run ahead of slower evaluators. */
const MAX_OPEN_TRIALS = 1024;
const MAX_OPEN_CHARACTERS = 24 * 2 ** 20;

/** Starts one evaluation's trials as fast as the subject takes them, within a bound on memory. */
export class Dispatcher {
  readonly #runners: StepRunners;
  #openTrials = 0;
  #openCharacters = 0;
  /** Trials that count against a fixed `concurrency`. */
  #occupied = 0;
  #wake: (() => void) | undefined;

  constructor(runners: StepRunners) {
    this.#runners = runners;
  }

  /** Runs a trial, and never rejects. Await `room` before starting the next. */
  async run(variant: VariantContext, job: Job): Promise<void> {
    let size = job.sample.text.length;
    let isOccupying = true;
    const listener: TrialListener = {
      subjectStarted: () => this.#wake?.(),
      subjectEnded: (trial) => {
        this.#openCharacters += trial.size - size;
        size = trial.size;
        isOccupying = trial.isStateful || !variant.definition.subject;
        if (!isOccupying) this.#occupied--;
        this.#wake?.();
      },
    };
    this.#openTrials++;
    this.#occupied++;
    this.#openCharacters += size;
    try {
      await runTrial(variant, job, listener);
    } catch (error) {
      variant.haltOn(error);
    }
    this.#openTrials--;
    this.#openCharacters -= size;
    if (isOccupying) this.#occupied--;
    this.#wake?.();
  }

  /** Resolves when another trial may start. */
  async room(): Promise<void> {
    await this.#until(() => this.#hasRoom());
    // In this turn of the event loop, a trial that never waits ends and is timed alone, and Ctrl-C is heard.
    await nextTurn();
  }

  get isIdle(): boolean {
    return this.#openTrials === 0;
  }

  /** Resolves when every trial that was started has ended. */
  drained(): Promise<void> {
    return this.#until(() => this.#openTrials === 0);
  }

  /** Resolves when `holds` no longer does, or no trial is left to change that. */
  waitWhile(holds: () => boolean): Promise<void> {
    return this.#until(() => this.#openTrials === 0 || !holds());
  }

  #hasRoom(): boolean {
    const { concurrency, subject } = this.#runners;
    if (this.#openCharacters > MAX_OPEN_CHARACTERS) return false;
    if (this.#openTrials >= MAX_OPEN_TRIALS + (concurrency ?? 0)) return false;
    return subject.waiting === 0 && (concurrency === undefined || this.#occupied < concurrency);
  }

  async #until(holds: () => boolean): Promise<void> {
    while (!holds()) {
      await new Promise<void>((resolve) => {
        this.#wake = resolve;
      });
    }
    this.#wake = undefined;
  }
}
