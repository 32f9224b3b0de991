import { describeError, PlumblineError } from "../../evaluation/errors.ts";
import { sleep } from "../../execution/abort.ts";
import { type Fault, stopReason } from "../../execution/fault.ts";
import { withRetries } from "../../execution/retry.ts";
import { modelName } from "../model.ts";
import { billFailure } from "./bill.ts";
import type { Call, Failed, Middleware } from "./call.ts";
import { waitInQueue } from "./pace.ts";

/** After a server error or a dropped connection. */
const MAX_RETRIES = 3;

/** Tries again after a rate limit or a passing failure. What still fails comes back as a `ModelCallError`. */
export const retry: Middleware = async (call, next) => {
  const { request, step, limiter, signal } = call;
  const attempt = async () => {
    const result = await next();
    if (result.fault?.kind === "rate-limit") step.clock.discount(result.latencyMs);
    return result;
  };
  const { last, retries } = await withRetries(attempt, {
    limiter,
    maxRetries: request.maxRetries ?? MAX_RETRIES,
    canRetry: () => request.canRetry?.() ?? true,
    wait: (ms) => waitInQueue(step, () => sleep(ms, signal)),
  });
  if (!last.fault) return last;
  billFailure(call, last.fault);
  // An error from a call within this one has been through all this already.
  return PlumblineError.is(last.error) ? last : { ...last, error: new ModelCallError(call, last, retries.attempts) };
};

/** A model call that has failed for good. No SDK retries it, since it isn't one of theirs. */
export class ModelCallError extends PlumblineError {
  override readonly name: string;
  readonly fault: Fault;
  /** The provider's HTTP status, for an application that picks its fallback by it. */
  readonly statusCode: number | undefined;

  constructor({ request, limiter }: Call, { error, fault }: Failed, attempts: number) {
    const model = modelName(request.model);
    const details = [fault.status && `HTTP ${fault.status}`, attempts > 1 && `${attempts} attempts`].filter(Boolean);
    const mayBeFatal = fault.kind !== "rate-limit" || limiter.hopeless;
    super(`${model} failed${details.length > 0 ? ` (${details.join(", ")})` : ""}: ${describeError(error).message}`, {
      cause: error,
      code: fault.kind === "context-overflow" ? "context-overflow" : "model-call-failed",
      data: { model, attempts, stop: mayBeFatal ? stopReason(model, fault, error) : undefined },
    });
    this.name = fault.kind === "context-overflow" ? "ContextOverflowError" : "ModelCallError";
    this.fault = fault;
    this.statusCode = fault.status;
  }
}
