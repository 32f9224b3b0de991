import { parseJson } from "../formats/parse-json.ts";
import type { Source } from "../source.ts";
import { type Conventions, Doubt } from "./conventions.ts";
import { dateText } from "./parse-date.ts";

/** Another way to take a value: the result, a `Doubt`, or `NO_READING` where it doesn't apply. */
export type Reading = (value: unknown, column: string) => unknown;

export const NO_READING = Symbol("no reading");

export interface Readings {
  /** In the order to try them. */
  readonly all: readonly Reading[];
  /** By the name of the type that they give. */
  readonly byType: Readonly<Record<string, Reading>>;
}

const TRUE = /^(true|yes|y|t|wahr|vrai|verdadero|verdadeiro|vero|waar)$/i;
const FALSE = /^(false|no|n|f|falsch|faux|falso|onwaar)$/i;

export const isEmpty = (value: unknown): boolean => typeof value === "string" && value.trim() === "";

/** A table's text may stand for anything. Other formats have types, so an empty or padded text there is meant. */
export function readingsFor(kind: Source["kind"], { numbers, dates }: Conventions): Readings {
  const number: Reading = (value, column) =>
    typeof value === "string" ? convert(numbers.read(value, column), exactNumber) : NO_READING;
  const bigint: Reading = (value, column) => {
    if (Number.isSafeInteger(value)) return BigInt(value as number);
    if (typeof value !== "string") return NO_READING;
    return convert(numbers.read(value, column), (digits) => (/^-?\d+$/.test(digits) ? BigInt(digits) : NO_READING));
  };
  const dateAs =
    (change: (date: Date) => unknown): Reading =>
    (value, column) => {
      if (value instanceof Date) return change(value);
      return typeof value === "string"
        ? convert(dates.read(value, column), (time) => change(new Date(time)))
        : NO_READING;
    };
  const date = dateAs((date) => date);
  const dateTexts = [dateAs(dateText), dateAs((date) => date.toISOString())];
  const digits: Reading = (value) =>
    typeof value === "bigint" || (kind === "table" && typeof value === "number") ? String(value) : NO_READING;

  if (kind !== "table") {
    const ofColumns = kind === "columns" ? [fromJson, ...dateTexts] : [];
    return { all: [date, bigint, digits, absent, ...ofColumns, number, booleanWord], byType: { Date: date } };
  }
  return {
    all: [
      emptyAsNull,
      emptyAsText,
      number,
      booleanWord,
      booleanDigit,
      date,
      fromJson,
      bigint,
      digits,
      trimmed,
      ...dateTexts,
    ],
    byType: { Number: number, Boolean: boolean, Date: date, BigInt: bigint },
  };
}

/** Reads a value, and looks through the file first if that could settle a doubt. */
export async function readSettled(reading: Reading, value: unknown, path: readonly PropertyKey[]): Promise<unknown> {
  const column = String(path.findLast((key) => typeof key === "string"));
  const read = reading(value, column);
  if (!(read instanceof Doubt && read.settle)) return read;
  await read.settle();
  return reading(value, column);
}

function convert<T>(read: T | Doubt<T> | undefined, change: (value: T) => unknown): unknown {
  if (read === undefined) return NO_READING;
  if (!(read instanceof Doubt)) return change(read);
  const value = change(read.value);
  return value === NO_READING || value instanceof Doubt ? value : new Doubt(value, read.problem, read.settle);
}

function exactNumber(text: string): number | Doubt {
  const number = Number(text);
  if (Number.isSafeInteger(number) || (Number.isFinite(number) && /[.e]/.test(text))) return number;
  return new Doubt(number, "is too large for a number to hold exactly. Have the schema ask for a string or a bigint.");
}

const absent: Reading = (value) => (value === null ? undefined : NO_READING);
const emptyAsNull: Reading = (value) => (isEmpty(value) ? null : NO_READING);
const emptyAsText: Reading = (value) => (isEmpty(value) ? value : NO_READING);
const trimmed: Reading = (value) => (typeof value === "string" && value !== value.trim() ? value.trim() : NO_READING);

const booleanWord: Reading = (value) =>
  typeof value === "string" ? TRUE.test(value.trim()) || (FALSE.test(value.trim()) ? false : NO_READING) : NO_READING;

/** Apart from the words, so that a "yes" in one row doesn't make a boolean of the next row's 1. */
const booleanDigit: Reading = (value) =>
  typeof value !== "object" && /^\s*[01]\s*$/.test(String(value)) ? Number(value) === 1 : NO_READING;

const boolean: Reading = (value, column) =>
  /\d/.test(String(value)) ? booleanDigit(value, column) : booleanWord(value, column);

export const fromJson: Reading = (value) => {
  if (typeof value !== "string" || !/^\s*([[{]|null\s*$)/.test(value)) return NO_READING;
  try {
    return parseJson(value);
  } catch (error) {
    if (error instanceof SyntaxError) return NO_READING;
    throw error;
  }
};
