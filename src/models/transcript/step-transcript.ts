import { isDeepStrictEqual } from "node:util";
import { PlumblineError } from "../../evaluation/errors.ts";
import { callsOf, type Message, type ToolRequest } from "../../evaluation/transcript.ts";
import { Conversation, type ReadList, readList } from "./conversation.ts";

/** How messages came to be known. The first two give one call's prompt and reply. */
export type Source = "tracked" | "wire" | "recorded";

interface Entry extends ReadList {
  readonly source: Source;
}

const UNREAD_REPLY: Message = { role: "assistant", text: "", unknown: ["text", "toolCalls"] };

/** The messages of one step. What was both seen on the wire and recorded is in it once. */
export class StepTranscript {
  readonly #entries: Entry[] = [];
  #messages: readonly Message[] | undefined;

  get messages(): readonly Message[] {
    if (this.#messages) return this.#messages;
    const conversation = new Conversation();
    for (const entry of withoutRepeats(this.#entries)) conversation.addRead(entry);
    this.#messages = conversation.messages;
    return this.#messages;
  }

  /** Throws on an unknown shape. From the wire, that, or no `messages`, only leaves a reply that can't be read. */
  add(messages: unknown, source: Source): void {
    const list = source === "wire" ? readFromWire(messages) : readList(messages, source === "tracked");
    this.#entries.push({ ...list, source });
    this.#messages = undefined;
  }
}

function readFromWire(messages: unknown): ReadList {
  try {
    if (messages !== undefined) return readList(messages, true);
  } catch (error) {
    if (!PlumblineError.is(error)) throw error;
  }
  return { messages: [UNREAD_REPLY], last: {} };
}

/**
 * Where the application recorded a conversation that was also seen on the wire, its own account stands, since it may
 * say more, such as which tools failed. If that account lacks a tool call, the wire's stands instead.
 */
function withoutRepeats(entries: readonly Entry[]): readonly Entry[] {
  const recorded = entries.filter(({ source }) => source === "recorded").flatMap(({ messages }) => messages);
  if (recorded.length === 0) return entries;
  const isRecorded = (message: Message) =>
    message === UNREAD_REPLY || (message.role !== "system" && recorded.some((other) => overlap(message, other)));
  const repeated = new Set(entries.filter(({ source, messages }) => source === "wire" && messages.some(isRecorded)));
  const seen = [...repeated].flatMap(({ messages }) => messages);
  const recordedCalls = recorded.flatMap(callsOf);
  const made = [...repeated].flatMap(({ reply = [] }) => reply.flatMap(callsOf));
  if (made.every((call) => recordedCalls.some((other) => isSameCall(call, other))))
    return entries.filter((entry) => !repeated.has(entry));
  const isNew = (message: Message) => !seen.some((other) => overlap(message, other));
  return entries.map((entry) =>
    entry.source === "recorded" ? { ...entry, messages: entry.messages.filter(isNew) } : entry,
  );
}

/** Whether two messages are two accounts of one. */
function overlap(a: Message, b: Message): boolean {
  if (a.role === "tool" || b.role === "tool")
    return a.role === "tool" && b.role === "tool" && (a.callId && b.callId ? a.callId === b.callId : a.name === b.name);
  if (a.role !== b.role) return false;
  const [ours, theirs] = [callsOf(a), callsOf(b)];
  if (ours.length + theirs.length === 0) return a.text.trim() === b.text.trim();
  return ours.some((call) => theirs.some((other) => isSameCall(call, other)));
}

/** An SDK may repair a call's arguments, or make up an id where the provider gave none. */
function isSameCall(a: ToolRequest, b: ToolRequest): boolean {
  return a.id && b.id ? a.id === b.id : a.name === b.name && isDeepStrictEqual(a.args, b.args);
}
