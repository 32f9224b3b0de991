import {
  CORE_SCHEMA,
  constructFromEvents,
  defineScalarTag,
  EVENT_ID,
  type Event,
  floatCoreTag,
  getScalarValue,
  intCoreTag,
  mergeTag,
  NOT_RESOLVED,
  parseEvents,
  YAMLException,
} from "js-yaml";
import {
  exactInteger,
  inBatches,
  MAX_ROW_DEPTH,
  MAX_ROW_LENGTH,
  refusal,
  type Source,
  type SourceOptions,
  type SourceRow,
  TOO_DEEP,
  TOO_LONG,
} from "../source.ts";
import { wrappedListKey } from "./parse-json.ts";
import { readHead } from "./read-text.ts";

const MAX_FILE_LENGTH = 256 * 2 ** 20;
const IN_CODE_FENCE = /^(\s*)```\w*([\r\n].*[\r\n])```\s*$/s;

/** Digits that a number wouldn't give back (007, 0x1F, +4915112345) stay text, and a long integer stays exact. */
const SCHEMA = CORE_SCHEMA.withTags(
  mergeTag,
  defineScalarTag<unknown>(intCoreTag.tagName, {
    ...intCoreTag,
    resolve: (text, tagged, tag) =>
      /^(0|-?[1-9]\d*)$/.test(text)
        ? exactInteger(text)
        : tagged
          ? intCoreTag.resolve(text, tagged, tag)
          : NOT_RESOLVED,
  }),
  defineScalarTag(floatCoreTag.tagName, {
    ...floatCoreTag,
    resolve: (text, tagged, tag) =>
      !tagged && /^[-+]?\d+$/.test(text) ? NOT_RESOLVED : floatCoreTag.resolve(text, tagged, tag),
  }),
);

/** A list, a document for each row, or one mapping that wraps a list. */
export async function openYaml(path: string, { names, ...decoding }: SourceOptions): Promise<Source> {
  const text = await readHead(path, decoding, MAX_FILE_LENGTH);
  if (text.length >= MAX_FILE_LENGTH)
    throw refusal(path, undefined, "YAML is read whole, and its limit is 256 MB. Use JSON Lines, which is streamed.");
  const source = text.replace(IN_CODE_FENCE, "$1$2");
  const { events, documents } = parse(path, source);
  const key = documents.length === 1 ? wrappedListKey(documents[0], names) : undefined;
  const values = key
    ? ((documents[0] as Record<string, unknown>)[key] as unknown[])
    : documents.filter((document) => document !== null).flat();
  const lines = linesAt(source, rowOffsets(events, source, key));
  const hasAliases = source.includes("*") && events.some(({ type }) => type === EVENT_ID.ALIAS);
  const toRow = (value: unknown, index: number): SourceRow => {
    const position = lines[index] ?? 1;
    const problem = hasAliases || source.length > MAX_ROW_LENGTH ? pastLimit(value) : undefined;
    if (problem) throw refusal(path, position, problem);
    return { position, value };
  };
  return { kind: "document", batches: () => inBatches(values, toRow) };
}

function parse(path: string, source: string): { events: Event[]; documents: unknown[] } {
  try {
    const events = parseEvents(source, { maxDepth: MAX_ROW_DEPTH + 3 });
    const limits = { maxAliases: -1, maxTotalMergeKeys: source.length * 10 };
    return { events, documents: constructFromEvents(events, { source, schema: SCHEMA, ...limits }) };
  } catch (error) {
    if (!(error instanceof YAMLException)) throw error;
    const line = error.mark ? error.mark.line + 1 : undefined;
    throw refusal(path, line, `This isn't valid YAML: ${error.reason}. ${adviceOn(source, line)}`, { cause: error });
  }
}

function adviceOn(source: string, line = 0): string {
  if (source.trimStart().startsWith("```")) return "Remove the Markdown code fence, and any text after it.";
  if (source.includes(":\u00a0")) return "A no-break space follows a colon: type a plain space there.";
  if (/^ *\t/.test(source.split("\n")[line - 1] ?? "")) return "This line starts with a tab: indent with spaces.";
  return 'Check the indentation, and put quotes around text that holds ": " or starts with a symbol.';
}

/** Where each row starts in the text. */
function rowOffsets(events: readonly Event[], source: string, key: string | undefined): number[] {
  const offsets: number[] = [];
  const rowDepth = key ? 3 : 2;
  let depth = 0;
  let inRows = false;
  for (let index = 0; index < events.length; index++) {
    const event = events[index] as Event;
    if (event.type === EVENT_ID.POP) {
      depth--;
      continue;
    }
    if (depth === rowDepth - 1) {
      const before = events[index - 1];
      const isNamed = !key || (before?.type === EVENT_ID.SCALAR && getScalarValue(source, before) === key);
      inRows = event.type === EVENT_ID.SEQUENCE && isNamed;
      if (!key && event.type === EVENT_ID.MAPPING) offsets.push(event.start);
    } else if (depth === rowDepth && inRows) offsets.push(offsetOf(event));
    if (event.type !== EVENT_ID.SCALAR && event.type !== EVENT_ID.ALIAS) depth++;
  }
  return offsets;
}

function offsetOf(event: Event): number {
  if ("start" in event) return event.start;
  if ("valueStart" in event) return event.valueStart;
  return "anchorStart" in event ? event.anchorStart : 0;
}

function linesAt(source: string, offsets: readonly number[]): number[] {
  const lineBreak = source.includes("\n") ? "\n" : "\r";
  let line = 1;
  let next = source.indexOf(lineBreak);
  return offsets.map((offset) => {
    for (; next >= 0 && next < offset; next = source.indexOf(lineBreak, next + 1)) line++;
    return line;
  });
}

/** A few aliases can stand for a cycle, or for more data than memory holds. */
function pastLimit(row: unknown): string | undefined {
  let size = 0;
  const check = (value: unknown, depth: number): string | undefined => {
    size += typeof value === "string" ? value.length + 8 : 8;
    if (size > MAX_ROW_LENGTH) return TOO_LONG;
    if (typeof value !== "object" || value === null) return undefined;
    if (depth > MAX_ROW_DEPTH) return TOO_DEEP;
    for (const part of Object.values(value)) {
      const problem = check(part, depth + 1);
      if (problem) return problem;
    }
    return undefined;
  };
  return check(row, 0);
}
