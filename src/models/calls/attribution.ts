// An application's queue may start one trial's task from another trial's callback. The task's calls then carry the
// wrong async context, and their own trial only waits. That shows when the result is handed over: a promise that one
// trial waits for is settled by code in another context, in which a model call has been made meanwhile.
import { promiseHooks } from "node:v8";
import { currentStep } from "../../execution/context.ts";
import type { Step } from "../../execution/step.ts";
import { processWide } from "../../values/process-wide.ts";
import { PromptText } from "./prompt-text.ts";

/** One of the application's calls. */
interface NotedCall {
  /** The step that its async context names. */
  readonly from: Step | undefined;
  readonly text: PromptText;
  /** That step's code had returned before the reply came, so it wasn't waiting for it. */
  isUnawaited: boolean;
  /** It counts toward the run, and is in no trial's transcript or usage. */
  isSetAside: boolean;
  /** By `performance.now()`. Infinite while the call is open. */
  endedAt: number;
}

const MAX_RECENT_CALLS = 256;

/** Marks a promise with the subject that waits for it. A WeakMap would keep every ended trial until a full collection. */
const WAITER = Symbol("plumbline.waiter");
type MarkedPromise = Promise<unknown> & { readonly [WAITER]?: { readonly step: Step; readonly since: number } };

const state = processWide("attribution", () => ({
  recent: [] as NotedCall[],
  /** Subjects that were handed the result of a call which quotes their input. */
  crossed: new WeakSet<Step>(),
  /** The same for a call that was set aside. Such a subject lacks nothing once it has recorded the call. */
  unrecorded: new WeakSet<Step>(),
  /** Subjects that were woken after a call that nobody else waited for, and have made none of their own since. */
  suspected: new WeakSet<Step>(),
  /** False in a socket's or timer's callback. Pooled sockets settle promises in the context that opened them. */
  isInContinuation: false,
  onCall: undefined as (() => void) | undefined,
}));

/** Follows promises from trial to trial, until the function that it returns is called. */
export function watchHandovers(): () => void {
  const stopTagging = promiseHooks.onInit((_promise, awaited: Promise<unknown> | undefined) => {
    if (!awaited) return;
    const step = currentStep();
    if (step?.options.role === "subject") Reflect.set(awaited, WAITER, { step, since: performance.now() });
  });
  let stopChecking: ReturnType<typeof checkHandovers> | undefined;
  // Hooks slow every promise, so these wait until there is a call to hand over.
  state.onCall = () => {
    stopChecking ??= checkHandovers();
  };
  return () => {
    stopTagging();
    stopChecking?.();
    state.onCall = undefined;
    state.recent.length = 0;
  };
}

function checkHandovers(): ReturnType<typeof promiseHooks.createHook> {
  return promiseHooks.createHook({
    before() {
      state.isInContinuation = true;
    },
    after() {
      state.isInContinuation = false;
    },
    settled(promise: MarkedPromise) {
      const waiter = promise[WAITER];
      if (waiter) checkHandover(waiter.step, waiter.since);
    },
  });
}

/** Notes a call of the application's, in the context that it is made in. Gives the function that notes its end. */
export function noteCall(prompt: unknown): (ending?: { isSetAside: boolean }) => void {
  const from = currentStep();
  const text = new PromptText(prompt);
  const call: NotedCall = {
    from,
    text,
    isUnawaited: from?.hasReturned ?? true,
    isSetAside: false,
    endedAt: Number.POSITIVE_INFINITY,
  };
  state.onCall?.();
  if (state.recent.push(call) > MAX_RECENT_CALLS) state.recent.shift();
  // A lock that keeps the context also wakes one trial from another, and that trial then makes its own call.
  if (from) state.suspected.delete(from);
  return (ending) => {
    call.isSetAside = ending?.isSetAside ?? false;
    call.isUnawaited = from?.hasReturned ?? true;
    call.endedAt = performance.now();
  };
}

/** Notes a call that the application has recorded. */
export function noteRecord(messages: unknown): void {
  const step = currentStep();
  if (step) state.unrecorded.delete(step);
  noteCall(messages)();
}

/** Whether a call in this step's context looks like another trial's. */
export function mayBeAnothers(step: Step, prompt: unknown): boolean {
  if (step.hasReturned) return true;
  const text = new PromptText(prompt);
  if (text.holdsInputOf(step)) return false;
  return step.options.session.steps.some((other) => other.options.role === "subject" && text.holdsInputOf(other, step));
}

function checkHandover(waiter: Step, since: number): void {
  const from = currentStep();
  // A step with an open call is woken by our own queues and sockets.
  if (from?.options.trial === waiter.options.trial || waiter.hasReturned || waiter.hasOpenCalls) return;
  for (const call of state.recent) {
    if (call.from !== from || call.endedAt < since) continue;
    const [isOwn, isWaiters] = [call.text.holdsInputOf(from, waiter), call.text.holdsInputOf(waiter, from)];
    if (isWaiters && !isOwn) (call.isSetAside ? state.unrecorded : state.crossed).add(waiter);
    else if (call.isUnawaited && state.isInContinuation && isWaiters === isOwn) state.suspected.add(waiter);
  }
}

/** Whether a call of this subject's, which has ended, may have been made in another context. */
export function mayLackCalls(subject: Step): boolean {
  if ([state.crossed, state.unrecorded, state.suspected].some((steps) => steps.has(subject))) return true;
  if (subject.usage?.calls) return false;
  // A subject that polls for its result, or gets it over a socket, is handed nothing.
  return state.recent.some(
    ({ from, text, endedAt }) =>
      endedAt >= subject.startedAt && text.holdsInputOf(subject, from) && !text.holdsInputOf(from, subject),
  );
}
