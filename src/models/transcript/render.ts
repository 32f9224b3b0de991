import type { ConversationMessage } from "../../evaluation/conversation.ts";
import { callsOf, type Message, type ToolRequest, type Transcript } from "../../evaluation/transcript.ts";
import { lacksToolCalls } from "./unknown-fields.ts";

/**
 * The whole conversation as text, for a judge to read. Every line of content is indented, so that nothing a
 * user, model or tool wrote can pass for the heading of another turn.
 */
export function renderTranscript(transcript: Transcript): string {
  const names = new Map<string | undefined, string>();
  const render = (message: Message): string[] => {
    if (message.role === "tool") {
      const name = message.name ?? (message.callId && names.get(message.callId));
      return [turn(`${message.isError ? "error" : "result"} from ${name ? quote(name) : "a tool"}`, message.result)];
    }
    const calls = message.unknown?.includes("toolCalls") ? [] : callsOf(message);
    for (const { id, name } of calls) names.set(id, name);
    return [
      ...(message.text !== "" || calls.length === 0 ? [turn(message.role, message.text)] : []),
      ...calls.map(renderCall),
    ];
  };
  return [...transcript.messages.flatMap(render), noteOnCalls(transcript) ?? []].flat().join("\n");
}

/** What a user and an agent said to each other, and then the agent's tool calls with their results. */
export function renderTurns(messages: readonly ConversationMessage[], transcript: Transcript | undefined): string {
  const said = messages.map(({ role, content }) => turn(role, content));
  const note = noteOnCalls(transcript);
  if (note || !transcript) return [...said, note].join("\n");
  const calls = transcript.toolCalls.flatMap((call) => [
    renderCall(call),
    "result" in call ? turn(`${call.isError ? "error" : "result"} from ${quote(call.name)}`, call.result) : [],
  ]);
  return [...said, "(During this conversation, unseen by the user:)", ...calls.flat()].join("\n");
}

function noteOnCalls(transcript: Transcript | undefined): string | undefined {
  if (!transcript || lacksToolCalls(transcript.messages)) return "(Tool calls weren't recorded.)";
  return transcript.toolCalls.length === 0 ? "(No tool was called.)" : undefined;
}

function renderCall({ name, args, invalidArgs }: ToolRequest): string {
  return invalidArgs === undefined
    ? turn(`assistant calls ${quote(name)}`, JSON.stringify(args))
    : turn(`assistant calls ${quote(name)} with arguments that aren't valid JSON`, invalidArgs);
}

const quote = (name: string) => JSON.stringify(name);

function turn(heading: string, content: unknown): string {
  const text = typeof content === "string" ? content : JSON.stringify(content ?? null);
  return `${heading}:\n  ${text.replace(/\r\n|[\n\r\u2028\u2029]/g, "\n  ")}`;
}
