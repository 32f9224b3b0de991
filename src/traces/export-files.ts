// The export requests in OTLP files, each of which can tell its trace ids before it is parsed.
import { createReadStream } from "node:fs";
import { extname } from "node:path";
import { readLines, spansLines } from "../dataset/formats/json.ts";
import { JsonSplitter, type Piece } from "../dataset/formats/json-splitter.ts";
import { readText } from "../dataset/formats/read-text.ts";
import { refusal } from "../dataset/source.ts";
import { PlumblineError } from "../evaluation/errors.ts";
import { type Batch, hexId, MAX_REQUEST_BYTES, readJsonRequest, TRACE_ID_BYTES } from "./otlp.ts";

export interface StoredRequest {
  /** Its line, or its number in a protobuf file. */
  readonly position: number;
  /** These may repeat. */
  traceIds(): string[];
  /** Throws a `PlumblineError` when it isn't OTLP. */
  read(): Batch;
}

const isProtobufFile = (path: string) => /^\.(pb|binpb|bin|proto|protobuf)$/i.test(extname(path));

export function storedRequests(path: string): AsyncIterable<StoredRequest[]> {
  if (/^\.(gz|zst|zstd|zip)$/i.test(extname(path)))
    throw refusal(path, undefined, "This file is compressed. Unpack it, and name what it holds.");
  return isProtobufFile(path) ? protobufRequests(path) : jsonRequests(path);
}

async function* jsonRequests(path: string): AsyncGenerator<StoredRequest[]> {
  for await (const pieces of (await spansLines(path)) ? indentedValues(path) : readLines(path))
    yield pieces.map(({ line, text }) => ({
      position: line,
      traceIds: () => traceIdsIn(text),
      read: () => readJsonRequest(text),
    }));
}

async function* indentedValues(path: string): AsyncGenerator<Piece[]> {
  const splitter = new JsonSplitter(path);
  for await (const text of readText(path)) yield [...splitter.push(text)];
  yield splitter.end();
}

/** Within a JSON string these quotes would be escaped, so only a key matches. */
function traceIdsIn(json: string): string[] {
  const written = new Set(Array.from(json.matchAll(/"traceId"\s*:\s*"([^"]+)"/g), ([, id]) => id));
  return [...written].flatMap((id) => hexId(id?.replaceAll("\\/", "/"), TRACE_ID_BYTES) ?? []);
}

/** A tag and a size take no more than this. */
const HEADER_BYTES = 6;

async function* protobufRequests(path: string): AsyncGenerator<StoredRequest[]> {
  const { firstRequest, readProtobufRequest } = await import("./protobuf.ts");
  let position = 0;
  let held: Buffer[] = [];
  let lacking = 0;
  for await (const chunk of createReadStream(path) as AsyncIterable<Buffer>) {
    held.push(chunk);
    lacking -= chunk.length;
    if (lacking > 0) continue;
    let bytes = Buffer.concat(held);
    const requests: StoredRequest[] = [];
    while (bytes.length >= HEADER_BYTES) {
      const { start, end } = firstRequest(bytes);
      if (end > MAX_REQUEST_BYTES)
        throw refusal(path, undefined, "This isn't OTLP protobuf, or a request in it is larger than 64 MB, the limit.");
      lacking = end - bytes.length;
      if (lacking > 0) break;
      const request = bytes.subarray(start, end);
      const read = () => readProtobufRequest(request);
      requests.push({ position: ++position, traceIds: () => traceIdsOf(read), read });
      bytes = bytes.subarray(end);
    }
    held = [bytes];
    yield requests;
  }
  if (held.some((bytes) => bytes.length > 0))
    throw refusal(path, undefined, "The file ends within a request. If it is cut off, export it again.");
}

/** A request that can't be read is reported when its turn comes. */
function traceIdsOf(read: () => Batch): string[] {
  try {
    const { spans, events } = read();
    return [...new Set([...spans, ...events].map(({ traceId }) => traceId))];
  } catch (error) {
    if (PlumblineError.is(error)) return [];
    throw error;
  }
}
