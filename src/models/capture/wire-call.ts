import { onAbort } from "../../execution/abort.ts";
import { currentStep } from "../../execution/context.ts";
import type { RunScope } from "../../execution/run-scope.ts";
import type { Step } from "../../execution/step.ts";
import type { UsageList } from "../../execution/usage-list.ts";
import { fingerprint } from "../../values/hash.ts";
import { mayBeAnothers, noteCall } from "../calls/attribution.ts";
import { cachePath } from "../calls/cache.ts";
import { countInsteadOfEnclosingCall, enclosingCall } from "../calls/call.ts";
import { callModel, inStepOfItsOwn, withinStep } from "../calls/call-model.ts";
import { PromptText } from "../calls/prompt-text.ts";
import { noteOpenStream } from "../calls/recorded-usage.ts";
import { unknownBill } from "../calls/reply.ts";
import { ModelCallError } from "../calls/retry.ts";
import { type Bill, billOfResponse } from "../cost/bill.ts";
import { at } from "../provider-response.ts";
import { messagesOfExchange } from "../transcript/exchange.ts";
import { withRepliesAsGiven } from "./gemini-history.ts";
import {
  Caller,
  type Exchange,
  exchange,
  fromStored,
  type Handler,
  type RawReply,
  type StoredReply,
  toStored,
  type WireRequest,
} from "./http.ts";
import { isEventStream, readReply, stateOfStream } from "./read-reply.ts";
import { identityOf, type ModelRequest } from "./recognise.ts";

/** What a call on the wire gives the call path. */
interface Answer {
  /** The reply's JSON. Undefined if it can't be read. */
  readonly body?: unknown;
  /** The application stopped reading before the end. */
  readonly isCut?: boolean;
  /** Only in an answer from the cache. */
  readonly stored?: StoredReply;
}

/** A request that has failed for good, and that the application's client may send again. */
interface GivenUp {
  readonly exchange: Exchange;
  /** How many of the client's own retries ours have already stood for. */
  retriesMade: number;
}

const MAX_OPENING_HOLD_MS = 250;

const givenUp = new WeakMap<Step, Map<string, GivenUp>>();

/** Takes a request that the application has made through the call path, and gives `handler` the provider's reply. */
export async function captureCall(
  wire: WireRequest,
  request: ModelRequest,
  handler: Handler,
  scope: RunScope | undefined,
): Promise<void> {
  const caller = new Caller(handler);
  const call = new WireCall(wire, request, caller);
  const step = currentStep();
  // A failed step's own calls are aborted, but a queue may go on to run other trials' tasks in its context.
  const outlives = step?.status === "failed" && !new PromptText(request.body).holdsInputOf(step);
  const noteEnd = noteCall(request.body);
  const ended = await (outlives ? inStepOfItsOwn : withinStep)((within) => call.make(within), scope);
  noteEnd({ isSetAside: call.isSetAside });
  caller.end(ended);
}

class WireCall {
  /** It counts toward the run, and toward no trial. */
  isSetAside = false;
  readonly #wire: WireRequest;
  readonly #request: ModelRequest;
  readonly #caller: Caller;
  readonly #context = currentStep();
  /** The latest attempt. */
  #exchange: Exchange = {};
  #hold: NodeJS.Timeout | undefined;
  #onBegin = (): void => {};

  constructor(wire: WireRequest, request: ModelRequest, caller: Caller) {
    this.#wire = wire;
    this.#request = request;
    this.#caller = caller;
  }

  /** Gives what the application is to get. It never rejects. */
  async make(step: Step): Promise<Exchange> {
    const failures = givenUp.get(this.#context ?? step);
    const earlier = failures?.get(this.#key);
    // So the server gets as many attempts as we or the client would make alone, whichever is more.
    if (earlier && earlier.retriesMade-- > 0) return earlier.exchange;
    const ended = this.#call(step, earlier !== undefined).then(
      ({ stored }) => {
        failures?.delete(this.#key);
        return stored ? { reply: fromStored(stored) } : this.#exchange;
      },
      (error) => this.#giveUp(step, error),
    );
    this.#onBegin = () => noteOpenStream(step, ended);
    return ended;
  }

  get #key(): string {
    return fingerprint(identityOf(this.#wire));
  }

  #call(step: Step, isRepeat: boolean): Promise<Answer> {
    const { api, model } = this.#request;
    // A plain function around this call gives its own account of it.
    const hasMessages = api !== "embeddings" && !enclosingCall()?.request.messages;
    const isCached = step.options.session.options.cacheDir !== undefined;
    return callModel<Answer>(step, {
      model,
      onWire: true,
      usageList: () => this.#usageList(step),
      signal: this.#dropSignal(),
      send: (signal) => this.#send(signal),
      maxRetries: isRepeat ? 0 : undefined,
      canRetry: () => !this.#caller.hasBegun,
      bill: (answer) => this.#bill(answer),
      ...(hasMessages && { messages: (answer) => this.#messages(step, answer) }),
      cache: {
        path: isCached ? cachePath(step, model, identityOf(this.#wire)) : undefined,
        isUsable: (answer) => answer.body !== undefined && !answer.isCut,
        storable: (answer) => ({ ...answer, stored: this.#exchange.reply && toStored(this.#exchange.reply) }),
      },
    });
  }

  /** An application that stops reading a stream has had its answer, so that abort only ends the attempt. */
  #dropSignal(): AbortSignal {
    const controller = new AbortController();
    const { signal } = this.#caller;
    onAbort(signal, () => {
      if (!this.#caller.hasBegun || at(signal.reason, "name") === "TimeoutError") controller.abort(signal.reason);
    });
    return controller.signal;
  }

  async #send(signal: AbortSignal): Promise<Answer> {
    const ending = new AbortController();
    const listeners = [signal, this.#caller.signal].map((one) => onAbort(one, () => ending.abort(one.reason)));
    this.#exchange = await exchange(this.#wire, ending.signal, (reply) => this.#relay(reply));
    for (const stopListening of listeners) stopListening();
    clearTimeout(this.#hold);
    this.#hold = undefined;
    const { reply, error } = this.#exchange;
    if (!reply || (error !== undefined && !this.#caller.signal.aborted)) throw error;
    if (this.#isRedirect) {
      // The client follows it with a request of its own, which is the call.
      countInsteadOfEnclosingCall();
      return {};
    }
    const { body, isComplete } = readReply(this.#request.api, reply);
    if (!isComplete && error === undefined) throw new Error("the stream ended before the reply was complete");
    return { body, isCut: !isComplete };
  }

  get #isRedirect(): boolean {
    return Math.floor((this.#exchange.reply?.status ?? 0) / 100) === 3;
  }

  /** A stream is passed on as it comes. Only its opening is held, briefly, so that a failure there is retried unseen. */
  #relay(reply: RawReply): void {
    if (!this.#caller.hasBegun) {
      if (reply.status >= 300 || !(this.#request.streams || isEventStream(reply))) return;
      const state = stateOfStream(reply);
      if (state === "opened") this.#hold ??= setTimeout(() => this.#pass(reply), MAX_OPENING_HOLD_MS);
      if (state !== "answering") return;
    }
    this.#pass(reply);
  }

  #pass(reply: RawReply): void {
    if (!this.#caller.hasBegun) this.#onBegin();
    this.#caller.pass(reply);
  }

  /** An application that records its calls does so in the right trial, even where its queue makes them in another. */
  #usageList(step: Step): UsageList {
    const { role, trial, scope } = step.options;
    const isMisplaced = role === "subject" && trial?.scope?.usesRecord && mayBeAnothers(step, this.#request.body);
    this.isSetAside = Boolean(scope ?? isMisplaced);
    return (isMisplaced && trial.scope?.subjectUsage) || step.usageList;
  }

  /** Undefined for a reply that can't be read. */
  #messages(step: Step, { body: reply }: Answer): unknown {
    const { api, body } = this.#request;
    if (this.#isRedirect || this.isSetAside) return [];
    // Of several replies that may call tools, the application could act on any.
    if (Number(at(body, "n") ?? at(body, "generationConfig.candidateCount")) > 1 && at(body, "tools.0"))
      return undefined;
    return reply && messagesOfExchange(api === "gemini" ? withRepliesAsGiven(step, body, reply) : body, reply);
  }

  #bill({ body, isCut }: Answer): Bill {
    const bill = billOfResponse({ headers: this.#exchange.reply?.headers, body });
    return isCut ? { ...bill, ...unknownBill() } : bill;
  }

  #giveUp(step: Step, error: unknown): Exchange {
    if (!(error instanceof ModelCallError)) return { error };
    const context = this.#context ?? step;
    const failure = { exchange: this.#exchange, retriesMade: Number(error.data.attempts) - 1 };
    givenUp.set(context, (givenUp.get(context) ?? new Map()).set(this.#key, failure));
    return this.#exchange;
  }
}
