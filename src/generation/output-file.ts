import { isUtf8 } from "node:buffer";
import { accessSync, appendFileSync, constants, existsSync, mkdirSync, readFileSync, truncateSync } from "node:fs";
import { dirname } from "node:path";
import { absolutePath, shownPath } from "../dataset/paths.ts";
import { describeError, PlumblineError, RefusalError } from "../evaluation/errors.ts";
import { lock } from "../runlog/lock.ts";
import type { Remark } from "../runlog/summary.ts";
import { tryParseJson } from "../values/try-parse-json.ts";

const EXTENSION = /\.(jsonl|ndjson)$/i;
/** How every row that we write begins. */
const ROW_START = '{"id":"';

/** Where the rejects of `out` are kept: samples.rejected.jsonl for samples.jsonl. */
export const rejectsPath = (out: string): string => out.replace(EXTENSION, ".rejected$&");

/** Adds whole lines to a file, in its own line endings. The file is made with its first line. */
class Appender {
  readonly #path: string;
  readonly #lineEnd: string;
  #lead: string;

  constructor(path: string, content: Buffer) {
    this.#path = path;
    this.#lineEnd = content.includes("\r\n") ? "\r\n" : "\n";
    this.#lead = lastLine(content).text === "" ? "" : this.#lineEnd;
  }

  append(row: object): void {
    appendFileSync(this.#path, this.#lead + JSON.stringify(row) + this.#lineEnd);
    this.#lead = "";
  }
}

/** A JSON Lines file of samples and its file of rejects, locked for one writer. */
export interface OutputFile {
  readonly path: string;
  readonly samples: Appender;
  readonly rejects: Appender;
  readonly notes: readonly Remark[];
  close(): void;
}

export function openOutput(out: string | URL): OutputFile {
  const path = absolutePath("generateSamples", out);
  if (!EXTENSION.test(path))
    throw new RefusalError(`Samples are written as JSON Lines, so ${shownPath(path)} must end in .jsonl.`, {
      code: "bad-option",
    });
  let close: (() => void) | undefined;
  try {
    mkdirSync(dirname(path), { recursive: true });
    close = lock(path);
    const rejects = new Appender(rejectsPath(path), contentOf(rejectsPath(path)));
    const { content, notes } = mended(path, rejects);
    return { path, samples: new Appender(path, content), rejects, notes, close };
  } catch (cause) {
    close?.();
    if (PlumblineError.is(cause)) throw cause;
    throw new RefusalError(`${shownPath(path)} can't be written: ${describeError(cause).message}`, {
      code: "write-failed",
      cause,
    });
  }
}

function contentOf(path: string): Buffer {
  if (!existsSync(path)) return Buffer.alloc(0);
  accessSync(path, constants.W_OK);
  return readFileSync(path);
}

/** Refuses a file that a new line would spoil, and moves a row that a crash left unfinished to the rejects. */
function mended(path: string, rejects: Appender): { content: Buffer; notes: Remark[] } {
  const whole = contentOf(path);
  const { start, text } = lastLine(whole);
  const isTorn =
    text !== "" && ROW_START.startsWith(text.slice(0, ROW_START.length)) && tryParseJson(text) === undefined;
  const content = isTorn ? whole.subarray(0, start) : whole;
  if (!isUtf8(content))
    throw new RefusalError(`${shownPath(path)} isn't UTF-8. Save it as UTF-8 to continue it.`, {
      code: "bad-encoding",
    });
  if (content.toString("utf8", 0, 1024).trimStart().startsWith("["))
    throw new RefusalError(`${shownPath(path)} is a JSON list. To continue it, write it as one sample a line.`, {
      code: "bad-file",
    });
  if (!isTorn) return { content, notes: [] };
  rejects.append({ code: "torn", reason: "The file ended in the middle of this row.", text });
  truncateSync(path, start);
  const message = `The last line of ${shownPath(path)} was unfinished, and has been moved to the rejects.`;
  return { content, notes: [{ code: "torn-line", message }] };
}

/** What follows the last line break. Trimming also drops a byte order mark. */
function lastLine(content: Buffer): { start: number; text: string } {
  const start = Math.max(content.lastIndexOf("\n"), content.lastIndexOf("\r")) + 1;
  return { start, text: content.toString("utf8", start).trim() };
}
