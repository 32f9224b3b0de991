import { isPlainObject } from "../values/json.ts";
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

/** Caches a function of a row's keys for as long as successive rows have the same keys. */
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

/** Returns a function that respells a row's keys as `names` spell them. Any other value passes through. */
export function respeller(names: readonly string[]): <Row>(row: Row) => Row {
  const byLooseName = new Map(names.map((name) => [looseName(name), name]));
  const spellings = new Map(names.map((name) => [name, name]));
  const spell = (key: string): string => {
    let name = spellings.get(key);
    if (name === undefined) {
      name = byLooseName.get(looseName(key)) ?? key;
      if (spellings.size < MAX_CACHED_SPELLINGS) spellings.set(key, name);
    }
    return name;
  };
  const isSpelt = fromKeys((keys) => keys.every((key) => spell(key) === key));
  return <Row>(row: Row) => {
    if (!isPlainObject(row) || isSpelt(row)) return row;
    const spelt = {};
    for (const key in row) {
      const name = spell(key);
      put(spelt, Object.hasOwn(row, name) || Object.hasOwn(spelt, name) ? key : name, row[key]);
    }
    return spelt as Row;
  };
}

/** Rows of JSON may each bring keys of their own. */
const MAX_CACHED_SPELLINGS = 10_000;
