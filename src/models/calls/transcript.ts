import type { Fault } from "../../execution/fault.ts";
import type { Step } from "../../execution/step.ts";
import { processWide } from "../../values/process-wide.ts";
import { type Source, StepTranscript } from "../transcript/step-transcript.ts";
import type { Middleware } from "./call.ts";

const transcripts = processWide("transcripts", () => new WeakMap<Step, StepTranscript>());

/**
 * Adds one of the application's calls to the step's transcript. A call that fails leaves a gap in it, so the step
 * fails too, unless a call that starts later succeeds: that is the application's fallback.
 */
export const transcript: Middleware = async ({ request, step }, next) => {
  if (!request.messages) return next();
  const earlierFailure = step.callFailure;
  const result = await next().catch((error) => {
    // The application may drop a call on purpose, such as the loser of a race. Running out of time is no such case.
    const isDropped = request.signal?.aborted && request.signal.reason?.name !== "TimeoutError";
    if (!isDropped) step.callFailure = error;
    throw error;
  });
  if (result.fault) {
    if (!(request.onWire && isBadRequest(result.fault))) step.callFailure = result.error;
    return result;
  }
  if (step.callFailure === earlierFailure) step.callFailure = undefined;
  addMessages(step, request.messages(result.reply), request.onWire ? "wire" : "tracked");
  return result;
};

/** The provider's answer to that very request, such as a prompt that it filters. An application may well handle it. */
function isBadRequest({ kind, status, insideReply }: Fault): boolean {
  return status !== undefined && !insideReply && (kind === "other" || kind === "context-overflow");
}

/** A transcript with a gap would be scored as if it were whole, so an unreadable message fails the step. */
export function addMessages(step: Step, messages: unknown, source: Source): void {
  if (step.status !== "running") return;
  const known = transcripts.get(step) ?? new StepTranscript();
  transcripts.set(step, known);
  try {
    known.add(messages, source);
    step.transcript = known;
  } catch (error) {
    step.fail(error);
    throw error;
  }
}
