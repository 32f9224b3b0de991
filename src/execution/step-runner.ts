import { addUsage, noUsage } from "../evaluation/usage.ts";
import { sleep } from "./abort.ts";
import { type Fault, stopReason } from "./fault.ts";
import { Limiter } from "./pacing/limiter.ts";
import { freeSlot, type Slot, waitForSlot } from "./pacing/slot.ts";
import { withRetries } from "./retry.ts";
import { describeStep, runStep, type StepOptions, type StepResult, type StepTrial, type Work } from "./step.ts";

export interface StepRunnerOptions extends Omit<StepOptions, "trial"> {
  /** Says what an error that the work threw means. */
  readonly readFault: (error: unknown) => Fault;
  /** How often to run the work again after a network error or a 5xx. Default 0. */
  readonly retries?: number | undefined;
  /** The work only calls models, which have limiters of their own. */
  readonly pacedByModel?: boolean | undefined;
}

/** The last attempt's result, with the usage of them all. `retries` leaves out those after a rate limit. */
export type RetriedResult<T> = StepResult<T> & { readonly retries: number };

interface Attempt<T> {
  readonly result: StepResult<T>;
  readonly fault?: Fault | undefined;
}

/** The application's own back end may turn one sample down. This many in a row is no accident. */
const FATAL_IN_A_ROW = 3;

/** Runs the steps of one piece of user code, such as the subject, at its own pace and with retries. */
export class StepRunner {
  readonly #options: StepRunnerOptions;
  readonly #limiter: Limiter;
  #fatalInARow = 0;

  /** With a `concurrency`, that many steps run at once from the start. Without one, it finds the pace. */
  constructor(options: StepRunnerOptions) {
    this.#options = options;
    this.#limiter = new Limiter({ maxInFlight: options.concurrency });
  }

  /** How many steps wait for their turn. */
  get waiting(): number {
    return this.#limiter.waiting;
  }

  /** Never rejects. */
  async run<T>(work: Work<T>, trial?: StepTrial): Promise<RetriedResult<T>> {
    const { session, role, name, timeoutMs, concurrency, server, retries: maxRetries = 0 } = this.#options;
    const options = { session, role, name, timeoutMs, concurrency, server, trial };
    const { last, retries } = await withRetries<Attempt<T>>(
      (previous) => this.#attempt(options, work, previous?.result),
      // A wait that the session's stop cuts short leads to an attempt that is cancelled.
      { limiter: this.#limiter, maxRetries, wait: (ms) => sleep(ms, session.stopSignal).catch(() => {}) },
    );
    this.#stopIfFatal(last);
    return Object.assign(last.result, { retries: retries.afterError });
  }

  async #attempt<T>(options: StepOptions, work: Work<T>, previous: StepResult<T> | undefined): Promise<Attempt<T>> {
    const { session, concurrency, pacedByModel, readFault } = this.#options;
    const isPaced = !pacedByModel || concurrency !== undefined;
    const slot = isPaced ? (freeSlot(this.#limiter, options) ?? (await this.#queue(options, previous))) : undefined;
    // A fixed concurrency counts every step under way, so its slots aren't lent.
    const result = session.stopped ? notStarted() : await runStep(options, work, concurrency ? undefined : slot);
    const fault = result.status === "failed" ? readFault(result.error) : undefined;
    if (result.status === "done") slot?.succeeded(result.durationMs - result.replayedMs);
    else slot?.failed(fault);
    if (!previous) return { result, fault };
    const total = (role: "usage" | "simulatorUsage") =>
      previous[role] ? addUsage(previous[role], result[role] ?? noUsage()) : result[role];
    return { result: { ...result, usage: total("usage"), simulatorUsage: total("simulatorUsage") }, fault };
  }

  /** A retry goes first. Gives no slot if the session stops meanwhile. */
  #queue(options: StepOptions, previous: StepResult<unknown> | undefined): Promise<Slot | undefined> {
    const queueing = { signal: options.session.stopSignal, urgent: previous !== undefined };
    return waitForSlot(this.#limiter, options, queueing).catch(() => undefined);
  }

  #stopIfFatal({ result, fault }: Attempt<unknown>): void {
    const who = describeStep(this.#options);
    const reason = fault && result.status === "failed" ? stopReason(who, fault, result.error) : undefined;
    this.#fatalInARow = reason ? this.#fatalInARow + 1 : 0;
    const isSure = fault?.kind === "rate-limit" ? this.#limiter.hopeless : this.#fatalInARow >= FATAL_IN_A_ROW;
    if (reason && isSure) this.#options.session.stop(reason);
  }
}

function notStarted(): StepResult<never> {
  return { status: "cancelled", error: undefined, durationMs: 0, replayedMs: 0, usage: undefined, messages: undefined };
}
