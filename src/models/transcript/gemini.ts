import { placeholder } from "./content.ts";
import { type Fields, fieldsOf, isFields, listOf, toolRequest, UnknownShape } from "./fields.ts";
import type { MessageList, Speaker } from "./message-list.ts";
import { refuseUnreadCalls } from "./unread-calls.ts";

/** The AI SDK's UI messages have `parts` too, but each of theirs has a `type`. */
export function isGeminiContent({ role, parts }: Fields): boolean {
  return Array.isArray(parts) ? !parts.some((part) => part?.type) : role === "model" && parts === undefined;
}

export function readGeminiContent(list: MessageList, content: Fields): void {
  const { role = "user" } = content;
  if (!/^(model|assistant|user|function|tool|system)$/.test(`${role}`) || "content" in content)
    throw new UnknownShape("a message", content);
  const speaker = role === "model" || role === "assistant" ? "assistant" : role === "system" ? "system" : "user";
  for (const part of listOf(content.parts, "part")) readGeminiPart(list, speaker, part);
  refuseUnreadCalls(list, content, ["parts"]);
}

/** The REST API and the Python SDK also write these names in snake case. */
export function readGeminiPart(list: MessageList, speaker: Speaker, part: Fields): void {
  const call = part.functionCall ?? part.function_call ?? part.toolCall;
  const answer = part.functionResponse ?? part.function_response ?? part.toolResponse;
  const media = part.inlineData ?? part.inline_data ?? part.fileData ?? part.file_data;
  const code = part.executableCode ?? part.executable_code;
  const outcome = part.codeExecutionResult ?? part.code_execution_result;
  if (isFields(call)) list.call(toolRequest(call, call.id, call.name ?? call.toolType, call.args));
  else if (isFields(answer)) {
    const { id: callId, name = answer.toolType, response } = answer;
    list.result({ callId, name, result: unwrapped(response, name), isError: isFields(response) && response.error });
  } else if (code) list.call(toolRequest(part, undefined, "code_execution", code));
  else if (outcome) list.result({ name: "code_execution", result: fieldsOf(outcome, "a part").output });
  else if (part.thought) return;
  else if (isFields(media)) list.text(speaker, placeholder("file", media.mimeType ?? media.mime_type));
  else if (typeof part.text === "string") list.text(speaker, part.text);
  else if (isFields(part.audioTranscription)) list.text(speaker, `${part.audioTranscription.text ?? ""}`);
  else if (Object.keys(part).some((key) => !/^(thought|partMetadata)/.test(key)))
    throw new UnknownShape("a part", part);
}

/** Gemini takes only an object, so the AI SDK sends what a tool returned as `{ name, content }`. */
function unwrapped(response: unknown, name: unknown): unknown {
  const isWrapped = isFields(response) && Object.keys(response).join() === "name,content" && response.name === name;
  return isWrapped ? response.content : response;
}
