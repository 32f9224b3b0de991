import { existsSync, mkdirSync, readFileSync, realpathSync, writeFileSync } from "node:fs";
import { dirname } from "node:path";
import { replaceFile } from "../values/replace-file.ts";
import { lock } from "./lock.ts";
import { writeFailure } from "./writer.ts";

/** An update takes milliseconds, so this allows for many that are waiting their turn. */
const MAX_WAIT_MS = 10_000;

/**
 * Replaces a file by what `change` makes of it, or leaves it if that is undefined. Processes take turns, and a crash
 * leaves the old file or the new one. `change` gets undefined when there is no file yet.
 */
export function updateFile(path: string, change: (bytes: Buffer | undefined) => string | undefined): void {
  const target = existsSync(path) ? realpathSync(path) : path;
  const unlock = writing(path, () => {
    mkdirSync(dirname(target), { recursive: true });
    return lock(target, MAX_WAIT_MS);
  });
  try {
    const text = change(existsSync(target) ? readFileSync(target) : undefined);
    if (text === undefined) return;
    writing(path, () => replaceFile(target, (draft) => writeFileSync(draft, text, { flush: true })));
  } finally {
    unlock();
  }
}

function writing<T>(path: string, write: () => T): T {
  try {
    return write();
  } catch (error) {
    throw writeFailure(path, error);
  }
}
