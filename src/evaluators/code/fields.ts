import { encode } from "../../values/encode.ts";
import { canonicalText } from "../../values/hash.ts";
import { mapEntries } from "../../values/json.ts";
import { normalise } from "../normalise.ts";

export type Fields = Readonly<Record<string, unknown>>;

/** An object literal or a class instance, whose fields are all there is to compare. */
export function hasFields(value: unknown): value is Fields {
  return typeof value === "object" && value !== null && Object.prototype.toString.call(value) === "[object Object]";
}

/** The two objects under normalised keys, and every key that either has. */
export function pairFields(output: Fields, expected: Fields): [output: Fields, expected: Fields, keys: string[]] {
  const keys = Object.keys(expected);
  const outputKeys = Object.keys(output);
  if (
    keys.length === outputKeys.length &&
    keys.every((key, at) => key === outputKeys[at] || Object.hasOwn(output, key))
  )
    return [output, expected, keys];
  const [first, second] = [normaliseKeys(output), normaliseKeys(expected)];
  return [first, second, Object.keys({ ...second, ...first })];
}

function normaliseKeys(fields: Fields): Fields {
  return Object.fromEntries(Object.entries(fields).map(([key, value]) => [normalise(key), value]));
}

/** A copy with all its text normalised and its Sets and Maps in one order, for values that are compared whole. */
export function normaliseDeep(value: unknown, ignoreCase: boolean): unknown {
  const inner = (part: unknown) => normaliseDeep(part, ignoreCase);
  if (typeof value === "string") return normalise(value, ignoreCase);
  if (Array.isArray(value)) return value.map(inner);
  if (value instanceof Set) return new Set(inOrder([...value].map(inner)));
  if (value instanceof Map) return new Map(inOrder([...value].map(([key, part]) => [inner(key), inner(part)])));
  return hasFields(value) ? mapEntries(normaliseKeys(value), inner) : value;
}

function inOrder<T>(items: readonly T[]): T[] {
  return items
    .map((item) => ({ item, text: canonicalText(encode(item)) }))
    .sort((a, b) => (a.text < b.text ? -1 : Number(a.text > b.text)))
    .map(({ item }) => item);
}
