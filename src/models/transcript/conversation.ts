import type { Message } from "../../evaluation/transcript.ts";
import { History } from "./history.ts";
import { readMessages } from "./read-messages.ts";

/** The messages of one trial, gathered from every model call, with history that is sent again counted once. */
export class Conversation {
  readonly #messages: Message[] = [];
  readonly #lastSources = new Set<unknown>();
  #first: readonly Message[] | undefined;
  #history: History | undefined;

  get messages(): readonly Message[] {
    return this.#messages;
  }

  /**
   * Takes a list of messages, or one, in any supported SDK's form. Throws on an unknown shape, and adds nothing.
   * With `endsInReply`, the rest is the prompt of one model call, so a call first met there was given, not made.
   */
  add(messages: unknown, endsInReply = false): void {
    this.addRead(readList(messages, endsInReply));
  }

  addRead({ messages, reply, last }: ReadList): void {
    // Most trials have one list, and never need a history.
    if (this.#first && !this.#history) {
      this.#history = new History();
      this.#history.add(this.#first, false);
    }
    if (messages.length > 0) this.#first ??= messages;
    for (const message of this.#history?.add(messages, this.#lastSources.has(last)) ?? messages)
      this.#messages.push(reply && !reply.includes(message) ? asGiven(message) : message);
    this.#lastSources.add(last);
  }
}

export interface ReadList {
  readonly messages: readonly Message[];
  /** Those of `messages` that are the reply, when the list is one model call. */
  readonly reply?: readonly Message[] | undefined;
  /** The last entry as it was given. A list that ends in the very same object is history. */
  readonly last: unknown;
}

export function readList(list: unknown, endsInReply: boolean): ReadList {
  const sources: readonly unknown[] = Array.isArray(list) ? list : [list];
  const messages = readMessages(sources);
  const last = sources.at(-1);
  const reply =
    endsInReply && sources.length > 0 ? messages.slice(messages.length - readMessages([last]).length) : undefined;
  return { messages, reply, last };
}

function asGiven(message: Message): Message {
  if (message.role !== "assistant" || !message.toolCalls) return message;
  return { ...message, toolCalls: message.toolCalls.map((call) => ({ ...call, given: true })) };
}
