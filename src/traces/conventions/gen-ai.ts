// OpenTelemetry's current GenAI conventions: messages made of parts.
import type { Message, ToolRequest } from "../../evaluation/transcript.ts";
import { placeholder } from "../../models/transcript/content.ts";
import type { Fields } from "../../models/transcript/fields.ts";
import type { Attributes } from "../attributes.ts";
import { type Content, chatMessage, objectsIn, spoken, toolCall, toolResult } from "./content.ts";

/** `attributes` are those of a span, or of the event that holds its details. */
export function genAiContent(attributes: Attributes): Content {
  const input = objectsIn(attributes.json("gen_ai.input.messages"));
  // Several output messages are alternatives, and an application goes on with the first.
  const [output] = objectsIn(attributes.json("gen_ai.output.messages"));
  const prompt = systemMessages(attributes);
  for (const message of input) prompt.push(...readMessage(message));
  return { prompt: input.length > 0 ? prompt : undefined, reply: output && readMessage(output) };
}

function systemMessages(attributes: Attributes): Message[] {
  const parts = attributes.json("gen_ai.system_instructions");
  if (Array.isArray(parts)) return parts.length > 0 ? readMessage({ role: "system", parts }) : [];
  const text = attributes.text("gen_ai.system_instructions");
  return text ? [spoken("system", text)] : [];
}

function readMessage(message: Fields): Message[] {
  const { role, parts } = message;
  if (!Array.isArray(parts)) return chatMessage(role, message);
  const messages: Message[] = [];
  let texts: (string | undefined)[] = [];
  let calls: ToolRequest[] = [];
  const endStep = () => {
    messages.push(spoken(role, texts.includes(undefined) ? undefined : texts.join("\n"), calls));
    [texts, calls] = [[], []];
  };
  for (const part of objectsIn(parts)) {
    const type = String(part.type);
    if (type.endsWith("tool_call")) calls.push(toolCall(part.id, part.name, part.arguments ?? part[type]));
    else if (type.endsWith("tool_call_response")) {
      if (texts.length + calls.length > 0) endStep();
      messages.push(toolResult(part.id, part.name, responseOf(part)));
    } else if (type !== "reasoning" && type !== "thinking") texts.push(partText(part));
  }
  if (texts.length + calls.length > 0 || messages.length === 0) endStep();
  return messages;
}

/** pydantic-ai calls it "result", and a server's tool has it under the name of the part's type. */
function responseOf(part: Fields): unknown {
  return "result" in part ? part.result : (part[String(part.type)] ?? part.response);
}

function partText({ type, content, modality, mime_type: mediaType }: Fields): string | undefined {
  if (type !== "text") return placeholder(String(modality ?? type), mediaType);
  return typeof content === "string" ? content : undefined;
}
