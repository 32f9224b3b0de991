import { parseListOrObject } from "../../dataset/formats/parse-json.ts";
import { encode } from "../../values/encode.ts";
import { canonicalText } from "../../values/hash.ts";
import { preview } from "../../values/text.ts";
import { normalise } from "../normalise.ts";
import { normaliseDeep } from "./fields.ts";
import { wrongKind } from "./text.ts";

export type Items = readonly unknown[] | ReadonlySet<unknown> | string | number;

/** The items of an array, a Set or a cell that holds a list. One value alone is one item, unless it looks like a joined list. */
export function itemsOf(value: unknown, side: "output" | "expected"): readonly unknown[] {
  if (Array.isArray(value)) return value;
  if (value instanceof Set) return [...value];
  if (value === null) return [];
  if (typeof value === "number" || typeof value === "bigint") return [value];
  if (typeof value !== "string") throw wrongKind(side, "an array", value);
  const text = value.trim();
  const parsed = parseListOrObject(text);
  if (Array.isArray(parsed)) return parsed;
  if (!/[,;|\n[]/.test(text)) return text === "" ? [] : [text];
  throw new TypeError(
    `"${side}" is the text ${preview(value)}, which may be one item or several. Make it an array, for example with ${side}: ({ ${side} }) => ${side}.split(",").`,
  );
}

/** What makes two items the same. The number 7 and the text "7" are. */
export function itemKey(item: unknown, ignoreCase = false): string {
  if (typeof item === "object") return canonicalText(encode(normaliseDeep(item, ignoreCase)));
  if (item === undefined)
    throw new TypeError("An item of the list is undefined. Check the field that it is read from.");
  return normalise(String(item), ignoreCase).trim();
}

/** Whole documents can never equal their ids, so that would score 0 whatever was found. */
export function checkSameKind(output: readonly unknown[], expected: readonly unknown[]): void {
  const isObject = (item: unknown) => typeof item === "object" && item !== null;
  if (output.length > 0 && output.every(isObject) && expected.length > 0 && !expected.some(isObject))
    throw wrongKind("output", `a list of values like the expected ${preview(expected[0])}`, output);
  if (expected.length > 0 && expected.every(isObject) && output.length > 0 && !output.some(isObject))
    throw wrongKind("expected", `a list of values like the output's ${preview(output[0])}`, expected);
}
