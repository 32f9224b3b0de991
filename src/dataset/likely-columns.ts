// The names that public datasets and other tools give to a sample's fields. They never decide how a file is read.
import { distance } from "fastest-levenshtein";
import { looseName } from "./names.ts";

/** Patterns of loose names, the likeliest first. */
const LIKELY_NAMES = {
  input: [
    /^(question|prompt|query|instruction|problem|userinput|inputs|q)$/,
    /^(user|input)?(question|prompt|query|text|sentence|message|request|task|document|article)(text)?$/,
  ],
  expected: [
    /^(expected(output|answer|result|response|value)?s?|ideals?(answer|output|response)?|groundtruths?(answer)?)$/,
    /^(best|correct|gold(en)?|reference|true|final|target)(answer|output|response|label)$/,
    /^((correct|gold|reference)?answers?|answerkey|gold|references?|targets?|label|(canonical)?solution|a)$/,
  ],
};

/** The column among `names` that most likely holds a sample's `field`. */
export function likelyColumn(field: keyof typeof LIKELY_NAMES, names: readonly string[]): string | undefined {
  // Beside "B", the column "A" is a choice and not the answer.
  const candidates = names.some((name) => looseName(name) === "b") ? names.filter((name) => name.length > 1) : names;
  const loose = candidates.map((name) => looseName(name).replace(/^_+/, ""));
  return LIKELY_NAMES[field]
    .map((pattern) => candidates[loose.findIndex((name) => pattern.test(name))])
    .find((name) => name !== undefined);
}

const MIN_TYPO_LENGTH = 5;

/** The one among `names` that `name` was probably meant to be: the same in another style, or one typing slip away. */
export function likelyTwin(name: string, names: readonly string[]): string | undefined {
  const wanted = looseName(name);
  const restyled = names.find((other) => looseName(other) === wanted);
  if (restyled !== undefined || wanted.length < MIN_TYPO_LENGTH) return restyled;
  const letters = (word: string): string => [...word].sort().join("");
  // "answer2" isn't a slip for "answer1", nor "optionE" for "optionD".
  const isSibling = (other: string): boolean =>
    /\d/.test(wanted + other) || (other.length === wanted.length && other.slice(0, -1) === wanted.slice(0, -1));
  const isSlip = (other: string): boolean =>
    !isSibling(other) && distance(wanted, other) <= (letters(wanted) === letters(other) ? 2 : 1);
  const [twin, another] = names.filter((other) => isSlip(looseName(other)));
  return another === undefined ? twin : undefined;
}

const NEVER_INPUT = /^(id|output|metadata|labels(\..*)?|#|column \d+)$/i;

/**
 * A `map` for a row with no "input", if any column could be that. Where no name is telling, the input is the column
 * with the longest value.
 */
export function suggestedMap(row: Readonly<Record<string, unknown>>): string | undefined {
  const names = Object.keys(row);
  const expected = likelyColumn("expected", names);
  const others = names.filter((name) => name !== expected && !NEVER_INPUT.test(name));
  const length = (name: string): number => (typeof row[name] === "string" ? row[name].length : 0);
  const input = likelyColumn("input", others) ?? others.toSorted((a, b) => length(b) - length(a))[0];
  if (input === undefined) return undefined;
  const read = (name: string): string =>
    /^[a-z_$][\w$]*$/i.test(name) ? `row.${name}` : `row[${JSON.stringify(name)}]`;
  return `{ map: (row) => ({ input: ${read(input)}${expected ? `, expected: ${read(expected)}` : ""} }) }`;
}
