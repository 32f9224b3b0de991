import { type Measurement, score } from "../../evaluation/measurement.ts";
import { asciiDigits, normalForm, normalise } from "../normalise.ts";

/**
 * These scripts put no spaces between words, so each of their letters counts as one. The Japanese marks for a long
 * vowel and for repeats belong to no one script.
 */
const UNSPACED = ["Han", "Hiragana", "Katakana", "Thai", "Lao", "Khmer", "Myanmar"]
  .map((script) => `\\p{Script=${script}}`)
  .join("")
  .concat("ー〆〱-〵");
/** Korean joins its particles to a foreign word or a number, so a run of Hangul is a word of its own. */
const APART = String.raw`${UNSPACED}\p{Script=Hangul}`;
const WORD = new RegExp(
  String.raw`(?=[\p{L}\p{N}])(?:[${UNSPACED}]\p{M}*|\p{Script=Hangul}+|(?:(?![${APART}])[\p{L}\p{N}\p{M}])+)`,
  "gu",
);

/** Two texts' words, numbered from 0 up to `distinct`. */
export interface Words {
  readonly output: readonly number[];
  readonly expected: readonly number[];
  readonly distinct: number;
}

/** Lower-cased runs of letters and digits, of any width. For ASCII text these are the tokens of Google's rouge-score. */
export function wordsOf(output: string, expected: string): Words {
  const numbers = new Map<string, number>();
  const numbered = (text: string) => {
    const words = /[\u0080-\uffff]/.test(text)
      ? normalise(asciiDigits(normalForm(text, "NFKC")), true).match(WORD)
      : text.toLowerCase().match(/[a-z\d]+/g);
    return (words ?? []).map((word) => numbers.get(word) ?? numbers.set(word, numbers.size).size - 1);
  };
  return { output: numbered(output), expected: numbered(expected), distinct: numbers.size };
}

/** How many items two lists share. One that is twice in both counts twice. */
export function sharedCount(a: readonly number[], b: readonly number[]): number {
  const unmatched = new Map<number, number>();
  for (const item of a) unmatched.set(item, (unmatched.get(item) ?? 0) + 1);
  let shared = 0;
  for (const item of b) {
    const left = unmatched.get(item);
    if (!left) continue;
    unmatched.set(item, left - 1);
    shared++;
  }
  return shared;
}

/** The F1 of what two lists share, with the counts as its rationale. */
export function overlap(
  what: string,
  shared: number,
  output: readonly number[],
  expected: readonly number[],
): Measurement<number> {
  const why = `${what}: ${shared}, of ${output.length} in the output and ${expected.length} expected.`;
  return score(f1(shared, output.length, expected.length), why);
}

/** The harmonic mean of precision and recall, and 0 when nothing is shared. */
export function f1(shared: number, outputSize: number, expectedSize: number): number {
  return shared === 0 ? 0 : (2 * shared) / (outputSize + expectedSize);
}
