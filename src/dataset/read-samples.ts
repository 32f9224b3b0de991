import type { StandardSchemaV1 } from "@standard-schema/spec";
import { describeError, errorText } from "../evaluation/errors.ts";
import type { SampleRow } from "../evaluation/sample.ts";
import { isPromiseLike } from "../values/json.ts";
import { byFieldNames } from "./by-field-names.ts";
import { byMapAlone, checkedMap } from "./by-map.ts";
import { respeller } from "./names.ts";
import { openSource, optionsForFile } from "./open-source.ts";
import { positionIn } from "./sample-files.ts";
import { FIELD_NAMES } from "./sample-shaper.ts";
import { type ConventionOptions, conventionsOf } from "./schema/conventions.ts";
import { columnsOf, type FieldTypes, rowTypesOf } from "./schema/field-types.ts";
import { SchemaReader } from "./schema/schema-reader.ts";
import {
  type Convert,
  type Converter,
  MissingColumn,
  RowProblem,
  refusal,
  type Source,
  type SourceOptions,
  type SourceRow,
} from "./source.ts";

export interface ReadOptions extends ConventionOptions, Pick<SourceOptions, "sheet" | "columns" | "encoding"> {
  readonly schema?: StandardSchemaV1 | undefined;
  readonly map?: Convert | undefined;
}

/** Every row of these files as a sample, or as what is wrong with it. */
export async function* readSamples(
  files: readonly string[],
  options: ReadOptions,
): AsyncGenerator<SampleRow<unknown>[]> {
  for (const [at, path] of files.entries())
    for await (const rows of readFile(path, optionsForFile(options, path, files)))
      yield at === 0 ? rows : rows.map((row) => ({ ...row, position: positionIn(at, row.position) }));
}

async function* readFile(path: string, options: ReadOptions): AsyncGenerator<SampleRow<unknown>[]> {
  const { schema, map, sheet, columns, encoding } = options;
  const rowTypes = schema && rowTypesOf(schema);
  const names = [...columnsOf(rowTypes).keys, ...(map ? [] : FIELD_NAMES)];
  const source = await openSource(path, { sheet, columns, encoding, names });
  const { convert, fileProblem } = converterFor(source, rowTypes, options);
  let isFirst = true;
  for await (const batch of source.batches()) {
    if (batch.length === 0) continue;
    const { rows, missingColumns } = await convertAll(batch, convert);
    if (isFirst && missingColumns.length === batch.length) {
      const message = source.explainMissingColumn?.(missingColumns[0] as string) ?? (missingColumns[0] as string);
      throw refusal(path, rows[0]?.position, message, { code: "missing-column" });
    }
    isFirst = false;
    yield rows;
  }
  const problem = fileProblem?.();
  if (problem) throw refusal(path, undefined, problem, { code: "missing-column" });
}

/** Chooses how rows become samples, by whether there is a schema, a map, both or neither. */
function converterFor(source: Source, rowTypes: FieldTypes | undefined, options: ReadOptions): Converter {
  const { schema, map } = options;
  const conventions = conventionsOf(source, options);
  const columns = columnsOf(rowTypes);
  const reader = schema && rowTypes && new SchemaReader(schema, rowTypes, source.kind, conventions);
  if (!map) return { convert: byFieldNames(source.kind, conventions, reader, columns) };
  if (!reader) return byMapAlone(source, map);
  const respell = respeller(columns.keys);
  const mapped = checkedMap(map);
  return { convert: async (row) => mapped(await reader.read(respell(row))) };
}

async function convertAll(
  batch: readonly SourceRow[],
  convert: Convert,
): Promise<{ rows: SampleRow<unknown>[]; missingColumns: string[] }> {
  const rows: SampleRow<unknown>[] = [];
  const missingColumns: string[] = [];
  for (const row of batch) {
    const { position } = row;
    try {
      if ("problem" in row) rows.push(row);
      else {
        const sample = convert(row.value);
        rows.push({ position, sample: isPromiseLike(sample) ? await sample : sample });
      }
    } catch (error) {
      if (error instanceof MissingColumn) missingColumns.push(error.message);
      rows.push({ position, problem: error instanceof RowProblem ? error.message : errorText(describeError(error)) });
    }
  }
  return { rows, missingColumns };
}
