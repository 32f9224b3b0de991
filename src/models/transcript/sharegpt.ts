// ShareGPT's `{ from, value }`, with calls as turns of their own (LLaMA-Factory) or in tags (Hermes).
import { tryParseJson } from "../../values/try-parse-json.ts";
import { readCall } from "./chat.ts";
import { readContent } from "./content.ts";
import { type Fields, fieldsOf, UnknownShape } from "./fields.ts";
import type { MessageList } from "./message-list.ts";
import { refuseUnreadCalls } from "./unread-calls.ts";

export function isShareGptTurn(message: Fields): boolean {
  return typeof message.from === "string" && "value" in message && message.role === undefined;
}

export function readShareGptTurn(list: MessageList, turn: Fields): void {
  const from = String(turn.from).toLowerCase();
  const { value } = turn;
  list.end();
  if (from === "system") readContent(list, "system", value);
  else if (/^(human|user)$/.test(from)) readContent(list, "user", value);
  else if (/^(gpt|chatgpt|assistant|model|bard|bing)$/.test(from)) readReply(list, value);
  else if (/^(function[_-]call|tool[_-]call)$/.test(from)) readCalls(list, value);
  else if (/^(observation|tool|function|(function|tool)[_-]response)$/.test(from)) readResults(list, value);
  else throw new UnknownShape(`a turn from ${JSON.stringify(turn.from)}`, turn);
  refuseUnreadCalls(list, turn, ["value"]);
  list.end();
}

/** Text and the insides of the tags, in turn. */
const splitAtTags = (text: string, tag: string) => text.split(new RegExp(`</?${tag}>`));

function readReply(list: MessageList, value: unknown): void {
  if (typeof value !== "string") readContent(list, "assistant", value);
  else
    for (const [index, piece] of splitAtTags(value, "(?:tool_call|functioncall)").entries()) {
      if (index % 2 === 0) list.text("assistant", piece.trim());
      else readCalls(list, piece);
    }
}

function readCalls(list: MessageList, value: unknown): void {
  const calls = typeof value === "string" ? (tryParseJson(value) ?? value) : value;
  for (const call of [calls].flat()) list.call(readCall(fieldsOf(call, "a tool call")));
}

function readResults(list: MessageList, value: unknown): void {
  const tagged = typeof value === "string" ? splitAtTags(value, "tool_response").filter((_, index) => index % 2) : [];
  for (const result of tagged.length > 0 ? tagged.map((text) => text.trim()) : [value]) list.result({ result });
}
