import { PlumblineError } from "../../evaluation/errors.ts";
import { callsOf, type Message, type Transcript } from "../../evaluation/transcript.ts";
import { toTranscript } from "./to-transcript.ts";

const RECORD_CONTENT = "Have the instrumentation record content, and export every span, attribute and log record.";

const MESSAGES = {
  input: `The trace doesn't hold the user's message. ${RECORD_CONTENT}`,
  output: `The trace doesn't hold the answer. ${RECORD_CONTENT}`,
  text: `The trace doesn't hold the text of every message. ${RECORD_CONTENT}`,
  args: `The trace doesn't hold the arguments of every tool call. ${RECORD_CONTENT}`,
  result: `The trace doesn't hold the result of every tool call. ${RECORD_CONTENT}`,
  toolCalls:
    "Not every reply of the model was recorded, so a tool call may be missing. In this process, use track() or record(). In a trace, record content, and export every span, attribute and log record.",
};

type Field = keyof typeof MESSAGES;

/** Makes reading `field` throw, so that an evaluator which needs it errors, and one which doesn't still measures. */
export function throwOnRead<T extends object>(target: T, field: Field): T {
  const get = () => {
    throw new PlumblineError(MESSAGES[field], { code: "not-recorded", data: { field } });
  };
  return Object.defineProperty(target, field, { get, enumerable: true, configurable: true });
}

export const lacksToolCalls = (messages: readonly Message[]): boolean =>
  messages.some((message) => message.unknown?.includes("toolCalls"));

/** A recorded sample's input and output, if they are null because its trace didn't hold them. */
export function unknownTexts(sample: {
  input: unknown;
  output?: unknown;
  messages?: readonly Message[];
}): ("input" | "output")[] {
  if (!sample.messages?.some((message) => message.unknown?.includes("text"))) return [];
  return (["input", "output"] as const).filter((field) => sample[field] === null);
}

const hasUnknown = (message: Message): boolean =>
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
  return lacksToolCalls(messages) ? throwOnRead(transcript, "toolCalls") : transcript;
}
