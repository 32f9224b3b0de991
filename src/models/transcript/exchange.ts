import { at } from "../provider-response.ts";

/**
 * The messages of one call, from the JSON bodies of its request and its whole reply: OpenAI's Chat Completions or
 * Responses, Anthropic's Messages, or Gemini's `generateContent` or Interactions. The last entry is the reply, as
 * `Conversation.add(messages, true)` takes it. Of several choices, the first is the reply.
 */
export function messagesOfExchange(request: unknown, response: unknown): unknown[] {
  const system = firstOf(request, ["system", "instructions", "systemInstruction", "system_instruction"]);
  const prompt = firstOf(request, ["messages", "input", "contents"]) ?? [];
  const reply = firstOf(response, ["choices.0.message", "output", "steps"]);
  const parts = at(response, "candidates.0.content.parts");
  return [
    ...(system
      ? [{ role: "system", ...(at(system, "parts") ? { parts: at(system, "parts") } : { content: system }) }]
      : []),
    ...(typeof prompt === "string" ? [{ role: "user", content: prompt }] : [prompt].flat()),
    reply ?? (parts ? { role: "model", parts } : { role: "assistant", content: at(response, "content") ?? "" }),
  ];
}

const firstOf = (body: unknown, paths: readonly string[]) => paths.map((path) => at(body, path)).find(Boolean);
