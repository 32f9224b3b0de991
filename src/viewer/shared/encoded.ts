// Reading the log's tagged encoding for display, without Node.

import { formatBytes } from "../../reporters/format.ts";
import type { FileIdentity } from "../../values/file-ref.ts";
import { type Json, type JsonObject, mapEntries } from "../../values/json.ts";
import { clip } from "../../values/text.ts";

/** An encoded value, one level deep. `name` is its type, where JSON has no such type. */
export type Shape =
  | { kind: "text"; text: string }
  | { kind: "literal"; text: string }
  | { kind: "file"; file: FileIdentity }
  | { kind: "list"; items: readonly Json[]; name?: string }
  | { kind: "record"; fields: JsonObject; name?: string };

export function shapeOf(json: Json): Shape {
  if (typeof json === "string") return { kind: "text", text: json };
  if (typeof json !== "object" || json === null) return { kind: "literal", text: String(json) };
  if (Array.isArray(json)) return { kind: "list", items: json };
  const { $type, value = null } = json as JsonObject;
  return typeof $type === "string" ? taggedShape($type, value) : { kind: "record", fields: json as JsonObject };
}

function taggedShape(type: string, value: Json): Shape {
  const fields = value as JsonObject;
  if (type === "File") return { kind: "file", file: value as FileIdentity };
  if (type === "Object") return { kind: "record", fields };
  if (type === "Instance") return { kind: "record", fields: fields.fields as JsonObject, name: String(fields.name) };
  if (type === "Map" || type === "Set") return { kind: "list", items: value as Json[], name: type };
  const [first, second = ""] = Array.isArray(value) ? (value as string[]) : [];
  const texts: Record<string, () => string> = {
    Undefined: () => "undefined",
    BigInt: () => `${value}n`,
    RegExp: () => `/${first}/${second}`,
    Error: () => `${first}: ${second}`,
    Bytes: () => `${first} of ${formatBytes(Math.floor(second.replace(/=?=$/, "").length * 0.75))}`,
  };
  return { kind: "literal", text: texts[type]?.() ?? String(value) };
}

/** The texts, literals and files in a value. Keys aren't among them. */
export function* leavesOf(json: Json | undefined): Generator<Exclude<Shape, { kind: "list" | "record" }>> {
  if (json === undefined) return;
  const shape = shapeOf(json);
  if (shape.kind === "list") for (const item of shape.items) yield* leavesOf(item);
  else if (shape.kind === "record") for (const field of Object.values(shape.fields)) yield* leavesOf(field);
  else yield shape;
}

/** The start of a value, to show on one line: white space shrinks to one space or line break. It reads no more than it shows. */
export function oneLine(json: Json | undefined, length = 240): string {
  let line = "";
  for (const piece of json === undefined ? [] : piecesOf(json, true)) {
    line += piece.slice(0, length * 2);
    if (line.length > length * 2) break;
  }
  return clip(
    line.replace(/\s+/g, (space) => (space.includes("\n") ? "\n" : " ")),
    length,
  );
}

function* piecesOf(json: Json, outermost = false): Generator<string> {
  const shape = shapeOf(json);
  if (shape.kind === "file") yield `[${shape.file.mediaType}]`;
  else if ("text" in shape) yield shape.text;
  else {
    const entries = shape.kind === "list" ? shape.items.entries() : Object.entries(shape.fields);
    const [open, close] = shape.kind === "list" ? "[]" : outermost ? "" : "{}";
    let separator = "";
    yield open ?? "";
    for (const [key, item] of entries) {
      yield typeof key === "string" ? `${separator}${key}: ` : separator;
      yield* piecesOf(item);
      separator = ", ";
    }
    yield close ?? "";
  }
}

/** Indented JSON with its keys in order, so that two values differ only where their contents do. */
export function indented(json: Json): string {
  const sorted = (value: Json): Json => {
    if (typeof value !== "object" || value === null) return value;
    if (Array.isArray(value)) return value.map(sorted);
    return mapEntries(Object.fromEntries(Object.entries(value).sort(([a], [b]) => (a < b ? -1 : 1))), sorted);
  };
  return JSON.stringify(sorted(json), null, 2);
}
