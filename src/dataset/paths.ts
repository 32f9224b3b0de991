import { existsSync } from "node:fs";
import { open } from "node:fs/promises";
import { dirname, isAbsolute, relative, resolve, sep } from "node:path";
import { fileURLToPath } from "node:url";
import { RefusalError } from "../evaluation/errors.ts";
import { preview } from "../values/text.ts";

/** A relative path starts at the working directory, as it does everywhere in Node. */
export function absolutePath(who: string, path: unknown): string {
  const text = path instanceof URL ? path.href : path;
  if (typeof text !== "string" || text === "")
    throw new RefusalError(`${who} takes a path or a file URL, and was given ${preview(path)}.`, {
      code: "bad-option",
    });
  if (text.startsWith("file:")) return fileURLToPath(text);
  if (/^[a-z][\w+]+:\/\//i.test(text))
    throw new RefusalError(`${who} reads local files only. Download the file, and give its path.`, {
      code: "bad-option",
    });
  return resolve(text);
}

/** The path as a person would type it from the working directory. */
export function shownPath(path: string): string {
  const near = relative(process.cwd(), path);
  return near === "" || near.startsWith("..") || isAbsolute(near) ? path : near.replaceAll(sep, "/");
}

/** Explains an error of the file system. */
export function unreadable(path: string, cause: unknown, evalFile?: string): RefusalError {
  const { code, message } = cause as NodeJS.ErrnoException;
  const details = { code: code === "ENOENT" ? "missing-file" : "unreadable-file", data: { path }, cause };
  if (code === "EISDIR") return new RefusalError(`${shownPath(path)} is a folder. Name a file in it.`, details);
  if (code !== "ENOENT") return new RefusalError(`${shownPath(path)} can't be read: ${message}`, details);
  const typed = relative(process.cwd(), path).replaceAll(sep, "/");
  const advice =
    evalFile && existsSync(resolve(dirname(evalFile), typed))
      ? ` It lies beside the eval file, but a relative path starts at the working directory. Write new URL("./${typed}", import.meta.url).`
      : "";
  return new RefusalError(`There is no file ${path}.${advice}`, details);
}

/** What a file may be in place of its content, by how it starts. */
const STAND_INS: readonly (readonly [start: RegExp, explanation: string])[] = [
  [
    /^version https:\/\/git-lfs\.github\.com\/spec\//,
    'a Git LFS pointer, not the file itself. Run "git lfs pull", or set "lfs: true" on the checkout in CI.',
  ],
  [/^[./]*(\.git)?\/annex\/objects\//, 'a git-annex pointer, not the file itself. Run "git annex get".'],
];

/** What no dataset starts with, whatever its extension. */
const OTHER_FORMATS: typeof STAND_INS = [
  [/^\s*<(!doctype html|html[\s>])/i, "a web page. If it was downloaded, fetch the raw file instead."],
  // biome-ignore lint/suspicious/noControlCharactersInRegex: these are gzip's first bytes
  [/^\x1f\x8b/, "compressed with gzip. Unpack it first."],
];

const START_BYTES = 64;

/** Refuses a file whose first bytes show that it isn't what it is named as. */
export function refuseStandIn(path: string, bytes: Buffer, known = STAND_INS): void {
  const start = bytes.toString("latin1", 0, START_BYTES);
  const [, explanation] = known.find(([pattern]) => pattern.test(start)) ?? [];
  if (explanation) throw new RefusalError(`${shownPath(path)} is ${explanation}`, { code: "bad-file", data: { path } });
}

/** Refuses a dataset that is missing or can't be opened, or is only a pointer to one. */
export async function checkReadable(path: string, evalFile?: string): Promise<void> {
  const start = Buffer.alloc(START_BYTES);
  try {
    const handle = await open(path);
    await handle.read(start, 0, START_BYTES, 0).finally(() => handle.close());
  } catch (error) {
    throw unreadable(path, error, evalFile);
  }
  refuseStandIn(path, start, [...STAND_INS, ...OTHER_FORMATS]);
}
