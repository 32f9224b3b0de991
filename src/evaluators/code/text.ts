import { preview } from "../../values/text.ts";
import { normalForm } from "../normal-form.ts";
import { readAs } from "./read-as.ts";

/** What can be compared as text. */
export type Text = string | number | boolean | bigint;

/** Text with none of these is already normalised, and has one UTF-16 unit for each code point. */
export const BEYOND_LATIN = /[\u0300-\uffff]/;

/** NFC, so that "é" is the same whether it was typed as one code point or two. */
export function normalise(text: string, ignoreCase = false): string {
  // By way of upper case, which makes "ß" and "ss" the same. Only sigma's lower case depends on its place in a word.
  const folded = ignoreCase ? text.toUpperCase().toLowerCase().replaceAll("ς", "σ") : text;
  return BEYOND_LATIN.test(folded) ? normalForm(folded, "NFC") : folded;
}

/**
 * Null is the empty text. An object is an error, as "[object Object]" would be scored without complaint. A number or
 * a boolean has no spelling of its own, so it takes that of an equal `expected`, such as "4.0" or "TRUE".
 */
export function outputText(output: unknown, expected?: string): string {
  if (typeof output === "string" || output === null) return output ?? "";
  return expected !== undefined && readAs(expected, output) === output ? expected : toText(output, "output");
}

export function expectedText(expected: unknown): string | undefined {
  return expected === null ? undefined : toText(expected, "expected");
}

function toText(value: unknown, side: "output" | "expected"): string {
  if (typeof value === "string") return value;
  if (typeof value === "number" || typeof value === "boolean" || typeof value === "bigint") return String(value);
  throw wrongKind(side, "text", value);
}

export function wrongKind(side: "output" | "expected", kind: string, value: unknown): TypeError {
  return new TypeError(
    `"${side}" must be ${kind}, and is ${preview(value)}. Say where to look with the option ${side}: (trial) => ….`,
  );
}

/** How many UTF-16 units two texts share at their start. */
export function sharedStart(a: string, b: string): number {
  const most = Math.min(a.length, b.length);
  let at = 0;
  while (at < most && a.charCodeAt(at) === b.charCodeAt(at)) at++;
  return at;
}

export const MOST_PAIRS = 1e10;

/** Aligning two texts takes time in proportion to the product of their lengths, and can't be interrupted. */
export function checkAlignable(first: number, second: number, units: string): void {
  if (first * second > MOST_PAIRS)
    throw new RangeError(
      `Texts of ${first} and ${second} ${units} are too long to align: the limit is 100,000 by 100,000. Compare a part of them, or use tokenF1().`,
    );
}
