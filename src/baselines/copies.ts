// A baseline's trials are read back when a run ends. By then its file may have been replaced, as by a git checkout,
// so it is read from a copy that lasts as long as the process.

import { constants, copyFileSync, existsSync, mkdtempSync, rmSync, statSync } from "node:fs";
import { tmpdir } from "node:os";
import { join, resolve } from "node:path";
import { shortHash } from "../values/hash.ts";
import { replaceFile } from "../values/replace-file.ts";
import { copyFromCommit } from "./git.ts";

let folder: string | undefined;

/** Where the copy of one version of a baseline goes. */
function copyPath(version: string): string {
  if (folder === undefined) {
    const made = mkdtempSync(join(tmpdir(), "plumbline-baselines-"));
    process.once("exit", () => rmSync(made, { recursive: true, force: true }));
    folder = made;
  }
  return join(folder, `${shortHash(version)}.jsonl`);
}

/** The path of a copy of this file as it is now. */
export function copyOf(path: string): string {
  const { ino, size, mtimeMs, ctimeMs } = statSync(path);
  const copy = copyPath([resolve(path), ino, size, mtimeMs, ctimeMs].join(" "));
  if (!existsSync(copy)) replaceFile(copy, (draft) => copyFileSync(path, draft, constants.COPYFILE_FICLONE));
  return copy;
}

/** The path of a copy of this file as it was in a commit. Undefined if the commit doesn't have it. */
export function copyInCommit(commit: string, path: string): string | undefined {
  const copy = copyPath(`${commit} ${resolve(path)}`);
  return existsSync(copy) || replaceFile(copy, (draft) => copyFromCommit(commit, path, draft)) ? copy : undefined;
}
