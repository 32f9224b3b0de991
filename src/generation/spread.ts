import type { Sample } from "../evaluation/sample.ts";
import { percentileOfSorted, sorted } from "../stats/describe.ts";
import { lowerThanRest } from "../stats/lower-than-rest.ts";
import { shuffle } from "../stats/random.ts";
import { mean } from "../stats/sum.ts";
import { isPlainObject } from "../values/json.ts";
import { clip } from "../values/text.ts";
import { overlap, textOf, wordingOf } from "./duplicates/wording.ts";
import type { Audit, BatchCounts, ExpectedSpread } from "./generation.ts";

/** Fewer samples than this say little about a generator. */
export const ENOUGH_SAMPLES = 20;
const MAX_PAIRS = 500;
const MAX_FIELDS = 10;
const COMMONEST = 5;
/** A fall in variety is reported when it is at least this large, and this unlikely by chance. */
const DECLINE = { least: 0.05, pValue: 0.01 };

/** How often each text occurs, the commonest first. */
export function tally(texts: readonly string[]): BatchCounts[] {
  const counts = new Map<string, number>();
  for (const text of texts) counts.set(text, (counts.get(text) ?? 0) + 1);
  return Array.from(counts, ([value, count]) => ({ value, count })).sort((a, b) => b.count - a.count);
}

export function commonest(tallies: readonly BatchCounts[]): BatchCounts[] {
  return tallies.slice(0, COMMONEST).map(({ value, count }) => ({ value: clip(value, 200), count }));
}

export function lengthsOf(samples: readonly Sample[]): Audit["lengths"] {
  if (samples.length === 0) return null;
  const lengths = sorted(samples.map(({ input }) => textOf(input).length));
  const at = (percentile: number): number => Math.round(percentileOfSorted(lengths, percentile) as number);
  return { min: at(0), p10: at(10), median: at(50), p90: at(90), max: at(100) };
}

export function expectedOf(samples: readonly Sample[]): ExpectedSpread[] {
  const byField = new Map<string, string[]>();
  for (const { expected } of samples) {
    const fields = isPlainObject(expected) ? Object.entries(expected) : [[undefined, expected] as const];
    for (const [key, value] of fields) {
      const field = key === undefined ? "expected" : `expected.${key}`;
      if (value === undefined) continue;
      if (!byField.has(field) && byField.size < MAX_FIELDS) byField.set(field, []);
      for (const item of [value].flat()) byField.get(field)?.push(textOf(item));
    }
  }
  return Array.from(byField, ([field, values]) => {
    const tallies = tally(values);
    return { field, values: values.length, distinct: tallies.length, commonest: commonest(tallies) };
  });
}

/** Compares random pairs within each half. No input is in two pairs, so a permutation test applies. */
export function varietyOf(samples: readonly Sample[]): Audit["variety"] {
  if (samples.length < ENOUGH_SAMPLES) return null;
  const half = samples.length >> 1;
  const [first, second] = [distances(samples.slice(0, half)), distances(samples.slice(half))];
  const [earlier, later] = [mean(first) as number, mean(second) as number];
  const [pValue] = lowerThanRest([...first, ...second], [second]);
  return { earlier, later, declined: earlier - later >= DECLINE.least && (pValue ?? 1) < DECLINE.pValue };
}

function distances(samples: readonly Sample[]): number[] {
  const wordings = shuffle(samples, "variety")
    .slice(0, 2 * MAX_PAIRS)
    .map(({ input }) => wordingOf(input));
  return Array.from(
    { length: wordings.length >> 1 },
    (_, pair) => 1 - overlap(wordings[2 * pair] as string, wordings[2 * pair + 1] as string),
  );
}
