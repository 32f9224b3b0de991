import { checkOptions } from "../../evaluation/check-options.ts";
import { type Measurement, score } from "../../evaluation/measurement.ts";
import type { AnyTrial } from "../../evaluation/trial.ts";
import { type Embedder, embedderRule } from "../../models/model.ts";
import { dot } from "../../stats/dot.ts";
import { clamp } from "../../stats/interval.ts";
import { normalise } from "../normalise.ts";
import { comparison, type Ignored, WHERE_RULES, type Where } from "./comparison.ts";
import { EmbeddingPool } from "./embedding-pool.ts";
import { type Answers, best, readAcceptable, type Text, textPairs } from "./text.ts";

/**
 * The cosine, from −1 to 1, between the embeddings of the output and `expected`. What counts as close depends on the
 * model. Equal texts score 1 and an empty text scores 0, without a call. Trials that are scored together share a call.
 * Against a list of acceptable answers, the best counts.
 *
 * @example .evaluators({ meaning: embeddingSimilarity({ model: openai.embedding("text-embedding-3-small") }) })
 */
export function embeddingSimilarity<T = AnyTrial>(
  options: Where<T, Text, Answers> & { readonly model: Embedder },
): (trial: T) => Promise<Measurement<number>> | Ignored {
  checkOptions("embeddingSimilarity()", options, { ...WHERE_RULES, model: embedderRule }, ["model"]);
  const pool = new EmbeddingPool(options.model);
  return comparison(options, {
    name: "embeddingSimilarity",
    metrics: { "": { kind: "score", better: "higher", range: [-1, 1] } },
    options: { model: embedderRule },
    calls: 1,
    readExpected: readAcceptable,
    async compare(output, expected) {
      const pairs = textPairs(output, expected).map((pair) => pair.map((text) => normalise(text).trim()));
      if (pairs.some(([text, answer]) => text === answer)) return score(1);
      const text = pairs[0]?.[0] ?? "";
      const answers = pairs.flatMap(([, answer]) => answer || []);
      if (text === "" || answers.length === 0) return score(0, `The ${text ? "expected text" : "output"} is empty.`);
      const [vector = [], ...others] = await pool.embed([text, ...answers]);
      return best(others.map((other) => score(cosine(vector, other))));
    },
  });
}

function cosine(a: ArrayLike<number>, b: ArrayLike<number>): number {
  if (a.length !== b.length) throw new RangeError(`The model gave vectors of ${a.length} and ${b.length} numbers.`);
  const lengths = Math.sqrt(dot(a, a) * dot(b, b));
  if (lengths === 0) throw new RangeError("The model gave a vector of zeros, which has no direction.");
  return clamp(dot(a, b) / lengths, [-1, 1]);
}
