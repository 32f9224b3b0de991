import { PlumblineError } from "../evaluation/errors.ts";
import type { Step } from "../execution/step.ts";
import { count } from "../values/text.ts";
import { cachePath } from "./calls/cache.ts";
import { callOrStop, withinStep } from "./calls/call-model.ts";
import { type Embedder, modelName } from "./model.ts";

interface Embedded {
  readonly embeddings: readonly ArrayLike<number>[];
  readonly usage?: { readonly tokens?: number };
}

/** Small enough to stay under providers' limits on the tokens in one request. */
const MAX_BATCH_SIZE = 96;

/** The most texts that go in one call. */
export async function batchSizeOf(embedder: Embedder): Promise<number> {
  const most = await (embedder as { maxEmbeddingsPerCall?: PromiseLike<number | undefined> }).maxEmbeddingsPerCall;
  return Math.min(most || MAX_BATCH_SIZE, MAX_BATCH_SIZE);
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

async function embedBatch(step: Step, model: Embedder, values: readonly string[], signal?: AbortSignal) {
  const isUsable = ({ embeddings }: Embedded): boolean =>
    Array.isArray(embeddings) && embeddings.length === values.length && embeddings.every(isVector);
  const reply = await callOrStop<Embedded>(step, {
    model,
    signal,
    send: async (abortSignal) =>
      typeof model === "function"
        ? { embeddings: await model(values) }
        : ((await model.doEmbed({ values, abortSignal } as never)) as Embedded),
    // A server that doesn't count says 0.
    bill: ({ usage }) => ({ tokens: { input: usage?.tokens || null, output: 0 } }),
    cache: {
      path: cachePath(step, model, ["embed", values]),
      isUsable,
      storable: ({ embeddings }) => ({ embeddings }),
    },
  });
  if (!isUsable(reply))
    throw new PlumblineError(
      `${modelName(model)} was given ${count(values.length, "text")}, and must return one vector of finite numbers for each.`,
      { code: "unusable-reply" },
    );
  return reply.embeddings;
}

function isVector(vector: ArrayLike<number> | undefined): boolean {
  return Boolean(vector?.length) && Array.prototype.every.call(vector, Number.isFinite);
}
