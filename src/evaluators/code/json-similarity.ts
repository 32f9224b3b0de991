import { parseListOrObject } from "../../dataset/formats/parse-json.ts";
import { type Measurement, score } from "../../evaluation/measurement.ts";
import type { AnyTrial } from "../../evaluation/trial.ts";
import { member } from "../../values/path.ts";
import { comparison, type Ignored, SHARE, type Where } from "./comparison.ts";
import { differenceText, firstDifference } from "./difference.ts";
import { editDistance, similarityOf } from "./edit-distance.ts";
import { hasFields, pairFields } from "./fields.ts";
import { expectedLike, outputLike, readAs } from "./read-as.ts";
import { wrongKind } from "./text.ts";

/**
 * Partial credit for structured output, given as a value or as JSON text. An object scores the mean over the keys
 * that either side has, an array the mean over positions, text its edit similarity, and a number
 * 1 − |a − b| / (|a| + |b|). Anything else scores 1 if equal. Two empty objects or arrays score 1.
 *
 * @example .evaluators({ invoice: jsonSimilarity() }) // { a: 1 } for { a: 1, b: 2 } scores 0.5
 */
export function jsonSimilarity<T = AnyTrial>(options: Where<T> = {}): (trial: T) => Measurement<number> | Ignored {
  return comparison(options, {
    name: "jsonSimilarity",
    metrics: { "": SHARE },
    readExpected(expected) {
      if (typeof expected !== "string" || !/^\s*[[{]/.test(expected)) return expected;
      const parsed = parseListOrObject(expected);
      if (parsed === undefined) throw wrongKind("expected", "valid JSON", expected);
      return parsed;
    },
    compare(given, wanted) {
      const output = outputLike(wanted, given);
      const expected = expectedLike(given, wanted);
      const found = firstDifference(output, expected);
      return found ? score(similarity(output, expected), differenceText(found)) : score(1);
    },
  });
}

function similarity(output: unknown, expected: unknown): number {
  if (output === expected) return 1;
  if (typeof expected === "string") {
    if (typeof output === "string") return similarityOf(editDistance(output, expected));
    const read = readAs(expected, output);
    return read === undefined ? 0 : similarity(output, read);
  }
  if (Number.isFinite(output) && Number.isFinite(expected)) return closeness(output as number, expected as number);
  if (Array.isArray(output) && Array.isArray(expected)) {
    const length = Math.max(output.length, expected.length);
    let total = 0;
    for (let at = 0; at < length; at++) total += similarity(output[at], expected[at]);
    return length === 0 ? 1 : total / length;
  }
  if (hasFields(output) && hasFields(expected)) return fieldSimilarity(...pairFields(output, expected));
  return firstDifference(output, expected) ? 0 : 1;
}

function fieldSimilarity(...[output, expected, keys]: ReturnType<typeof pairFields>): number {
  let total = 0;
  let compared = 0;
  for (const key of keys) {
    const [given, wanted] = [member(output, key), member(expected, key)];
    if (given === undefined && wanted === undefined) continue;
    total += similarity(given, wanted);
    compared++;
  }
  return compared === 0 ? 1 : total / compared;
}

function closeness(a: number, b: number): number {
  // Scaled, so that neither the difference nor the sum can overflow.
  const scale = Math.max(Math.abs(a), Math.abs(b));
  return 1 - Math.abs(a / scale - b / scale) / (Math.abs(a / scale) + Math.abs(b / scale));
}
