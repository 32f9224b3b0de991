import { type Measurement, score } from "../../evaluation/measurement.ts";
import type { AnyTrial } from "../../evaluation/trial.ts";
import { comparison, type Ignored, SHARE, type Where } from "./comparison.ts";
import { type Answers, best, readAcceptable, type Text, textPairs } from "./text.ts";
import { overlap, sharedCount, wordsOf } from "./words.ts";

/**
 * The F1 of the words that the output shares with `expected`, whatever their order, case and punctuation.
 * Two texts with no words score 1 if they are the same, and otherwise 0. Against a list of acceptable answers, the
 * best counts.
 *
 * @example .evaluators({ answer: tokenF1() }) // "in Paris" for "Paris" scores 2/3
 */
export function tokenF1<T = AnyTrial>(
  options: Where<T, Text, Answers> = {},
): (trial: T) => Measurement<number> | Ignored {
  return comparison(options, {
    name: "tokenF1",
    metrics: { "": SHARE },
    readExpected: readAcceptable,
    compare: (output, expected) => best(textPairs(output, expected).map((pair) => wordF1(...pair))),
  });
}

function wordF1(text: string, answer: string): Measurement<number> {
  if (text.trim() === answer.trim()) return score(1);
  const { output, expected } = wordsOf(text, answer);
  return overlap("Words shared", sharedCount(output, expected), output, expected);
}
