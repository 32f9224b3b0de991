import { isPlainObject } from "../values/json.ts";
import { fromKeys, put, respeller } from "./names.ts";
import { FIELD_NAMES, gathered, isInterpreted, missingInput, toSample, withPlainCells } from "./sample-shaper.ts";
import { Ambiguity, type Conventions } from "./schema/conventions.ts";
import { plainValue, readNumber } from "./schema/conversions.ts";
import type { SchemaColumns } from "./schema/field-types.ts";
import { describeField } from "./schema/issues.ts";
import type { SchemaReader } from "./schema/schema-reader.ts";
import { type Convert, type Row, RowProblem, type Source } from "./source.ts";

/** With no `map`: the columns named like a sample's fields fill them, and the others become its metadata. */
export function byFieldNames(
  kind: Source["kind"],
  conventions: Conventions,
  reader: SchemaReader | undefined,
  { keys: schemaKeys, isStrict }: SchemaColumns,
): Convert {
  const respell = respeller([...FIELD_NAMES, ...schemaKeys]);
  const described = new Set(schemaKeys);
  const respellFields = respeller(FIELD_NAMES);
  const merged = merger(kind, described);
  // A schema that describes `metadata` or `labels` sees the columns that make them up.
  const isGathered = kind !== "document" && (described.has("metadata") || described.has("labels"));
  const needsInput = !reader || described.has("input");

  const finish = (row: unknown, cells: Row): unknown => {
    const sample = toSample(row);
    const hasDurationText = kind === "table" && typeof sample.durationMs === "string";
    return hasDurationText ? withDuration(sample, cells.durationMs ?? sample.durationMs, conventions) : sample;
  };

  const throughSchema = async (schema: SchemaReader, row: Row): Promise<unknown> => {
    const given = isGathered ? gathered(withPlainCells(row, kind, described), described) : row;
    const output = await schema.read(isStrict ? withoutBookkeeping(given, described) : given);
    return finish(isPlainObject(output) ? respellFields(merged(given, output)) : output, row);
  };

  return (raw) => {
    if (!isPlainObject(raw)) return reader ? reader.read(raw).then(toSample) : toSample(raw);
    const row = respell(raw);
    if (needsInput && !("input" in row)) throw missingInput(row);
    return reader ? throughSchema(reader, row) : finish(withPlainCells(row, kind), row);
  };
}

/** Turns the text of a `durationMs` cell into a number. */
async function withDuration(sample: Row, cell: unknown, conventions: Conventions): Promise<Row> {
  const read = () => (typeof cell === "string" ? readNumber(conventions)(cell, "durationMs") : plainValue(cell));
  const first = read();
  if (first instanceof Ambiguity) await first.settle?.();
  const durationMs = read();
  if (typeof durationMs === "number") return { ...sample, durationMs };
  const why = durationMs instanceof Ambiguity ? `which ${durationMs.problem}` : "and must be a number of milliseconds.";
  throw new RowProblem(`${describeField(["durationMs"], sample.durationMs)}, ${why}`);
}

/** Any sample may have an id and metadata, so a strict schema that names neither isn't asked about them. */
function withoutBookkeeping(row: Row, described: ReadonlySet<string>): Row {
  const rest: Row = {};
  for (const key in row) if (described.has(key) || !/^(id$|metadata($|\.))/.test(key)) put(rest, key, row[key]);
  return rest;
}

/** A schema drops the columns that it doesn't know. They are kept, as they would be with no schema. */
function merger(kind: Source["kind"], described: ReadonlySet<string>): (row: Row, output: Row) => Row {
  const mayBeUnread = fromKeys((keys) => keys.filter((key) => !described.has(key) || isInterpreted(key, kind)));
  return (row, output) => {
    let unread: Row | undefined;
    for (const key of mayBeUnread(row)) {
      if (described.has(key) && !isUntouched(row[key], output[key])) continue;
      unread ??= {};
      put(unread, key, row[key]);
    }
    if (!unread) return output;
    const sample = withPlainCells(unread, kind);
    for (const key in output) if (!(key in unread && isUntouched(row[key], output[key]))) put(sample, key, output[key]);
    return sample;
  };
}

const isUntouched = (cell: unknown, read: unknown): boolean => typeof cell === "string" && read === cell;
