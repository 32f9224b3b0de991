import {
  asyncBufferFromFile,
  type FileMetaData,
  parquetMetadataAsync,
  parquetReadObjects,
  parquetSchema,
  type SchemaTree,
} from "hyparquet";
import { compressors } from "hyparquet-compressors";
import { isPlainObject, mapEntries } from "../../values/json.ts";
import { clockText } from "../schema/parse-date.ts";
import { exactInteger, inBatches, type Row, refusal, type Source, type SourceRow } from "../source.ts";
import { parseJson } from "./parse-json.ts";

const parsers = { jsonFromBytes: (bytes?: Uint8Array) => bytes && parseJson(Buffer.from(bytes).toString()) };

/** Reads a row group at a time. A row's position is its number. */
export async function openParquet(path: string): Promise<Source> {
  const refuse = (error: Error): never => {
    const message = `This can't be read as Parquet (${error.message}). If it is cut off, fetch it again.`;
    throw refusal(path, undefined, message, { cause: error });
  };
  const file = await asyncBufferFromFile(path);
  const metadata = await parquetMetadataAsync(file).catch(refuse);
  const wideColumns = unmarkWideDecimals(path, metadata);
  const asShown = fieldReader(parquetSchema(metadata));

  async function* batches(): AsyncGenerator<SourceRow[]> {
    let rowEnd = 0;
    for (const group of metadata.row_groups) {
      const rowStart = rowEnd;
      rowEnd += Number(group.num_rows);
      // Without `utf8: false`, the bytes of an image would be read as text.
      const rows = await parquetReadObjects({
        file,
        metadata,
        rowStart,
        rowEnd,
        compressors,
        parsers,
        utf8: false,
      }).catch(refuse);
      yield* inBatches(rows, (row, index) => {
        for (const name of wideColumns) if (row[name] instanceof Uint8Array) row[name] = signedInteger(row[name]);
        return { position: rowStart + index + 1, value: withPlainNumbers(asShown ? asShown(row) : row) };
      });
    }
  }
  return { kind: "columns", batches };
}

/** The library rounds decimals to numbers, and warehouses export ids as DECIMAL(38, 0). Those are read raw. */
function unmarkWideDecimals(path: string, metadata: FileMetaData): string[] {
  const columns = new Set(parquetSchema(metadata).children.map(({ element }) => element));
  const wide = metadata.schema.filter(
    (part) => part.converted_type === "DECIMAL" && !part.scale && (part.precision ?? 0) > 15,
  );
  for (const element of wide) {
    if (element.type !== "INT64" && !columns.has(element))
      throw refusal(
        path,
        undefined,
        `The nested field "${element.name}" is a decimal too wide to read exactly. Export it as text.`,
      );
    element.converted_type = undefined;
    element.logical_type = undefined;
  }
  return wide.filter((element) => columns.has(element)).map(({ name }) => name);
}

type FieldReader = (value: unknown) => unknown;

const UNITS_PER_MS = { MILLIS: 1, MICROS: 1e3, NANOS: 1e6 };

/** Mends the values that the library leaves raw: times of day and short floats. Undefined for a field with none. */
function fieldReader({ element, children }: SchemaTree): FieldReader | undefined {
  const { type, logical_type: logical, converted_type: converted } = element;
  const unit = logical?.type === "TIME" ? logical.unit : /^TIME_(MILLIS|MICROS)$/.exec(converted ?? "")?.[1];
  if (unit) return eachValue((count) => clockText(Number(count) / UNITS_PER_MS[unit as keyof typeof UNITS_PER_MS]));
  if (type === "FLOAT") return eachValue((value) => shortestDecimal(Number(value), 24));
  if (logical?.type === "FLOAT16") return eachValue((value) => shortestDecimal(Number(value), 11));

  // A list or a map wraps its values in a repeated group, which the library leaves out of the data.
  const isMap = converted === "MAP" || converted === "MAP_KEY_VALUE";
  const [group] = children;
  if (group && converted === "LIST")
    return fieldReader(group.children.length === 1 ? (group.children[0] ?? group) : group);
  const ofMapValues = isMap && group?.children[1] ? fieldReader(group.children[1]) : undefined;
  const fields = new Map(isMap ? [] : children.map((child) => [child.element.name, fieldReader(child)]));
  if (!ofMapValues && ![...fields.values()].some(Boolean)) return undefined;
  return eachValue((record) =>
    mapEntries(record as Row, (value, key) => (ofMapValues ?? fields.get(key))?.(value) ?? value),
  );
}

/** Applies `read` to a value, or to each in a list of any depth. Nulls stay. */
function eachValue(read: FieldReader): FieldReader {
  const each: FieldReader = (value) => (Array.isArray(value) ? value.map(each) : value == null ? value : read(value));
  return each;
}

/** The shortest decimal that a float with this many bits of precision would store as `value`: 0.1 for 0.100000001. */
function shortestDecimal(value: number, bits: number): number {
  const step = 2 ** (Math.floor(Math.log2(Math.abs(value))) + 1 - bits);
  for (let digits = 1; digits <= 9; digits++) {
    const short = Number(value.toPrecision(digits));
    // A whole number is exact as it is, and rounding it would put zeros in place of its last digits.
    if (Math.abs(short - value) < step / 2) return Number.isSafeInteger(value) ? value : short;
  }
  return value;
}

function signedInteger(bytes: Uint8Array): bigint {
  return BigInt.asIntN(bytes.length * 8, BigInt(`0x0${Buffer.from(bytes).toString("hex")}`));
}

/** Every INT64 arrives as a bigint, where JSON would give a number. */
function withPlainNumbers(value: unknown): unknown {
  if (typeof value === "bigint") return exactInteger(value);
  if (typeof value !== "object") return value ?? null;
  if (Array.isArray(value)) return value.map(withPlainNumbers);
  if (isPlainObject(value))
    for (const key in value) if (typeof value[key] !== "string") value[key] = withPlainNumbers(value[key]);
  return value;
}
