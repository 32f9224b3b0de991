// OpenInference and older OpenLLMetry: each field of each message is an attribute of its own.
import type { Message } from "../../evaluation/transcript.ts";
import { type Fields, isFields } from "../../models/transcript/fields.ts";
import { tryParseJson } from "../../values/try-parse-json.ts";
import type { Attributes } from "../attributes.ts";
import type { Span } from "../otlp.ts";
import { type Content, chatMessage, objectsIn, sdkMessages } from "./content.ts";

const MAX_KEY_PARTS = 12;
const MAX_KEYS_KEPT = 10_000;

/** Past the SDK's limit on attributes, any field may be missing from the lists. The raw values are whole or absent. */
export function openInferenceContent({ attributes, hasDroppedAttributes }: Span): Content {
  const listed = (prefix: string) =>
    hasDroppedAttributes ? [] : listUnder(attributes, prefix).flatMap(({ message }) => openInferenceMessage(message));
  const [prompt, reply] = [listed("llm.input_messages."), listed("llm.output_messages.")];
  return {
    prompt: prompt.length > 0 ? prompt : rawPrompt(attributes.json("input.value")),
    reply: reply.length > 0 ? reply : rawReply(attributes.json("output.value")),
  };
}

export function openLlmetryContent({ attributes, hasDroppedAttributes }: Span): Content {
  if (hasDroppedAttributes) return {};
  const prompt = listUnder(attributes, "gen_ai.prompt.").flatMap((message) => openLlmetryMessage(message, "user"));
  const [choice] = listUnder(attributes, "gen_ai.completion.");
  return { prompt: prompt.length > 0 ? prompt : undefined, reply: choice && openLlmetryMessage(choice, "assistant") };
}

function openInferenceMessage(message: unknown): Message[] {
  if (!isFields(message)) return [];
  const { role, content, contents, function_call_name: name, function_call_arguments_json: args } = message;
  const texts = valuesOf(contents).map(({ message_content: part }) =>
    isFields(part) ? (part.text ?? `[${part.type}]`) : "",
  );
  const calls = name ? [{ name, arguments: args }] : valuesOf(message.tool_calls).map((call) => call.tool_call);
  return chatMessage(message.tool_call_id ? "tool" : role, {
    name: message.name,
    tool_call_id: message.tool_call_id,
    content: texts.length > 0 ? texts.join("\n") : content,
    tool_calls: calls,
  });
}

function openLlmetryMessage(message: Fields, defaultRole: string): Message[] {
  const { role = defaultRole, content, function_call: call } = message;
  // Content that has parts is written as JSON.
  const parts = typeof content === "string" && content.startsWith('[{"type"') ? tryParseJson(content) : undefined;
  return chatMessage(role, {
    ...message,
    content: parts ?? content,
    tool_calls: call ? [call] : valuesOf(message.tool_calls),
  });
}

function rawPrompt(request: unknown): Message[] | undefined {
  return isFields(request) ? sdkMessages(request.messages ?? request.input ?? request.contents) : undefined;
}

function rawReply(response: unknown): Message[] | undefined {
  if (!isFields(response)) return undefined;
  const [choice] = objectsIn(response.choices);
  return sdkMessages(choice ? [choice.message] : (response.output ?? [response]));
}

/** A list in the attributes is an object whose keys are indexes, which lists its values in their order. */
const valuesOf = (list: unknown): Fields[] => (isFields(list) ? objectsIn(Object.values(list)) : []);

/** Builds `[{ message: { role } }]` from the attribute `PREFIX0.message.role`. */
function listUnder(attributes: Attributes, prefix: string): Fields[] {
  const root: Record<string, unknown> = {};
  for (const [key, value] of attributes.under(prefix)) {
    const path = pathOf(key);
    let node = root;
    for (const [at, name] of path.entries()) {
      if (at === path.length - 1) node[name] = value;
      else if (!Object.hasOwn(node, name) || !isFields(node[name])) node[name] = {};
      node = node[name] as Record<string, unknown>;
    }
  }
  return valuesOf(root);
}

/** Every span has much the same keys, and splitting them again would take a third of the time to read it. */
const paths = new Map<string, readonly string[]>();

function pathOf(key: string): readonly string[] {
  const known = paths.get(key);
  if (known) return known;
  const path = /^\d+\./.test(key) && !key.includes("__proto__") ? key.split(".", MAX_KEY_PARTS) : [];
  if (paths.size < MAX_KEYS_KEPT) paths.set(key, path);
  return path;
}
