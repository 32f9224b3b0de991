import { isAscii } from "node:buffer";
import { createReadStream } from "node:fs";
import { readFile } from "node:fs/promises";
import { getBOMEncoding, TextDecoder } from "@exodus/bytes/encoding-lite.js";
import { refusal } from "../source.ts";

const CHUNK_SIZE = 1 << 16;

/**
 * The text of a file in UTF-8, UTF-16 or Windows-1252, piece by piece. A CR LF pair is never split.
 *
 * The library decodes, but has to be told the encoding, and Excel's plain "CSV" is Windows-1252 with nothing to say
 * so. A detecting library guesses among dozens: chardet takes a short file with "crème" in it for Japanese, and one
 * with "naïve" for Central European. So the choice is made here, at the first byte that isn't ASCII.
 */
export async function* readText(path: string): AsyncGenerator<string> {
  let decoder: InstanceType<typeof TextDecoder> | undefined;
  let held = "";
  try {
    for await (const bytes of createReadStream(path, { highWaterMark: CHUNK_SIZE }) as AsyncIterable<Buffer>) {
      if (!decoder && !isAscii(bytes)) decoder = new TextDecoder(encodingOf(bytes), { fatal: true });
      const text = held + (decoder?.decode(bytes, { stream: true }) ?? bytes.toString("latin1"));
      held = text.endsWith("\r") ? "\r" : "";
      yield held ? text.slice(0, -1) : text;
    }
    yield held + (decoder?.decode() ?? "");
  } catch (error) {
    // By name, since under Jest the errors that Node makes belong to another realm.
    if ((error as Error).name !== "TypeError") throw error;
    const line = decoder?.encoding === "utf-8" ? await firstDamagedLine(path) : undefined;
    const message = `The text isn't valid ${decoder?.encoding}: the file is cut off or mixes encodings. Save it again as UTF-8.`;
    throw refusal(path, line, message, error);
  }
}

/** At least `length` characters from the start, if the file has that many. */
export async function readHead(path: string, length = CHUNK_SIZE): Promise<string> {
  const pieces: string[] = [];
  let read = 0;
  for await (const text of readText(path)) {
    pieces.push(text);
    read += text.length;
    if (read >= length) break;
  }
  // Text that is built with += is slower for a parser to walk.
  const head = pieces.join("");
  if (head.slice(0, 8).includes("\0"))
    throw refusal(path, 1, "This isn't text in a known encoding. Check its extension, or save it again as UTF-8.");
  return head;
}

/** By a majority, so that one damaged byte in UTF-8 is refused rather than garbling every accent. */
function encodingOf(bytes: Buffer): string {
  const letters = new TextDecoder().decode(bytes, { stream: bytes.length === CHUNK_SIZE }).replace(/[\0-\x7f]+/g, "");
  const isUtf8 = letters.replaceAll("\ufffd", "").length * 2 >= letters.length;
  return getBOMEncoding(bytes) ?? (isUtf8 ? "utf-8" : "windows-1252");
}

async function firstDamagedLine(path: string): Promise<number | undefined> {
  const [sound] = (await readFile(path, "utf8").catch(() => "")).split("\ufffd", 1);
  return sound ? countLineBreaks(sound) + 1 : undefined;
}

export const LINE_BREAK = /\r\n?|\n/g;

export function countLineBreaks(text: string): number {
  return text.includes("\n") || text.includes("\r") ? (text.match(LINE_BREAK) as string[]).length : 0;
}
