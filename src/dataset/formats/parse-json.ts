import { randomUUID } from "node:crypto";
import { isPlainObject } from "../../values/json.ts";
import { looseName } from "../names.ts";
import { exactInteger, MAX_ROW_DEPTH, RowProblem, TOO_DEEP } from "../source.ts";
import { pythonToJson } from "./python-literal.ts";

const ESCAPE_QUOTE_OR_NUMBER = /\\.|"|-?\d[\d.eE+-]*/g;
const KEY_TEXT_OR_BRACE = /("[^"\\]*(?:\\.[^"\\]*)*")(\s*:)?|[{}]/g;

/** `JSON.parse` would keep the last value and drop the others. */
export class RepeatedKey extends RowProblem {
  /** Where the repeat is in the text. */
  readonly offset: number;

  constructor(key: string, offset: number) {
    super(`The key ${key} is repeated, so one of its values would be lost. Rename or remove one.`);
    this.offset = offset;
  }
}

/**
 * `JSON.parse`, except that an integer too large for a number becomes a bigint. A repeated key, and nesting past the
 * limit, throw a `RowProblem`.
 */
export function parseJson(text: string): unknown {
  const value: unknown = JSON.parse(text);
  const census = { keys: 0, mayBeRounded: false };
  takeCensus(value, 0, census);
  if (countKeyEnds(text) !== census.keys) refuseRepeatedKeys(text);
  if (!census.mayBeRounded) return value;
  // Before Node 22 a reviver can't see a number's digits, so they pass through as marked strings.
  const mark = randomUUID();
  let inString = false;
  const marked = text.replace(ESCAPE_QUOTE_OR_NUMBER, (token) => {
    if (token === '"') inString = !inString;
    return !inString && /^-?\d{16,}(\.0+)?$/.test(token) ? `"${mark}${token.split(".")[0]}"` : token;
  });
  return JSON.parse(marked, (_, part: unknown) =>
    typeof part === "string" && part.startsWith(mark) ? exactInteger(part.slice(mark.length)) : part,
  );
}

function takeCensus(value: unknown, depth: number, census: { keys: number; mayBeRounded: boolean }): void {
  if (typeof value === "number") census.mayBeRounded ||= Math.abs(value) > Number.MAX_SAFE_INTEGER;
  if (typeof value !== "object" || value === null) return;
  if (depth > MAX_ROW_DEPTH) throw new RowProblem(TOO_DEEP);
  const parts = Array.isArray(value) ? value : Object.values(value);
  if (parts !== value) census.keys += parts.length;
  for (const part of parts) takeCensus(part, depth + 1, census);
}

/** The colons that could end a key. There are more of them than keys if a key is repeated, and seldom otherwise. */
function countKeyEnds(text: string): number {
  let ends = 0;
  for (let at = text.indexOf(":"); at >= 0; at = text.indexOf(":", at + 1))
    if (text[at - 1] === '"' || text.charCodeAt(at - 1) <= 32) ends++;
  return ends;
}

function refuseRepeatedKeys(json: string): void {
  const objects: Set<string>[] = [];
  for (const { 0: token, 1: text = "", 2: colon, index } of json.matchAll(KEY_TEXT_OR_BRACE)) {
    if (token === "{") objects.push(new Set());
    if (token === "}") objects.pop();
    if (!colon) continue;
    const key: string = JSON.parse(text);
    if (objects.at(-1)?.has(key)) throw new RepeatedKey(text, index);
    objects.at(-1)?.add(key);
  }
}

/** The list or object in a cell, written as JSON or as pandas writes one. Undefined for any other text. */
export function parseListOrObject(text: string): object | undefined {
  if (!/^\s*(?:[[{]|\(['"])/.test(text)) return undefined;
  const parse = (json = ""): object | undefined => {
    try {
      return parseJson(json) as object;
    } catch (error) {
      if (error instanceof RowProblem) throw error;
      return undefined;
    }
  };
  return parse(text) ?? parse(pythonToJson(text));
}

/** Where a whole file is one object such as `{ "version": 2, "samples": [...] }`, the key of its rows. */
export function wrappedListKey(document: unknown, names: readonly string[] = []): string | undefined {
  if (!isPlainObject(document)) return undefined;
  const keys = Object.keys(document);
  const lists = keys.filter((key) => Array.isArray(document[key]) && isPlainObject(document[key][0]));
  const wanted = new Set(names.map(looseName));
  const isRow = keys.some((key) => looseName(key) === "input" || (lists.includes(key) && wanted.has(looseName(key))));
  return lists.length === 1 && !isRow && ROW_LISTS.test(lists[0] as string) ? lists[0] : undefined;
}

/** Any other list, such as `messages`, may be a field of the file's only row. */
const ROW_LISTS = /^(samples|rows|data(set)?|records|items|examples|(test[_-]?)?cases|tests|questions|entries)$/i;
