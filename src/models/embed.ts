import { PlumblineError } from "../evaluation/errors.ts";
import type { RunningStep } from "../execution/step.ts";
import { count } from "../values/text.ts";
import { CacheEntry } from "./calls/cache.ts";
import { callOrStop } from "./calls/call.ts";
import { withinStep } from "./calls/within-step.ts";
import { type Embedder, modelName } from "./model.ts";

interface Embedded {
  readonly embeddings: readonly ArrayLike<number>[];
  readonly usage?: { readonly tokens?: number };
}

/** Small enough to stay under providers' limits on the tokens in one request. */
const LARGEST_BATCH = 96;

/** The most texts that go in one call. */
export async function batchSizeOf(embedder: Embedder): Promise<number> {
  const most = await (embedder as { maxEmbeddingsPerCall?: PromiseLike<number | undefined> }).maxEmbeddingsPerCall;
  return Math.min(most || LARGEST_BATCH, LARGEST_BATCH);
}

/** One vector for each text: batched, paced, retried, counted and cached. */
export function embed(
  embedder: Embedder,
  texts: readonly string[],
  signal?: AbortSignal,
): Promise<ArrayLike<number>[]> {
  return withinStep(async (step) => {
    const size = await batchSizeOf(embedder);
    const batches = Array.from({ length: Math.ceil(texts.length / size) }, (_, index) =>
      embedBatch(step, embedder, texts.slice(index * size, (index + 1) * size), signal),
    );
    return (await Promise.all(batches)).flat();
  });
}

async function embedBatch(step: RunningStep, embedder: Embedder, values: readonly string[], signal?: AbortSignal) {
  const entry = CacheEntry.for<Embedded["embeddings"]>(step, embedder, ["embed", values]);
  const cached = entry && (await entry.read());
  if (cached) return cached.result;
  const answer = await callOrStop<Embedded>(step, embedder, {
    signal,
    send: async (abortSignal) =>
      typeof embedder === "function"
        ? { embeddings: await embedder(values) }
        : ((await embedder.doEmbed({ values, abortSignal } as never)) as Embedded),
    // A server that doesn't count says 0.
    bill: ({ usage }) => ({ tokens: { input: usage?.tokens || null, output: 0 } }),
  });
  const { embeddings } = answer.result;
  if (!Array.isArray(embeddings) || embeddings.length !== values.length || !embeddings.every(isVector))
    throw new PlumblineError(
      `${modelName(embedder)} was given ${count(values.length, "text")}, and must return one vector of finite numbers for each.`,
    );
  entry?.write({ ...answer, result: embeddings });
  return embeddings as Embedded["embeddings"];
}

function isVector(vector: ArrayLike<number> | undefined): boolean {
  return Boolean(vector?.length) && Array.prototype.every.call(vector, Number.isFinite);
}
