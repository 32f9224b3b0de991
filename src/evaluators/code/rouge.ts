import type { Measurement } from "../../evaluation/measurement.ts";
import type { AnyTrial } from "../../evaluation/trial.ts";
import { comparison, type Ignored, SHARE, type Where } from "./comparison.ts";
import { type Answers, best, checkAlignable, readAcceptable, type Text, textPairs } from "./text.ts";
import { overlap, sharedCount, type Words, wordsOf } from "./words.ts";

type Rouge = Record<"rouge1" | "rouge2" | "rougeL", Measurement<number>>;

/**
 * The F-measures of ROUGE-1, ROUGE-2 and ROUGE-L (Lin 2004), as Google's rouge-score gives them without stemming,
 * but for any script. As there, a text with no words scores 0, and so does ROUGE-2 of a single word.
 * Against a list of references, each measure takes its best.
 *
 * @example .evaluators({ summary: rouge() }).gates((m) => [m.summary.rougeL.mean.atLeast(0.4)])
 */
export function rouge<T = AnyTrial>(options: Where<T, Text, Answers> = {}): (trial: T) => Rouge | Ignored {
  return comparison(options, {
    name: "rouge",
    metrics: { rouge1: SHARE, rouge2: SHARE, rougeL: SHARE },
    readExpected: readAcceptable,
    compare(output, expected) {
      const scores = textPairs(output, expected).map((pair) => rougeScores(wordsOf(...pair)));
      const bestOf = (key: keyof Rouge) => best(scores.map((score) => score[key]));
      return { rouge1: bestOf("rouge1"), rouge2: bestOf("rouge2"), rougeL: bestOf("rougeL") };
    },
  });
}

function rougeScores(words: Words): Rouge {
  const { output, expected, distinct } = words;
  const [outputPairs, expectedPairs] = [pairs(output, distinct), pairs(expected, distinct)];
  return {
    rouge1: overlap("Words shared", sharedCount(output, expected), output, expected),
    rouge2: overlap("Word pairs shared", sharedCount(outputPairs, expectedPairs), outputPairs, expectedPairs),
    rougeL: overlap("Words shared in order", longestCommonSubsequence(words), output, expected),
  };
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
