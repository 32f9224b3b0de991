import { existsSync, statSync } from "node:fs";
import { basename, dirname, join } from "node:path";
import { RefusalError } from "../evaluation/errors.ts";
import type { RunHeader } from "../runlog/format.ts";
import { LogReader } from "../runlog/reader.ts";
import { baselinePathsOf, placesIn } from "./baselines.ts";
import { copyInCommit } from "./copies.ts";
import { commitOf } from "./git.ts";

/**
 * The file of the baseline that a finished run was compared with: the run `id` itself, or the baseline kept from it.
 * Undefined if it has been moved or replaced since. One from git is a copy that lasts as long as this process.
 */
export function locateBaseline(log: LogReader, id: string): string | undefined {
  const beside = join(dirname(log.path), `${basename(id)}.jsonl`);
  if (existsSync(beside) && idIn(beside) === id) return beside;
  for (const path of candidates(log.header)) if (idIn(path) === id) return path;
  return undefined;
}

function* candidates(header: RunHeader): Generator<string> {
  const { baseline: name = "." } = header;
  const paths = baselinePathsOf(header);
  const named = statSync(name, { throwIfNoEntry: false });
  if (named?.isFile()) yield name;
  if (named?.isDirectory()) yield* paths.flatMap((path) => placesIn(name, path)).filter((path) => existsSync(path));
  const commit = header.baseline === undefined ? undefined : commitOf(name);
  if (!commit) return;
  for (const path of paths) {
    const copy = copyInCommit(commit, path);
    if (copy !== undefined) yield copy;
  }
}

function idIn(path: string): string | undefined {
  try {
    return new LogReader(path).header.id;
  } catch (error) {
    if (error instanceof RefusalError) return undefined;
    throw error;
  }
}
