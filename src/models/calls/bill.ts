import { noUsage, type Usage, unknownUsage } from "../../evaluation/usage.ts";
import type { Fault } from "../../execution/fault.ts";
import type { Bill } from "../cost/bill.ts";
import { costOf } from "../cost/prices.ts";
import { modelName } from "../model.ts";
import type { Call, Middleware } from "./call.ts";
import { addSeenUsage } from "./recorded-usage.ts";

/** Prices a reply, and adds it to the step's usage and to the budget. */
export const bill: Middleware = async (call, next) => {
  call.signal.throwIfAborted();
  const result = await next().catch((error) => {
    // A call that was sent and never answered may have been charged for.
    addToStep(call, unknownUsage(1));
    throw error;
  });
  if (!result.fault && !call.countedInside && !call.sent?.replayed)
    addBilledUsage(call, result.bill, pricedUsage(call, result.bill));
  return result;
};

export function pricedUsage({ request, step }: Call, bill: Bill): Usage {
  return usageOf(bill, costOf(bill.tokens, request.model, bill.served, step.options.session.options.prices));
}

/** Counts a call that was answered, by the provider or the cache. */
export function addBilledUsage({ request, step }: Call, { tokens }: Bill, usage: Usage): void {
  const model = modelName(request.model);
  if (request.onWire) {
    const promptCacheTokens = (tokens.cacheRead ?? 0) + (tokens.cacheWrite ?? 0);
    addSeenUsage(step, model, usage, { promptCacheTokens, list: request.usageList?.() });
    return;
  }
  step.addUsage(usage);
  if (!usage.cachedCalls) step.options.session.spend(usage.cost, model);
}

/** Counts a call that has failed for good, once, by its last attempt. */
export function billFailure(call: Call, { kind, status, insideReply }: Fault): void {
  // With no error status from the provider, the connection broke or the reply couldn't be read.
  const brokeOff = status === undefined && (kind === "transient" || kind === "other");
  const mayBeCharged = brokeOff || insideReply || call.request.canRetry?.() === false;
  addToStep(call, mayBeCharged ? unknownUsage(1) : { ...noUsage(), calls: 1 });
}

export function usageOf({ tokens, served, droppedSettings = [] }: Bill, cost: number | null): Usage {
  return {
    calls: 1,
    inputTokens: tokens.input,
    outputTokens: tokens.output,
    cost,
    ...(served && { models: [served] }),
    ...(droppedSettings.length > 0 && { droppedSettings: droppedSettings.toSorted() }),
  };
}

function addToStep({ step, countedInside }: Call, usage: Usage): void {
  if (!countedInside) step.addUsage(usage);
}
