import { readFileSync, statSync } from "node:fs";
import { createRequire } from "node:module";
import { resolve } from "node:path";
import { parseEnv } from "node:util";
import { getBOMEncoding } from "@exodus/bytes/encoding-lite.js";
import { RefusalError } from "../evaluation/errors.ts";
import { noteFileUse, unobserved } from "../values/observe-files.ts";

function readEnvFile(path: string): NodeJS.Dict<string> {
  const bytes = readFileSync(path);
  const text = new TextDecoder(getBOMEncoding(bytes) ?? "utf-8").decode(bytes);
  // Node's parser knows no lone "\r", and on Node 20 loses the variable that follows a line of spaces.
  return parseEnv(text.replace(/\r\n?/g, "\n").replace(/^[ \t]+$/gm, "")) as NodeJS.Dict<string>;
}

const isFile = (path: string): boolean => statSync(path, { throwIfNoEntry: false })?.isDirectory() === false;

/** The files that Next.js reads, in its order: the first to set a variable wins. */
function defaultEnvFiles(): string[] {
  const { NODE_ENV } = process.env;
  const mode = NODE_ENV === "production" || NODE_ENV === "test" ? NODE_ENV : "development";
  return [`.env.${mode}.local`, ...(mode === "test" ? [] : [".env.local"]), `.env.${mode}`, ".env"];
}

/**
 * Adds the variables in `files`, or else in the default files, to the environment. A later one of `files` wins over an
 * earlier one, and the real environment wins over all.
 */
export function loadEnv(files: readonly string[]): void {
  const missing = files.find((file) => !isFile(file));
  if (missing !== undefined)
    throw new RefusalError(`The env file ${missing} is not a file in ${process.cwd()}.`, {
      code: "missing-file",
      data: { path: missing },
    });
  const found = files.length > 0 ? files.toReversed() : defaultEnvFiles().filter(isFile);
  for (const file of found) noteFileUse({ path: resolve(file), access: "read-secret" });
  if (files.length === 0 && found.length > 0 && unobserved(loadNextEnv)) return;
  for (const file of found) for (const [name, value] of Object.entries(readEnvFile(file))) process.env[name] ??= value;
}

/** A Next.js application's files are read by Next.js itself, which also expands `$NAME`. Says whether it was. */
function loadNextEnv(): boolean {
  const manifest = resolve("package.json");
  let nextEnv: { loadEnvConfig(folder: string, isDevelopment: boolean): unknown };
  try {
    const require = createRequire(manifest);
    const { dependencies, devDependencies } = require(manifest);
    if (!("next" in { ...dependencies, ...devDependencies })) return false;
    nextEnv = createRequire(require.resolve("next/package.json"))("@next/env");
  } catch {
    // There is no package.json, or Next.js isn't installed.
    return false;
  }
  nextEnv.loadEnvConfig(process.cwd(), process.env.NODE_ENV !== "production");
  return true;
}
