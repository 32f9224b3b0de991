// A stored value may lack a part of the original. Code that reads only its other parts still gives a true result.

import { inspect } from "node:util";
import { isPlainObject, type Json } from "./json.ts";

/** The keys that lead to a part. */
export type PartPath = readonly string[];

/** The paths of the smallest parts of an encoded value whose JSON `isLost`. A tagged value, such as a Map, is one part. */
export function lostParts(json: Json | undefined, isLost: (text: string) => boolean, path: PartPath): PartPath[] {
  if (json === undefined || !isLost(JSON.stringify(json))) return [];
  const isPlain = Array.isArray(json) || (isPlainObject(json) && !("$type" in json));
  const entries = isPlain ? Object.entries<Json>(json as Record<string, Json>) : [];
  if (!isPlain || entries.some(([key]) => isLost(key))) return [path];
  return entries.flatMap(([key, part]) => lostParts(part, isLost, [...path, key]));
}

/** Has reading the part at `path` call `onRead`, which throws. */
export function makeUnreadable(root: object, path: PartPath, onRead: () => never): void {
  const holder = path.slice(0, -1).reduce<object>((value, key) => Reflect.get(value, key), root);
  Object.defineProperty(holder, path.at(-1) as string, { get: onRead, enumerable: true, configurable: true });
  // `inspect` would print "[Getter]" and carry on.
  if (holder !== root) Object.defineProperty(holder, inspect.custom, { value: onRead, configurable: true });
}
