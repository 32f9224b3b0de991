import { parseListOrObject } from "../../dataset/formats/parse-json.ts";
import { preview } from "../../values/text.ts";
import { readAs } from "./read-as.ts";

/** What can be compared as text. */
export type Text = string | number | boolean | bigint;

/** One answer, or a list of acceptable ones. */
export type Answers = Text | readonly Text[];

/**
 * Null is the empty text. An object is an error, as "[object Object]" would be scored without complaint. A number or
 * a boolean has no spelling of its own, so it takes that of an equal `expected`, such as "4.0" or "TRUE".
 */
export function outputText(output: unknown, expected?: string): string {
  if (typeof output === "string" || output === null) return output ?? "";
  return expected !== undefined && readAs(expected, output) === output ? expected : toText(output, "output");
}

const isScalar = (value: unknown): value is Text => /^(string|number|boolean|bigint)$/.test(typeof value);

/**
 * The items of an array or Set of texts, or of a cell that holds one: `["Oslo", "Bergen"]`. Nulls are left out. A cell
 * such as `[1]` or `[0, 1]` is more likely a citation or an interval, and is no list.
 */
export function textList(value: unknown): readonly Text[] | undefined {
  const list = typeof value === "string" && /^\s*\[/.test(value) ? parseListOrObject(value) : value;
  const items = Array.isArray(list) || list instanceof Set ? [...list].filter((item) => item !== null) : undefined;
  if (!items?.every(isScalar)) return undefined;
  return list === value || items.length === 0 || items.some((item) => typeof item === "string") ? items : undefined;
}

/** The texts in `expected`: itself, or each item of a list. Undefined when there is none. */
export function expectedTexts(expected: unknown): string[] | undefined {
  const items: readonly unknown[] = Array.isArray(expected) ? expected : (textList(expected) ?? [expected]);
  const texts = items.filter((item) => item !== null).map((item) => toText(item, "expected"));
  return texts.length > 0 ? texts : undefined;
}

/** For the evaluators that score an output against its best acceptable answer. */
export interface Acceptable {
  readonly texts: readonly string[];
  /** The cell that the list was read from. */
  readonly cell: string | undefined;
}

export function readAcceptable(expected: unknown): Acceptable | undefined {
  const texts = expectedTexts(expected);
  return texts && { texts, cell: typeof expected === "string" ? expected : undefined };
}

/** The output's text beside each answer. An output that is itself a written list is compared with the whole cell. */
export function textPairs(
  output: unknown,
  { texts, cell }: Acceptable,
): (readonly [output: string, expected: string])[] {
  const answers = cell !== undefined && typeof output === "string" && textList(output) ? [cell] : texts;
  return answers.map((answer) => [outputText(output, answer), answer]);
}

/** The first of the highest scores. */
export function best<Score extends { readonly value: number }>(scores: readonly Score[]): Score {
  return scores.reduce((leader, score) => (score.value > leader.value ? score : leader));
}

export function toText(value: unknown, side: "output" | "expected"): string {
  if (isScalar(value)) return String(value);
  throw wrongKind(side, "text", value);
}

export function wrongKind(side: "output" | "expected", kind: string, value: unknown): TypeError {
  return new TypeError(
    `"${side}" must be ${kind}, and is ${preview(value)}. Say where to look with the option ${side}: (trial) => ….`,
  );
}

export const MAX_PAIRS = 1e10;

/** Aligning two texts takes time in proportion to the product of their lengths, and can't be interrupted. */
export function checkAlignable(first: number, second: number, units: string): void {
  if (first * second > MAX_PAIRS)
    throw new RangeError(
      `Texts of ${first} and ${second} ${units} are too long to align: the limit is 100,000 by 100,000. Compare a part of them, or use tokenF1().`,
    );
}
