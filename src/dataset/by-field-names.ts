import { isPlainObject } from "../values/json.ts";
import { andThen, type Convert } from "./convert.ts";
import { fromKeys, put, respeller } from "./names.ts";
import {
  FIELD_NAMES,
  gathered,
  isInterpreted,
  missingInput,
  toSample,
  withDuration,
  withPlainCells,
} from "./sample-shaper.ts";
import { type Conventions, Doubt } from "./schema/conventions.ts";
import type { Outline } from "./schema/outline.ts";
import { type Reading, readingsFor } from "./schema/readings.ts";
import type { SchemaReader } from "./schema/schema-reader.ts";
import type { Row, Source } from "./source.ts";

/** With no `map`: the columns named like a sample's fields fill them, and the others become its metadata. */
export function byFieldNames(
  kind: Source["kind"],
  conventions: Conventions,
  reader: SchemaReader | undefined,
  { keys: schemaKeys, isStrict }: Outline,
): Convert {
  const respell = respeller([...FIELD_NAMES, ...schemaKeys]);
  const described = new Set(schemaKeys);
  const readNumber = readingsFor("table", conventions).byType.Number as Reading;
  const respellFields = respeller(FIELD_NAMES);
  const merged = merger(kind, described);
  // A schema that describes `metadata` or `labels` sees the columns that make them up.
  const isGathered = kind !== "document" && (described.has("metadata") || described.has("labels"));
  const needsInput = !reader || described.has("input");

  const finish = (row: unknown, cells: Row): unknown => {
    const sample = toSample(row);
    if (kind !== "table" || typeof sample.durationMs !== "string") return sample;
    const cell = cells.durationMs ?? sample.durationMs;
    const read = (): unknown => (typeof cell === "number" ? cell : readNumber(cell, "durationMs"));
    const duration = read();
    return andThen(duration instanceof Doubt && duration.settle?.(), () => withDuration(sample, read()));
  };

  return (raw) => {
    if (!isPlainObject(raw)) return andThen(reader ? reader.read(raw) : raw, toSample);
    const row = respell(raw);
    if (needsInput && !("input" in row)) throw missingInput(Object.keys(row));
    if (!reader) return finish(withPlainCells(row, kind), row);
    const given = isGathered ? gathered(withPlainCells(row, kind, described), described) : row;
    return andThen(reader.read(isStrict ? withoutBookkeeping(given, described) : given), (output) =>
      finish(isPlainObject(output) ? respellFields(merged(given, output)) : output, row),
    );
  };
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
