import { checkPrices, type Prices } from "../evaluation/prices.ts";
import type { SharedVerdicts } from "../evaluation/verdict.ts";
import { onAbort } from "./abort.ts";
import { Budget } from "./budget.ts";
import type { StopReason } from "./fault.ts";
import type { PaceMemory } from "./pacing/pace-memory.ts";
import type { Step } from "./step.ts";

export interface SessionOptions {
  /** Where replies are cached. Without it, nothing is. */
  cacheDir?: string | undefined;
  /** Asks judges again, whatever other runs and the cache were told. */
  fresh?: boolean | undefined;
  prices?: Prices | undefined;
  /** What earlier runs learnt about servers. Without it, nothing is remembered. */
  paces?: PaceMemory | undefined;
  /** Other processes call the same providers at the same time. */
  sharesLimits?: boolean | undefined;
  /** US dollars, or a budget that other sessions share. */
  maxCost?: number | Budget | undefined;
  /** Hears of each call's cost, before the budget does. */
  onSpend?: ((cost: number | null, model: string) => void) | undefined;
  /** Present when other processes work on the same run. */
  sharedVerdicts?: SharedVerdicts | undefined;
  /** Cancels every step at once: Ctrl-C. */
  signal?: AbortSignal | undefined;
}

/** What the steps of one command, or of one call of `run`, share: the budget, the cache and the reason to stop. */
export class Session {
  readonly options: SessionOptions;
  readonly budget: Budget | undefined;
  readonly #steps = new Set<Step>();
  readonly #stopping = new AbortController();
  #stopped: StopReason | undefined;
  #aborted = false;

  constructor(options: SessionOptions = {}) {
    const { prices, maxCost, signal } = options;
    if (prices !== undefined) checkPrices(prices);
    this.options = options;
    const budget = typeof maxCost === "number" ? new Budget(maxCost) : maxCost;
    this.budget = budget;
    if (signal)
      onAbort(signal, () => this.stop({ code: "interrupted", message: "The run was interrupted." }, { abort: true }));
    if (budget) onAbort(budget.exhausted, () => this.stop(budget.exhausted.reason));
  }

  /** Why no more work should start. The first reason stands. */
  get stopped(): StopReason | undefined {
    return this.#stopped;
  }

  /** Aborts when the session stops. */
  get stopSignal(): AbortSignal {
    return this.#stopping.signal;
  }

  get paces(): PaceMemory | undefined {
    return this.options.paces;
  }

  get sharesLimits(): boolean | undefined {
    return this.options.sharesLimits;
  }

  /** How many calls to one model the budget allows in flight. */
  get maxCallsInFlight(): number {
    return this.budget?.maxCallsInFlight ?? Number.POSITIVE_INFINITY;
  }

  /** The steps that have begun and not ended. */
  get steps(): Step[] {
    return [...this.#steps];
  }

  addStep(step: Step): void {
    this.#steps.add(step);
    // The session may have stopped during the step's synchronous part.
    this.#cancelIfStopped(step);
  }

  removeStep(step: Step): void {
    this.#steps.delete(step);
  }

  /**
   * Starts no more steps or requests. With `abort`, the steps under way are cancelled. Without it, those that need
   * no further request may finish.
   */
  stop(reason: StopReason, { abort = false }: { abort?: boolean } = {}): void {
    this.#stopped ??= reason;
    this.#aborted ||= abort;
    this.#stopping.abort(reason);
    for (const step of this.steps) this.#cancelIfStopped(step);
  }

  /**
   * Fails the steps under way, for when nothing is left that could settle them, and says whether there were any.
   * Steps that only queue behind those are spared.
   */
  failStuckSteps(error: Error): boolean {
    const running = this.steps.filter((step) => !step.isWaiting);
    const stuck = running.length > 0 ? running : this.steps;
    for (const step of stuck) step.fail(error);
    // The steps that take their place may hang too, and Node reports an empty loop again only after a turn of it.
    if (stuck.length > 0) setImmediate(() => {});
    return stuck.length > 0;
  }

  spend(cost: number | null, model: string): void {
    this.options.onSpend?.(cost, model);
    this.budget?.spend(cost, model);
  }

  #cancelIfStopped(step: Step): void {
    if (this.#aborted || (this.#stopped && step.isWaiting)) step.cancel();
  }
}
