import type { OutputRecord, TrialRecord } from "../runlog/format.ts";
import type { FileHashes, FilesRead, FileUpdates } from "../values/files-read.ts";

/**
 * Makes a function that adds to each record the project files read since the last trial, besides those that the log
 * has. So a log names every file that its stored outputs rest on, wherever they were made and however it ended.
 */
export function withFilesRead(files: FilesRead | undefined, logged: FileHashes = {}) {
  const updates = files?.follow();
  const known = new Map(Object.entries(logged));
  let pending: FileUpdates | undefined;
  return <R extends TrialRecord | OutputRecord>(record: R): R => {
    for (const [path, hash] of Object.entries(updates?.() ?? {})) {
      if ((known.get(path) ?? null) === hash) continue;
      pending ??= {};
      pending[path] = hash;
      if (hash === null) known.delete(path);
      else known.set(path, hash);
    }
    const added = pending ? { ...record, files: { ...record.files, ...pending } } : record;
    // A worker's output may never reach the log, so the next trial's line repeats what it said.
    if (record.type === "trial") pending = undefined;
    return added;
  };
}
