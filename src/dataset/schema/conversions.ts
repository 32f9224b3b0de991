import { isPlainObject } from "../../values/json.ts";
import { FormattedNumber, isBlank } from "../formats/grid.ts";
import { parseListOrObject } from "../formats/parse-json.ts";
import type { Source } from "../source.ts";
import { Ambiguity, type Conventions } from "./conventions.ts";
import type { FieldType } from "./field-types.ts";
import { dateText } from "./parse-date.ts";

/** Gives a value as one type, an `Ambiguity`, or `NO_MATCH` where it can't be one. */
type Convert = (value: unknown, column: string) => unknown;

export const NO_MATCH = Symbol("no match");

export interface Conversion {
  readonly type: FieldType;
  readonly convert: Convert;
}

type Rule = readonly [kind: FieldType["kind"], convert: Convert];

const TRUE = /^(true|yes|y|t|wahr|vrai|verdadero|verdadeiro|vero|waar)$/i;
const FALSE = /^(false|no|n|f|falsch|faux|falso|onwaar)$/i;

const asIs: Convert = (value) => value;
const ifType =
  (name: string): Convert =>
  (value) =>
    typeof value === name ? value : NO_MATCH;
const ifText =
  (convert: (text: string, column: string) => unknown): Convert =>
  (value, column) =>
    typeof value === "string" ? convert(value, column) : NO_MATCH;

/** For an empty cell of a table. It is never 0 or false. */
const EMPTY_CELL: readonly Rule[] = [
  ["absent", () => undefined],
  ["null", () => null],
  ["any", asIs],
  ["text", asIs],
];

/** For a value that already has the type. */
const UNCHANGED: readonly Rule[] = [
  ["any", plainValue],
  ["number", (value) => ifType("number")(plainValue(value), "")],
  ["text", ifType("string")],
  ["boolean", ifType("boolean")],
  ["bigint", ifType("bigint")],
  ["date", (value) => (value instanceof Date ? value : NO_MATCH)],
  ["null", (value) => (value === null ? null : NO_MATCH)],
];

/** A workbook's number without its format. */
export function plainValue(value: unknown): unknown {
  return value instanceof FormattedNumber ? value.value : value;
}

const booleanWord = ifText((text) => TRUE.test(text.trim()) || (FALSE.test(text.trim()) ? false : NO_MATCH));

const booleanDigit: Convert = (value) => {
  const digit = plainValue(value);
  return typeof digit !== "object" && /^\s*[01]\s*$/.test(String(digit)) ? Number(digit) === 1 : NO_MATCH;
};

function exactNumber(text: string): number | Ambiguity {
  const number = Number(text);
  if (Number.isSafeInteger(number) || (Number.isFinite(number) && /[.e]/.test(text))) return number;
  return new Ambiguity(
    number,
    "is too large for a number to hold exactly. Have the schema ask for a string or a bigint.",
  );
}

function mapRead<T>(read: T | Ambiguity<T> | undefined, change: (value: T) => unknown): unknown {
  if (read === undefined) return NO_MATCH;
  if (!(read instanceof Ambiguity)) return change(read);
  const value = change(read.value);
  return value === NO_MATCH || value instanceof Ambiguity ? value : new Ambiguity(value, read.problem, read.settle);
}

export const readNumber = ({ numbers }: Conventions): Convert =>
  ifText((text, column) => mapRead(numbers.read(text, column), exactNumber));

/** Every way to give a value a type, in order of preference. Only a table's text may stand for anything. */
function rulesFor(source: Source["kind"], conventions: Conventions): Rule[] {
  const { numbers, dates } = conventions;
  const container =
    (isList: boolean): Convert =>
    (value) => {
      const read = typeof value === "string" && source !== "document" ? parseListOrObject(value) : value;
      return (isList ? Array.isArray(read) : isPlainObject(read)) ? read : NO_MATCH;
    };
  const bigint: Convert = (value, column) => {
    const number = plainValue(value);
    if (typeof number === "number") return Number.isSafeInteger(number) ? BigInt(number) : NO_MATCH;
    if (typeof value !== "string") return NO_MATCH;
    return mapRead(numbers.read(value, column), (digits) => (/^-?\d+$/.test(digits) ? BigInt(digits) : NO_MATCH));
  };
  const dateAs =
    (change: (date: Date) => unknown): Convert =>
    (value, column) => {
      if (value instanceof Date) return change(value);
      return typeof value === "string" ? mapRead(dates.read(value, column), (ms) => change(new Date(ms))) : NO_MATCH;
    };
  const digits: Convert = (value) =>
    typeof value === "bigint" || (source === "table" && typeof plainValue(value) === "number")
      ? String(value)
      : NO_MATCH;
  const inTable: Rule[] = [
    ["boolean", booleanDigit],
    ["null", ifText((text) => (isBlank(text) || text.trim() === "null" ? null : NO_MATCH))],
    ["text", ifText((text) => (text === text.trim() ? NO_MATCH : text.trim()))],
  ];
  const dateTexts: Rule[] = [
    ["text", dateAs(dateText)],
    ["text", dateAs((date) => date.toISOString())],
  ];
  const [any, ...unchanged] = UNCHANGED as [Rule, ...Rule[]];
  return [
    any,
    // Before text, so that where a schema takes text or a list, a cell that holds a list is one.
    ["list", container(true)],
    ...unchanged,
    ["object", container(false)],
    ["absent", (value) => (value === null ? undefined : NO_MATCH)],
    ["number", readNumber(conventions)],
    ["boolean", booleanWord],
    ["date", dateAs((date) => date)],
    ["bigint", bigint],
    ["text", digits],
    ...(source === "table" ? inTable : []),
    ...(source === "document" ? [] : dateTexts),
  ];
}

/** Gives the conversions that suit a field's types, in the order to try them. Each field's are worked out once. */
export function conversionTable(
  source: Source["kind"],
  conventions: Conventions,
): (types: readonly FieldType[], isEmptyCell: boolean) => readonly Conversion[] {
  const rules = rulesFor(source, conventions);
  const known = new WeakMap<readonly FieldType[], Record<"filled" | "empty", Conversion[]>>();
  return (types, isEmptyCell) => {
    let conversions = known.get(types);
    if (!conversions) {
      conversions = { filled: select(rules, types), empty: select(EMPTY_CELL, types) };
      known.set(types, conversions);
    }
    return isEmptyCell ? conversions.empty : conversions.filled;
  };
}

function select(rules: readonly Rule[], types: readonly FieldType[]): Conversion[] {
  return rules.flatMap(([kind, convert]) =>
    types
      .filter((type) => type.kind === kind)
      .map((type) => ({ type, convert: "only" in type && type.only ? restricted(convert, type.only) : convert })),
  );
}

/** For a literal or an enum. */
function restricted(convert: Convert, values: readonly unknown[]): Convert {
  return (value, column) => {
    const converted = convert(value, column);
    return values.includes(converted instanceof Ambiguity ? converted.value : converted) ? converted : NO_MATCH;
  };
}
