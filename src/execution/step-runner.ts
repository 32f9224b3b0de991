import { AsyncResource } from "node:async_hooks";
import type { Usage } from "../evaluation/usage.ts";
import { stopReason } from "../models/calls/call-error.ts";
import { readFault } from "../models/calls/read-fault.ts";
import { isPromiseLike } from "../values/json.ts";
import type { Fault } from "./fault.ts";
import { Limiter } from "./pacing/limiter.ts";
import { Retries } from "./retry.ts";
import type { Pending, Session } from "./session.ts";
import { RunningStep, type Step, type StepLabel, type StepOutcome, type StepTerms, scopes } from "./step.ts";

export interface StageOptions {
  session: Session;
  timeoutMs: number;
  /** A fixed number of steps at once, from the start. Without it the stage finds its own pace. */
  concurrency?: number | undefined;
  /** The work only calls `ask`, which paces by model, so the stage adds no window of its own. */
  pacedByModel?: boolean | undefined;
}

type Work<T> = (step: Step) => T | PromiseLike<T>;

/** A step that has outlived the call to `run`. */
interface Task<T> {
  readonly label: StepLabel;
  readonly work: Work<T>;
  resolve: (outcome: StepOutcome<T>) => void;
  /** The place of its latest attempt in the limiter's order of starts. */
  turn: number;
  retries?: Retries;
}

const ignore = () => {};

/** One sample may be refused by the application's own back end. This many in a row is no accident. */
const FATAL_IN_A_ROW = 3;

/** Runs one kind of user code (the subject, or one evaluator): paced, timed, counted, and retried on a rate limit. */
export class Stage {
  readonly #terms: StepTerms;
  readonly #limiter: Limiter;
  readonly #unpaced: boolean;
  /** A slot comes free in another trial's async context, which a queued step must not inherit. */
  readonly #context = new AsyncResource("plumbline.stage");
  #fatalInARow = 0;

  constructor({ session, timeoutMs, concurrency, pacedByModel = false }: StageOptions) {
    this.#terms = { session, timeoutMs, concurrency };
    this.#limiter = new Limiter({ most: concurrency });
    this.#unpaced = pacedByModel && concurrency === undefined;
  }

  /** Steps that wait for room. */
  get waiting(): number {
    return this.#limiter.waiting;
  }

  /** Never throws or rejects. Synchronous when there is room and `work` is. */
  run<T>(label: StepLabel, work: Work<T>): StepOutcome<T> | Promise<StepOutcome<T>> {
    const now = performance.now();
    if (this.#terms.session.stopped) return unstarted("cancelled");
    if (!this.#unpaced && !this.#limiter.hasRoom(this.#terms, now))
      return new Promise((resolve) => this.#enqueue({ label, work, resolve, turn: 0 }));
    const step = new RunningStep<T>(label, this.#terms, now);
    const turn = this.#limiter.occupy(now);
    begin(step, work);
    if (step.outcome?.status === "done") {
      this.#limiter.giveBack();
      return step.outcome;
    }
    const task: Task<T> = { label, work, turn, resolve: ignore };
    const settled = new Promise<StepOutcome<T>>((resolve) => {
      task.resolve = resolve;
    });
    this.#follow(step, task);
    return step.outcome && !task.retries ? step.outcome : settled;
  }

  #enqueue<T>(task: Task<T>, delayMs?: number, usage?: Usage): void {
    const { session } = this.#terms;
    let leave: (() => void) | undefined;
    const end = (outcome: StepOutcome<T>) => {
      session.pending.delete(queued);
      leave?.();
      task.resolve({ ...outcome, usage });
      return true;
    };
    const queued: Pending = {
      isWaiting: true,
      cancel: () => end(unstarted("cancelled")),
      fail: (error) => end(unstarted("failed", error)),
    };
    const start = (turn: number) => {
      task.turn = turn;
      session.pending.delete(queued);
      const step = new RunningStep<T>(task.label, this.#terms, performance.now(), usage);
      begin(step, task.work);
      this.#follow(step, task);
    };
    session.pending.add(queued);
    if (session.stopped) queued.cancel();
    else
      leave = this.#limiter.enqueue(this.#terms, (turn) => this.#context.runInAsyncScope(start, undefined, turn), {
        urgent: delayMs !== undefined,
        delayMs,
      });
  }

  #follow<T>(step: RunningStep<T>, task: Task<T>): void {
    const lender = this.#terms.concurrency === undefined ? this.#limiter : undefined;
    if (step.outcome) this.#settle(step, step.outcome, task);
    else step.watch((outcome) => this.#settle(step, outcome, task), lender);
  }

  #settle<T>({ clock }: RunningStep<T>, outcome: StepOutcome<T>, task: Task<T>): void {
    const fault = outcome.status === "failed" ? readFault(outcome.error) : undefined;
    if (fault?.kind === "rate-limit") {
      this.#retry(outcome, task, fault);
      return;
    }
    task.resolve(outcome);
    this.#stopIfFatal(task.label, fault, outcome.error);
    // Latency that the cache replayed took no time, and mustn't slow the pace.
    if (outcome.status === "done") this.#limiter.succeeded(this.#terms, outcome.durationMs - clock.replayedMs);
    else this.#limiter.released(this.#terms);
  }

  #retry<T>(outcome: StepOutcome<T>, task: Task<T>, fault: Fault): void {
    task.retries ??= new Retries();
    const { hopeless } = this.#limiter;
    const delayMs = hopeless ? undefined : task.retries.after(fault);
    if (hopeless) this.#stop(task.label, fault, outcome.error);
    this.#limiter.refused(this.#terms, task.turn, fault.retryAfterMs);
    if (delayMs === undefined) task.resolve(outcome);
    else this.#enqueue(task, delayMs, outcome.usage);
  }

  #stopIfFatal(label: StepLabel, fault: Fault | undefined, error: unknown): void {
    const fatal = fault && stopReason(label.name, fault, error);
    this.#fatalInARow = fatal ? this.#fatalInARow + 1 : 0;
    if (fault && this.#fatalInARow >= FATAL_IN_A_ROW) this.#stop(label, fault, error);
  }

  #stop({ name }: StepLabel, fault: Fault, error: unknown): void {
    const reason = stopReason(name === "subject" ? "the subject" : `the evaluator "${name}"`, fault, error);
    if (reason) this.#terms.session.stop(reason);
  }
}

/** Runs the work, and ends the step when it settles, which may be at once. */
function begin<T>(step: RunningStep<T>, work: Work<T>): void {
  try {
    // On Node 20 `enterWith` writes on the resource, so a shared one would carry a user's store into the next step.
    const result = new AsyncResource("plumbline.step").runInAsyncScope(enter<T>, undefined, step, work);
    if (!isPromiseLike(result)) step.finish(result);
    else
      Promise.resolve(result).then(
        (value) => step.finish(value),
        (error) => step.fail(step.unrecovered ?? error),
      );
  } catch (error) {
    step.fail(error);
  }
}

/** Unlike `scopes.run`, this leaves the way back to its caller, which on Node 24 is several times cheaper. */
function enter<T>(step: RunningStep<T>, work: Work<T>): T | PromiseLike<T> {
  scopes.enterWith({ step: step as RunningStep });
  return work(step);
}

function unstarted(status: "cancelled" | "failed", error?: unknown): StepOutcome<never> {
  return { status, value: undefined, error, durationMs: 0, usage: undefined, messages: undefined };
}
