import { type PlumblineErrorOptions, RefusalError } from "../evaluation/errors.ts";
import { shownPath } from "./paths.ts";

/** The most characters in one row. */
export const MAX_ROW_LENGTH = 64 * 2 ** 20;
export const MAX_ROW_DEPTH = 200;

export const TOO_LONG = "This row is longer than 64 MB, the limit. Keep large content in files, and use file(path).";
export const TOO_DEEP = `This row is nested more than ${MAX_ROW_DEPTH} levels deep, the limit. Flatten it.`;

/** A row's values, by column or key. */
export type Row = Record<string, unknown>;

/** A row as its file holds it, or what is wrong with it. */
export type SourceRow<Value = unknown> =
  { readonly position: number; readonly value: Value } | { readonly position: number; readonly problem: string };

/** What a format's reader gives. */
export interface Source {
  /** A table holds text, Parquet holds typed columns in which null is a gap, and a document holds any values. */
  readonly kind: "table" | "columns" | "document";
  readonly delimiter?: string | undefined;
  /** The first row of a table looks like data, so there may be no header. */
  readonly mayLackHeader?: boolean;
  /** Adds what the file suggests to a message about a column that no row has. */
  explainMissingColumn?(message: string): string;
  /** Reads from the start each time. */
  batches(): AsyncIterable<readonly SourceRow[]> | Iterable<readonly SourceRow[]>;
}

export interface Decoding {
  /** The encoding of a text file that has no byte-order mark. Default: UTF-8. */
  readonly encoding?: string | undefined;
  /** Bytes that aren't in the encoding are read as U+FFFD, for a caller that checks the cells it keeps. */
  readonly marksBadBytes?: boolean | undefined;
}

export interface SourceOptions extends Decoding {
  /** Column names to look for. They tell the header from a title, and the data's sheet from the others. */
  readonly names?: readonly string[] | undefined;
  readonly sheet?: string | undefined;
  /** The names of the columns of a table that has no header. */
  readonly columns?: readonly string[] | undefined;
}

/** From a file's row to a sample, or to a promise of one. Throws a `RowProblem`. */
export type Convert = (row: unknown) => unknown;

export interface Converter {
  readonly convert: Convert;
  /** Asked after the last row: a fault that only the whole file shows. */
  fileProblem?(): string | undefined;
}

/** One row can't be used. The rows after it still can. */
export class RowProblem extends Error {}

/** A row lacks a column. When all rows do, the fault is the file's and is said once. */
export class MissingColumn extends RowProblem {}

/** Refuses a file. The code is "bad-file" unless given, and the data has the path and the line. */
export function refusal(
  path: string,
  line: number | undefined,
  message: string,
  options?: PlumblineErrorOptions,
): RefusalError {
  const place = `${shownPath(path)}${line ? `:${line}` : ""}`;
  return new RefusalError(`${place}: ${message}`, { code: "bad-file", data: { path, line }, ...options });
}

const BATCH_SIZE = 1000;

/** Hands on rows that were read all at once. */
export function* inBatches<T, U>(items: readonly T[], toRow: (item: T, index: number) => U): Generator<U[]> {
  for (let start = 0; start < items.length; start += BATCH_SIZE)
    yield items.slice(start, start + BATCH_SIZE).map((item, index) => toRow(item, start + index));
}

/** An integer as a number where that is exact, and otherwise as a bigint. */
export function exactInteger(integer: string | bigint): number | bigint {
  const number = Number(integer);
  return Number.isSafeInteger(number) ? number : BigInt(integer);
}
