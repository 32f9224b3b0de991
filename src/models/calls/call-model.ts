import { DEFAULT_TIMEOUT_MS } from "../../evaluation/definition.ts";
import { onAbort, untilAborted } from "../../execution/abort.ts";
import { currentStep } from "../../execution/context.ts";
import { stopReasonIn } from "../../execution/fault.ts";
import type { RunScope } from "../../execution/run-scope.ts";
import { Session } from "../../execution/session.ts";
import { runStep, type Step, type StepOptions } from "../../execution/step.ts";
import { bill } from "./bill.ts";
import { cache } from "./cache.ts";
import { type Call, type CallRequest, type CallResult, enclosingCall, type Middleware, sendInside } from "./call.ts";
import { scopeOfCall } from "./owner.ts";
import { limiterOf, pace } from "./pace.ts";
import { readFault } from "./read-fault.ts";
import { retry } from "./retry.ts";
import { timeline } from "./timeline.ts";
import { transcript } from "./transcript.ts";

/** Every model call takes this path, from the outside in, and then `send`. */
const MIDDLEWARE: readonly Middleware[] = [transcript, cache, retry, pace, bill, timeline];

/** For a judge that is called directly. Its session never stops: there is no run for a fault to end. */
const OUTSIDE_A_RUN: StepOptions = {
  session: new Session(),
  role: "evaluator",
  name: "the call",
  timeoutMs: DEFAULT_TIMEOUT_MS,
};

/** Runs `work`, which makes model calls, in the current step if one is under way, and else in a step of its own. */
export function withinStep<T>(work: (step: Step) => Promise<T>, scope = scopeOfCall()): Promise<T> {
  const current = currentStep();
  return current && current.status !== "done" ? current.keepOpenFor(work(current)) : inStepOfItsOwn(work, scope);
}

/** Its calls are paced, held to the cost cap and counted toward the run, if there is one, but add nothing to a trial. */
export function inStepOfItsOwn<T>(work: (step: Step) => Promise<T>, scope: RunScope | undefined): Promise<T> {
  const options = { ...(currentStep()?.options ?? scope?.stepOptions ?? OUTSIDE_A_RUN), scope };
  return new Promise((resolve, reject) => {
    const ended = runStep(options, (step) => step.keepOpenFor(work(step)).then(resolve, reject));
    scope?.keepOpenFor(ended);
  });
}

/** Gives the reply, or rejects with a `ModelCallError` once the call has failed for good. Use it in `withinStep`. */
export async function callModel<T>(step: Step, request: CallRequest<T>): Promise<T> {
  const enclosing = enclosingCall();
  if (enclosing) [enclosing.countedInside, enclosing.hasInnerCalls] = [true, true];
  const controller = new AbortController();
  const listeners = [step.signal, request.signal].map(
    (signal) => signal && onAbort(signal, () => controller.abort(signal.reason)),
  );
  const call = { request, step, limiter: limiterOf(request.model), signal: controller.signal, countedInside: false };
  const from = (at: number): Promise<CallResult<T>> => MIDDLEWARE[at]?.(call, () => from(at + 1)) ?? send(call);
  try {
    call.signal.throwIfAborted();
    const result = await from(0);
    if (result.fault) throw result.error;
    return result.reply;
  } finally {
    for (const stopListening of listeners) stopListening?.();
  }
}

/** For our own calls, which have no fallback: a fault that every call would meet stops the session at once. */
export async function callOrStop<T>(step: Step, request: CallRequest<T>): Promise<T> {
  try {
    return await callModel(step, request);
  } catch (error) {
    const { session } = step.options;
    const reason = stopReasonIn(error);
    if (reason && session !== OUTSIDE_A_RUN.session) session.stop(reason);
    throw error;
  }
}

/** One attempt. */
async function send<T>(call: Call<T>): Promise<CallResult<T>> {
  const { request, step, signal } = call;
  const sentAt = performance.now();
  // The step's clock stops while its other calls queue, perhaps behind this one, so this has its own time-out.
  let excusedMs = step.queuedAtServerMs;
  const check = (): void => {
    const moreMs = step.queuedAtServerMs - excusedMs;
    excusedMs += moreMs;
    if (moreMs > 0) timer = setTimeout(check, moreMs).unref();
    else if (!call.countedInside) step.timeOut();
  };
  let timer = setTimeout(check, step.options.timeoutMs).unref();
  try {
    const reply = await untilAborted(signal, sendInside(call));
    return { reply, latencyMs: performance.now() - sentAt, bill: request.bill(reply) };
  } catch (error) {
    signal.throwIfAborted();
    return { error, latencyMs: performance.now() - sentAt, fault: readFault(error) };
  } finally {
    clearTimeout(timer);
  }
}
