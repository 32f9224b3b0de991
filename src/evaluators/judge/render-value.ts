import { isUtf8 } from "node:buffer";
import { basename } from "node:path";
import { encode, type Findings } from "../../values/encode.ts";
import type { FileRef } from "../../values/file-ref.ts";
import { isPlainObject, type Json, type JsonObject, mapEntries } from "../../values/json.ts";

/**
 * A value as a model should read it: text as it is, anything else as JSON that keeps what `JSON.stringify`
 * would drop. A text file stands as its text, which few providers take as an attachment. Any other file is added to
 * `files` and named by its place there.
 */
export function renderValue(value: unknown, files: FileRef[]): string {
  if (typeof value === "string") return value;
  const findings: Findings = {};
  const encoded = encode(value, findings);
  const found = findings.files ?? [];
  for (const file of found) if (!isText(file) && !files.some(({ hash }) => hash === file.hash)) files.push(file);
  const plain = encoded === value ? encoded : untag(encoded, [...files, ...found.filter(isText)]);
  if (findings.opaque && (typeof plain === "string" || JSON.stringify(plain) === "{}"))
    throw new TypeError(`is a ${findings.opaque} with no content that can be read. Pick out its text`);
  return typeof plain === "string" ? plain : JSON.stringify(plain, null, 2);
}

function untag(json: Json, files: readonly FileRef[]): unknown {
  if (Array.isArray(json)) return json.map((item) => untag(item, files));
  if (!isPlainObject(json)) return json;
  const { $type, value } = json as { $type?: string; value: Json };
  switch ($type) {
    case undefined:
      return untagFields(json as JsonObject, files);
    case "Object":
      return untagFields(value as JsonObject, files);
    case "Instance":
      return untag((value as JsonObject).fields as Json, files);
    case "Map": {
      const entries = untag(value, files) as [unknown, unknown][];
      return entries.every(([key]) => typeof key === "string") ? Object.fromEntries(entries) : entries;
    }
    case "File":
      return renderFile((value as JsonObject).hash, files);
    case "Bytes":
      throw new TypeError(
        "holds raw bytes, which a model can't read. Pass media as file(path), or leave the bytes out",
      );
    case "RegExp":
      return `/${(value as string[]).join("/")}`;
    case "Error":
      return (value as string[]).join(": ");
    case "Live":
      return `[${value}]`;
    case "Undefined":
      return undefined;
    default:
      return untag(value, files);
  }
}

const isText = ({ mediaType }: FileRef) =>
  /^text\/|[/+](json|jsonl|x-ndjson|xml|yaml)$/.test(mediaType) && !mediaType.startsWith("image/");

function renderFile(hash: Json | undefined, files: readonly FileRef[]): string {
  const index = files.findIndex((file) => file.hash === hash);
  const file = files[index] as FileRef;
  if (!isText(file)) return `[attachment ${index + 1}: ${file.mediaType}]`;
  const bytes = file.bytes();
  if (!isUtf8(bytes))
    throw new TypeError(`holds the file ${basename(file.path)}, which isn't UTF-8 text. Save it as UTF-8`);
  return new TextDecoder().decode(bytes);
}

function untagFields(fields: JsonObject, files: readonly FileRef[]): unknown {
  return mapEntries(fields, (field) => untag(field, files));
}
