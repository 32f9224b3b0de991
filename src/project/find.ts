import { existsSync, statSync } from "node:fs";
import { resolve, sep } from "node:path";
import { RefusalError } from "../evaluation/errors.ts";

const EVAL_FILES = "**/*.eval.{ts,tsx,mts,js,mjs}";
/** Installed packages and build output, unless a pattern names the folder. "build" and "out" may hold source too. */
const SKIPPED = { node_modules: "**", dist: "**", build: "**/*.{js,mjs}", out: "**/*.{js,mjs}" };

/**
 * The eval files that the arguments name, as sorted absolute paths. An argument is a file, a folder to search or a
 * glob; with none, the working folder is searched. One that matches nothing is refused.
 *
 * @example
 * await findEvalFiles(["evals", "src/tag*.eval.ts"]);
 */
export async function findEvalFiles(patterns: readonly string[]): Promise<string[]> {
  const found = await Promise.all((patterns.length > 0 ? patterns : ["."]).map(filesOf));
  return [...new Set(found.flat().map((file) => resolve(file)))].sort();
}

async function filesOf(pattern: string): Promise<string[]> {
  const entry = existsSync(pattern) && statSync(pattern);
  if (entry && !entry.isDirectory()) return [pattern];
  const files = entry ? await search(EVAL_FILES, pattern) : await search(pattern.replaceAll(sep, "/"), ".");
  if (files.length > 0) return files;
  throw new RefusalError(
    entry
      ? `No eval file (${EVAL_FILES}) is in ${resolve(pattern)}. "plumbline init" writes one to start from.`
      : `No file matches "${pattern}" in ${process.cwd()}.`,
    { code: "no-eval-file", data: { pattern } },
  );
}

async function search(pattern: string, folder: string): Promise<string[]> {
  const { glob } = await import("tinyglobby");
  const named = pattern.split("/");
  const ignore = Object.entries(SKIPPED).flatMap(([name, files]) =>
    named.includes(name) ? [] : `**/${name}/${files}`,
  );
  return glob(pattern, { cwd: resolve(folder), ignore, absolute: true, expandDirectories: false });
}
