import { parse as parseWithPositions } from "@humanwhocodes/momoa";
import stripJsonComments from "strip-json-comments";
import { isPlainObject } from "../../values/json.ts";
import {
  type Decoding,
  inBatches,
  MAX_ROW_LENGTH,
  RowProblem,
  refusal,
  type Source,
  type SourceOptions,
  type SourceRow,
  TOO_LONG,
} from "../source.ts";
import { holdsRow, JsonSplitter, type Piece } from "./json-splitter.ts";
import { parseJson, RepeatedKey, wrappedListKey } from "./parse-json.ts";
import { countLineBreaks, LINE_BREAK, readHead, readText } from "./read-text.ts";

/** A list, a run of objects, or one object that wraps a list. */
export async function openJson(path: string, options: SourceOptions): Promise<Source> {
  await readHead(path, options, 1);
  return { kind: "document", batches: () => splitRows(path, options) };
}

/** One value a line, unless the file turns out to be a list or indented objects. */
export async function openJsonLines(path: string, options: SourceOptions): Promise<Source> {
  return (await spansLines(path, options))
    ? openJson(path, options)
    : { kind: "document", batches: () => lineRows(path, options) };
}

export async function spansLines(path: string, decoding: Decoding = {}): Promise<boolean> {
  const head = (await readHead(path, decoding)).trimStart();
  return head.startsWith("[") ? !/\][ \t]*[\r\n]+\[/.test(head) : /^\{[ \t]*[\r\n]/.test(head);
}

async function* lineRows(path: string, decoding: Decoding): AsyncGenerator<SourceRow[]> {
  for await (const lines of readLines(path, decoding))
    yield lines.map((piece) => toRow(piece, piece.isUnfinished ? " The file may be cut off." : ""));
}

/** The lines that hold a row, unparsed. */
export async function* readLines(
  path: string,
  decoding: Decoding = {},
): AsyncGenerator<(Piece & { readonly isUnfinished?: true })[]> {
  let line = 0;
  let unfinished = "";
  for await (const text of readText(path, decoding)) {
    const lines = text.split(text.includes("\r") ? LINE_BREAK : "\n");
    lines[0] = unfinished + lines[0];
    if (lines[0].length > MAX_ROW_LENGTH) throw refusal(path, line + 1, TOO_LONG);
    unfinished = lines.pop() as string;
    const rows: Piece[] = [];
    for (const text of lines) {
      line++;
      if (holdsRow(text)) rows.push({ line, text });
    }
    yield rows;
  }
  if (holdsRow(unfinished)) yield [{ line: line + 1, text: unfinished, isUnfinished: true }];
}

async function* splitRows(path: string, { names, ...decoding }: SourceOptions): AsyncGenerator<SourceRow[]> {
  const splitter = new JsonSplitter(path);
  let pieces: Piece[] = [];
  let mayWrap = true;
  for await (const text of readText(path, decoding)) {
    pieces.push(...splitter.push(text));
    mayWrap &&= pieces.length === 0 || (pieces.length === 1 && !splitter.inList);
    if (mayWrap) continue;
    yield pieces.map((piece) => toRow(piece));
    pieces = [];
  }
  pieces.push(...splitter.end());
  if (mayWrap && pieces.length === 1) yield* unwrap(path, pieces[0] as Piece, names);
  else yield pieces.map((piece) => toRow(piece));
}

function unwrap(path: string, whole: Piece, names: SourceOptions["names"]): Iterable<SourceRow[]> {
  const row = toRow(whole);
  const key = "value" in row ? wrappedListKey(row.value, names) : undefined;
  if (key === undefined && "value" in row && isByColumn(row.value)) throw refusal(path, whole.line, BY_COLUMN);
  if (key === undefined) return [[row]];
  const values = (row as { value: Record<string, unknown[]> }).value[key] as unknown[];
  const start = whole.text.search(new RegExp(`\\[(?<="${key}"\\s*:\\s*\\[)`));
  const pieces = new JsonSplitter(path, whole.line + countLineBreaks(whole.text.slice(0, start))).push(
    whole.text.slice(start),
  );
  return inBatches(values, (value) => ({ position: pieces.next().value?.line ?? whole.line, value }));
}

const BY_COLUMN =
  'This is one object, which looks like a whole table. Save a list of rows: in pandas, to_json(orient="records"). If it is one sample, put [ ] around it.';

/** Every value is a list of one length, or an object with the same keys. */
function isByColumn(document: unknown): boolean {
  if (!isPlainObject(document)) return false;
  const rowNames = Object.values(document).map((column) =>
    typeof column === "object" ? Object.keys(column ?? {}) : [],
  );
  const [first = []] = rowNames;
  const names = first.join();
  return first.length > 1 && rowNames.every((other) => other.join() === names);
}

function toRow({ line, text }: Piece, advice = ""): SourceRow {
  try {
    return { position: line, value: parseAsTyped(text) };
  } catch (error) {
    const lineAt = (offset: number): number => line + countLineBreaks(text.slice(0, offset));
    if (error instanceof RowProblem)
      return { position: error instanceof RepeatedKey ? lineAt(error.offset) : line, problem: error.message };
    const offset = faultOffset(withoutComments(text));
    const quoted = (part: string): string => JSON.stringify(part.replace(/\s+/g, " ").trim());
    const at = offset < text.trimEnd().length ? ` at ${quoted(text.slice(offset, offset + 20))}` : "";
    const after = offset > 0 ? ` after ${quoted(text.slice(Math.max(0, offset - 30), offset))}` : "";
    const problem = `This isn't valid JSON${at}${at && after && ","}${after}.${adviceOn(text) || advice}`;
    return { position: lineAt(offset), problem };
  }
}

/** JSON as people type it, with comments and a comma after the last item. */
export function parseAsTyped(text: string): unknown {
  try {
    return parseJson(text);
  } catch {
    return parseJson(withoutComments(text));
  }
}

/** Blanks comments and trailing commas, which moves no fault's position. */
const withoutComments = (text: string): string =>
  stripJsonComments(text, { trailingCommas: true }).trimEnd().replace(/,$/, "");

/** Where invalid JSON first goes wrong. `JSON.parse` tells that only in its message. */
function faultOffset(json: string): number {
  try {
    parseWithPositions(json);
  } catch (error) {
    return (error as { offset?: number }).offset ?? 0;
  }
  return 0;
}

function adviceOn(text: string): string {
  if (/^\s*[[{\s]*'/.test(text)) return " JSON needs double quotes. In Python, write it with json.dumps.";
  if (/^\s*(\/\*|#)/.test(text)) return " Start each line of a comment with //.";
  if (/:\s*-?(NaN|Infinity)\s*[,}]/.test(text)) return " JSON has no NaN or Infinity: write null.";
  return "";
}
