import { randomBytes } from "node:crypto";
import { mkdirSync, renameSync, rmSync } from "node:fs";
import { dirname } from "node:path";

/**
 * Has `write` make a draft, which then takes the place of `path` in one step, so that no reader and no crash finds half
 * a file. If `write` throws or returns false, `path` is left as it was. Says whether it was replaced.
 */
export function replaceFile(path: string, write: (draft: string) => unknown): boolean {
  const draft = `${path}.${randomBytes(6).toString("hex")}.tmp`;
  mkdirSync(dirname(path), { recursive: true });
  try {
    const isWanted = write(draft) !== false;
    if (isWanted) renameSync(draft, path);
    return isWanted;
  } finally {
    rmSync(draft, { force: true });
  }
}
