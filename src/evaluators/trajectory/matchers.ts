import { type Rule, rules } from "../../evaluation/check-options.ts";
import { isPlainObject, type Json } from "../../values/json.ts";
import { member } from "../../values/path.ts";
import { clip } from "../../values/text.ts";
import { visible } from "../code/show.ts";
import { compilePattern, normalise, patternTest } from "../normalise.ts";
import type { Matchers } from "./expectation.ts";

export interface Matcher<Operand = never> {
  /** What may be written after the matcher's name. */
  readonly takes: Rule;
  /** Throws a SyntaxError if the operand can't be compiled. */
  readonly test: (operand: Operand) => (value: unknown) => boolean;
  /** Completes "expected …". */
  readonly wants: (operand: Operand) => string;
}

type OpenRange = readonly [min: number | null, max: number | null];

export const show = (value: unknown): string => visible(clip(JSON.stringify(value) ?? "absent", 80));

const onText = (words: string, holds: (text: string, operand: string) => boolean): Matcher<string> => ({
  takes: ["text", (operand) => typeof operand === "string"],
  test: (operand) => (value) => typeof value === "string" && holds(normalise(value), normalise(operand)),
  wants: (operand) => `text that ${words} ${show(operand)}`,
});

/** Each is asked only about an argument that is present. */
export const MATCHERS: Readonly<Record<keyof Matchers, Matcher>> = {
  exact: {
    takes: ["a JSON value", isJson],
    test: (operand: Json) => (value) => sameJson(operand, value),
    wants: show,
  },
  keyOnly: { takes: ["true", (operand) => operand === true], test: () => () => true, wants: () => "any value" },
  oneOf: {
    takes: ["an array of one or more JSON values", (list) => Array.isArray(list) && list.length > 0 && isJson(list)],
    test: (options: Json[]) => (value) => options.some((option) => sameJson(option, value)),
    wants: (options: Json[]) => `one of ${show(options)}`,
  },
  range: {
    takes: ["[min, max], with min no more than max and null for one open end", isRange],
    test:
      ([min, max]: OpenRange) =>
      (value) =>
        typeof value === "number" && value >= (min ?? value) && value <= (max ?? value),
    wants: ([min, max]: OpenRange) =>
      `a number ${min === null ? `of at most ${max}` : max === null ? `of at least ${min}` : `from ${min} to ${max}`}`,
  },
  pattern: {
    takes: ['a regular expression written as text, such as "^bk-[0-9]+$"', (operand) => typeof operand === "string"],
    test: (source: string) => {
      const matches = patternTest(compilePattern(source.replace(/^\(\?i\)/, ""), source.startsWith("(?i)") ? "i" : ""));
      return (value) => typeof value === "string" && matches(value);
    },
    wants: (source: string) => `text that matches /${clip(source, 80)}/`,
  },
  contains: onText("contains", (text, part) => text.includes(part)),
  hasPrefix: onText("starts with", (text, prefix) => text.startsWith(prefix)),
  hasSuffix: onText("ends with", (text, suffix) => text.endsWith(suffix)),
  // Code can only tell that the value is there. A model judges the rest.
  naturalLanguage: { takes: rules.text, test: () => () => true, wants: (criterion) => `what meets ${show(criterion)}` },
};

function isRange(range: unknown): boolean {
  if (!Array.isArray(range) || range.length !== 2) return false;
  const ends = range.filter((end) => end !== null);
  return ends.length > 0 && ends.every(Number.isFinite) && ends[0] <= ends.at(-1);
}

function isJson(value: unknown): boolean {
  if (Array.isArray(value)) return value.every(isJson);
  if (isPlainObject(value)) return Object.values(value).every(isJson);
  return value === null || typeof value === "string" || typeof value === "boolean" || Number.isFinite(value);
}

/** Unlike `isDeepStrictEqual`, this takes 0 and -0 for the same number, normalises text and ignores prototypes. */
export function sameJson(a: unknown, b: unknown): boolean {
  if (typeof a === "string" && typeof b === "string") return a === b || normalise(a) === normalise(b);
  if (typeof a !== "object" || typeof b !== "object" || a === null || b === null) return a === b;
  const keys = Object.keys(a);
  return (
    Array.isArray(a) === Array.isArray(b) &&
    keys.length === Object.keys(b).length &&
    keys.every((key) => sameJson(member(a, key), member(b, key)))
  );
}
