import { existsSync } from "node:fs";
import { dirname, extname, relative, sep } from "node:path";
import { RefusalError } from "../evaluation/errors.ts";
import type { SampleFile, SampleRow } from "../evaluation/sample.ts";
import { count } from "../values/text.ts";
import { absolutePath, checkReadable, shownPath } from "./paths.ts";

/** Each may be a glob. */
export type Paths = string | URL | readonly (string | URL)[];

const MAX_LISTED_ROWS = 20;
const POSITIONS_PER_FILE = 2 ** 36;

/** The position in a dataset of a row that has this position in the file at this index. */
export const positionIn = (file: number, position: number): number => file * POSITIONS_PER_FILE + position;

/** A dataset of the files that `paths` name when it is read. `read` gives their rows. */
export function sampleFiles<S>(
  who: string,
  paths: Paths,
  read: (files: readonly string[]) => AsyncIterable<readonly SampleRow<S>[]>,
): SampleFile<S> {
  const patterns = (Array.isArray(paths) && paths.length > 0 ? paths : [paths]).map((path) => absolutePath(who, path));
  let files = patterns;
  const samples: SampleFile<S> = {
    get path() {
      return files[0] as string;
    },
    place(position) {
      const path = files[Math.floor(position / POSITIONS_PER_FILE)] as string;
      const separator = extname(path).toLowerCase() === ".parquet" ? ", row " : ":";
      return shownPath(path) + separator + (position % POSITIONS_PER_FILE);
    },
    async *rows({ evalFile } = {}) {
      files = await findFiles(patterns, evalFile);
      yield* read(files);
    },
    [Symbol.asyncIterator]: () =>
      goodSamples(samples, () => (files.length === 1 ? shownPath(samples.path) : "The dataset")),
  };
  return samples;
}

/** Each file once, in the order given and then by name. A pattern that matches nothing is refused. */
async function findFiles(patterns: readonly string[], evalFile: string | undefined): Promise<string[]> {
  const files: string[] = [];
  for (const pattern of patterns) {
    const matches = existsSync(pattern) ? [] : await filesMatching(pattern);
    files.push(...(matches.length > 0 ? matches.sort() : [pattern]));
  }
  for (const file of files) await checkReadable(file, evalFile);
  return [...new Set(files)];
}

/** Only the part past the last folder that exists is a glob, so that a folder may be named "app (old)". */
async function filesMatching(pattern: string): Promise<string[]> {
  const { glob } = await import("tinyglobby");
  let cwd = dirname(pattern);
  while (!existsSync(cwd) && cwd !== dirname(cwd)) cwd = dirname(cwd);
  return glob(relative(cwd, pattern).replaceAll(sep, "/"), { cwd, absolute: true });
}

/** Stops yielding at the first bad row, and reads on only to list the others. */
async function* goodSamples<S>(file: SampleFile<S>, name: () => string): AsyncGenerator<S> {
  const listed: string[] = [];
  let bad = 0;
  try {
    for await (const batch of file.rows())
      for (const row of batch) {
        if ("problem" in row && ++bad <= MAX_LISTED_ROWS) listed.push(`${file.place(row.position)}: ${row.problem}`);
        if ("sample" in row && bad === 0) yield row.sample;
      }
  } catch (error) {
    if (bad === 0 || !(error instanceof RefusalError)) throw error;
    if (++bad <= MAX_LISTED_ROWS) listed.push(error.message);
  }
  if (bad > MAX_LISTED_ROWS) listed.push(`and ${count(bad - MAX_LISTED_ROWS, "more row")}`);
  if (bad > 0)
    throw new RefusalError([`${name()} has ${count(bad, "bad row")}:`, ...listed].join("\n  "), {
      code: "bad-rows",
      data: { path: file.path, count: bad },
    });
}
