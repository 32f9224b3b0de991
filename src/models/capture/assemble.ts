// Adds the events of a stream up to the body that the same request would have had unstreamed.
import { tryParseJson } from "../../values/try-parse-json.ts";
import type { Api } from "./recognise.ts";

// biome-ignore lint/suspicious/noExplicitAny: each provider's events have their own fields
type Fields = Record<string, any>;

export interface Assembled {
  readonly body: unknown;
  /** The model had finished. */
  readonly isComplete: boolean;
}

export function assemble(api: Api, events: readonly unknown[]): Assembled {
  const objects = events.map((event): Fields => Object(event));
  const { body, isComplete } = ASSEMBLERS[api](objects);
  return { body, isComplete: isComplete || events.includes("[DONE]") };
}

const ASSEMBLERS: Record<Api, (events: readonly Fields[]) => Assembled> = {
  chat,
  responses,
  anthropic,
  gemini,
  embeddings: ([body]) => ({ body, isComplete: true }),
};

/** A later event that has null for a field doesn't take back its value. */
const withoutNulls = (fields: Fields | undefined): Fields =>
  Object.fromEntries(Object.entries(fields ?? {}).filter(([, value]) => value !== null));

const firstChoice = (choices: Fields[] | undefined) => choices?.find(({ index }) => !index);

function chat(events: readonly Fields[]): Assembled {
  const body: Fields = {};
  const message: Fields = { role: "assistant", content: "" };
  const calls: Fields[] = [];
  let finishReason: unknown;
  for (const { choices, model, usage, service_tier, x_groq } of events) {
    Object.assign(body, withoutNulls({ model: model || null, usage: usage ?? x_groq?.usage ?? null }));
    body.service_tier ??= service_tier;
    const { delta = {}, finish_reason } = firstChoice(choices) ?? {};
    finishReason = finish_reason || finishReason;
    append(message, delta, ["content", "refusal"]);
    keepOtherObjects(message, delta);
    if (delta?.function_call) message.function_call = extended(message.function_call, delta.function_call);
    for (const part of delta?.tool_calls ?? []) addToCalls(calls, part);
  }
  if (calls.length > 0) message.tool_calls = calls;
  return { body: { ...body, choices: [{ message, finish_reason: finishReason }] }, isComplete: Boolean(finishReason) };
}

/** A server's own fields may hold tool calls, which the message's reader must get to see. */
function keepOtherObjects(message: Fields, delta: Fields | undefined): void {
  for (const [field, value] of Object.entries(withoutNulls(delta))) {
    if (typeof value !== "object" || ["content", "tool_calls", "function_call"].includes(field)) continue;
    const pieces = Array.isArray(value) ? value : Object.keys(value).length > 0 ? [value] : [];
    message[field] = [...(message[field] ?? []), ...pieces];
  }
}

function addToCalls(calls: Fields[], part: Fields): void {
  // Some servers give every call the same index, or none.
  let call = calls.findLast(({ index, id }) => index === part.index && (!part.id || part.id === id));
  if (!call) {
    call = { index: part.index, id: part.id, type: part.type ?? "function" };
    calls.push(call);
  }
  call[call.type] = extended(call[call.type], part[call.type]);
}

/** Adds the pieces of text that `delta` has to the same fields of `whole`. */
function append(whole: Fields, delta: Fields | undefined, fields: readonly string[]): void {
  for (const field of fields)
    if (typeof delta?.[field] === "string") whole[field] = (whole[field] ?? "") + delta[field];
}

/** A call's name comes once, and its arguments, or a custom tool's input, in pieces. */
function extended(call: Fields = {}, part: Fields = {}): Fields {
  const field = "input" in call || "input" in part ? "input" : "arguments";
  return { name: call.name || part.name, [field]: (call[field] ?? "") + (part[field] ?? "") };
}

function responses(events: readonly Fields[]): Assembled {
  const last = events.findLast(({ type }) => /^response\.(completed|incomplete)$/.test(type));
  if (last?.response?.output?.length) return { body: last.response, isComplete: true };
  // The stream was cut short, or its server leaves the output out of the last event.
  const items: Fields[] = [];
  let text = "";
  for (const { type, item, delta } of events) {
    if (type === "response.output_text.delta") text += delta;
    if (type !== "response.output_item.done") continue;
    items.push(item);
    if (item?.type === "message") text = "";
  }
  const output = text ? [...items, { role: "assistant", content: text }] : items;
  return { body: { ...(last ?? events[0])?.response, output }, isComplete: last !== undefined };
}

function anthropic(events: readonly Fields[]): Assembled {
  const body: Fields = {};
  const blocks = new Map<unknown, Fields>();
  for (const { type, message, index, content_block, delta, usage } of events) {
    if (type === "message_start") Object.assign(body, message);
    if (type === "content_block_start") blocks.set(index, { ...content_block });
    if (type === "message_delta") Object.assign(body, delta, { usage: { ...body.usage, ...withoutNulls(usage) } });
    const block = type === "content_block_delta" ? blocks.get(index) : undefined;
    if (block) append(block, delta, ["text", "thinking", "content", "partial_json"]);
  }
  const content = [...blocks.values()].map(({ partial_json: json, ...block }) =>
    json ? { ...block, input: tryParseJson(json) ?? json } : block,
  );
  const isComplete = Boolean(body.stop_reason) || events.some(({ type }) => type === "message_stop");
  return { body: { ...body, content: [...(body.content ?? []), ...content] }, isComplete };
}

function gemini(events: readonly Fields[]): Assembled {
  const body: Fields = Object.assign({}, ...events);
  const candidates = events.flatMap((event) => firstChoice(event.candidates) ?? []);
  const parts = joinTextParts(candidates.flatMap(({ content }) => content?.parts ?? []));
  const finishReason = candidates.findLast((candidate) => candidate.finishReason)?.finishReason;
  return {
    body: { ...body, candidates: [{ content: { parts }, finishReason }] },
    isComplete: Boolean(finishReason ?? body.promptFeedback?.blockReason),
  };
}

/** Gemini's parts, with each run of text in one. */
export function joinTextParts(pieces: readonly unknown[]): unknown[] {
  const parts: Fields[] = [];
  for (const part of pieces.map((piece): Fields => ({ ...Object(piece) }))) {
    const last = parts.at(-1);
    const goesOn = typeof part.text === "string" && typeof last?.text === "string" && last.thought === part.thought;
    if (goesOn) last.text += part.text;
    else parts.push(part);
  }
  return parts;
}
