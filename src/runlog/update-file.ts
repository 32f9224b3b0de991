import { existsSync, mkdirSync, readFileSync, realpathSync, rmSync, statSync, writeFileSync } from "node:fs";
import { dirname } from "node:path";
import { replaceFile } from "../values/replace-file.ts";
import { writeFailure } from "./writer.ts";

/** An update takes milliseconds, so a lock this old was left by a process that died. */
const ABANDONED_MS = 10_000;

/**
 * Replaces a file by what `change` makes of it, or leaves it if that is undefined. Processes take turns, and a crash
 * leaves the old file or the new one. `change` gets undefined when there is no file yet.
 */
export function updateFile(path: string, change: (bytes: Buffer | undefined) => string | undefined): void {
  const target = existsSync(path) ? realpathSync(path) : path;
  const lock = `${target}.lock`;
  writing(path, () => waitFor(lock));
  try {
    const text = change(existsSync(target) ? readFileSync(target) : undefined);
    if (text === undefined) return;
    writing(path, () => replaceFile(target, (draft) => writeFileSync(draft, text, { flush: true })));
  } finally {
    rmSync(lock, { force: true });
  }
}

function waitFor(lock: string): void {
  mkdirSync(dirname(lock), { recursive: true });
  for (;;) {
    try {
      writeFileSync(lock, "", { flag: "wx" });
      return;
    } catch (error) {
      if ((error as NodeJS.ErrnoException).code !== "EEXIST") throw error;
    }
    const taken = statSync(lock, { throwIfNoEntry: false })?.mtimeMs ?? Date.now();
    if (Math.abs(Date.now() - taken) > ABANDONED_MS) rmSync(lock, { force: true });
    else Atomics.wait(new Int32Array(new SharedArrayBuffer(4)), 0, 0, 3);
  }
}

function writing(path: string, write: () => void): void {
  try {
    write();
  } catch (error) {
    throw writeFailure(path, error);
  }
}
