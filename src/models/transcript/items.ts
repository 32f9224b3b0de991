// Lists in which each call is an item of its own, so that neighbouring calls form one step: OpenAI's Responses
// and Agents SDK, and Gemini's Interactions.
import { partText, readContent, resultOf } from "./content.ts";
import { type Fields, isFields, textOf, toolRequest, UnknownShape } from "./fields.ts";
import type { MessageList } from "./message-list.ts";

const UNSPOKEN = /^(reasoning|thought|item_reference|compaction.*|additional_tools|mcp_list_tools|mcp_approval_.+)$/;

export function readItem(list: MessageList, item: Fields): void {
  const type = textOf(item.type) ?? "";
  const id = item.call_id ?? item.callId ?? item.id;
  if (type === "hosted_tool_call") readItem(list, hostedItem(item));
  else if (type === "unknown" && isFields(item.providerData)) readItem(list, item.providerData);
  else if (type === "function_call") list.call(toolRequest(item, id, item.name, item.arguments));
  else if (type === "custom_tool_call") list.call(toolRequest(item, id, item.name, { input: item.input }));
  else if (type.endsWith("_call") && type !== "tool_call") readBuiltInCall(list, type.slice(0, -"_call".length), item);
  else if (type === "program") list.call(toolRequest(item, id, type, { code: item.code }));
  else if (type === "user_input") readContent(list, "user", item.content);
  else if (type === "model_output") readContent(list, "assistant", item.content);
  else if (/_(output|result)$/.test(type) && id)
    list.result({ callId: id, result: outputOf(item), isError: item.is_error });
  else if (!UNSPOKEN.test(type)) throw new UnknownShape("a message", item);
}

/** The Agents SDK names a hosted call after its type, and keeps the provider's item, with an MCP tool's name, inside. */
function hostedItem({ providerData, name, ...item }: Fields): Fields {
  const original = isFields(providerData) ? providerData : {};
  const kind = textOf(original.type) ?? textOf(name) ?? "";
  if (UNSPOKEN.test(kind)) return { type: kind };
  const type = kind.endsWith("_call") ? kind : `${kind}_call`;
  if (type === "hosted_tool_call" || type === "_call") throw new UnknownShape("a tool call", item);
  return { ...original, ...item, type, name: original.name ?? (name === kind ? undefined : name) };
}

function outputOf({ type, output, result, tools }: Fields): unknown {
  if (String(type).startsWith("computer_call")) return partText({ type: "image" });
  // The Agents SDK wraps a tool's text in one part.
  return partText(output) ?? resultOf(output ?? result ?? tools);
}

/** A built-in tool goes by its type: "web_search", "file_search", "shell". An MCP tool has a name of its own. */
function readBuiltInCall(list: MessageList, tool: string, item: Fields): void {
  const { actions, queries, code, name = tool === "mcp" ? undefined : tool } = item;
  const answeredLater = item.call_id ?? item.callId;
  const callId = answeredLater ?? item.id;
  list.call(
    toolRequest(item, callId, name, item.arguments ?? item.action ?? item.operation ?? { actions, queries, code }),
  );
  if (answeredLater || (!item.status && tool !== "mcp")) return;
  const result = item.result ? "[image]" : (item.error ?? item.output ?? item.outputs ?? item.results ?? item.status);
  list.result({ callId, name, result, isError: item.error || item.status === "failed" });
}
