import { readFileSync, statSync } from "node:fs";
import { parseEnv } from "node:util";
import { RefusalError } from "../evaluation/errors.ts";

const isFile = (path: string): boolean => statSync(path, { throwIfNoEntry: false })?.isDirectory() === false;

/**
 * Adds the variables in `files`, or else in `.env`, to the environment. A later file wins over an earlier one,
 * and the real environment wins over all.
 */
export function loadEnv(files: readonly string[]): void {
  const missing = files.find((file) => !isFile(file));
  if (missing !== undefined) throw new RefusalError(`The env file ${missing} is not a file in ${process.cwd()}.`);
  for (const file of files.length > 0 ? files.toReversed() : [".env"].filter(isFile)) {
    for (const [name, value] of Object.entries(parseEnv(new TextDecoder().decode(readFileSync(file)))))
      process.env[name] ??= value;
  }
}
