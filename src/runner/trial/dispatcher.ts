import { setImmediate as nextTurn } from "node:timers/promises";
import { Attempt, type AttemptListener } from "./attempt.ts";
import type { Job } from "./job.ts";
import type { Stages } from "./stages.ts";
import type { Workbench } from "./workbench.ts";

/** How far subjects may run ahead of slower evaluators. */
const MOST_TRIALS = 1024;
const MOST_CHARACTERS = 24 * 2 ** 20;
/** Synchronous trials give way this often, so that Ctrl-C and timers are heard. */
const TURN_MS = 25;

/** Starts one evaluation's trials as fast as its stages take them, within a bound on memory. */
export class Dispatcher {
  readonly #stages: Stages;
  #unfinished = 0;
  /** Trials that count against a fixed `concurrency`. */
  #occupied = 0;
  #characters = 0;
  #turnStart = performance.now();
  #wake: (() => void) | undefined;

  constructor(stages: Stages) {
    this.#stages = stages;
  }

  /** Await it after every `start`. That also lets an async subject that never waits end, and be timed, alone. */
  async room(): Promise<void> {
    if (!this.#hasRoom()) await this.#until(() => this.#hasRoom());
    if (performance.now() - this.#turnStart < TURN_MS) return;
    await nextTurn();
    this.#turnStart = performance.now();
  }

  start(bench: Workbench, job: Job, ended?: () => void): void {
    let size = job.sample.text.length;
    let holdsSlot = true;
    const listener: AttemptListener = {
      subjectStarted: () => this.#wake?.(),
      subjectEnded: (attempt) => {
        this.#characters += attempt.size - size;
        size = attempt.size;
        holdsSlot = attempt.stateful || !bench.definition.subject;
        if (!holdsSlot) this.#occupied--;
        this.#wake?.();
      },
      ended: () => {
        this.#unfinished--;
        this.#characters -= size;
        if (holdsSlot) this.#occupied--;
        ended?.();
        this.#wake?.();
      },
    };
    let attempt: Attempt | undefined;
    bench.guarded(() => {
      attempt = new Attempt(bench, job, listener);
    });
    this.#unfinished++;
    this.#occupied++;
    this.#characters += size;
    if (attempt) attempt.start();
    else listener.ended();
  }

  /** Resolves when every trial that was started has ended. */
  drained(): Promise<void> {
    return this.#until(() => this.#unfinished === 0);
  }

  /** Resolves when `holds` no longer does, or no trial is left to change that. */
  waitWhile(holds: () => boolean): Promise<void> {
    return this.#until(() => this.#unfinished === 0 || !holds());
  }

  #hasRoom(): boolean {
    const { concurrency, subject } = this.#stages;
    if (this.#characters > MOST_CHARACTERS || this.#unfinished >= MOST_TRIALS + (concurrency ?? 0)) return false;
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
