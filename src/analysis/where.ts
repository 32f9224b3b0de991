// `--where key=value`, for every command that takes it.

import { RefusalError } from "../evaluation/errors.ts";
import type { Json } from "../values/json.ts";
import { member } from "../values/path.ts";
import { sliceValues } from "./table/slice-column.ts";

/** By key, the values that are wanted. A sample must match every key, with any of that key's values. */
export type Where = ReadonlyMap<string, readonly string[]>;

/** Reads conditions written `key=value`. */
export function parseWhere(conditions: readonly string[]): Where {
  const where = new Map<string, string[]>();
  for (const condition of conditions) {
    const [, key, value = ""] = /^([^=]+)=(.*)$/s.exec(condition) ?? [];
    if (key === undefined) {
      throw new RefusalError(`--where takes KEY=VALUE, such as genre=horror, and was given "${condition}".`, {
        code: "bad-where",
        data: { condition },
      });
    }
    where.set(key.trim(), [...(where.get(key.trim()) ?? []), value.trim()]);
  }
  return where;
}

/**
 * Whether a sample's encoded metadata matches. Values are compared as text, and as in slices: a list matches by any
 * of its items, and a missing value is "null". A key with dots may name a nested field.
 */
export function matchesWhere(metadata: Json | undefined, where: Where): boolean {
  for (const [key, wanted] of where) {
    const values = sliceValues(metadataValue(metadata, key) ?? null);
    if (!values.some((value) => wanted.includes(String(value)))) return false;
  }
  return true;
}

/** Undefined when the metadata lacks the key. Refuse a key that no sample has: it is probably misspelt. */
export function metadataValue(metadata: Json | undefined, key: string): Json | undefined {
  const own = member(metadata, key);
  return (own === undefined ? key.split(".").reduce<unknown>(member, metadata) : own) as Json | undefined;
}
