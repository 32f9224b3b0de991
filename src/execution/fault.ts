import { describeError, PlumblineError } from "../evaluation/errors.ts";
import { clip } from "../values/text.ts";

/** What a failed request means for what to do next. */
export type FaultKind =
  "rate-limit" | "transient" | "unreachable" | "bad-key" | "unknown-model" | "quota" | "context-overflow" | "other";

export interface Fault {
  readonly kind: FaultKind;
  readonly status?: number | undefined;
  readonly retryAfterMs?: number | undefined;
  /** The provider had answered 200, and reported the failure in the body. */
  readonly insideReply?: true;
}

/** Why no more work should start. */
export interface StopReason {
  /** "interrupted", "max-cost", "model-unavailable"… */
  code: string;
  message: string;
}

/** The faults that every later call would meet too. */
const FATAL: Partial<Record<FaultKind, readonly [problem: string, remedy: string]>> = {
  "bad-key": ["the API key was missing or refused", "Check the key and what it may access."],
  "unknown-model": ["the provider doesn't know this model", "Check the model id, and that your account can use it."],
  quota: ["the quota or credit is spent", "Add credit or wait for the quota to renew, and then resume the run."],
  unreachable: ["the server can't be reached", "Check that it is running, and its address."],
  "rate-limit": ["every request has been rate-limited for over a minute", "Check the account's limits, or try later."],
};

/** Why the session should stop after this fault, if it should. */
export function stopReason(who: string, { kind }: Fault, error: unknown): StopReason | undefined {
  const fatal = FATAL[kind];
  if (!fatal) return undefined;
  const [problem, remedy] = fatal;
  const said = clip(describeError(error).message, 300);
  return { code: "model-unavailable", message: `Stopped calling ${who}: ${problem} ("${said}"). ${remedy}` };
}

/** The reason to stop that one of our errors, or its cause, carries as `data.stop`. */
export function stopReasonIn(error: unknown): StopReason | undefined {
  if (!PlumblineError.is(error)) return undefined;
  return (error.data.stop as StopReason | undefined) ?? stopReasonIn(error.cause);
}
