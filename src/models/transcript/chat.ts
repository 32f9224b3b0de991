// Messages with a `role`: OpenAI's Chat Completions, Anthropic, the AI SDK, and plumbline's own.
import type { ToolRequest } from "../../evaluation/transcript.ts";
import { partText, readContent, resultOf } from "./content.ts";
import { type Fields, fieldsOf, isFields, listOf, snapshot, toolRequest, UnknownShape } from "./fields.ts";
import type { MessageList, Speaker } from "./message-list.ts";
import { refuseUnreadCalls } from "./unread-calls.ts";

export function readChatMessage(list: MessageList, message: Fields): void {
  const { role } = message;
  const speaker = role === "developer" ? "system" : role;
  if (role === "tool" || role === "function") readResult(list, message);
  else if (speaker === "assistant" || speaker === "user" || speaker === "system") readTurn(list, speaker, message);
  else throw new UnknownShape("a message", message);
  if (Array.isArray(message.unknown)) list.markUnknown(message.unknown);
}

function readTurn(list: MessageList, speaker: Speaker, message: Fields): void {
  const content = contentOf(message);
  const callsField = message.tool_calls ? "tool_calls" : "toolCalls";
  const calls = listOf(message[callsField], "tool call").map(readCall);
  if (message.function_call) calls.push(readCall(fieldsOf(message.function_call, "a function call")));
  const mayBeSilent = speaker === "assistant" && (calls.length > 0 || "content" in message || message.audio);
  if (content === undefined && !mayBeSilent) throw new UnknownShape("a message", message);
  readContent(list, speaker, content);
  for (const call of calls) list.call(call);
  refuseUnreadCalls(list, message, ["content", "parts", callsField, "function_call"]);
}

/** Beside `parts`, a `content` that is text only repeats their text. Two lists can't be put in order. */
function contentOf(message: Fields): unknown {
  const { content, parts } = message;
  if (!parts || (Array.isArray(parts) && parts.length === 0))
    return content ?? parts ?? message.text ?? message.refusal ?? undefined;
  if (typeof content === "string") return [parts].flat().some(partText) ? parts : [content, parts];
  if ([content ?? []].flat().length > 0) throw new UnknownShape("a message", message);
  return parts;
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
