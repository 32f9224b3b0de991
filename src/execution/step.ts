import type { Ending as ConversationEnding, Turn } from "../evaluation/conversation.ts";
import { type ErrorRecord, PlumblineError } from "../evaluation/errors.ts";
import type { TimelineEntry } from "../evaluation/timeline.ts";
import type { Message } from "../evaluation/transcript.ts";
import type { Usage } from "../evaluation/usage.ts";
import type { TrialVerdicts } from "../evaluation/verdict.ts";
import { isPromiseLike } from "../values/json.ts";
import { count } from "../values/text.ts";
import { inContext } from "./context.ts";
import { stopReasonIn } from "./fault.ts";
import type { Demand } from "./pacing/limiter.ts";
import type { Slot } from "./pacing/slot.ts";
import type { RunScope } from "./run-scope.ts";
import type { Session } from "./session.ts";
import { StepClock } from "./step-clock.ts";
import { Timeline } from "./timeline.ts";
import { UsageList } from "./usage-list.ts";

/** What a step's code is there for. Usage is counted apart for each role. */
export type Role = "subject" | "evaluator" | "simulator" | "optimiser" | "generator" | "explainer";

/** The trial that a step is part of. */
export interface StepTrial {
  readonly id: string;
  readonly repeat: number;
  /** The same object for all the trials of one run. */
  readonly run: object;
  readonly scope?: RunScope;
  /** The sample's input, by which a prompt can be told to be this trial's. */
  readonly encodedInput?: unknown;
  readonly verdicts?: TrialVerdicts;
  /** Errors the trial, for code that fails after its step has ended. */
  failLate(error: ErrorRecord): void;
}

export interface StepOptions extends Demand {
  readonly session: Session;
  readonly role: Role;
  /** "subject", or the evaluator's name. */
  readonly name: string;
  readonly trial?: StepTrial | undefined;
  /** Set for a step whose usage is a run's, and no trial's. */
  readonly scope?: RunScope | undefined;
}

/** "the subject", or 'the evaluator "tone"'. */
export function describeStep({ role, name }: Pick<StepOptions, "role" | "name">): string {
  return role === "evaluator" ? `the evaluator "${name}"` : `the ${role}`;
}

type Ending<T> =
  | { readonly status: "done"; readonly value: T }
  | { readonly status: "failed"; readonly error: unknown }
  /** The session stopped, so the work is neither done nor at fault. */
  | { readonly status: "cancelled"; readonly error: unknown };

export type StepResult<T> = Ending<T> & {
  /** Less the time spent in our queues and back-offs. */
  readonly durationMs: number;
  /** The part of `durationMs` that the cache replayed. */
  readonly replayedMs: number;
  readonly usage: Usage | undefined;
  readonly messages: readonly Message[] | undefined;
  readonly timeline?: readonly TimelineEntry[] | undefined;
  readonly conversation?: StepConversation | undefined;
  readonly simulatorUsage?: Usage | undefined;
};

/** The conversation that a step holds, as far as it has come. */
interface StepConversation {
  readonly userHash: string;
  readonly turns: Turn[];
  ended?: ConversationEnding;
}

export type Work<T> = (step: Step) => T | PromiseLike<T>;

/**
 * Runs one piece of user code once, in its own async context and under its time-out. It never rejects.
 * `slot` is the step's place in a limiter, if it is paced.
 */
export async function runStep<T>(options: StepOptions, work: Work<T>, slot?: Slot): Promise<StepResult<T>> {
  const step = new Step(options, slot);
  const ending = await step.run(work);
  // A step that failed has aborted its calls, which must still be counted.
  if (step.hasOpenCalls) await step.openCallsEnded();
  step.closeUsage();
  const { clock, usage, messages = step.fallbackMessages, conversation, simulatorUsage } = step;
  const { elapsedMs, replayedMs } = clock;
  const [durationMs, timeline] = [elapsedMs + replayedMs, step.timeline.entries()];
  return Object.assign(ending, { durationMs, replayedMs, usage, messages, timeline, conversation, simulatorUsage });
}

class TimeoutError extends PlumblineError {
  override readonly name = "TimeoutError";
}

/** One run of one piece of user code, as the model calls within it see it. */
export class Step {
  readonly options: StepOptions;
  readonly slot: Slot | undefined;
  /** Those of its requests to models. */
  readonly callSlots: Slot[] = [];
  readonly clock = new StepClock();
  readonly timeline = new Timeline();
  readonly usageList: UsageList;
  /** By `performance.now()`. */
  readonly startedAt = performance.now();
  transcript: { readonly messages: readonly Message[] } | undefined;
  /** The transcript, if no model call gives one. */
  fallbackMessages: readonly Message[] | undefined;
  conversation: StepConversation | undefined;
  /** What the simulator's steps within this one used. */
  simulatorUsage: Usage | undefined;
  /** How many requests to models have been sent or queued. */
  requests = 0;
  /** It has sent something to another process or thread, which may have called a model. */
  hasOutsideWork = false;
  /** The last model call's failure, until a later call succeeds. It fails the step even if the work swallows it. */
  callFailure: unknown;
  readonly #openCalls = new Set<Promise<unknown>>();
  #ending: Ending<unknown> | undefined;
  #onEnd: ((ending: Ending<never>) => void) | undefined;
  #controller: AbortController | undefined;
  #timer: NodeJS.Timeout | undefined;
  #timeLimitFrom = 0;
  #hasReturned = false;

  constructor(options: StepOptions, slot: Slot | undefined) {
    this.options = options;
    this.slot = slot;
    this.usageList = options.scope?.usageOf(options.role) ?? new UsageList();
  }

  get usage(): Usage | undefined {
    return this.options.scope ? undefined : this.usageList.total;
  }

  /** The transcript so far. */
  get messages(): readonly Message[] | undefined {
    return this.transcript?.messages;
  }

  /** Whether its own code has ended, though calls that it didn't await may keep it open. */
  get hasReturned(): boolean {
    return this.#hasReturned || this.#ending !== undefined;
  }

  get status(): "running" | Ending<unknown>["status"] {
    return this.#ending?.status ?? "running";
  }

  /** Aborts, with the error, when the step fails or is cancelled. */
  get signal(): AbortSignal {
    this.#controller ??= new AbortController();
    if (this.#ending && this.#ending.status !== "done") this.#controller.abort(this.#ending.error);
    return this.#controller.signal;
  }

  /** Whether it is held in one of our queues. */
  get isWaiting(): boolean {
    return this.clock.paused;
  }

  /** Time in a server's queue that our quick start caused. It is added to the time-out. */
  get queuedAtServerMs(): number {
    return this.callSlots.reduce((sum, slot) => sum + slot.queuedAtServerMs, this.slot?.queuedAtServerMs ?? 0);
  }

  get hasOpenCalls(): boolean {
    return this.#openCalls.size > 0;
  }

  /** Resolves with whichever comes first: the work's own end, a time-out, `fail` or `cancel`. */
  run<T>(work: Work<T>): Promise<Ending<T>> {
    return new Promise((resolve) => {
      this.#onEnd = resolve;
      void this.#runWork(work);
    });
  }

  addUsage(usage: Usage): void {
    this.usageList.add(usage);
  }

  /** A cost that is unknown when the step has ended stays so. */
  closeUsage(): void {
    if (this.options.scope) return;
    this.usageList.isClosed = true;
    for (const model of this.usageList.unpriced.values()) this.options.session.spend(null, model);
  }

  /**
   * Keeps the step open until `call` settles, so that a call which the work doesn't await is still counted.
   * `call` must settle soon after `signal` aborts.
   */
  async keepOpenFor<T>(call: Promise<T>): Promise<T> {
    this.#openCalls.add(call);
    try {
      return await call;
    } finally {
      this.#openCalls.delete(call);
    }
  }

  async openCallsEnded(): Promise<void> {
    while (this.hasOpenCalls) await Promise.allSettled(this.#openCalls);
  }

  /** Ends the step as failed, even if the work catches the error. False if it had already ended. */
  fail(error: unknown): boolean {
    if (this.#ending) return false;
    this.#end({ status: "failed", error });
    const reason = stopReasonIn(error);
    if (reason) this.options.session.stop(reason);
    return true;
  }

  cancel(): void {
    this.#end({ status: "cancelled", error: new DOMException(this.options.session.stopped?.message, "AbortError") });
  }

  /** Gives the work its whole time limit again, as for each turn of a conversation. */
  restartTimeLimit(): void {
    this.#timeLimitFrom = this.clock.elapsedMs;
  }

  timeOut(): void {
    const { name, timeoutMs, trial } = this.options;
    // A run's report gives its own advice, which depends on whether it can be resumed.
    const advice = trial ? "" : ' If it needs longer, raise "timeoutMs".';
    const message = `${name} timed out after ${count(timeoutMs, "ms", "ms")}.${advice}`;
    this.fail(new TimeoutError(message, { code: "timeout", data: { timeoutMs } }));
  }

  async #runWork<T>(work: Work<T>): Promise<void> {
    try {
      const context = { session: this.options.session, step: this };
      const returned = inContext(context, () => work(this));
      if (isPromiseLike(returned) || this.hasOpenCalls) this.#watch();
      // Awaiting a plain value would let other trials' code run on this step's clock. A promise is awaited in the
      // step's context, which shows whose it is if another trial's code settles it.
      const value = isPromiseLike(returned) ? await inContext(context, async () => await returned) : returned;
      this.#hasReturned = true;
      this.clock.stop();
      if (this.hasOpenCalls) await this.openCallsEnded();
      if (this.callFailure) this.fail(this.callFailure);
      else this.#end({ status: "done", value });
    } catch (error) {
      this.fail(this.callFailure ?? error);
    }
  }

  /** For work that goes on after it has returned: lets the session and the time-out end it. */
  #watch(): void {
    if (this.#ending) return;
    this.options.session.addStep(this);
    this.#watchTime();
  }

  /** The clock may stand still meanwhile, so the timer only says when to look again. */
  #watchTime(): void {
    if (this.#ending) return;
    const { timeoutMs } = this.options;
    const remainingMs = () => this.#timeLimitFrom + timeoutMs + this.queuedAtServerMs - this.clock.elapsedMs;
    const check = () => (remainingMs() <= 0 && !this.clock.paused ? this.timeOut() : this.#watchTime());
    // Unreferenced, so that a step which can never settle lets the event loop drain, and is found at once.
    this.#timer = setTimeout(check, Math.ceil(Math.max(remainingMs(), timeoutMs / 50))).unref();
  }

  #end(ending: Ending<unknown>): void {
    if (this.#ending) return;
    this.#ending = ending;
    this.clock.stop();
    clearTimeout(this.#timer);
    this.options.session.removeStep(this);
    if (ending.status !== "done") this.#controller?.abort(ending.error);
    this.#onEnd?.(ending as Ending<never>);
  }
}
