// A call in a field that no reader knows would pass for a path without it, so such a message is refused.
import { type Fields, isFields, UnknownShape } from "./fields.ts";
import type { MessageList } from "./message-list.ts";

const CALL_TYPE = /(^|[_-])(call|tool[_-](use|invocation))$/;
/** A structured answer, which may have any shape. */
const ANSWER_FIELD = /^parsed/;

/** Whether a value has the shape that some SDK gives a tool call. */
export function isCall(value: Fields): boolean {
  // Asking for leave to call an MCP tool isn't yet a call.
  if (value.type === "mcp_approval_request") return false;
  if (typeof value.type === "string" && CALL_TYPE.test(value.type)) return true;
  const call = isFields(value.function) ? value.function : value;
  return typeof nameOf(call) === "string" && ("arguments" in call || "args" in call || "input" in call);
}

const nameOf = (call: Fields) => call.name ?? call.toolName ?? call.tool_name ?? call.tool;

/** Throws if a field of `message`, other than those `read`, holds a call that `list` doesn't have. */
export function refuseUnreadCalls(list: MessageList, message: Fields, read: readonly string[]): void {
  for (const [key, value] of Object.entries(message)) {
    if (read.includes(key) || ANSWER_FIELD.test(key) || typeof value !== "object" || value === null) continue;
    const calls = callsIn(value);
    // A field that is named for calls may hold them in a shape that we don't know.
    const unknownShape = calls.length === 0 && /tool|call/i.test(key) && Object.keys(value).length > 0;
    if (unknownShape || calls.some((call) => !isCopy(list, call)))
      throw new UnknownShape(`a tool call in "${key}", which isn't read, of a message`, message);
  }
}

function callsIn(root: object): Fields[] {
  const calls: Fields[] = [];
  // A set visits what is added to it, and each object once.
  const objects = new Set([root]);
  for (const object of objects) {
    if (isFields(object) && isCall(object)) calls.push(object);
    else if (!ArrayBuffer.isView(object))
      for (const [key, value] of Object.entries(object))
        if (typeof value === "object" && value !== null && !ANSWER_FIELD.test(key)) objects.add(value);
  }
  return calls;
}

function isCopy(list: MessageList, call: Fields): boolean {
  const ids = [call.call_id, call.toolCallId, call.id].filter(Boolean);
  if (ids.length > 0) return ids.some((id) => list.hasCallWithId(id));
  return list.isCalling(nameOf(isFields(call.function) ? call.function : call));
}
