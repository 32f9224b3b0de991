// A run records only the hash of each project file. Its text is looked for in the working tree and in git.

import { isUtf8 } from "node:buffer";
import { spawnSync } from "node:child_process";
import { readFileSync, statSync } from "node:fs";
import { shortHash } from "../../values/hash.ts";

const MAX_FILE_BYTES = 1 << 20;
const MAX_COMMITS = 30;
const GIT_TIMEOUT_MS = 5000;

/** The text that a file had when its hash was `hash`, if it can still be had. `commits` are looked in first. */
export function findSourceText(path: string, hash: string, commits: readonly string[]): string | undefined {
  for (const bytes of versionsOf(path, commits)) {
    if (!bytes || !isUtf8(bytes)) continue;
    const whole = bytes.toString().replaceAll("\r\n", "\n");
    // An imported file is hashed without its byte order mark, and one that was read with it.
    const text = whole.replace(/^\uFEFF/, "");
    if (shortHash(text) === hash || shortHash(whole) === hash) return text;
  }
  return undefined;
}

function* versionsOf(path: string, commits: readonly string[]): Generator<Buffer | undefined> {
  yield inWorkingTree(path);
  const inCommit = (commit: string) => git("cat-file", "blob", `${commit}:./${path}`);
  for (const commit of commits) if (/^[0-9a-f]+$/.test(commit)) yield inCommit(commit);
  // A run is often made before its change is committed, so the text may be in a later commit, or only staged.
  const history = git("--literal-pathspecs", "log", "--all", `-${MAX_COMMITS}`, "--format=%H", "--", path);
  if (!history) return;
  for (const commit of history.toString().split("\n").filter(Boolean)) yield inCommit(commit);
  yield inCommit("");
}

function inWorkingTree(path: string): Buffer | undefined {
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
