import { checkOptions } from "../../evaluation/check-options.ts";
import { type Measurement, score } from "../../evaluation/measurement.ts";
import type { AnyTrial } from "../../evaluation/trial.ts";
import { type Embedder, embedderRule } from "../../models/model.ts";
import { dot } from "../../stats/dot.ts";
import { clamp } from "../../stats/interval.ts";
import { comparison, type Ignored, WHERE_RULES, type Where } from "./comparison.ts";
import { EmbeddingPool } from "./embedding-pool.ts";
import { expectedText, normalise, outputText, type Text } from "./text.ts";

/**
 * The cosine, from −1 to 1, between the embeddings of the output and `expected`. What counts as close depends on the
 * model. Equal texts score 1 and an empty text scores 0, without a call. Trials that are scored together share a call.
 *
 * @example .evaluators({ meaning: embeddingSimilarity({ model: openai.embedding("text-embedding-3-small") }) })
 */
export function embeddingSimilarity<T = AnyTrial>(
  options: Where<T, Text> & { readonly model: Embedder },
): (trial: T) => Promise<Measurement<number>> | Ignored {
  checkOptions("embeddingSimilarity()", options, { ...WHERE_RULES, model: embedderRule }, ["model"]);
  const pool = new EmbeddingPool(options.model);
  return comparison(options, {
    name: "embeddingSimilarity",
    metrics: { "": { kind: "score", better: "higher", range: [-1, 1] } },
    options: { model: embedderRule },
    calls: 1,
    readExpected: expectedText,
    async compare(output, expected) {
      const texts = [outputText(output, expected), expected].map((text) => normalise(text.trim()));
      if (texts[0] === texts[1]) return score(1);
      if (texts.includes("")) return score(0, `The ${texts[0] === "" ? "output" : "expected text"} is empty.`);
      const [a = [], b = []] = await pool.embed(texts);
      return score(cosine(a, b));
    },
  });
}

function cosine(a: ArrayLike<number>, b: ArrayLike<number>): number {
  if (a.length !== b.length) throw new RangeError(`The model gave vectors of ${a.length} and ${b.length} numbers.`);
  const lengths = Math.sqrt(dot(a, a) * dot(b, b));
  if (lengths === 0) throw new RangeError("The model gave a vector of zeros, which has no direction.");
  return clamp(dot(a, b) / lengths, [-1, 1]);
}
