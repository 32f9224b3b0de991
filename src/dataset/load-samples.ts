import type { StandardSchemaV1 } from "@standard-schema/spec";
import { checkOptions, type Rule, rules } from "../evaluation/check-options.ts";
import type { RecordedSample, Sample, SampleFile, Untyped } from "../evaluation/sample.ts";
import type { ReadOptions } from "./read-samples.ts";
import { type Paths, sampleFiles } from "./sample-files.ts";
import type { ConventionOptions } from "./schema/conventions.ts";
import { schemaRule } from "./standard-schema.ts";

/** A row of a file that no schema describes. It suits an evaluation with a subject or without one. */
export interface UntypedSample {
  readonly id?: Untyped;
  readonly input: Untyped;
  readonly expected?: Untyped;
  readonly metadata?: Untyped;
  readonly trajectory?: Untyped;
  readonly output?: Untyped;
  readonly messages?: Untyped;
  readonly usage?: Untyped;
  readonly durationMs?: Untyped;
  readonly labels?: Untyped;
}

type Field = keyof RecordedSample;

/** The sample that a schema's output makes: its other keys move to `metadata`. */
export type SampleOf<Row> = Row extends unknown
  ? [Exclude<keyof Row, Field>] extends [never]
    ? Row
    : Pick<Row, Exclude<keyof Row & Field, "metadata">> & {
        readonly metadata: Omit<Row, Field> & (Row extends { metadata?: infer Own } ? NonNullable<Own> : unknown);
      }
  : never;

export interface FileOptions extends ConventionOptions {
  /** The name of the sheet to read, where several of a workbook's could be meant. */
  readonly sheet?: string | undefined;
  /** The names of the columns of a table that has no header. Its first row is then a sample. */
  readonly columns?: readonly string[] | undefined;
  /** The encoding of a text file that isn't Unicode, such as "windows-1252" or "gbk". */
  readonly encoding?: string | undefined;
}

const OPTIONS: Readonly<Record<keyof ReadOptions, Rule>> = {
  schema: schemaRule,
  map: rules.function,
  sheet: rules.text,
  columns: [
    "an array of different names, one for each column",
    (names) =>
      Array.isArray(names) && names.length > 0 && names.every(rules.text[1]) && new Set(names).size === names.length,
  ],
  encoding: rules.text,
  decimal: ['"." or ","', (value) => value === "." || value === ","],
  dateOrder: ['"dmy" or "mdy"', (value) => value === "dmy" || value === "mdy"],
};

/**
 * The samples in a CSV, TSV, XLSX, JSON, JSON Lines, YAML or Parquet file. Nothing is read until they are needed.
 * A glob or a list makes one dataset of several files.
 *
 * `schema` describes a row of the file, and cells become the types that it asks for. `map` turns a row into a sample,
 * each time the file is read. Without `map`, a sample's fields are found by name and the other columns become its
 * metadata. Iterating throws a `RefusalError` that lists the bad rows, if there are any.
 *
 * @example
 * loadSamples(new URL("./books.csv", import.meta.url), {
 *   schema: z.object({ review: z.string(), tags: z.array(z.string()) }),
 *   map: (row) => ({ input: row.review, expected: row.tags }),
 * });
 */
export function loadSamples<Row = Untyped, S extends Sample = Sample>(
  path: Paths,
  options: FileOptions & {
    readonly schema?: StandardSchemaV1<unknown, Row>;
    readonly map: (row: Row) => S | Promise<S>;
  },
): SampleFile<S>;
export function loadSamples<Row extends { readonly input: unknown }>(
  path: Paths,
  options: FileOptions & { readonly schema: StandardSchemaV1<unknown, Row>; readonly map?: undefined },
): SampleFile<SampleOf<Row>>;
export function loadSamples(
  path: Paths,
  options?: FileOptions & { readonly schema?: undefined; readonly map?: undefined },
): SampleFile<UntypedSample>;
export function loadSamples(paths: Paths, options: ReadOptions = {}): SampleFile<unknown> {
  const samples = sampleFiles("loadSamples", paths, async function* (files) {
    const { readSamples } = await import("./read-samples.ts");
    yield* readSamples(files, options);
  });
  checkOptions("loadSamples", options, OPTIONS);
  return samples;
}
