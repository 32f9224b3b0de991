import { RefusalError } from "../evaluation/errors.ts";
import { checkPrices, type Prices } from "../evaluation/prices.ts";
import { preview } from "../values/text.ts";
import { Budget } from "./budget.ts";
import { onAbort } from "./on-abort.ts";
import { type Listed, Roster } from "./roster.ts";

export interface SessionOptions {
  /** Where replies are cached. Without it, nothing is. */
  cacheDir?: string | undefined;
  prices?: Prices | undefined;
  /** In US dollars. */
  maxCost?: number | undefined;
  /** Aborts every step at once: Ctrl-C. */
  signal?: AbortSignal | undefined;
}

export interface StopReason {
  /** "interrupted", "max-cost", "model-unavailable"… */
  code: string;
  message: string;
}

/** Work that has begun or waits to, and has not ended. */
export interface Pending extends Listed {
  /** Whether it is held in one of our queues. */
  readonly isWaiting: boolean;
  cancel(): void;
  fail(error: unknown): boolean;
}

/**
 * What the runs or the generation of one command share: the cost cap, the cache and the reason to stop.
 *
 * It is the outermost of four scopes. A `Stage` runs one kind of user code, the subject or an evaluator. A `Step` is
 * one call of that code, on one trial. A `Call` is one request to a model from inside a step, with its retries.
 */
export class Session {
  readonly options: SessionOptions;
  readonly pending = new Roster<Pending>();
  readonly #budget: Budget | undefined;
  #stopped: StopReason | undefined;
  #aborted = false;

  constructor(options: SessionOptions = {}) {
    const { prices, maxCost, signal } = options;
    if (prices !== undefined) checkPrices(prices);
    if (maxCost !== undefined && !(maxCost >= 0))
      throw new RefusalError(`The cost cap must be a number of US dollars, 0 or more, and is ${preview(maxCost)}.`);
    this.options = options;
    this.#budget = maxCost === undefined ? undefined : new Budget(maxCost);
    const interrupt = () => this.stop({ code: "interrupted", message: "The run was interrupted." }, { abort: true });
    if (signal?.aborted) interrupt();
    else if (signal) onAbort(signal, interrupt);
  }

  /** Why no more work should start, with one clear message. The first reason stands. */
  get stopped(): StopReason | undefined {
    return this.#stopped;
  }

  /** How many calls to one model the cost cap allows in flight. */
  get room(): number {
    return this.#budget?.room ?? Number.POSITIVE_INFINITY;
  }

  /**
   * Starts nothing more: no step, and no request. With `abort`, steps in flight end at once as cancelled;
   * otherwise those that need no further request may finish.
   */
  stop(reason: StopReason, { abort = false }: { abort?: boolean } = {}): void {
    this.#stopped ??= reason;
    this.#aborted ||= abort;
    for (const work of this.pending.all()) this.cancelIfStopped(work);
  }

  /** For work that joins `pending` late: the session may have stopped during its synchronous part. */
  cancelIfStopped(work: Pending): void {
    if (this.#aborted || (this.#stopped && work.isWaiting)) work.cancel();
  }

  /**
   * Ends every step in flight as failed with this error, and says whether there was one. For when nothing is
   * left that could settle them. Steps that only queue behind those are spared.
   */
  failPending(error: Error): boolean {
    const running = this.pending.all().filter((work) => !work.isWaiting);
    const stuck = running.length > 0 ? running : this.pending.all();
    for (const work of stuck) work.fail(error);
    // The steps that take their place may hang too, and Node reports an empty loop again only after a turn of it.
    if (stuck.length > 0) setImmediate(() => {});
    return stuck.length > 0;
  }

  spend(cost: number | null, model: string): void {
    const reason = this.#budget?.spend(cost, model);
    if (reason) this.stop(reason);
  }
}
