// The reasons for which a rewrite is never run.

import { isDistinctive, wording } from "../evaluators/judge/quotation.ts";
import { clip } from "../values/text.ts";
import type { Settings } from "./optimization.ts";

/** {{name}}, {% tag %}, {name}, ${name}, $name, %(name)s, %s, <<name>> and [[name]]. */
const PLACEHOLDER =
  /\{\{[^{}\n]{1,200}\}\}|\{%[^{}\n]{1,200}%\}|\$?\{[\p{L}\w.-]{1,200}\}|\$[A-Za-z_]\w*|%\(\w+\)s|%[sd]\b|<<\w+>>|\[\[\w+\]\]/gu;
/** A longer text is quoted by any run of this many of its words. */
const QUOTED_WORDS = 8;
/** A shorter text, such as "card declined", may be the name of a topic. */
const MIN_WORDS = 3;
/** Words that this many samples have are a template or a stock answer, and give away no one sample. */
const MIN_SHARED = 3;

/** The first placeholder of the start's settings that the same setting of the candidate lacks. */
export function droppedPlaceholder(start: Settings, candidate: Settings): string | undefined {
  const unspaced = (placeholder: string): string => placeholder.replace(/\s/g, "");
  for (const [name, text] of Object.entries(start)) {
    const kept = new Set(candidate[name]?.match(PLACEHOLDER)?.map(unspaced));
    const dropped = text.match(PLACEHOLDER)?.find((placeholder) => !kept.has(unspaced(placeholder)));
    if (dropped) return dropped;
  }
  return undefined;
}

/** A sample's input, expected value and recorded output. */
export type SampleTexts = readonly unknown[];

/**
 * Words that the candidate has copied from one of the `shown` samples, whatever their case and punctuation. Those that
 * its parent had already don't count. `all` gives every sample of the search.
 */
export function quotation(
  { parent, candidate }: { parent: Settings; candidate: Settings },
  shown: readonly SampleTexts[],
  all: () => Iterable<SampleTexts>,
): string | undefined {
  const [before, after] = [wording(Object.values(parent)), wording(Object.values(candidate))];
  const phrases = new Set(shown.flat().flatMap(textsIn).flatMap(phrasesOf));
  const copied = [...phrases].filter((phrase) => after.includes(phrase) && !before.includes(phrase));
  if (copied.length === 0) return undefined;
  // Copies of one sample count once.
  const samples = [...new Set(Array.from(all(), wording))];
  const quoted = copied.find((phrase) => samples.filter((sample) => sample.includes(phrase)).length < MIN_SHARED);
  return quoted && clip(quoted.trim(), 80);
}

/** A value as a whole, and each text in it. */
function textsIn(value: unknown): unknown[] {
  if (typeof value !== "object" || value === null || ArrayBuffer.isView(value))
    return typeof value === "string" ? [value] : [];
  return [value, ...Object.values(value).flatMap(textsIn)];
}

function phrasesOf(value: unknown): string[] {
  const text = wording(value);
  const words = text.trim().split(" ");
  if (words.length <= QUOTED_WORDS) return words.length >= MIN_WORDS || isDistinctive(text) ? [text] : [];
  return words.slice(QUOTED_WORDS - 1).map((_, at) => ` ${words.slice(at, at + QUOTED_WORDS).join(" ")} `);
}
