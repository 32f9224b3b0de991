import { AsyncLocalStorage } from "node:async_hooks";
import { PlumblineError } from "../evaluation/errors.ts";
import type { Message } from "../evaluation/transcript.ts";
import { addUsage, type Usage } from "../evaluation/usage.ts";
import { stopReasonIn } from "../models/calls/call-error.ts";
import { Conversation } from "../models/transcript/conversation.ts";
import { count } from "../values/text.ts";
import type { Demand, Limiter } from "./pacing/limiter.ts";
import { processWide } from "./process-wide.ts";
import type { Pending, Session } from "./session.ts";
import { StepClock } from "./step-clock.ts";

export interface StepLabel {
  readonly sampleId: string;
  readonly repeat: number;
  /** "subject", or the evaluator's name. */
  readonly name: string;
  /** Stands for the run that counts the step's usage. */
  readonly run?: object;
}

/** One call of the user's code: the subject or an evaluator, on one trial. */
export interface Step {
  readonly label: StepLabel;
  /** Made on first use: an AbortController is too dear to make for every trial. */
  readonly signal: AbortSignal;
  /** Ends the step as failed, even if the work catches the error. False if it had already ended. */
  fail(error: unknown): boolean;
}

export interface StepOutcome<T> {
  /** "cancelled": the session stopped, and the work is neither done nor at fault. */
  readonly status: "done" | "failed" | "cancelled";
  readonly value: T | undefined;
  readonly error: unknown;
  /** Less the time spent in our queues and back-offs. */
  readonly durationMs: number;
  readonly usage: Usage | undefined;
  /** From `track` and `record` only; `ask` adds none. */
  readonly messages: readonly Message[] | undefined;
}

/** What a step runs under: its time-out, its concurrency and its session. */
export interface StepTerms extends Demand {
  readonly session: Session;
}

/** The model call that the running code is inside: a plain function, or middleware around a tracked model. */
export interface EnclosingCall {
  readonly limiter: Limiter;
  /** Set once code inside it accounts for usage, so that the call isn't counted twice. */
  delegated: boolean;
}

interface Scope {
  readonly step: RunningStep;
  readonly call?: EnclosingCall;
}

/** Tells running code which step it is in, so that `track` and `record` need no argument for it. */
export const scopes = processWide("scopes", () => new AsyncLocalStorage<Scope>());

/** The step that the running code belongs to, even if it has ended. */
export function currentStep(): Step | undefined {
  return scopes.getStore()?.step;
}

class TimeoutError extends PlumblineError {
  override readonly name = "TimeoutError";
}

/** A step, as the stage that runs it and the model calls within it see it. */
export class RunningStep<T = unknown> implements Step, Pending {
  readonly label: StepLabel;
  readonly terms: StepTerms;
  readonly clock: StepClock;
  place: number | undefined;
  outcome: StepOutcome<T> | undefined;
  usage: Usage | undefined;
  /** The last tracked call's failure, until a later one succeeds. It fails the step even if it was swallowed. */
  unrecovered: Error | undefined;
  /** What to do about the calls still open when the step ends. */
  openCalls: Set<() => void> | undefined;
  /** How often each request has been made, so that the cache keeps a step's identical requests apart. */
  requestCounts: Map<string, number> | undefined;
  #conversation: Conversation | undefined;
  #controller: AbortController | undefined;
  #timer: NodeJS.Timeout | undefined;
  #onEnd: ((outcome: StepOutcome<T>) => void) | undefined;
  /** The stage's limiter, whose slot is lent out while a model's limiter paces this step. */
  #lender: Limiter | undefined;
  #requests = 0;
  #holds = 0;
  #returned: { value: T } | undefined;

  constructor(label: StepLabel, terms: StepTerms, now: number, usage?: Usage) {
    this.label = label;
    this.terms = terms;
    this.clock = new StepClock(now);
    this.usage = usage;
  }

  get signal(): AbortSignal {
    if (!this.#controller) {
      this.#controller = new AbortController();
      this.#abortUnlessDone();
    }
    return this.#controller.signal;
  }

  get isWaiting(): boolean {
    return this.clock.paused;
  }

  /** For work that didn't finish synchronously: starts the time-out, and lets the session reach it. */
  watch(onEnd: (outcome: StepOutcome<T>) => void, lender?: Limiter): void {
    this.#onEnd = onEnd;
    this.#lender = lender;
    this.#armTimer();
    this.terms.session.pending.add(this);
    if (this.#requests > 0) lender?.lend();
    this.terms.session.cancelIfStopped(this);
  }

  requestStarted(): void {
    if (this.#requests++ === 0) this.#lender?.lend();
  }

  requestEnded(): void {
    if (--this.#requests === 0) this.#lender?.reclaim();
  }

  addUsage(usage: Usage): void {
    this.usage = addUsage(this.usage, usage);
  }

  /** A transcript with a gap would be scored as if it were whole, so an unreadable message fails the step. */
  addMessages(messages: unknown, endsInReply = false): void {
    if (this.outcome) return;
    try {
      this.#conversation ??= new Conversation();
      this.#conversation.add(messages, endsInReply);
    } catch (error) {
      this.fail(error);
      throw error;
    }
  }

  /** Keeps the step open until `task` settles, so that a call which the work doesn't await is still counted. */
  async holdFor<R>(task: () => Promise<R>): Promise<R> {
    this.#holds++;
    try {
      return await task();
    } finally {
      if (--this.#holds === 0 && this.#returned) this.finish(this.#returned.value);
    }
  }

  finish(value: T): void {
    if (this.#holds > 0) {
      this.#returned = { value };
      this.clock.pause();
    } else if (this.unrecovered) this.fail(this.unrecovered);
    else this.#end("done", value, undefined);
  }

  fail(error: unknown): boolean {
    return this.#end("failed", undefined, error);
  }

  cancel(): void {
    this.#end("cancelled", undefined, new DOMException(this.terms.session.stopped?.message, "AbortError"));
  }

  timeOut(): void {
    const limit = count(this.terms.timeoutMs, "ms", "ms");
    this.fail(new TimeoutError(`${this.label.name} timed out after ${limit}. If it needs longer, raise "timeoutMs".`));
  }

  #armTimer(): void {
    const { timeoutMs } = this.terms;
    const check = () => (this.clock.elapsedMs >= timeoutMs && !this.clock.paused ? this.timeOut() : this.#armTimer());
    // Unreferenced, so that a step which can never settle lets the event loop drain and is found at once.
    this.#timer = setTimeout(check, Math.ceil(Math.max(timeoutMs - this.clock.elapsedMs, timeoutMs / 50))).unref();
  }

  #end(status: StepOutcome<T>["status"], value: T | undefined, error: unknown): boolean {
    if (this.outcome) return false;
    const durationMs = this.clock.elapsedMs + this.clock.replayedMs;
    const outcome = { status, value, error, durationMs, usage: this.usage, messages: this.#conversation?.messages };
    this.outcome = outcome;
    const stop = status === "failed" && stopReasonIn(error);
    if (stop) this.terms.session.stop(stop);
    if (this.openCalls) for (const abandon of this.openCalls) abandon();
    outcome.usage = this.usage;
    this.#abortUnlessDone();
    if (this.#onEnd) {
      clearTimeout(this.#timer);
      this.terms.session.pending.delete(this);
      this.#lender = undefined;
      this.#onEnd(outcome);
    }
    return true;
  }

  #abortUnlessDone(): void {
    if (this.outcome && this.outcome.status !== "done") this.#controller?.abort(this.outcome.error);
  }
}
