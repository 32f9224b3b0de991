// Messages with a `role`: OpenAI's Chat Completions, Anthropic, the AI SDK, and plumbline's own.
import type { ToolRequest } from "../../evaluation/transcript.ts";
import { readContent, resultOf } from "./content.ts";
import { type Fields, fieldsOf, isFields, listOf, snapshot, toolRequest, UnknownShape } from "./fields.ts";
import type { MessageList } from "./message-list.ts";

export function readChatMessage(list: MessageList, message: Fields): void {
  const { role } = message;
  const content = message.content ?? message.parts ?? message.text ?? message.refusal;
  if (role === "assistant") readAssistant(list, message, content);
  else if (role === "tool" || role === "function") readResult(list, message);
  else if (content === undefined) throw new UnknownShape("a message", message);
  else if (role === "user") readContent(list, "user", content);
  else if (role === "system" || role === "developer") readContent(list, "system", content);
  else throw new UnknownShape("a message", message);
  if (Array.isArray(message.unknown)) list.markUnknown(message.unknown);
}

const READ_CALL_FIELDS = new Set(["tool_calls", "toolCalls", "function_call"]);

function readAssistant(list: MessageList, message: Fields, content: unknown): void {
  // Calls kept under a name that we don't read would pass for a path with no calls.
  for (const key in message) if (holdsUnreadCalls(key, message[key])) throw new UnknownShape("a message", message);
  readContent(list, "assistant", content);
  const calls = listOf(message.tool_calls ?? message.toolCalls, "tool call");
  for (const call of calls) list.call(readCall(call));
  if (message.function_call) list.call(readCall(fieldsOf(message.function_call, "a function call")));
  else if (content === undefined && calls.length === 0 && !("content" in message || message.audio))
    throw new UnknownShape("a message", message);
}

function holdsUnreadCalls(key: string, value: unknown): boolean {
  if (typeof value !== "object" || value === null || READ_CALL_FIELDS.has(key)) return false;
  return /tool|call/i.test(key) && Object.keys(value).length > 0;
}

export function readCall(call: Fields): ToolRequest {
  const { id, name, function: fn, custom } = call;
  if (isFields(fn)) return toolRequest(call, id, fn.name, fn.arguments);
  if (isFields(custom)) return toolRequest(call, id, custom.name, { input: custom.input });
  if ("arguments" in call) return toolRequest(call, id, name, call.arguments);
  if (!("args" in call) && Object.keys(call).some((key) => !/^(id|name|type|given)$/.test(key)))
    throw new UnknownShape("a tool call", call);
  const request = { ...toolRequest(call, id, name, {}), ...(call.given === true && { given: true as const }) };
  if (Array.isArray(call.unknown)) return { ...request, args: null, unknown: ["args"] };
  if (typeof call.invalidArgs === "string") return { ...request, args: null, invalidArgs: call.invalidArgs };
  return call.args === undefined ? request : { ...request, args: snapshot(call.args) };
}

function readResult(list: MessageList, message: Fields): void {
  const { content, name } = message;
  const callId = message.tool_call_id ?? message.toolCallId ?? message.callId;
  const inParts = Array.isArray(content) && content.every((part) => String(part?.type).startsWith("tool-"));
  if (inParts && callId === undefined) readContent(list, "user", content);
  else if ("result" in message) list.result({ callId, name, result: message.result, isError: message.isError });
  else if ("content" in message) list.result({ callId, name, result: resultOf(content) });
  else throw new UnknownShape("a message", message);
}
