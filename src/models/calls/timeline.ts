import { modelName } from "../model.ts";
import type { Middleware } from "./call.ts";

/** Puts each attempt on the step's timeline, from when it leaves our queue. */
export const timeline: Middleware = async ({ request, step }, next) => {
  const end = step.timeline.begin(modelName(request.model), "model");
  const result = await next().catch((error) => {
    end({ error: "aborted" });
    throw error;
  });
  if (result.fault) end({ error: result.fault.status ? `HTTP ${result.fault.status}` : "failed" });
  else
    end({ inputTokens: result.bill.tokens.input ?? undefined, outputTokens: result.bill.tokens.output ?? undefined });
  return result;
};
