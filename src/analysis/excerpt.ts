import { inspect } from "node:util";
import type { Message, ToolRequest } from "../evaluation/transcript.ts";
import type { Blobs } from "../runlog/blobs.ts";
import type { Json } from "../values/json.ts";
import { clip, count } from "../values/text.ts";

export const MAX_EXCERPT_LENGTH = 300;
const MAX_ARGUMENTS_LENGTH = 60;
const STEPS_SHOWN = 12;
const CALLS_SHOWN = 4;

/** The start of a trial's field, as one text. */
export function excerpt(blobs: Blobs, field: Json | undefined): string {
  return shorten(blobs.value(field), MAX_EXCERPT_LENGTH);
}

/** A transcript's tool calls, one text for a step. Calls made in parallel are joined by a plus. */
export function pathOf(blobs: Blobs, field: Json | undefined): string[] {
  const messages = (blobs.value(field) ?? []) as Message[];
  const steps = messages.flatMap((message) =>
    message.role === "assistant" && message.toolCalls?.length ? [message.toolCalls] : [],
  );
  const describeStep = (calls: readonly ToolRequest[]) => first(calls, CALLS_SHOWN, "call", describeCall).join(" + ");
  return first(steps, STEPS_SHOWN, "step", describeStep);
}

function first<T>(items: readonly T[], limit: number, noun: string, describe: (item: T) => string): string[] {
  const rest = items.length > limit ? [count(items.length - limit, `more ${noun}`)] : [];
  return [...items.slice(0, limit).map(describe), ...rest];
}

function describeCall({ name, args, invalidArgs }: ToolRequest): string {
  const text = shorten(invalidArgs ?? args ?? "", MAX_ARGUMENTS_LENGTH + 4).replace(/^\{ ?| ?\}$/g, "");
  return `${clip(name, MAX_ARGUMENTS_LENGTH)}(${text})`;
}

/** Any value as a text of at most `length` characters. */
export function shorten(value: unknown, length: number): string {
  if (typeof value === "string") return clip(value, length);
  const options = { depth: 4, breakLength: Number.POSITIVE_INFINITY, compact: true, maxArrayLength: 30 };
  return clip(inspect(value, { ...options, maxStringLength: length }), length);
}

/** Two texts cut to `length`. If their first difference would be cut off, both start shortly before it. */
export function fromWhereTheyPart(
  a: string | undefined,
  b: string | undefined,
  length: number,
): (string | undefined)[] {
  let shared = 0;
  if (a !== undefined && b !== undefined && a !== b) while (a[shared] === b[shared]) shared++;
  const start = shared < length / 2 ? 0 : shared - Math.floor(length / 4);
  const cut = (text: string) =>
    clip(start > 0 ? `…${text.slice(start).replace(/^[\udc00-\udfff]/, "")}` : text, length);
  return [a, b].map((text) => (text === undefined ? undefined : cut(text)));
}
