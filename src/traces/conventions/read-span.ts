// What one span stands for, under whichever convention it was written.
import type { Message, ToolRequest } from "../../evaluation/transcript.ts";
import { tryParseJson } from "../../values/try-parse-json.ts";
import type { GenAiEvent, Span } from "../otlp.ts";
import { aiSdkContent } from "./ai-sdk.ts";
import { type Content, toolCall, toolResult } from "./content.ts";
import { openInferenceContent, openLlmetryContent } from "./flattened.ts";
import { genAiContent } from "./gen-ai.ts";
import { eventContent } from "./gen-ai-events.ts";

export type SpanKind = "model" | "embedding" | "tool" | "other";

const KINDS: ReadonlyMap<string | undefined, SpanKind> = new Map([
  ["chat", "model"],
  ["text_completion", "model"],
  ["generate_content", "model"],
  ["completion", "model"],
  ["LLM", "model"],
  ["doGenerate", "model"],
  ["doStream", "model"],
  ["embeddings", "embedding"],
  ["embedding", "embedding"],
  ["EMBEDDING", "embedding"],
  ["doEmbed", "embedding"],
  ["execute_tool", "tool"],
  ["TOOL", "tool"],
  ["toolCall", "tool"],
  ["tool", "tool"],
]);

export function kindOf({ attributes }: Span): SpanKind {
  const operation =
    attributes.text("ai.operationId")?.split(".").at(-1) ??
    attributes.text("gen_ai.operation.name", "openinference.span.kind", "llm.request.type", "traceloop.span.kind");
  if (operation !== undefined) return KINDS.get(operation) ?? "other";
  // The earliest conventions name no operation.
  return attributes.has("gen_ai.request.model") || attributes.has("llm.model_name") ? "model" : "other";
}

/** `logs` are the log records that name this span. */
export function contentOf(span: Span, logs: readonly GenAiEvent[]): Content {
  const readers = [
    () => genAiContent(span.attributes),
    () => aiSdkContent(span.attributes),
    () => eventContent(logs.length > 0 ? logs : span.events),
    () => openInferenceContent(span),
    () => openLlmetryContent(span),
  ];
  let prompt: Content["prompt"];
  let reply: Content["reply"];
  for (const read of readers) {
    const content = read();
    prompt ??= content.prompt;
    reply ??= content.reply;
    if (prompt && reply) break;
  }
  return { prompt, reply };
}

/** A tool that ran, as its own span tells it. */
export interface ToolRun {
  readonly request: ToolRequest;
  readonly result: Message & { role: "tool" };
  readonly start: number;
}

export function toolRunOf({ attributes, name: spanName, error, start }: Span): ToolRun {
  const id = attributes.text("gen_ai.tool.call.id", "ai.toolCall.id", "tool.id", "tool_call.id");
  const name =
    attributes.text("gen_ai.tool.name", "ai.toolCall.name", "tool.name", "traceloop.entity.name") ?? spanName;
  const args = attributes.json("gen_ai.tool.call.arguments", "ai.toolCall.args", "tool_arguments", "input.value");
  const output = attributes.get("gen_ai.tool.call.result", "ai.toolCall.result", "tool_response", "output.value");
  const result = toolResult(
    id,
    name,
    (typeof output === "string" ? (tryParseJson(output) ?? output) : output) ?? error,
  );
  return { request: toolCall(id, name, args), result: error ? { ...result, isError: true } : result, start };
}
