import { PlumblineError } from "../../evaluation/errors.ts";
import type { Message, Transcript } from "../../evaluation/transcript.ts";
import { toTranscript } from "./to-transcript.ts";

const DESCRIPTIONS = {
  input: "the user's message",
  output: "the answer",
  text: "the text of every message",
  toolCalls: "every reply of the model, so a tool call may be missing",
  args: "the arguments of every tool call",
  result: "the result of every tool call",
};

type Field = keyof typeof DESCRIPTIONS;

/** Makes reading `field` throw, so that an evaluator which needs it errors, and one which doesn't still measures. */
export function throwOnRead<T extends object>(target: T, field: Field): T {
  const get = () => {
    throw new PlumblineError(
      `The trace doesn't hold ${DESCRIPTIONS[field]}. Have the instrumentation record content, raise its limits on attributes, and export every span and log record.`,
      { code: "not-recorded", data: { field } },
    );
  };
  return Object.defineProperty(target, field, { get, enumerable: true, configurable: true });
}

const callsOf = (message: Message) => (message.role === "assistant" && message.toolCalls) || [];

export const hasUnknown = (message: Message): boolean =>
  message.unknown !== undefined || callsOf(message).some((call) => call.unknown);

function guarded<T extends { readonly unknown?: readonly Field[] }>(part: T): T {
  const copy = { ...part };
  for (const field of part.unknown ?? []) throwOnRead(copy, field);
  return copy;
}

const UNKNOWN_RESULT = Symbol("unknown result");

/** The transcript of `messages`, with each field that a trace didn't record made unreadable. */
export function guardedTranscript(messages: readonly Message[]): Transcript {
  if (!messages.some(hasUnknown)) return toTranscript(messages);
  const paired = toTranscript(
    messages.map((message) =>
      message.role === "tool" && message.unknown ? { ...message, result: UNKNOWN_RESULT } : message,
    ),
  );
  const transcript = {
    messages: messages.map((message) =>
      guarded(callsOf(message).length > 0 ? { ...message, toolCalls: callsOf(message).map(guarded) } : message),
    ),
    // Read only on demand, since it throws when a result has no call.
    get toolCalls() {
      return paired.toolCalls.map((call) =>
        call.result === UNKNOWN_RESULT ? throwOnRead(guarded(call), "result") : guarded(call),
      );
    },
  };
  const lacksReply = messages.some((message) => message.unknown?.includes("toolCalls"));
  return lacksReply ? throwOnRead(transcript, "toolCalls") : transcript;
}
