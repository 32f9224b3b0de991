import { closeSync, fstatSync, openSync } from "node:fs";
import { resolve } from "node:path";
import { RefusalError } from "../evaluation/errors.ts";
import { tryParseJson } from "../values/try-parse-json.ts";
import { Blobs } from "./blobs.ts";
import { bodyBytesOf, bodyHashOf, correctionOf } from "./check-summary.ts";
import { FORMAT_VERSION, type LogRecord, type RunHeader, type SummaryRecord, type TrialRecord } from "./format.ts";
import {
  bodyStart,
  firstLine,
  type Line,
  type Location,
  lastLine,
  lineReader,
  looksLikeSummary,
  readLines,
} from "./lines.ts";
import type { RunSummary } from "./summary.ts";

export interface Entry extends Line {
  readonly record: LogRecord;
}

const RECORD_TYPES = new Set([
  "header",
  "trial",
  "output",
  "usage",
  "metric",
  "remeasured",
  "remeasured-end",
  "summary",
]);
const CONFLICT_MARKER = /^(?:<{7}|={7}|>{7})/;

/** A run log or a baseline. Holds no file open between calls, and may be read while it is being written. */
export class LogReader {
  readonly path: string;
  readonly header: RunHeader;
  readonly blobs: Blobs;

  /** Throws a `RefusalError` for a file that isn't a log, or is one of a newer format. */
  constructor(path: string) {
    this.path = resolve(path);
    this.blobs = new Blobs(this.path);
    this.header = this.#withFile((fd) => this.#readHeader(fd));
  }

  /**
   * The closing summary. An interrupted or running log has none. If the log has since lost or gained a line, the
   * summary is invalid and has no figures. A baseline is read whole, and a log only at its two ends.
   */
  summary(): RunSummary | undefined {
    return this.#withFile((fd) => {
      const last = lastLine(fd, fstatSync(fd).size);
      if (!last || !looksLikeSummary(last.text)) return undefined;
      const record = this.#parse(last) as SummaryRecord;
      const { type: _type, bodyBytes, bodyHash, ...summary } = record;
      const isAsWritten =
        bodyBytes === undefined
          ? bodyHash !== undefined && bodyHash === this.bodyHash()
          : bodyBytes === last.offset - bodyStart(fd) || bodyBytes === bodyBytesOf(readLines(fd));
      const correction = isAsWritten ? undefined : correctionOf(record, this.entries());
      return { ...(correction ?? summary), path: this.path };
    });
  }

  bodyHash(): string {
    return this.#withFile((fd) => bodyHashOf(readLines(fd)));
  }

  /** Every record from the byte `start` on, in the order written. Throws at a damaged line. */
  *entries(start = 0): Generator<Entry> {
    const fd = openSync(this.path, "r");
    try {
      for (const line of readLines(fd, start))
        if (line.text !== "")
          yield { record: this.#parse(line), text: line.text, offset: line.offset, length: line.length };
    } finally {
      closeSync(fd);
    }
  }

  /** The trials at these places, in the order given. */
  *trialsAt(locations: Iterable<Location>): Generator<TrialRecord> {
    const fd = openSync(this.path, "r");
    try {
      const readAt = lineReader(fd);
      for (const at of locations)
        yield this.#parse({ text: readAt(at), offset: at.offset, length: at.length }) as TrialRecord;
    } finally {
      closeSync(fd);
    }
  }

  #readHeader(fd: number): RunHeader {
    const first = firstLine(fd);
    const header = first && (tryParseJson(first.text) as Partial<RunHeader> | undefined);
    if (first && CONFLICT_MARKER.test(first.text)) throw this.#damaged(first);
    const { path } = this;
    if (header?.type !== "header" || typeof header.format !== "number" || !Number.isInteger(header.format)) {
      const cause = "its first line is no header";
      throw new RefusalError(`${path} is not a run log: ${cause}.`, { code: "not-a-log", data: { path, cause } });
    }
    if (header.format > FORMAT_VERSION) {
      const versions = `format version ${header.format}, and this plumbline reads up to ${FORMAT_VERSION}`;
      throw new RefusalError(`${path} has ${versions}. Upgrade plumbline to open it.`, {
        code: "newer-format",
        data: { path, format: header.format, cause: `it has ${versions}` },
      });
    }
    if (typeof header.id !== "string" || typeof header.evaluation !== "string" || !header.selection || !header.dataset)
      throw this.#damaged(first as Line);
    return header as RunHeader;
  }

  #parse(line: Line): LogRecord {
    const record = tryParseJson(line.text) as LogRecord | null | undefined;
    if (!record || !RECORD_TYPES.has(record.type)) throw this.#damaged(line);
    if (record.type === "trial" && (typeof record.id !== "string" || !record.measurements)) throw this.#damaged(line);
    return record;
  }

  #damaged({ offset, text }: Line): RefusalError {
    let number = 1;
    this.#withFile((fd) => {
      for (const line of readLines(fd)) if (line.offset < offset) number++;
    });
    const cause = CONFLICT_MARKER.test(text) ? "a merge left a conflict there" : "the line is not a record";
    return new RefusalError(
      `${this.path}:${number} is damaged: ${cause}. Restore the file from a copy, or run again.`,
      {
        code: "damaged-log",
        data: { path: this.path, line: number, cause },
      },
    );
  }

  #withFile<T>(use: (fd: number) => T): T {
    const fd = openSync(this.path, "r");
    try {
      return use(fd);
    } finally {
      closeSync(fd);
    }
  }
}
