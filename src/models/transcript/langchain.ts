import type { ToolRequest } from "../../evaluation/transcript.ts";
import { at } from "../provider-response.ts";
import { readCall } from "./chat.ts";
import { partText, readContent, resultOf } from "./content.ts";
import { type Fields, isFields, listOf, textOf, toolRequest, UnknownShape } from "./fields.ts";
import { readGeminiPart } from "./gemini.ts";
import { readItem } from "./items.ts";
import type { MessageList } from "./message-list.ts";
import { isCall, refuseUnreadCalls } from "./unread-calls.ts";

const KIND = /^(human|ai|system|developer|tool|function|generic|chat)(?:message(?:chunk)?)?$/i;

interface LangChainMessage {
  kind: string;
  fields: Fields;
}

/** Recognises a live message, one that went through `JSON.stringify`, and a stored one. */
export function asLangChain(message: Fields): LangChainMessage | undefined {
  if (!(message.type ?? message._getType)) return undefined;
  const { id, kwargs, data, _getType: getType } = message;
  const serialised = Array.isArray(id) && isFields(kwargs);
  const name = serialised ? id.at(-1) : typeof getType === "function" ? getType.call(message) : message.type;
  const kind = typeof name === "string" ? KIND.exec(name)?.[1]?.toLowerCase() : undefined;
  const fields = serialised ? kwargs : isFields(data) ? data : message;
  return kind && "content" in fields ? { kind, fields } : undefined;
}

export function readLangChainMessage(list: MessageList, { kind, fields }: LangChainMessage): void {
  const { content, name, status } = fields;
  const role = kind === "generic" || kind === "chat" ? fields.role : kind;
  if (role === "ai" || role === "assistant") readReply(list, fields);
  else if (role === "human" || role === "user") readContent(list, "user", content);
  else if (role === "system" || role === "developer") readContent(list, "system", content);
  else if (role === "tool" || role === "function")
    list.result({ callId: fields.tool_call_id, name, result: resultOf(content), isError: status === "error" });
  else throw new UnknownShape("a message", fields);
}

/**
 * A reply may hold a call in several places. `tool_calls` has those for the application to run. Those that the provider
 * ran are only in its own items, or in the content. Each is read from the fullest place, and known elsewhere by its id.
 */
function readReply(list: MessageList, fields: Fields): void {
  const { content, additional_kwargs: extra } = fields;
  const calls = callsToRun(fields);
  const before = list.messages.length;
  const read = new Set<unknown>(calls.flatMap((call) => call.id ?? []));
  const items = [at(extra, "tool_outputs"), at(fields, "response_metadata.output")].find(Array.isArray) ?? [];
  for (const item of items.filter(isFields).filter(({ type }) => /_(call|output)$|^program$/.test(`${type}`))) {
    if (!read.has(item.call_id ?? item.id)) readItem(list, item);
    if (item.id) read.add(item.id);
  }
  for (const part of [content ?? []].flat()) {
    if (!isFields(part)) readContent(list, "assistant", part);
    else readReplyPart(list, isFields(part.value) && part.type === "non_standard" ? part.value : part, calls, read);
  }
  // A reply with nothing in it is still a step.
  if (list.messages.length === before) list.text("assistant", "");
  for (const call of calls) list.call(call);
  refuseUnreadCalls(list, fields, ["content", "tool_calls", "invalid_tool_calls", "tool_call_chunks", "lc_kwargs"]);
}

function callsToRun({
  tool_calls: valid,
  invalid_tool_calls: invalid,
  additional_kwargs: extra,
}: Fields): ToolRequest[] {
  const calls = listOf(valid, "tool call").map(readCall);
  for (const call of listOf(invalid, "tool call"))
    calls.push({ ...toolRequest(call, call.id, call.name ?? "", {}), args: null, invalidArgs: `${call.args ?? ""}` });
  if (calls.length > 0 || !isFields(extra)) return calls;
  return listOf(extra.tool_calls ?? (extra.function_call && [extra.function_call]), "tool call").map(readCall);
}

/** `read` has the ids of the calls that are read from elsewhere. */
function readReplyPart(list: MessageList, part: Fields, calls: readonly ToolRequest[], read: Set<unknown>): void {
  const type = textOf(part.type) ?? "";
  const text = partText(part);
  if (text !== undefined) list.text("assistant", text);
  else if ([part.call_id, part.id, part.toolCallId].some((id) => read.has(id))) return;
  else if (part.functionCall || /^(invalid_)?tool_(call(_chunk)?|use)$/.test(type)) {
    const call = isFields(part.functionCall) ? part.functionCall : part;
    // Gemini gives a call no id, so LangChain makes one up for `tool_calls`.
    if (call.id || !calls.some(({ name }) => name === call.name))
      list.call(toolRequest(call, call.id, call.name, call.args ?? call.input));
  } else readProviderPart(list, type, part);
}

/** A call that the provider ran, or its result, as a standard block or in the provider's own form. */
function readProviderPart(list: MessageList, type: string, part: Fields): void {
  if (/^server_tool_call(_chunk)?$/.test(type)) {
    // Standard blocks drop the name of an MCP tool.
    if (part.name === "mcp_call" || part.name === "mcp_tool_use") throw new UnknownShape("an unnamed MCP call", part);
    if (part.name !== "mcp_list_tools") list.call(toolRequest(part, part.id, part.name, part.args));
  } else if (type === "server_tool_call_result")
    list.result({ callId: part.toolCallId, result: part.output, isError: part.status === "error" });
  else if (/tool_(use|result)$/.test(type)) readContent(list, "assistant", part);
  else if (type.endsWith("_call")) readItem(list, part);
  else if (part.executableCode || part.codeExecutionResult) readGeminiPart(list, "assistant", part);
  else if (isCall(part)) throw new UnknownShape("a part", part);
  else refuseUnreadCalls(list, part, ["tools"]);
}
