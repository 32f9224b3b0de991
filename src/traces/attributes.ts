import { tryParseJson } from "../values/try-parse-json.ts";

export interface AnyValue {
  readonly stringValue?: string;
  readonly boolValue?: boolean;
  readonly intValue?: number | string;
  readonly doubleValue?: number | string;
  readonly bytesValue?: string;
  readonly arrayValue?: { readonly values?: readonly AnyValue[] };
  readonly kvlistValue?: { readonly values?: readonly KeyValue[] };
}

export interface KeyValue {
  readonly key: string;
  readonly value?: AnyValue;
}

/** As deep as protobuf's decoder goes. */
const MAX_DEPTH = 100;

/** Throws unless `value` is as OTLP writes one, so that reading it later can't fail. */
function checkValue(value: AnyValue | undefined, depth: number): void {
  if (depth > MAX_DEPTH) throw new RangeError(`an attribute is nested more than ${MAX_DEPTH} levels deep, the limit.`);
  if (value?.arrayValue) for (const item of (value.arrayValue.values ?? []).values()) checkValue(item, depth + 1);
  if (value?.kvlistValue) for (const entry of value.kvlistValue.values ?? []) checkValue(entry.value, depth + 1);
}

export function plainValue(value: AnyValue | undefined): unknown {
  if (!value) return undefined;
  if (value.stringValue !== undefined) return value.stringValue;
  const { arrayValue, kvlistValue, intValue = value.doubleValue } = value;
  if (intValue !== undefined) return Number(intValue);
  if (arrayValue) return (arrayValue.values ?? []).map((item) => plainValue(item) ?? null);
  if (kvlistValue)
    return Object.fromEntries((kvlistValue.values ?? []).map((entry) => [entry.key, plainValue(entry.value) ?? null]));
  return value.boolValue ?? value.bytesValue;
}

/** The attributes of a span, an event or a resource. A method that takes several keys reads the first that is set. */
export class Attributes {
  readonly #values = new Map<string, AnyValue | undefined>();

  constructor(list: readonly KeyValue[] | undefined) {
    for (const { key, value } of list ?? []) {
      checkValue(value, 0);
      this.#values.set(String(key), value);
    }
  }

  has(key: string): boolean {
    return this.#values.has(key);
  }

  get(...keys: readonly string[]): unknown {
    for (const key of keys) {
      const value = this.#values.get(key);
      if (value) return plainValue(value);
    }
    return undefined;
  }

  text(...keys: readonly string[]): string | undefined {
    const value = this.get(...keys);
    return typeof value === "string" && value !== "" ? value : undefined;
  }

  /** A number, 0 or more. Some instrumentations write one as text. */
  amount(...keys: readonly string[]): number | undefined {
    const value = this.get(...keys);
    const amount = typeof value === "string" ? tryParseJson(value) : value;
    return typeof amount === "number" && amount >= 0 ? amount : undefined;
  }

  /** A structured value, or one written as JSON text. Undefined for text that a length limit has cut short. */
  json(...keys: readonly string[]): unknown {
    const value = this.get(...keys);
    return typeof value === "string" ? tryParseJson(value) : value;
  }

  /** The keys that begin with `prefix`, without it, and their values. */
  under(prefix: string): [key: string, value: unknown][] {
    const found: [string, unknown][] = [];
    for (const [key, value] of this.#values)
      if (key.startsWith(prefix)) found.push([key.slice(prefix.length), plainValue(value)]);
    return found;
  }

  toObject(): Record<string, unknown> {
    return Object.fromEntries(this.under(""));
  }
}
