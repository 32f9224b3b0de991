import { Limiter } from "../../execution/pacing/limiter.ts";
import { waitForSlot } from "../../execution/pacing/slot.ts";
import type { Step } from "../../execution/step.ts";
import { processWide } from "../../values/process-wide.ts";
import { type ModelIdentity, modelName } from "../model.ts";
import type { Middleware } from "./call.ts";
import { serverOf } from "./server-of.ts";

/** Holds each attempt until the model's limiter has room, and tells the limiter how it went. */
export const pace: Middleware = async (call, next) => {
  const { request, step, limiter, signal } = call;
  // Retries and a step's later calls go first, so that begun work finishes.
  const urgent = step.requests++ > 0;
  const demand = { ...step.options, server: serverOf(request.model) };
  const slot = await waitInQueue(step, () => waitForSlot(limiter, demand, { signal, urgent }));
  step.callSlots.push(slot);
  try {
    const result = await (step.slot?.lendDuring(next()) ?? next());
    // An answer from the cache says nothing about the server.
    if (result.fault || call.sent?.replayed) slot.failed(result.fault);
    else slot.succeeded(result.latencyMs);
    return result;
  } catch (error) {
    slot.failed();
    throw error;
  }
};

/** Waits with the step's clock paused. Once the session has stopped, a step that would have to wait is cancelled. */
export function waitInQueue<T>(step: Step, wait: () => Promise<T>): Promise<T> {
  if (step.options.session.stopped) step.cancel();
  return step.clock.pauseFor(wait());
}

const { byName, byModel } = processWide("limiters", () => ({
  byName: new Map<string, Limiter>(),
  byModel: new WeakMap<object, Limiter>(),
}));

/** One limiter for each provider and model id, and one for each function that has no id. */
export function limiterOf(model: ModelIdentity): Limiter {
  const known = byModel.get(model);
  if (known) return known;
  const name = model.modelId ? modelName(model) : undefined;
  const limiter = (name && byName.get(name)) || new Limiter();
  if (name) byName.set(name, limiter);
  byModel.set(model, limiter);
  return limiter;
}
