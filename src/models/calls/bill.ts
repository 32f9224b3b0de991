import { noUsage, type Usage, unknownUsage } from "../../evaluation/usage.ts";
import type { Fault } from "../../execution/fault.ts";
import type { Bill } from "../cost/bill.ts";
import { costOf } from "../cost/prices.ts";
import { modelName } from "../model.ts";
import type { Call, Middleware } from "./call.ts";

/** Prices a reply, and adds it to the step's usage and to the budget. */
export const bill: Middleware = async (call, next) => {
  const { model } = call.request;
  const { session } = call.step.options;
  call.signal.throwIfAborted();
  const result = await next().catch((error) => {
    // A call that was sent and never answered may have been charged for.
    addToStep(call, unknownUsage(1));
    throw error;
  });
  if (result.fault || call.countedInside) return result;
  const cost = costOf(result.bill.tokens, model, result.bill.served, session.options.prices);
  addToStep(call, usageOf(result.bill, cost));
  session.spend(cost, modelName(model));
  return result;
};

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
