import { readSync } from "node:fs";
import { tryParseJson } from "../values/try-parse-json.ts";

/** Where a line lies in its file, in bytes. The length leaves out the line break. */
export interface Location {
  readonly offset: number;
  readonly length: number;
}

export interface Line extends Location {
  readonly text: string;
}

const NEWLINE = 10;
const READ_AHEAD_BYTES = 1 << 16;

/**
 * The whole lines of a log from `start` on, trimmed, which also drops a byte order mark. What follows the last line
 * break is still being written, or torn, unless it is a whole summary: an editor may have taken that one's break.
 */
export function* readLines(fd: number, start = 0, chunkSize = 1 << 18): Generator<Line> {
  let chunk = Buffer.allocUnsafe(chunkSize);
  for (let position = start; ; ) {
    const filled = chunk.subarray(0, readSync(fd, chunk, 0, chunk.length, position));
    let from = 0;
    for (let to = filled.indexOf(NEWLINE); to >= 0; to = filled.indexOf(NEWLINE, from)) {
      yield { text: filled.toString("utf8", from, to).trim(), offset: position + from, length: to - from };
      from = to + 1;
    }
    if (filled.length < chunk.length) {
      const text = filled.toString("utf8", from).trim();
      if (looksLikeSummary(text) && tryParseJson(text))
        yield { text, offset: position + from, length: filled.length - from };
      return;
    }
    if (from === 0) chunk = Buffer.allocUnsafe(chunk.length * 4);
    position += from;
  }
}

export function readAt(fd: number, at: Location): string {
  return lineReader(fd)(at);
}

/** Makes a function that reads the line at a location. While lines lie close together, one read serves many. */
export function lineReader(fd: number): (at: Location) => string {
  let [bytes, start] = [Buffer.alloc(0), Number.NEGATIVE_INFINITY];
  return ({ offset, length }) => {
    if (offset < start || offset + length > start + bytes.length) {
      const isNear = offset >= start && offset < start + bytes.length + READ_AHEAD_BYTES / 4;
      const buffer = Buffer.allocUnsafe(length + (isNear ? READ_AHEAD_BYTES : 0));
      [bytes, start] = [buffer.subarray(0, readSync(fd, buffer, 0, buffer.length, offset)), offset];
    }
    return bytes.toString("utf8", offset - start, offset - start + length);
  };
}

/** The first whole line that isn't blank. */
export function firstLine(fd: number): Line | undefined {
  for (const line of readLines(fd, 0, 1 << 13)) if (line.text !== "") return line;
  return undefined;
}

/** Where the lines after the header begin. */
export function bodyStart(fd: number): number {
  const header = firstLine(fd);
  return header ? header.offset + header.length + 1 : 0;
}

/** The last whole line that isn't blank, of a file of `size` bytes. */
export function lastLine(fd: number, size: number): Line | undefined {
  for (let span = 1 << 14; ; span *= 8) {
    const start = Math.max(0, size - span);
    // The first may have begun before `start`.
    const lines = [...readLines(fd, start, span + 1)].slice(start > 0 ? 1 : 0);
    const last = lines.findLast(({ text }) => text !== "");
    if (last || start === 0) return last;
  }
}

/** Tells without parsing the line, which may be long. */
export const looksLikeSummary = (text: string): boolean => text.slice(0, 20).includes('"summary"');
