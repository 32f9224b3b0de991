import { type Measurement, score } from "../../evaluation/measurement.ts";
import type { AnyTrial } from "../../evaluation/trial.ts";
import { comparison, type Ignored, SHARE, type Where } from "./comparison.ts";
import { expectedText, outputText, type Text } from "./text.ts";
import { overlap, sharedCount, wordsOf } from "./words.ts";

/**
 * The F1 of the words that the output shares with `expected`, whatever their order, case and punctuation.
 * Two texts with no words score 1 if they are the same, and otherwise 0.
 *
 * @example .evaluators({ answer: tokenF1() }) // "in Paris" for "Paris" scores 2/3
 */
export function tokenF1<T = AnyTrial>(options: Where<T, Text> = {}): (trial: T) => Measurement<number> | Ignored {
  return comparison(options, {
    name: "tokenF1",
    metrics: { "": SHARE },
    readExpected: expectedText,
    compare(given, wanted) {
      const text = outputText(given, wanted);
      if (text.trim() === wanted.trim()) return score(1);
      const { output, expected } = wordsOf(text, wanted);
      return overlap("Words shared", sharedCount(output, expected), output, expected);
    },
  });
}
