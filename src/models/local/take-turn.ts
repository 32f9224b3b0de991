import { currentStep } from "../../execution/context.ts";
import { processWide } from "../../values/process-wide.ts";
import { usageOf } from "../calls/bill.ts";
import { enclosingCall } from "../calls/call.ts";
import type { Tokens } from "../cost/prices.ts";

/** One call already uses every core, so all local models share one queue. */
const queue = processWide("local.queue", () => ({ last: Promise.resolve() as Promise<unknown> }));

interface Turn<Model, Result> {
  readonly modelId: string;
  readonly loading: Promise<Model>;
  readonly signal: AbortSignal | undefined;
  work(model: Model): Promise<Result>;
}

/** Runs `work` once the model has loaded and the processor is free. Neither wait counts as the trial's time. */
export async function takeTurn<Model, Result extends { readonly tokens: Tokens }>({
  modelId,
  loading,
  signal,
  work,
}: Turn<Model, Result>): Promise<Result> {
  const step = currentStep();
  const call = enclosingCall();
  // The enclosing call would time the wait too, so it hands over its time-out, and with it the counting.
  if (call) call.countedInside = true;
  const offTheClock = <T>(waiting: Promise<T>): Promise<T> => step?.clock.pauseFor(waiting) ?? waiting;
  const model = await offTheClock(loading);
  const turn = offTheClock(queue.last).then(() => {
    signal?.throwIfAborted();
    return work(model);
  });
  queue.last = turn.catch(() => {});
  const result = await turn;
  if (call) step?.addUsage(usageOf({ tokens: result.tokens, served: modelId }, 0));
  return result;
}
