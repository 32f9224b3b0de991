import { posix } from "node:path";
import { canonicalText } from "../../values/hash.ts";
import type { Json } from "../../values/json.ts";
import type { RunTable } from "../run-table.ts";

type Fields = Readonly<Record<string, unknown>>;

/** Whether two pieces of a header differ, whatever the order of their keys. */
export function differ(a: unknown, b: unknown): boolean {
  return canonicalText((a ?? null) as Json) !== canonicalText((b ?? null) as Json);
}

export function changedKeys(a: Fields = {}, b: Fields = {}): string[] {
  return [...new Set([...Object.keys(a), ...Object.keys(b)])].filter((key) => differ(a[key], b[key]));
}

/** Which files a run reads depends on its samples, so only a file that both have read is known to differ. */
export function changedInBoth(a: Fields = {}, b: Fields = {}): string[] {
  return Object.keys(a).filter((path) => Object.hasOwn(b, path) && a[path] !== b[path]);
}

/** The imported or read files that differ, as `b` names them. The runs may have been started in different folders. */
export function changedFiles(a: RunTable, b: RunTable): string[] {
  const [from, to] = [a, b].map(({ header }) => posix.dirname(header.file ?? "")) as [string, string];
  const fromEvalFile = (folder: string, hashes: Fields = {}): Fields =>
    Object.fromEntries(Object.entries(hashes).map(([path, hash]) => [posix.relative(folder, path), hash]));
  const [before, after] = [a.header.source, b.header.source];
  const imported = before && after ? changedKeys(fromEvalFile(from, before), fromEvalFile(to, after)) : [];
  const read = changedInBoth(fromEvalFile(from, a.files.hashes()), fromEvalFile(to, b.files.hashes()));
  return [...new Set([...imported, ...read])].map((path) => posix.join(to, path));
}
