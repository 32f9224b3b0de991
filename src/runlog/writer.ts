import { closeSync, fstatSync, fsyncSync, ftruncateSync, mkdirSync, openSync, rmSync, writeSync } from "node:fs";
import { dirname } from "node:path";
import { PlumblineError } from "../evaluation/errors.ts";
import { Blobs } from "./blobs.ts";
import type { LogRecord, RunHeader } from "./format.ts";
import { bodyStart, type Location, lastLine } from "./lines.ts";
import { lock } from "./lock.ts";
import type { RunSummary } from "./summary.ts";

/** The one writer of a log. Each line reaches the operating system before `append` returns, so a kill loses none. */
export class LogWriter {
  readonly path: string;
  readonly blobs: Blobs;
  readonly #fd: number;
  readonly #unlock: () => void;
  #size: number;
  #closed = false;

  /** Creates the log, or opens it to go on, dropping a torn last line or ending a whole one. */
  constructor(path: string) {
    this.path = path;
    this.blobs = new Blobs(path);
    try {
      mkdirSync(dirname(path), { recursive: true });
      this.#unlock = lock(path);
      this.#fd = openSync(path, "a+");
      const { size } = fstatSync(this.#fd);
      const last = lastLine(this.#fd, size);
      this.#size = last ? last.offset + last.length + 1 : 0;
      if (this.#size > size) writeSync(this.#fd, "\n");
      else ftruncateSync(this.#fd, this.#size);
    } catch (error) {
      throw writeFailure(path, error);
    }
  }

  /** Takes a record, or its JSON. */
  append(record: LogRecord | string): Location {
    if (this.#closed)
      throw new PlumblineError(`Code of a trial failed after its run, ${this.path}, had been closed.`, {
        code: "log-closed",
        data: { path: this.path },
      });
    const line = `${typeof record === "string" ? record : JSON.stringify(record)}\n`;
    const offset = this.#size;
    const bytes = Buffer.byteLength(line);
    try {
      // A write is cut short when the disk fills, and only the next one says why.
      let written = writeSync(this.#fd, line);
      while (written < bytes) written += writeSync(this.#fd, Buffer.from(line), written);
    } catch (error) {
      ftruncateSync(this.#fd, offset);
      throw writeFailure(this.path, error);
    }
    this.#size += bytes;
    return { offset, length: bytes - 1 };
  }

  /** Writes a new log's header. If even that fails, no empty log is left behind. */
  begin(header: RunHeader): void {
    try {
      this.append(header);
    } catch (error) {
      this.close();
      rmSync(this.path, { force: true });
      throw error;
    }
  }

  /** Appends the summary and closes. Gives the summary as a reader would get it: invalid, if it couldn't be kept. */
  finish(summary: RunSummary): RunSummary {
    const { path, ...stored } = JSON.parse(JSON.stringify(summary)) as RunSummary;
    try {
      this.append({ type: "summary", ...stored, bodyBytes: this.#size - bodyStart(this.#fd) });
      fsyncSync(this.#fd);
      return { ...stored, path };
    } catch (error) {
      const problem = { code: "write-failed", message: writeFailure(path, error).message };
      return {
        ...stored,
        path,
        status: "invalid",
        problems: [problem, ...stored.problems.filter(({ code }) => code !== problem.code)],
      };
    } finally {
      this.close();
    }
  }

  close(): void {
    if (this.#closed) return;
    this.#closed = true;
    closeSync(this.#fd);
    this.#unlock();
  }
}

/** Explains a failure to write a log or what lies beside it. */
export function writeFailure(path: string, error: unknown): PlumblineError {
  if (PlumblineError.is(error)) return error;
  const { code = "", message } = error as NodeJS.ErrnoException;
  const cause = /ENOSPC|EDQUOT|EFBIG/.test(code)
    ? `the disk is full (${code}). Free some space and go on with --resume`
    : message;
  return new PlumblineError(`Could not write ${path}: ${cause}.`, {
    cause: error,
    code: "write-failed",
    data: { path },
  });
}
