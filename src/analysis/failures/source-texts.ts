// A run records only the hash of each project file. Its text is looked for in the working tree, the store and git.

import { isUtf8 } from "node:buffer";
import { spawnSync } from "node:child_process";
import { readFileSync, statSync } from "node:fs";
import { basename, join } from "node:path";
import { shortHash } from "../../values/hash.ts";

const BYTE_ORDER_MARK = /^\uFEFF/;
const MAX_FILE_BYTES = 1 << 20;
const MAX_COMMITS = 30;
const GIT_TIMEOUT_MS = 5000;

/** Where else to look for an earlier version of a file. */
interface Places {
  /** Looked in before the file's history. */
  readonly commits: readonly string[];
  /** Folders of copies that are named by their hashes. */
  readonly copies: readonly string[];
}

/** The text that a file had when its hash was `hash`, if it can still be had. */
export function findSourceText(path: string, hash: string, { commits, copies }: Places): string | undefined {
  const onDisk = [path, ...copies.map((folder) => join(folder, basename(hash)))].map(readSmallFile);
  const text = textWithHash(onDisk, hash) ?? textWithHash(versionsInGit(path, commits), hash);
  return text?.replace(BYTE_ORDER_MARK, "");
}

/** The file's text, if its hash is still `hash`. */
export function textOnDisk(path: string, hash: string): string | undefined {
  return textWithHash([readSmallFile(path)], hash);
}

function textWithHash(versions: Iterable<Buffer | undefined>, hash: string): string | undefined {
  for (const bytes of versions) {
    if (!bytes || !isUtf8(bytes)) continue;
    const text = bytes.toString().replaceAll("\r\n", "\n");
    // An imported file is hashed without its byte order mark, and one that was read with it.
    if (shortHash(text) === hash || shortHash(text.replace(BYTE_ORDER_MARK, "")) === hash) return text;
  }
  return undefined;
}

function* versionsInGit(path: string, commits: readonly string[]): Generator<Buffer | undefined> {
  const inCommit = (commit: string) => git("cat-file", "blob", `${commit}:./${path}`);
  for (const commit of commits) if (/^[0-9a-f]+$/.test(commit)) yield inCommit(commit);
  // A run is often made before its change is committed, so the text may be in a later commit, or only staged.
  const history = git("--literal-pathspecs", "log", "--all", `-${MAX_COMMITS}`, "--format=%H", "--", path);
  if (!history) return;
  for (const commit of history.toString().split("\n").filter(Boolean)) yield inCommit(commit);
  yield inCommit("");
}

function readSmallFile(path: string): Buffer | undefined {
  try {
    const file = statSync(path);
    return file.isFile() && file.size <= MAX_FILE_BYTES ? readFileSync(path) : undefined;
  } catch {
    return undefined;
  }
}

function git(...args: string[]): Buffer | undefined {
  const { status, stdout } = spawnSync("git", args, { maxBuffer: MAX_FILE_BYTES, timeout: GIT_TIMEOUT_MS });
  return status === 0 ? stdout : undefined;
}
