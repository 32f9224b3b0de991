// What the conventions share: a model call's messages, and the marks on what a trace didn't record.
import { PlumblineError } from "../../evaluation/errors.ts";
import type { Message, ToolRequest } from "../../evaluation/transcript.ts";
import { type Fields, isFields, textOf, toolRequest } from "../../models/transcript/fields.ts";
import { readMessages } from "../../models/transcript/read-messages.ts";

/** What went into a model call and what came out. Either is undefined when the trace doesn't hold it. */
export interface Content {
  readonly prompt?: readonly Message[] | undefined;
  readonly reply?: readonly Message[] | undefined;
}

/** OpenInference writes this in place of what it is told to hide. */
const isRecorded = (value: unknown) => value !== undefined && value !== "__REDACTED__";

export const objectsIn = (list: unknown): Fields[] => (Array.isArray(list) ? list.filter(isFields) : []);

export function toolCall(id: unknown, name: unknown, args: unknown): ToolRequest {
  const request = toolRequest({}, id, String(name), typeof args === "string" && isRecorded(args) ? args : "");
  if (!isRecorded(args)) return Object.assign(request, { args: null, unknown: ["args"] } as const);
  return typeof args === "string" ? request : Object.assign(request, { args: args ?? {} });
}

export function toolResult(id: unknown, name: unknown, result: unknown): Message & { role: "tool" } {
  return {
    role: "tool",
    ...(textOf(id) && { callId: String(id) }),
    ...(textOf(name) && { name: String(name) }),
    ...(isRecorded(result) ? { result } : { result: null, unknown: ["result"] }),
  };
}

/** `text` is undefined when it wasn't recorded. */
export function spoken(role: unknown, text: string | undefined, toolCalls: readonly ToolRequest[] = []): Message {
  const said = text !== undefined && isRecorded(text) ? { text } : { text: "", unknown: ["text" as const] };
  if (role === "system" || role === "developer") return { role: "system", ...said };
  if (role !== "assistant" && role !== "model" && role !== "ai") return { role: "user", ...said };
  return toolCalls.length > 0 ? { role: "assistant", ...said, toolCalls } : { role: "assistant", ...said };
}

/** Messages in an SDK's own form. Undefined when they aren't in one that is known. */
export function sdkMessages(messages: unknown): Message[] | undefined {
  if (!Array.isArray(messages) || messages.length === 0) return undefined;
  try {
    return readMessages(messages);
  } catch (error) {
    if (PlumblineError.is(error)) return undefined;
    throw error;
  }
}

/** A message in the form of Chat Completions, from which the content may have been left out. */
export function chatMessage(role: unknown, message: Fields): Message[] {
  const { content, tool_calls: calls, tool_call_id: callId = message.id } = message;
  if (role === "tool" || role === "function") return [toolResult(callId, message.name, content)];
  const toolCalls = objectsIn(calls).map((call) => {
    const { name, arguments: args } = isFields(call.function) ? call.function : call;
    return toolCall(call.id, name, args);
  });
  if (Array.isArray(content) && toolCalls.length === 0)
    return sdkMessages([{ role, content }]) ?? [spoken(role, undefined)];
  // A step that only calls tools has no content. Its arguments show that content was being recorded.
  const isSilent = content === null || (toolCalls.length > 0 && toolCalls.every((call) => !call.unknown));
  return [spoken(role, typeof content === "string" ? content : isSilent ? "" : undefined, toolCalls)];
}
