import { types } from "node:util";
import { type FileRef, isFileRef } from "./file-ref.ts";
import { isPlainObject, isPromiseLike, type Json, mapEntries, typeName } from "./json.ts";
import { isSecretKey, REDACTED } from "./secrets/credentials.ts";

export const MAX_DEPTH = 256;
/** A client or a socket links to much of the process, and walking it would never end. */
const MAX_INSTANCES = 1_000_000;
/** JSON spells an object out wherever it is referred to, so a few dozen that share their parts can fill memory. */
const MAX_REPEATS = 250_000;

/** What `encode` met besides plain data. */
export interface Findings {
  /** Files, whose content must be stored beside the record. */
  files?: FileRef[];
  /** Decoding gives a stand-in for some part: a function, a class instance, a cycle. */
  lossy?: boolean;
  /** The name of a type whose state can't be seen, so that two of them may encode alike. */
  opaque?: string;
}

/** The value can't be recorded: it is a stream, a promise, or past a limit. */
export class UnrecordableError extends Error {
  override readonly name = "UnrecordableError";
}

/**
 * Turns any value into JSON, tagging what JSON would lose: `new Date(0)` becomes
 * `{ $type: "Date", value: "1970-…" }`. Plain data may come back as the same object, uncopied.
 */
export function encode(value: unknown, findings: Findings = {}): Json {
  if (typeof value === "string" || isPlainJson(value, 0, { objectsLeft: MAX_REPEATS })) return value as Json;
  return new Encoder(findings).any(value);
}

/** Gives up on a deep or large value, since only the `Encoder` tells that from a cycle or from repeats. */
function isPlainJson(value: unknown, depth: number, budget: { objectsLeft: number }): boolean {
  if (typeof value === "string" || typeof value === "boolean" || value === null) return true;
  if (typeof value === "number") return Number.isFinite(value) && !Object.is(value, -0);
  if (depth >= MAX_DEPTH || budget.objectsLeft-- <= 0) return false;
  if (Array.isArray(value)) {
    for (const item of value) if (!isPlainJson(item, depth + 1, budget)) return false;
    return true;
  }
  if (!isPlainObject(value) || Symbol.asyncIterator in value) return false;
  for (const key in value) if (key === "$type" || !isPlainJson(value[key], depth + 1, budget)) return false;
  return true;
}

const tag = ($type: string, value: Json): Json => ({ $type, value });

class Encoder {
  readonly #findings: Findings;
  readonly #ancestors: object[] = [];
  readonly #seen = new Set<object>();
  /** The objects that are part of a cycle. Each is written once, and not along every path that leads to it. */
  readonly #inCycle = new Set<object>();
  #repeats = 0;
  #instances = 0;
  #insideInstances = 0;

  constructor(findings: Findings) {
    this.#findings = findings;
  }

  any(value: unknown): Json {
    switch (typeof value) {
      case "string":
      case "boolean":
        return value;
      case "number":
        if (Object.is(value, -0)) return tag("Number", "-0");
        return Number.isFinite(value) ? value : tag("Number", String(value));
      case "bigint":
        return tag("BigInt", String(value));
      case "undefined":
        return tag("Undefined", null);
      case "object":
        return value === null ? null : this.#nested(value);
      default:
        this.#findings.opaque = typeof value;
        return this.#standIn(typeof value === "function" ? `function ${value.name}`.trim() : String(value));
    }
  }

  #standIn(name: string): Json {
    this.#findings.lossy = true;
    return tag("Live", name);
  }

  #nested(value: object): Json {
    if (this.#seen.has(value)) {
      const cycleStart = this.#ancestors.indexOf(value);
      if (cycleStart >= 0) for (const member of this.#ancestors.slice(cycleStart)) this.#inCycle.add(member);
      if (this.#inCycle.has(value)) return this.#standIn("circular reference");
      if (++this.#repeats > MAX_REPEATS)
        throw new UnrecordableError(`refers to the same objects more than ${MAX_REPEATS} times`);
    }
    this.#seen.add(value);
    if (this.#ancestors.length >= MAX_DEPTH)
      throw new UnrecordableError(`is nested more than ${MAX_DEPTH} levels deep`);
    this.#ancestors.push(value);
    const encoded = this.#container(value) ?? this.#leaf(value) ?? this.#instance(value);
    this.#ancestors.pop();
    return encoded;
  }

  #container(value: object): Json | undefined {
    if (Array.isArray(value)) return Array.from(value, (item) => this.any(item));
    if (types.isMap(value)) return tag("Map", this.any([...value]));
    if (types.isSet(value)) return tag("Set", this.any([...value]));
    refuseUnread(value);
    if (!isPlainObject(value)) return undefined;
    return "$type" in value ? tag("Object", this.#fields(value)) : this.#fields(value);
  }

  /** An SDK's result object carries its request's headers along, so those are dropped inside instances. */
  #fields(value: object): Json {
    return mapEntries(value as Record<string, unknown>, (field, key) =>
      this.#insideInstances > 0 && isSecretKey(key) ? REDACTED : this.any(field),
    );
  }

  #leaf(value: object): Json | undefined {
    if (types.isDate(value)) return tag("Date", value.toJSON());
    if (types.isRegExp(value)) return tag("RegExp", [value.source, value.flags]);
    if (value instanceof URL) return tag("URL", value.href);
    if (types.isArrayBuffer(value)) return tag("Bytes", ["ArrayBuffer", Buffer.from(value).toString("base64")]);
    if (ArrayBuffer.isView(value)) {
      return tag("Bytes", [
        typeName(value),
        Buffer.from(value.buffer, value.byteOffset, value.byteLength).toString("base64"),
      ]);
    }
    if (types.isNativeError(value)) {
      this.#findings.lossy = true;
      return tag("Error", [value.name, value.message]);
    }
    if (!isFileRef(value)) return undefined;
    this.#findings.files ??= [];
    this.#findings.files.push(value);
    return tag("File", { hash: value.hash, mediaType: value.mediaType, size: value.size });
  }

  #instance(value: object): Json {
    const name = typeName(value);
    if (++this.#instances > MAX_INSTANCES)
      throw new UnrecordableError(`links to more than ${MAX_INSTANCES} objects, through a ${name}`);
    this.#findings.lossy = true;
    this.#insideInstances++;
    const { toJSON } = value as { toJSON?: unknown };
    const json: unknown = typeof toJSON === "function" ? toJSON.call(value) : value;
    const fields = this.#fields(typeof json === "object" && json !== null ? json : { value: json });
    this.#insideInstances--;
    if (json === value && Object.keys(value).length === 0) this.#findings.opaque = name;
    return tag("Instance", { name, fields, members: prototypeMembers(value) });
  }
}

function refuseUnread(value: object): void {
  if (
    Symbol.asyncIterator in value ||
    types.isGeneratorObject(value) ||
    (typeName(value) === "Response" && "bodyUsed" in value)
  ) {
    throw new UnrecordableError(
      `holds an unread stream (${typeName(value)}). Read it to its end and use what it yields`,
    );
  }
  if (isPromiseLike(value)) throw new UnrecordableError("holds a promise. Await it and use its value");
}

function prototypeMembers(value: object): string[] {
  const members = new Set<string>();
  for (let at = Object.getPrototypeOf(value); at && Object.getPrototypeOf(at); at = Object.getPrototypeOf(at)) {
    for (const name of Object.getOwnPropertyNames(at))
      if (!(name in Object.prototype) && name !== "toJSON") members.add(name);
  }
  return [...members];
}
