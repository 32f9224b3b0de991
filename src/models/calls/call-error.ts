import { describeError, PlumblineError } from "../../evaluation/errors.ts";
import type { Fault, FaultKind } from "../../execution/fault.ts";
import type { StopReason } from "../../execution/session.ts";
import { clip } from "../../values/text.ts";
import { causesOf } from "./read-fault.ts";

/** The faults that every later call would meet too. */
const FATAL: Partial<Record<FaultKind, readonly [problem: string, remedy: string]>> = {
  "bad-key": ["the API key was missing or refused", "Check the key and what it may access."],
  "unknown-model": ["the provider doesn't know this model", "Check the model id, and that your account can use it."],
  quota: ["the quota or credit is spent", "Add credit or wait for the quota to renew, and then resume the run."],
  unreachable: ["the server can't be reached", "Check that it is running, and its address."],
  "rate-limit": ["every request has been refused for over a minute", "Check the account's limits, or try later."],
};

/** Why the session should stop after this fault, if it should. */
export function stopReason(who: string, { kind }: Fault, error: unknown): StopReason | undefined {
  const fatal = FATAL[kind];
  const said = clip(describeError(error).message, 300);
  return (
    fatal && { code: "model-unavailable", message: `Stopped calling ${who}: ${fatal[0]} ("${said}"). ${fatal[1]}` }
  );
}

/** A model call that has failed for good. No SDK retries it, since it isn't one of theirs. */
export class ModelCallError extends PlumblineError {
  override readonly name: string;
  readonly fault: Fault;
  /** The provider's HTTP status, for an application that picks its fallback by it. */
  readonly statusCode: number | undefined;
  /** Set when no other call to this model can succeed either. */
  readonly stop: StopReason | undefined;

  constructor(model: string, cause: unknown, fault: Fault, attempts: number, fatal: boolean) {
    const details = [fault.status && `HTTP ${fault.status}`, attempts > 1 && `${attempts} attempts`].filter(Boolean);
    super(`${model} failed${details.length > 0 ? ` (${details.join(", ")})` : ""}: ${describeError(cause).message}`, {
      cause,
    });
    this.name = fault.kind === "context-overflow" ? "ContextOverflowError" : "ModelCallError";
    this.fault = fault;
    this.statusCode = fault.status;
    this.stop = fatal ? stopReason(model, fault, cause) : undefined;
  }
}

/** The reason to stop that a failed call left in this error or its causes. */
export function stopReasonIn(error: unknown): StopReason | undefined {
  return PlumblineError.is(error) ? causesOf(error).find((link) => link.fault)?.stop : undefined;
}
