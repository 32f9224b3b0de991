// The AI SDK's own attributes, up to version 6.
import type { Attributes } from "../attributes.ts";
import { type Content, objectsIn, sdkMessages, spoken, toolCall } from "./content.ts";

export function aiSdkContent(attributes: Attributes): Content {
  const text = attributes.get("ai.response.text", "ai.response.object");
  const calls = attributes.json("ai.response.toolCalls");
  const wasCutShort = calls === undefined && attributes.has("ai.response.toolCalls");
  const hasReply = (text !== undefined || calls !== undefined) && !wasCutShort;
  const toolCalls = objectsIn(calls).map((call) => toolCall(call.toolCallId, call.toolName, call.input ?? call.args));
  return {
    prompt: sdkMessages(attributes.json("ai.prompt.messages")),
    reply: hasReply ? [spoken("assistant", String(text ?? ""), toolCalls)] : undefined,
  };
}
