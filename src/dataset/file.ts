import { mkdtempSync, readFileSync, rmSync, statSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { extname, join } from "node:path";
import { types } from "node:util";
import { RefusalError } from "../evaluation/errors.ts";
import { FileRef } from "../values/file-ref.ts";
import { contentHash } from "../values/hash.ts";
import { preview } from "../values/text.ts";
import { absolutePath, refuseStandIn, unreadable } from "./paths.ts";

const MAX_FILE_BYTES = 2 ** 30;

const MEDIA_TYPES: Readonly<Record<string, string>> = {
  ".png": "image/png",
  ".jpg": "image/jpeg",
  ".jpeg": "image/jpeg",
  ".gif": "image/gif",
  ".webp": "image/webp",
  ".avif": "image/avif",
  ".heic": "image/heic",
  ".bmp": "image/bmp",
  ".tif": "image/tiff",
  ".tiff": "image/tiff",
  ".svg": "image/svg+xml",
  ".mp3": "audio/mpeg",
  ".m4a": "audio/mp4",
  ".aac": "audio/aac",
  ".wav": "audio/wav",
  ".flac": "audio/flac",
  ".ogg": "audio/ogg",
  ".opus": "audio/ogg",
  ".mp4": "video/mp4",
  ".mov": "video/quicktime",
  ".webm": "video/webm",
  ".pdf": "application/pdf",
  ".json": "application/json",
  ".txt": "text/plain",
  ".md": "text/markdown",
  ".csv": "text/csv",
  ".html": "text/html",
};

/**
 * Puts an image, audio clip, PDF or other file in a sample or an output. It is known by its content, so moving it
 * changes no id, and is stored once beside the run log. The media type follows the extension unless given; bytes
 * need one. A relative path starts at the working directory.
 *
 * @example
 * const sample = { input: file(new URL("./receipt.png", import.meta.url)), expected: 12.5 };
 * const output = file(image.uint8Array, "image/png");
 */
export function file(path: string | URL, mediaType?: string): FileRef;
export function file(bytes: Uint8Array | ArrayBuffer, mediaType: string): FileRef;
export function file(source: string | URL | Uint8Array | ArrayBuffer, mediaType?: string): FileRef {
  const inMemory = types.isUint8Array(source) || types.isArrayBuffer(source);
  if ((inMemory || mediaType !== undefined) && !/^[\w.+-]+\/[\w.+-]+(;.*)?$/.test(String(mediaType)))
    throw new RefusalError(`file() needs a media type such as "image/png", and was given ${preview(mediaType)}.`, {
      code: "bad-option",
    });
  if (inMemory) return fromBytes(types.isUint8Array(source) ? source : new Uint8Array(source), mediaType as string);

  const path = absolutePath("file()", source);
  const bytes = readWhole(path);
  refuseStandIn(path, bytes);
  return new FileRef(path, {
    hash: contentHash(bytes),
    mediaType: mediaType ?? MEDIA_TYPES[extname(path).toLowerCase()] ?? "application/octet-stream",
    size: bytes.length,
  });
}

function readWhole(path: string): Buffer {
  try {
    if (statSync(path).size <= MAX_FILE_BYTES) return readFileSync(path);
  } catch (error) {
    throw unreadable(path, error);
  }
  throw new RefusalError(`${path} is larger than 1 GB, the limit for file(). Put its path in the sample instead.`, {
    code: "too-large",
    data: { path },
  });
}

let scratchFolder: string | undefined;

/** Bytes wait on disk until the process ends, so that a long run doesn't hold every image in memory. */
function fromBytes(bytes: Uint8Array, mediaType: string): FileRef {
  if (!scratchFolder) {
    const folder = mkdtempSync(join(tmpdir(), "plumbline-files-"));
    process.once("exit", () => rmSync(folder, { recursive: true, force: true }));
    scratchFolder = folder;
  }
  const hash = contentHash(bytes);
  const path = join(scratchFolder, hash);
  writeFileSync(path, bytes);
  return new FileRef(path, { hash, mediaType, size: bytes.length });
}
