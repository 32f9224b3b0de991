import { dirname } from "node:path";
import { fileURLToPath } from "node:url";
import { type FileUse, noteFileUse, observeFiles } from "../values/observe-files.ts";
import { oxc } from "./oxc.ts";
import { MISSING, stampOf } from "./stamp.ts";

/** A file as it was when it was read. With no stamp, the process wrote it, so its changes are not the user's. */
export interface UsedFile {
  path: string;
  stamp?: string;
}

/**
 * Reports what `--watch` must watch, for the rest of this process: the files that it reads, looks for in vain, or
 * writes. Returns a function that reports those of the compiler, which doesn't use `node:fs`: tsconfig files, and
 * where a missing import could lie.
 */
export function reportUsedFiles(report: (file: UsedFile) => void): () => void {
  const reported = new Map<string, string | undefined>();
  const note = ({ path, access }: FileUse): void => {
    const stamp = access === "write" ? undefined : stampOf(path);
    if ((access === "probe" && stamp !== MISSING) || (reported.has(path) && reported.get(path) === stamp)) return;
    reported.set(path, stamp);
    report(stamp === undefined ? { path } : { path, stamp });
  };
  observeFiles((use) => {
    note(use);
    if (use.access === "write") note({ ...use, path: dirname(use.path) });
  });
  oxc().enableWatchReport();
  return () => {
    for (const url of oxc().takeWatchDependencies()) noteFileUse({ path: fileURLToPath(url), access: "read" });
  };
}
