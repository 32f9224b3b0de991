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
    for (const { key, value } of list ?? []) this.#values.set(key, value);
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
