import { copyFileSync, existsSync, readFileSync, writeFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { RefusalError } from "../evaluation/errors.ts";
import { decode } from "../values/decode.ts";
import type { FileRef } from "../values/file-ref.ts";
import { contentHash } from "../values/hash.ts";
import type { Json, JsonObject } from "../values/json.ts";
import { replaceFile } from "../values/replace-file.ts";

/** A value whose JSON is longer than this lies beside the log, so that reading the log stays cheap. */
export const MAX_INLINE_LENGTH = 64 * 1024;
const REFERENCE = /"\$type":"(Stored|File)","value":\{"hash":"([0-9a-f]{64})"/g;

/** Large values and files, named by content hash and shared by every log in a folder. */
export class Blobs {
  readonly folder: string;

  constructor(logPath: string) {
    this.folder = join(dirname(logPath), "blobs");
  }

  readonly locate = (hash: string): string => {
    if (/^[0-9a-f]{64}$/.test(hash)) return join(this.folder, hash);
    const cause = `"${hash}" is not a content hash`;
    throw new RefusalError(`A run log beside ${this.folder} is damaged: ${cause}.`, {
      code: "damaged-log",
      data: { path: this.folder, cause },
    });
  };

  /** Returns the JSON to put in the log: `json` itself, or a reference to it. */
  inline(json: string): string {
    if (json.length <= MAX_INLINE_LENGTH) return json;
    const hash = contentHash(json);
    this.#store(hash, (path) => writeFileSync(path, json));
    return JSON.stringify({ $type: "Stored", value: { hash, size: json.length } });
  }

  storeFile(file: FileRef): void {
    this.#store(file.hash, (path) => copyFileSync(file.path, path));
  }

  /** A field of a trial, fetched if it lies beside the log. Still encoded. */
  json(field: Json | undefined): Json | undefined {
    if (!isStored(field)) return field;
    return JSON.parse(readFileSync(this.#existing(field.value.hash), "utf8")) as Json;
  }

  /** A field of a trial, as the value that it was. */
  value(field: Json | undefined): unknown {
    return decode(this.json(field), this.locate);
  }

  /** The hashes of the blobs that some JSON refers to, and of those that they refer to. */
  *referencedBy(json: string): Generator<string> {
    if (!json.includes('"$type"')) return;
    for (const [, type, hash = ""] of json.matchAll(REFERENCE)) {
      yield hash;
      const path = this.locate(hash);
      if (type === "Stored" && existsSync(path)) yield* this.referencedBy(readFileSync(path, "utf8"));
    }
  }

  /** Copies here what a line of another folder's log refers to. */
  adopt(line: string, from: Blobs): void {
    for (const hash of from.referencedBy(line)) this.#store(hash, (path) => copyFileSync(from.#existing(hash), path));
  }

  #existing(hash: string): string {
    const path = this.locate(hash);
    if (existsSync(path)) return path;
    throw new RefusalError(
      `${path} is missing. Large values lie in the blobs folder beside a run log, so copy it with the log.`,
      { code: "missing-blob", data: { path } },
    );
  }

  #store(hash: string, write: (path: string) => void): void {
    const path = this.locate(hash);
    if (!existsSync(path)) replaceFile(path, write);
  }
}

export function isStored(field: Json | undefined): field is { $type: "Stored"; value: { hash: string; size: number } } {
  return typeof field === "object" && field !== null && (field as JsonObject).$type === "Stored";
}
