import { createReadStream } from "node:fs";
import { readFile } from "node:fs/promises";
import { getBOMEncoding, normalizeEncoding, TextDecoder } from "@exodus/bytes/encoding.js";
import { RefusalError } from "../../evaluation/errors.ts";
import { type Decoding, refusal } from "../source.ts";

const CHUNK_SIZE = 1 << 16;

const NOT_UNICODE =
  "The text isn't valid UTF-8, so the file is in another encoding, or damaged. Save it again as UTF-8 " +
  '(in Excel, "CSV UTF-8"), or name its encoding: { encoding: "windows-1252" } for Western European text, ' +
  '"gbk" for Chinese, "shift_jis" for Japanese, "windows-1251" for Cyrillic.';

/**
 * The text of a file, piece by piece. A CR LF pair is never split. A byte-order mark settles the encoding; otherwise
 * it is `encoding`. It is never guessed, since no detector tells short files in different encodings apart.
 */
export async function* readText(
  path: string,
  { encoding = "utf-8", marksBadBytes }: Decoding = {},
): AsyncGenerator<string> {
  if (!normalizeEncoding(encoding))
    throw new RefusalError(
      `There is no encoding "${encoding}". Use a name that TextDecoder knows, such as "windows-1252" or "gbk".`,
      { code: "bad-option", data: { encoding } },
    );
  let decoder: InstanceType<typeof TextDecoder> | undefined;
  let held = "";
  try {
    for await (const bytes of createReadStream(path, { highWaterMark: CHUNK_SIZE }) as AsyncIterable<Buffer>) {
      decoder ??= new TextDecoder(getBOMEncoding(bytes) ?? encoding, { fatal: !marksBadBytes });
      const text = held + decoder.decode(bytes, { stream: true });
      held = text.endsWith("\r") ? "\r" : "";
      yield held ? text.slice(0, -1) : text;
    }
    yield held + (decoder?.decode() ?? "");
  } catch (cause) {
    // By name, since under Jest the errors that Node makes belong to another realm.
    if ((cause as Error).name !== "TypeError") throw cause;
    const details = { code: "bad-encoding", cause };
    if (decoder?.encoding === "utf-8") throw refusal(path, await firstInvalidLine(path), NOT_UNICODE, details);
    const message = `The text isn't valid ${decoder?.encoding}, so the file is in another encoding, or damaged. Save it again as UTF-8, or correct the "encoding" option.`;
    throw refusal(path, undefined, message, details);
  }
}

/** At least `length` characters from the start, if the file has that many. */
export async function readHead(path: string, decoding: Decoding, length = CHUNK_SIZE): Promise<string> {
  const pieces: string[] = [];
  let read = 0;
  for await (const text of readText(path, decoding)) {
    pieces.push(text);
    read += text.length;
    if (read >= length) break;
  }
  const head = pieces.join("");
  if (!head.slice(0, 8).includes("\0")) return head;
  const message =
    'This isn\'t UTF-8 text. Check its extension, and save it again as UTF-8 or name its encoding: { encoding: "utf-16le" }.';
  throw refusal(path, 1, message, { code: "bad-encoding" });
}

async function firstInvalidLine(path: string): Promise<number | undefined> {
  const [valid] = (await readFile(path, "utf8").catch(() => "")).split("\ufffd", 1);
  return valid ? countLineBreaks(valid) + 1 : undefined;
}

export const LINE_BREAK = /\r\n?|\n/g;

export function countLineBreaks(text: string): number {
  return text.includes("\n") || text.includes("\r") ? (text.match(LINE_BREAK) as string[]).length : 0;
}
