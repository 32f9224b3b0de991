import { hash } from "node:crypto";
import { configure } from "safe-stable-stringify";
import { encode } from "./encode.ts";
import type { Json } from "./json.ts";

const stableStringify = configure({ deterministic: true });

/** SHA-256 of text or bytes, in hexadecimal. */
export function contentHash(content: string | Uint8Array): string {
  return hash("sha256", content);
}

/** The one text of an encoded value, whatever the order of its keys. */
export function canonicalText(json: Json): string {
  return typeof json === "object" ? (stableStringify(json) as string) : JSON.stringify(json);
}

/** 64 bits of the hash of `text`: ids and fingerprints that people can read out. */
export function shortHash(text: string): string {
  return contentHash(text).slice(0, 16);
}

/** The short hash of any value. A sample with no id has the fingerprint of its input. */
export function fingerprint(value: unknown): string {
  return shortHash(canonicalText(encode(value)));
}
