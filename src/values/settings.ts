import { types } from "node:util";
import { canonicalSource } from "./canonical-source.ts";
import { encode, MAX_DEPTH } from "./encode.ts";
import { isFileRef } from "./file-ref.ts";
import { shortHash } from "./hash.ts";
import { isPlainObject, type Json, mapEntries, typeName } from "./json.ts";

/**
 * Encodes a variant's settings or a run's `info`. A model becomes its provider and id, a function its
 * name and a hash of its source, and any other live object its type name. Credentials are still in it.
 */
export function encodeSettings(settings: unknown): Json {
  return encode(withoutLiveParts(settings, []));
}

const fingerprints = new WeakMap<object, string>();

/**
 * A hash of a function's source that is the same under the CLI, Vitest and plain Node, and after reformatting. The
 * exception is a default, namespace or renamed import, which Node and Jest know by its local name alone.
 */
export function sourceFingerprint(fn: (...args: never[]) => unknown): string {
  const hash = fingerprints.get(fn) ?? shortHash(JSON.stringify(canonicalSource(fn.toString())));
  fingerprints.set(fn, hash);
  return hash;
}

/** Module runners give a default export a name of their own. */
const nameOf = ({ name }: { name: string }): string => (name === "__vite_ssr_export_default__" ? "default" : name);

function withoutLiveParts(value: unknown, ancestors: readonly unknown[]): unknown {
  if (typeof value === "function") return `[function ${nameOf(value)} ${sourceFingerprint(value as () => unknown)}]`;
  if (typeof value !== "object" || value === null) return value;
  if (ancestors.includes(value) || ancestors.length >= MAX_DEPTH / 4) return `[${typeName(value)}]`;
  const inner = (part: unknown): unknown => withoutLiveParts(part, [...ancestors, value]);
  if ("modelId" in value && "provider" in value && "specificationVersion" in value)
    return { provider: value.provider, modelId: value.modelId };
  if (Array.isArray(value)) return value.map(inner);
  if (isPlainObject(value)) return mapEntries(value, inner);
  if (types.isMap(value)) return new Map([...value].map(([key, part]) => [inner(key), inner(part)]));
  if (types.isSet(value)) return new Set([...value].map(inner));
  if (value instanceof URL) return value.href;
  return types.isDate(value) || types.isRegExp(value) || isFileRef(value) ? value : `[${typeName(value)}]`;
}
