// A changed prompt may be a variant's setting, a run's `info` or a project file.

import { posix } from "node:path";
import type { TextDiff } from "../../runlog/comparison.ts";
import type { RunHeader } from "../../runlog/format.ts";
import type { Json } from "../../values/json.ts";
import { member } from "../../values/path.ts";
import { kindOfName } from "../../values/secrets/credentials.ts";
import { changedFiles } from "../compare/changed-keys.ts";
import type { RunTable } from "../run-table.ts";
import { copiesFolder, fileHashesOf, isProseFile } from "./prompt-copies.ts";
import { findSourceText } from "./source-texts.ts";
import { diffTexts } from "./text-diff.ts";

/** Shorter texts are shown whole, one beside the other. */
const MIN_DIFFED_LENGTH = 40;
const MAX_DIFFS = 5;
const ENV_FILE = /(?:^|\/)\.env[^/]*$|\.env$/i;
const DATA_FILE = /\.(?:jsonl|ndjson|csv|tsv|xlsx|parquet)$/i;

/** Such as `.env.local`, `secrets/db.yaml` or `api-key.txt`. */
const holdsCredentials = (path: string): boolean =>
  ENV_FILE.test(path) || path.split(/[/.]/).some((name) => kindOfName(name) === "secret");

/** A diff of each long text that differs between two settings, however deep in them it lies. */
export function valueDiffs(name: string, before: Json | undefined, after: Json | undefined): TextDiff[] {
  if (typeof before === "string" && typeof after === "string") {
    const isLong = [before, after].some((text) => text.length > MIN_DIFFED_LENGTH || text.includes("\n"));
    const isFunction = /^\[function .*\]$/.test(after);
    return before !== after && isLong && !isFunction ? [diffTexts(name, before, after) ?? []].flat() : [];
  }
  if (typeof after !== "object" || after === null || "$type" in after) return [];
  return Object.entries(after)
    .flatMap(([key, part]) => valueDiffs(`${name}.${key}`, member(before, key) as Json | undefined, part))
    .slice(0, MAX_DIFFS);
}

/** A diff of each changed project file whose two texts can be had, prose first. Never of credentials or a table. */
export function sourceDiffs(earlier: RunTable, later: RunTable): TextDiff[] {
  const [before, after] = [earlier.header, later.header];
  // Any file may have samples written in it, so with a holdout only changed lines show, and only if no sample changed.
  const hasHoldout = before.holdout !== undefined || after.holdout !== undefined;
  if (hasHoldout && before.dataset.fingerprint !== after.dataset.fingerprint) return [];
  const commits = [...new Set([before, after].flatMap(({ git }) => git?.commit ?? []))];
  const places = { commits, copies: [earlier, later].map(copiesFolder) };
  const folderOf = ({ file = "" }: RunHeader): string => posix.dirname(file);
  const [hashesBefore, hashesAfter] = [earlier, later].map(fileHashesOf);
  return changedFiles(earlier, later)
    .filter((path) => !holdsCredentials(path) && !DATA_FILE.test(path))
    .sort((a, b) => Number(isProseFile(b)) - Number(isProseFile(a)))
    .slice(0, MAX_DIFFS)
    .flatMap((path) => {
      const earlierPath = posix.join(folderOf(before), posix.relative(folderOf(after), path));
      const [fromHash, toHash] = [hashesBefore?.[earlierPath], hashesAfter?.[path]];
      if (fromHash === undefined || toHash === undefined) return [];
      const from = findSourceText(path, fromHash, places);
      const to = from === undefined ? undefined : findSourceText(path, toHash, places);
      return from === undefined || to === undefined ? [] : (diffTexts(path, from, to, hasHoldout ? 0 : 1) ?? []);
    });
}
