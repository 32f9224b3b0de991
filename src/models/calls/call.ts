import { AsyncLocalStorage } from "node:async_hooks";
import type { Usage } from "../../evaluation/usage.ts";
import { currentStep } from "../../execution/context.ts";
import type { Fault } from "../../execution/fault.ts";
import type { Limiter } from "../../execution/pacing/limiter.ts";
import type { Step } from "../../execution/step.ts";
import type { UsageList } from "../../execution/usage-list.ts";
import { processWide } from "../../values/process-wide.ts";
import type { Bill } from "../cost/bill.ts";
import type { ModelIdentity } from "../model.ts";
import { untracked } from "./untracked.ts";

/** One call to a model, as the wire, `track`, `ask` or `embed` describes it. `T` is the reply. */
export interface CallRequest<T> {
  readonly model: ModelIdentity;
  /** Makes one attempt, and settles when the whole reply has come. It throws if the provider failed. */
  send(signal: AbortSignal): PromiseLike<T> | T;
  bill(reply: T): Bill;
  /** The prompt and the reply, for the transcript. Only the application's own calls have it. */
  messages?(reply: T): unknown;
  readonly cache?: CacheRule<T> | undefined;
  /** The caller's own signal. */
  readonly signal?: AbortSignal | undefined;
  /** False once part of the reply has been passed on. */
  canRetry?(): boolean;
  /** After a server error or a dropped connection. Default 3. */
  readonly maxRetries?: number | undefined;
  /** It was caught on the wire, so the application may also `record` it. */
  readonly onWire?: true;
  /** Where its usage goes once it has been answered, if not to its step. */
  usageList?(): UsageList | undefined;
}

export interface CacheRule<T> {
  /** From `cachePath`. Undefined when the call isn't cached. */
  readonly path: string | undefined;
  /** A reply that fails this is neither stored nor reused. */
  isUsable?(reply: T): boolean;
  /** The reply without what must not be stored. */
  storable?(reply: T): T;
  /** A stream's pieces put together, since a credential may lie across several. */
  joined?(reply: T): unknown;
}

/** A call on its way through the middleware. */
export interface Call<T = unknown> {
  readonly request: CallRequest<T>;
  readonly step: Step;
  readonly limiter: Limiter;
  /** Aborts when the step fails or is cancelled, or the caller aborts. */
  readonly signal: AbortSignal;
  /** Set once code inside `send` has counted usage of its own, so that this call isn't counted as well. */
  countedInside: boolean;
  /** Code inside `send` has made calls that took this path themselves. */
  hasInnerCalls?: true;
  /** What code inside `send` has reported with `record`. */
  recordedInside?: Usage;
  /** Set once an AI SDK model has sent a request. */
  sent?: SentRequests;
}

/** What the cache needs to know of the requests that an AI SDK model has sent during one call. */
export interface SentRequests {
  /** The replies to store, by path. */
  readonly replies: Map<string, unknown>;
  hasLeft?: boolean;
  /** Set while the cache has answered every one. */
  replayed?: Answered<unknown> | undefined;
}

export interface Answered<T> {
  readonly reply: T;
  readonly bill: Bill;
  readonly latencyMs: number;
  readonly fault?: undefined;
}

export interface Failed {
  readonly error: unknown;
  readonly fault: Fault;
  readonly latencyMs: number;
}

export type CallResult<T> = Answered<T> | Failed;

/** One layer of the call path. A provider's failure comes back as a result, and an abort is thrown. */
export type Middleware = <T>(call: Call<T>, next: () => Promise<CallResult<T>>) => Promise<CallResult<T>>;

const sending = processWide("sending", () => new AsyncLocalStorage<Call>());

/** The call whose `send` the running code is inside: a plain function, or middleware around a tracked model. */
export function enclosingCall(): Call | undefined {
  const call = sending.getStore();
  return call?.step === currentStep() ? call : undefined;
}

/** Says that the running code counts its own usage, so that a call around it doesn't. */
export function countInsteadOfEnclosingCall(): void {
  const call = enclosingCall();
  if (call) call.countedInside = true;
}

/**
 * For a model that sends nothing, and so can't be cached by what it sent. If the enclosing call was made to middleware
 * around it, that call's key may lack a part of the request, so its reply isn't stored.
 */
export function skipCacheUnderMiddleware(model: object): void {
  const call = enclosingCall();
  const called = call && untracked(call.request.model);
  if (call && called !== model && typeof called !== "function") call.sent ??= { replies: new Map() };
}

export function sendInside<T>(call: Call<T>): PromiseLike<T> | T {
  return sending.run(call, () => call.request.send(call.signal));
}
