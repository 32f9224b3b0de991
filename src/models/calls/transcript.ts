import type { Step } from "../../execution/step.ts";
import { processWide } from "../../values/process-wide.ts";
import { Conversation } from "../transcript/conversation.ts";
import type { Middleware } from "./call.ts";

const conversations = processWide("conversations", () => new WeakMap<Step, Conversation>());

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
    step.callFailure = result.error;
    return result;
  }
  if (step.callFailure === earlierFailure) step.callFailure = undefined;
  addMessages(step, request.messages(result.reply), { endsInReply: true });
  return result;
};

/** A transcript with a gap would be scored as if it were whole, so an unreadable message fails the step. */
export function addMessages(step: Step, messages: unknown, { endsInReply = false } = {}): void {
  if (step.status !== "running") return;
  const conversation = conversations.get(step) ?? new Conversation();
  conversations.set(step, conversation);
  try {
    conversation.add(messages, endsInReply);
    step.messages = conversation.messages;
  } catch (error) {
    step.fail(error);
    throw error;
  }
}
