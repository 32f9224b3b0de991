import type { Message, ToolRequest } from "../../evaluation/transcript.ts";
import { snapshot, textOf } from "./fields.ts";

export type Speaker = "system" | "user" | "assistant";

interface Draft {
  role: Speaker;
  text: string;
  toolCalls?: ToolRequest[];
}

interface Answer {
  callId?: unknown;
  name?: unknown;
  result: unknown;
  isError?: unknown;
}

/** Builds messages from their parts. Text and calls gather in one message until it ends or a result arrives. */
export class MessageList {
  readonly messages: Message[] = [];
  readonly #callIds = new Set<unknown>();
  #draft: Draft | undefined;

  text(role: Speaker, text: string): void {
    const draft = this.#open(role);
    if (text !== "") draft.text += draft.text === "" ? text : `\n${text}`;
  }

  call(request: ToolRequest): void {
    const draft = this.#open("assistant");
    draft.toolCalls ??= [];
    draft.toolCalls.push(request);
    if (request.id) this.#callIds.add(request.id);
  }

  hasCallWithId(id: unknown): boolean {
    return this.#callIds.has(id);
  }

  /** Whether the open step calls this tool. */
  isCalling(name: unknown): boolean {
    return this.#draft?.toolCalls?.some((call) => call.name === name) ?? false;
  }

  /** Ends the step: a call that follows a result was made with that result in hand. */
  result(answer: Answer): void {
    this.resultAfterStep(answer);
    this.end();
  }

  /** Leaves the step open, for forms that write each result next to its call. */
  resultAfterStep(answer: Answer): void {
    const message: { role: "tool"; callId?: string; name?: string; result: unknown; isError?: boolean } = {
      role: "tool",
      result: snapshot(answer.result),
    };
    if (textOf(answer.callId)) message.callId = answer.callId as string;
    if (textOf(answer.name)) message.name = answer.name as string;
    if (answer.isError) message.isError = true;
    this.messages.push(message);
  }

  /** Notes the fields of the last message that a trace didn't record. */
  markUnknown(fields: readonly unknown[]): void {
    const unknown = (["text", "toolCalls", "result"] as const).filter((field) => fields.includes(field));
    if (unknown.length > 0) Object.assign(this.messages.at(-1) ?? {}, { unknown });
  }

  end(): void {
    this.#draft = undefined;
  }

  #open(role: Speaker): Draft {
    if (this.#draft?.role === role) return this.#draft;
    const draft = { role, text: "" };
    this.messages.push(draft);
    this.#draft = draft;
    return draft;
  }
}
