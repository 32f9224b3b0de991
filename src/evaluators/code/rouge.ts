import type { Measurement } from "../../evaluation/measurement.ts";
import type { AnyTrial } from "../../evaluation/trial.ts";
import { comparison, type Ignored, SHARE, type Where } from "./comparison.ts";
import { checkAlignable, expectedText, outputText, type Text } from "./text.ts";
import { overlap, sharedCount, type Words, wordsOf } from "./words.ts";

/**
 * The F-measures of ROUGE-1, ROUGE-2 and ROUGE-L (Lin 2004), as Google's rouge-score gives them without stemming,
 * but for any script. As there, a text with no words scores 0, and so does ROUGE-2 of a single word.
 *
 * @example .evaluators({ summary: rouge() }).gates((m) => [m.summary.rougeL.mean.atLeast(0.4)])
 */
export function rouge<T = AnyTrial>(
  options: Where<T, Text> = {},
): (trial: T) => Record<"rouge1" | "rouge2" | "rougeL", Measurement<number>> | Ignored {
  return comparison(options, {
    name: "rouge",
    metrics: { rouge1: SHARE, rouge2: SHARE, rougeL: SHARE },
    readExpected: expectedText,
    compare(given, wanted) {
      const words = wordsOf(outputText(given, wanted), wanted);
      const { output, expected, distinct } = words;
      const [outputPairs, expectedPairs] = [pairs(output, distinct), pairs(expected, distinct)];
      return {
        rouge1: overlap("Words shared", sharedCount(output, expected), output, expected),
        rouge2: overlap("Word pairs shared", sharedCount(outputPairs, expectedPairs), outputPairs, expectedPairs),
        rougeL: overlap("Words shared in order", longestCommonSubsequence(words), output, expected),
      };
    },
  });
}

function pairs(words: readonly number[], distinct: number): number[] {
  return words.slice(1).map((word, before) => (words[before] as number) * distinct + word);
}

/** A sum of two blocks stays a small integer. */
const BLOCK = 30;
const ALL = 2 ** BLOCK - 1;

/** Its length, by the bit-vector method of Crochemore and others (2001): a block of expected words at a time. */
function longestCommonSubsequence({ output, expected, distinct }: Words): number {
  checkAlignable(output.length, expected.length, "words");
  const places = new Int32Array(distinct);
  const carries = new Uint8Array(output.length);
  let length = 0;
  for (let start = 0; start < expected.length; start += BLOCK) {
    const block = expected.slice(start, start + BLOCK);
    for (const [place, word] of block.entries()) (places[word] as number) |= 1 << place;
    let unmatched = ALL;
    for (let at = 0; at < output.length; at++) {
      const matches = places[output[at] as number] as number;
      const sum = unmatched + (unmatched & matches) + (carries[at] as number);
      carries[at] = sum >>> BLOCK;
      unmatched = (sum | (unmatched & ~matches)) & ALL;
    }
    for (const [place, word] of block.entries()) {
      places[word] = 0;
      length += 1 - ((unmatched >>> place) & 1);
    }
  }
  return length;
}
