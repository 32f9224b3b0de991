// The GenAI conventions up to 1.36: each message is an event of its own.
import type { Message } from "../../evaluation/transcript.ts";
import { type Fields, isFields } from "../../models/transcript/fields.ts";
import type { GenAiEvent } from "../otlp.ts";
import { type Content, chatMessage, sdkMessages } from "./content.ts";
import { genAiContent } from "./gen-ai.ts";

/** `events` are one span's, in the order that they were written. */
export function eventContent(events: readonly GenAiEvent[]): Content {
  const prompt: Message[] = [];
  let reply: readonly Message[] | undefined;
  for (const event of events) {
    const { name, attributes } = event;
    const role = /^gen_ai\.(system|user|assistant|tool)\.message$/.exec(name)?.[1];
    if (role) prompt.push(...chatMessage(role, bodyOf(event)));
    else if (name === "gen_ai.choice") reply ??= readChoice(bodyOf(event));
    else if (name === "gen_ai.content.prompt") prompt.push(...(sdkMessages(attributes.json("gen_ai.prompt")) ?? []));
    else if (name === "gen_ai.content.completion") reply ??= sdkMessages(attributes.json("gen_ai.completion"));
    else if (name === "gen_ai.client.inference.operation.details") return genAiContent(attributes);
  }
  return { prompt: prompt.length > 0 ? prompt : undefined, reply };
}

/** An event of a span has no body, so it keeps one in an attribute. */
function bodyOf({ body, attributes }: GenAiEvent): Fields {
  const fields = body ?? attributes.json("gen_ai.event.content");
  return isFields(fields) ? fields : {};
}

function readChoice({ message, tool_calls: calls }: Fields): Message[] | undefined {
  return isFields(message) ? chatMessage("assistant", { tool_calls: calls, ...message }) : undefined;
}
