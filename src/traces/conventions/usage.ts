import type { Span } from "../otlp.ts";

/** What one model call consumed. A count that the trace doesn't hold is null. */
export interface CallUsage {
  /** The model that answered, or else the one asked for. */
  readonly model: string | undefined;
  readonly requestedModel: string | undefined;
  readonly provider: string | undefined;
  /** Includes the cached tokens. */
  readonly inputTokens: number | null;
  /** Includes the reasoning tokens. */
  readonly outputTokens: number | null;
  readonly cachedInputTokens: number | null;
  readonly cacheWriteTokens: number | null;
  readonly reasoningTokens: number | null;
  /** In US dollars, where the instrumentation states it. */
  readonly cost: number | undefined;
}

/** Each count's attribute under the current conventions, the older ones, OpenInference and the AI SDK. */
const INPUT = [
  "gen_ai.usage.input_tokens",
  "gen_ai.usage.prompt_tokens",
  "llm.token_count.prompt",
  "ai.usage.inputTokens",
  "ai.usage.promptTokens",
  "ai.usage.tokens",
];
const OUTPUT = [
  "gen_ai.usage.output_tokens",
  "gen_ai.usage.completion_tokens",
  "llm.token_count.completion",
  "ai.usage.outputTokens",
  "ai.usage.completionTokens",
];
const CACHE_READ = [
  "gen_ai.usage.cache_read.input_tokens",
  "gen_ai.usage.cache_read_input_tokens",
  "llm.token_count.prompt_details.cache_read",
  "ai.usage.inputTokenDetails.cacheReadTokens",
  "ai.usage.cachedInputTokens",
];
const CACHE_WRITE = [
  "gen_ai.usage.cache_write.input_tokens",
  "gen_ai.usage.cache_creation.input_tokens",
  "gen_ai.usage.cache_creation_input_tokens",
  "llm.token_count.prompt_details.cache_write",
  "ai.usage.inputTokenDetails.cacheWriteTokens",
];
const REASONING = [
  "gen_ai.usage.reasoning.output_tokens",
  "llm.token_count.completion_details.reasoning",
  "ai.usage.outputTokenDetails.reasoningTokens",
  "ai.usage.reasoningTokens",
];

/** The conventions' names for providers that the price list knows by another. */
const PROVIDERS: ReadonlyMap<string | undefined, string> = new Map([
  ["gcp.gemini", "google"],
  ["gcp.gen_ai", "google"],
  ["gcp.vertex_ai", "google"],
  ["mistral_ai", "mistral"],
  ["x_ai", "x-ai"],
]);

export function usageOf({ attributes, scope }: Span, isEmbedding: boolean): CallUsage {
  const requestedModel = attributes.text("gen_ai.request.model", "ai.model.id");
  const served = attributes.text(
    "gen_ai.response.model",
    "ai.response.model",
    "llm.model_name",
    "embedding.model_name",
  );
  const provider = attributes
    .text("gen_ai.provider.name", "gen_ai.system", "ai.model.provider", "llm.provider", "llm.system")
    ?.toLowerCase();
  const inputTokens = attributes.amount(...INPUT) ?? null;
  // pydantic-ai leaves out a count that is 0, and an embedding has only input.
  const whenAbsent = inputTokens !== null && (scope === "pydantic-ai" || isEmbedding) ? 0 : null;
  return {
    model: served ?? requestedModel,
    requestedModel,
    provider: PROVIDERS.get(provider) ?? provider,
    inputTokens,
    outputTokens: attributes.amount(...OUTPUT) ?? whenAbsent,
    cachedInputTokens: attributes.amount(...CACHE_READ) ?? whenAbsent,
    cacheWriteTokens: attributes.amount(...CACHE_WRITE) ?? whenAbsent,
    reasoningTokens: attributes.amount(...REASONING) ?? whenAbsent,
    cost: attributes.amount("gen_ai.usage.cost", "llm.cost.total"),
  };
}

/** The input tokens that an outer span gives as the total of the calls within it. */
export function statedInputTotal({ attributes }: Span): number {
  return attributes.amount("gen_ai.aggregated_usage.input_tokens", ...INPUT) ?? 0;
}
