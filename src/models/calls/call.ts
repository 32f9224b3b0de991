import { AsyncResource } from "node:async_hooks";
import { PlumblineError } from "../../evaluation/errors.ts";
import { noUsage, type Usage, unknownUsage } from "../../evaluation/usage.ts";
import type { Fault } from "../../execution/fault.ts";
import { onAbort } from "../../execution/on-abort.ts";
import { Retries } from "../../execution/retry.ts";
import { type EnclosingCall, type RunningStep, scopes } from "../../execution/step.ts";
import { costOf, type Tokens } from "../cost/prices.ts";
import { type ModelIdentity, modelName } from "../model.ts";
import { ModelCallError, stopReasonIn } from "./call-error.ts";
import { limiterOf } from "./limiter-of.ts";
import { readFault } from "./read-fault.ts";
import { OUTSIDE_A_RUN } from "./within-step.ts";

/** What a provider says that one call consumed. */
export interface Bill {
  readonly tokens: Tokens;
  /** The model id in its reply. */
  readonly served?: string | undefined;
}

export interface CallOptions<T> {
  /** Makes one attempt. The slot is held until it settles. */
  send(signal: AbortSignal): PromiseLike<T> | T;
  bill(result: T): Bill;
  /** The caller's own signal, beside the step's. */
  signal?: AbortSignal | undefined;
  /** False once part of the reply has been passed on. */
  canRetry?(): boolean;
}

/** With no error status from the provider, the connection broke or the reply couldn't be read. */
const mayBeCharged = ({ kind, status }: Fault) => status === undefined && (kind === "transient" || kind === "other");

export function usageOf({ tokens, served }: Bill, cost: number | null): Usage {
  return {
    calls: 1,
    inputTokens: tokens.input,
    outputTokens: tokens.output,
    cost,
    ...(served && { models: [served] }),
  };
}

/** One call to a model: paced, retried and counted. It rejects with a ModelCallError once it has failed for good. */
export function callModel<T>(step: RunningStep, model: ModelIdentity, options: CallOptions<T>): Promise<Answer<T>> {
  return new Promise((resolve, reject) => new Call(step, model, options, resolve, reject).start());
}

/** For our own calls, which have no fallback: a fault that every call would meet stops the session at once. */
export async function callOrStop<T>(
  step: RunningStep,
  model: ModelIdentity,
  options: CallOptions<T>,
): Promise<Answer<T>> {
  try {
    return await callModel(step, model, options);
  } catch (error) {
    const reason = stopReasonIn(error);
    if (reason && step.terms !== OUTSIDE_A_RUN) step.terms.session.stop(reason);
    throw error;
  }
}

export interface Answer<T> {
  readonly result: T;
  readonly bill: Bill;
  readonly latencyMs: number;
}

/** One request and its retries. Each attempt goes from "queued" to "sent", and then to "idle" or "ended". */
class Call<T> {
  readonly #step: RunningStep;
  readonly #model: ModelIdentity;
  readonly #options: CallOptions<T>;
  readonly #resolve: (answer: Answer<T>) => void;
  readonly #reject: (error: unknown) => void;
  readonly #scope: EnclosingCall;
  readonly #retries = new Retries();
  readonly #controller = new AbortController();
  /** A slot comes free in another trial's async context, which the application's own storage must not see. */
  readonly #context = new AsyncResource("plumbline.call");
  #state: "idle" | "queued" | "sent" | "ended" = "idle";
  #leaveQueue: (() => void) | undefined;
  #stopListening: (() => void) | undefined;
  #watchdog: NodeJS.Timeout | undefined;

  constructor(
    step: RunningStep,
    model: ModelIdentity,
    options: CallOptions<T>,
    resolve: (answer: Answer<T>) => void,
    reject: (error: unknown) => void,
  ) {
    this.#step = step;
    this.#model = model;
    this.#options = options;
    this.#resolve = resolve;
    this.#reject = reject;
    this.#scope = { limiter: limiterOf(model), delegated: false };
  }

  start(): void {
    const step = this.#step;
    const enclosing = scopes.getStore()?.call;
    if (enclosing) enclosing.delegated = true;
    if (step.outcome) throw step.outcome.error;
    this.#options.signal?.throwIfAborted();
    const urgent = step.openCalls !== undefined;
    step.openCalls ??= new Set();
    step.openCalls.add(this.#abandon);
    this.#stopListening = this.#options.signal && onAbort(this.#options.signal, this.#abandon);
    this.#queue(urgent);
  }

  #queue(urgent: boolean, delayMs?: number): void {
    const step = this.#step;
    if (step.terms.session.stopped) {
      step.cancel();
      return;
    }
    this.#state = "queued";
    step.clock.pause();
    const send = (turn: number) => this.#context.runInAsyncScope(this.#send, this, turn);
    this.#leaveQueue = this.#scope.limiter.enqueue(step.terms, send, { urgent, delayMs });
  }

  async #send(turn: number): Promise<void> {
    const step = this.#step;
    const sentAt = performance.now();
    this.#state = "sent";
    step.clock.resume();
    step.requestStarted();
    // The step's clock stops while its other calls queue, perhaps behind this one, so this has its own time-out.
    this.#watchdog = setTimeout(() => this.#scope.delegated || step.timeOut(), step.terms.timeoutMs).unref();
    try {
      const result = await scopes.run({ step, call: this.#scope }, this.#options.send, this.#controller.signal);
      if (this.#state === "sent") this.#succeeded(result, performance.now() - sentAt);
    } catch (error) {
      if (this.#state === "sent") this.#failed(error, turn, performance.now() - sentAt);
    }
  }

  #succeeded(result: T, latencyMs: number): void {
    const { terms } = this.#step;
    const bill = this.#options.bill(result);
    const cost = costOf(bill.tokens, this.#model, bill.served, terms.session.options.prices);
    this.#landed();
    this.#end(usageOf(bill, cost));
    if (!this.#scope.delegated) terms.session.spend(cost, modelName(this.#model));
    this.#scope.limiter.succeeded(terms, latencyMs);
    this.#resolve({ result, bill, latencyMs });
  }

  #failed(error: unknown, turn: number, latencyMs: number): void {
    const { limiter } = this.#scope;
    const { terms, clock } = this.#step;
    const fault = readFault(error);
    const refused = fault.kind === "rate-limit";
    const hopeless = refused && limiter.hopeless;
    const begun = this.#options.canRetry?.() === false;
    const delayMs = begun || hopeless ? undefined : this.#retries.after(fault);
    this.#landed();
    if (refused) limiter.refused(terms, turn, fault.retryAfterMs);
    else limiter.released(terms);
    if (delayMs !== undefined) {
      if (refused) clock.discount(latencyMs);
      if (this.#state === "idle") this.#queue(true, delayMs);
      return;
    }
    this.#end(begun || mayBeCharged(fault) ? unknownUsage(1) : { ...noUsage(), calls: 1 });
    const fatal = hopeless || !refused;
    const name = modelName(this.#model);
    // An error from a call within this one has been through all this already.
    this.#reject(
      PlumblineError.is(error) ? error : new ModelCallError(name, error, fault, this.#retries.attempts, fatal),
    );
  }

  /** The step has ended, or the caller has aborted. */
  readonly #abandon = (): void => {
    const state = this.#state;
    const { outcome, clock, terms } = this.#step;
    const reason = outcome ? outcome.error : this.#options.signal?.reason;
    if (state === "sent") this.#landed();
    // A call that was sent and never answered may have been charged for.
    this.#end(state === "sent" ? unknownUsage(1) : undefined);
    this.#reject(reason);
    this.#controller.abort(reason);
    if (state === "sent") this.#scope.limiter.released(terms);
    if (state !== "queued") return;
    clock.resume();
    this.#leaveQueue?.();
  };

  /** The attempt is no longer in flight, however it went. */
  #landed(): void {
    this.#state = "idle";
    clearTimeout(this.#watchdog);
    this.#step.requestEnded();
  }

  #end(usage: Usage | undefined): void {
    this.#state = "ended";
    this.#step.openCalls?.delete(this.#abandon);
    this.#stopListening?.();
    if (usage && !this.#scope.delegated) this.#step.addUsage(usage);
  }
}
