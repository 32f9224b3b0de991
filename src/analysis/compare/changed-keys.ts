import { posix } from "node:path";
import type { RunHeader } from "../../runlog/format.ts";
import { canonicalText } from "../../values/hash.ts";
import type { Json } from "../../values/json.ts";

type Fields = Readonly<Record<string, unknown>>;

/** Whether two pieces of a header differ, whatever the order of their keys. */
export function differ(a: unknown, b: unknown): boolean {
  return canonicalText((a ?? null) as Json) !== canonicalText((b ?? null) as Json);
}

export function changedKeys(a: Fields = {}, b: Fields = {}): string[] {
  return [...new Set([...Object.keys(a), ...Object.keys(b)])].filter((key) => differ(a[key], b[key]));
}

/** The source files that differ, as `b` names them. The runs may have been started in different folders. */
export function changedFiles(a: RunHeader, b: RunHeader): string[] {
  const [from, to] = [a, b].map(({ file = "" }) => posix.dirname(file)) as [string, string];
  const fromEvalFile = ({ source = {} }: RunHeader, folder: string): Fields =>
    Object.fromEntries(Object.entries(source).map(([path, hash]) => [posix.relative(folder, path), hash]));
  return changedKeys(fromEvalFile(a, from), fromEvalFile(b, to)).map((path) => posix.join(to, path));
}
