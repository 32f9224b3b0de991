import type { Untyped } from "../../evaluation/sample.ts";
import { skipCacheUnderMiddleware } from "../calls/call.ts";
import { declared, load } from "./load.ts";
import { type LocalOptions, modelIdOf } from "./model-file.ts";
import { type Request, type Response, respond } from "./respond.ts";
import { takeTurn } from "./take-turn.ts";

/** An AI SDK language model, under provider specification 3. */
export interface LocalModel {
  readonly specificationVersion: "v3";
  readonly provider: "local";
  readonly modelId: string;
  readonly supportedUrls: Record<string, RegExp[]>;
  doGenerate(options: Untyped): Promise<Untyped>;
  doStream(options: Untyped): Promise<Untyped>;
}

const DEFAULT_MODEL = "Qwen/Qwen3-4B-GGUF:Q4_K_M";
const DEFAULT_CONTEXT = 8192;

/**
 * A language model that runs in this process, with no key, on the optional package node-llama-cpp. `name` is a
 * Hugging Face reference or the path of a GGUF file; nothing is downloaded or loaded until the first call. A JSON
 * answer is held to its schema as it is decoded. A prompt that doesn't fit the context is an error, and is never cut.
 *
 * @example judge({ model: localModel("Qwen/Qwen3-4B-GGUF:Q4_K_M"), instructions, scale })
 */
export function localModel(name: string | URL = DEFAULT_MODEL, options: LocalOptions = {}): LocalModel {
  const modelId = modelIdOf("localModel()", name, options);
  declared.add(modelId);
  const { contextSize = DEFAULT_CONTEXT } = options;
  const answer = (request: Request, onText?: (text: string) => void) =>
    takeTurn({
      modelId,
      signal: request.abortSignal,
      loading: load(modelId, `chat ${contextSize}`, async (weights, { LlamaChat }) => {
        const context = await weights.createContext({ contextSize: Math.min(contextSize, weights.trainContextSize) });
        return new LlamaChat({ contextSequence: context.getSequence() });
      }),
      work: (chat) => respond(chat, request, onText),
    });
  const model: LocalModel = {
    specificationVersion: "v3",
    provider: "local",
    modelId,
    supportedUrls: {},
    async doGenerate(request: Request) {
      skipCacheUnderMiddleware(model);
      const { content, finishReason, tokens } = await answer(request);
      return { content, finishReason, usage: sdkUsage(tokens), response: { modelId }, warnings: [] };
    },
    async doStream(request: Request) {
      skipCacheUnderMiddleware(model);
      const cancelled = new AbortController();
      const abortSignal = AbortSignal.any([cancelled.signal, ...(request.abortSignal ? [request.abortSignal] : [])]);
      const stream = new ReadableStream({
        start: (parts) => void relay((onText) => answer({ ...request, abortSignal }, onText), parts),
        cancel: (reason) => cancelled.abort(reason),
      });
      return { stream };
    },
  };
  return model;
}

/** Writes an answer to a stream: its text as it comes, and the rest at the end. */
async function relay(
  answer: (onText: (text: string) => void) => Promise<Response>,
  parts: ReadableStreamDefaultController<object>,
): Promise<void> {
  let hasText = false;
  try {
    parts.enqueue({ type: "stream-start", warnings: [] });
    const { content, finishReason, tokens } = await answer((delta) => {
      if (!hasText) parts.enqueue({ type: "text-start", id: "text" });
      hasText = true;
      parts.enqueue({ type: "text-delta", id: "text", delta });
    });
    if (hasText) parts.enqueue({ type: "text-end", id: "text" });
    for (const part of content) if (part.type === "tool-call") parts.enqueue(part);
    parts.enqueue({ type: "finish", finishReason, usage: sdkUsage(tokens) });
    parts.close();
  } catch (error) {
    parts.error(error);
  }
}

function sdkUsage({ input, output }: Response["tokens"]): object {
  return { inputTokens: { total: input }, outputTokens: { total: output } };
}
