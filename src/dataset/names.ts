import { clip } from "../values/text.ts";

/** What two spellings of a name share: "Duration ms ", "duration_ms" and "durationMs" give the same. */
export function looseName(name: string): string {
  return name
    .trim()
    .normalize()
    .toLowerCase()
    .replace(/(?<=[^\s_-])[\s_-]+/g, "");
}

export function listNames(names: readonly string[]): string {
  return clip(names.map((name) => JSON.stringify(name)).join(", "), 300) || "none";
}

/** Assigns a property, even one named `__proto__`. */
export function put(record: Record<string, unknown>, key: string, value: unknown): void {
  if (key !== "__proto__") record[key] = value;
  else Object.defineProperty(record, key, { value, enumerable: true, writable: true, configurable: true });
}

/** Returns a function that works something out from a row's keys, again only when they aren't the last row's. */
export function fromKeys<T>(workOut: (keys: readonly string[]) => T): (row: object) => T {
  let keys: string[] = [];
  let result = workOut(keys);
  return (row) => {
    if (hasKeys(row, keys)) return result;
    keys = Object.keys(row);
    result = workOut(keys);
    return result;
  };
}

function hasKeys(row: object, keys: readonly string[]): boolean {
  let at = 0;
  for (const key in row) if (key !== keys[at++]) return false;
  return at === keys.length;
}

/** Returns a function that respells a row's keys as `names` spell them. A row that needs no change isn't copied. */
export function respeller(names: readonly string[]): (row: Record<string, unknown>) => Record<string, unknown> {
  const byLooseName = new Map(names.map((name) => [looseName(name), name]));
  const spellings = new Map(names.map((name) => [name, name]));
  const spell = (key: string): string => {
    let name = spellings.get(key);
    if (name === undefined) {
      name = byLooseName.get(looseName(key)) ?? key;
      if (spellings.size < MOST_REMEMBERED) spellings.set(key, name);
    }
    return name;
  };
  const isSpelt = fromKeys((keys) => keys.every((key) => spell(key) === key));
  return (row) => {
    if (isSpelt(row)) return row;
    const spelt = {};
    for (const key in row) {
      const name = spell(key);
      put(spelt, Object.hasOwn(row, name) || Object.hasOwn(spelt, name) ? key : name, row[key]);
    }
    return spelt;
  };
}

/** Rows of JSON may each bring keys of their own. */
const MOST_REMEMBERED = 10_000;

/**
 * A view of `row` that answers to any spelling of its keys, and adds each name asked for to `names`. It shows what a
 * schema or a `map` reads, with no knowledge of either.
 */
export function watched(row: Record<string, unknown>, names: Set<string>): Record<string, unknown> {
  const keys = new Map(Object.keys(row).map((key) => [looseName(key), key]));
  const note = (name: string | symbol): string | symbol => {
    if (typeof name !== "string" || name in Object.prototype || name === "then" || name === "toJSON") return name;
    names.add(name);
    return name in row ? name : (keys.get(looseName(name)) ?? name);
  };
  return new Proxy(row, { get: (_, name) => row[note(name) as string], has: (_, name) => note(name) in row });
}
