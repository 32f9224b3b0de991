/** A provider's HTTP response, as far as it is known. */
export interface ProviderResponse {
  readonly status?: number | undefined;
  /** A `Headers` object, or a record with names in any case. */
  readonly headers?: unknown;
  /** The parsed JSON of a whole reply, or of one event of a stream. An error's body may also be text. */
  readonly body?: unknown;
}

/** The value at a dotted path in data of unknown shape. */
export function at(value: unknown, path: string): unknown {
  let part = value;
  for (const key of path.split(".")) part = (part as Record<string, unknown> | null | undefined)?.[key];
  return part;
}

/** The text at a dotted path, unless it is empty or isn't text. */
export function textAt(value: unknown, path: string): string | undefined {
  const text = at(value, path);
  return typeof text === "string" && text !== "" ? text : undefined;
}

/** `name` is in lower case. */
export function headerOf(headers: unknown, name: string): string | undefined {
  const { get } = Object(headers);
  const value: unknown =
    typeof get === "function"
      ? get.call(headers, name)
      : Object.entries(headers ?? {}).find(([key]) => key.toLowerCase() === name)?.[1];
  return String(value ?? "") || undefined;
}
