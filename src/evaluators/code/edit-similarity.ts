import { type Measurement, score } from "../../evaluation/measurement.ts";
import type { AnyTrial } from "../../evaluation/trial.ts";
import { comparison, type Ignored, SHARE, type Where } from "./comparison.ts";
import { editDistance, similarityOf } from "./edit-distance.ts";
import { type Answers, best, readAcceptable, type Text, textPairs } from "./text.ts";

/**
 * One minus Levenshtein's distance over the longer text's length, in code points. Two empty texts score 1.
 * Against a list of acceptable answers, the best counts.
 *
 * @example .evaluators({ transcript: editSimilarity() }) // "kitten" for "sitting" scores 4/7
 */
export function editSimilarity<T = AnyTrial>(
  options: Where<T, Text, Answers> = {},
): (trial: T) => Measurement<number> | Ignored {
  return comparison(options, {
    name: "editSimilarity",
    metrics: { "": SHARE },
    readExpected: readAcceptable,
    compare: (output, expected) =>
      best(textPairs(output, expected).map((pair) => score(similarityOf(editDistance(...pair))))),
  });
}
