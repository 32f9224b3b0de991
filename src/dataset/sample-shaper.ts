import { RECORDED_FIELDS, SAMPLE_FIELDS } from "../evaluation/sample.ts";
import { isPlainObject } from "../values/json.ts";
import { preview } from "../values/text.ts";
import { FormattedNumber, isBlank } from "./formats/grid.ts";
import { parseJson, parseListOrObject } from "./formats/parse-json.ts";
import { suggestedMap } from "./likely-columns.ts";
import { fromKeys, listNames, put } from "./names.ts";
import { describeField } from "./schema/issues.ts";
import { MissingColumn, type Row, RowProblem, type Source } from "./source.ts";

export const FIELD_NAMES: readonly string[] = [...SAMPLE_FIELDS, ...RECORDED_FIELDS];
const FIELDS = new Set(FIELD_NAMES);
const JSON_FIELDS = ["metadata", "trajectory", "messages", "usage", "labels", "drawn"];
const EMPTY_INPUT = '"input" is empty. Fill it in or delete the row. To test an empty input, pass a schema or a map.';
const PREFIXED = /^(labels|metadata)\s*\.\s*(.+)$/is;

/** Whether text in this column stands for something else, even where a schema lets it through. */
export function isInterpreted(key: string, kind: Source["kind"]): boolean {
  return key === "id" ? kind === "table" : kind !== "document" && JSON_FIELDS.includes(key);
}

/**
 * A row's values as a sample takes them when no schema speaks for them. An empty cell is left out, except that an
 * empty `output` is an answer, to be scored. Keys in `skipped` stay as they are.
 */
export function withPlainCells(row: Row, kind: Source["kind"], skipped?: ReadonlySet<string>): Row {
  if (kind === "document") return row;
  const plain: Row = {};
  const isTable = kind === "table";
  for (const key in row) {
    const cell = row[key];
    const isGap = isTable ? isBlank(cell) : cell === null;
    if (skipped?.has(key)) put(plain, key, cell);
    else if (!isGap || key === "output") put(plain, key, isTable ? asText(cell) : cell);
    else if (key === "input") throw new RowProblem(EMPTY_INPUT);
  }
  if (isTable && typeof plain.id === "string") plain.id = checkedId(plain.id.trim());
  for (const field of JSON_FIELDS)
    if (typeof plain[field] === "string" && !skipped?.has(field)) plain[field] = parseCell(field, plain[field]);
  return plain;
}

/** A spreadsheet makes a number of whatever looks like one, so only a schema says that a cell is one. */
const asText = (cell: unknown): unknown =>
  typeof cell === "number" || cell instanceof FormattedNumber ? String(cell) : cell;

function checkedId(id: string): string {
  if (!/^\d[.,]\d+E\+(1[1-9]|[2-9]\d)$/.test(id)) return id;
  throw new RowProblem(
    `"id" is ${id}: a spreadsheet has rounded it. Format the column as text, and paste the ids again.`,
  );
}

function parseCell(field: string, text: string): unknown {
  try {
    return parseListOrObject(text) ?? parseJson(text);
  } catch (error) {
    if (!(error instanceof SyntaxError)) throw error;
    const example =
      field === "labels" ? 'such as {"quality": 3}, or use a "labels.quality" column' : "or rename the column";
    throw new RowProblem(`${describeField([field], text)}, which isn't valid JSON. Write it as JSON, ${example}.`);
  }
}

/** Where a column goes: it is a field of the sample, or lies `within` one under `name`. */
interface Place {
  readonly key: string;
  readonly within: "labels" | "metadata" | undefined;
  readonly name: string;
}

const placesOf = fromKeys((keys) =>
  keys.map((key): Place => {
    if (FIELDS.has(key)) return { key, within: undefined, name: key };
    const [, prefix, name = key] = PREFIXED.exec(key) ?? [];
    return { key, within: prefix?.toLowerCase() === "labels" ? "labels" : "metadata", name };
  }),
);

const hasOnlyFields = fromKeys((keys) => keys.every((key) => FIELDS.has(key)));

/** Moves `labels.x` columns into `labels`, and every column that is no field of a sample into `metadata`. */
export function gathered(row: Row, kept?: ReadonlySet<string>): Row {
  const sample: Row = {};
  let metadata: Row | undefined;
  let labels: Row | undefined;
  for (const { key, within, name } of placesOf(row)) {
    const value = row[key];
    if (!within || kept?.has(key)) put(sample, key, value);
    else if (within === "labels") {
      labels ??= ownCopy(row, within);
      add(labels, within, name, typeof value === "string" && value.startsWith("{") ? parseCell(key, value) : value);
    } else {
      metadata ??= ownCopy(row, within);
      add(metadata, within, name, value);
    }
  }
  if (metadata) sample.metadata = metadata;
  if (labels) sample.labels = labels;
  return sample;
}

function ownCopy(row: Row, field: string): Row {
  const value = row[field];
  if (value == null || isBlank(value)) return {};
  return { ...checkedObject(field, typeof value === "string" ? parseCell(field, value) : value) };
}

function checkedObject(field: string, value: unknown): Row {
  if (isPlainObject(value)) return value;
  throw new RowProblem(
    `${describeField([field], value)}, and must be an object. To keep it as it is, rename it or pass a map.`,
  );
}

function add(target: Row, field: string, name: string, value: unknown): void {
  if (Object.hasOwn(target, name) && target[name] !== value)
    throw new RowProblem(`${JSON.stringify(name)} is both a column and a key of "${field}". Rename or remove one.`);
  put(target, name, value);
}

/** The sample in a row whose fields are spelt right. */
export function toSample(row: unknown): Row {
  if (!isPlainObject(row))
    throw new RowProblem(
      `This row is ${preview(row, 40)}, not an object. Pass a map such as { map: (row) => ({ input: row }) }.`,
    );
  if (row.input === undefined) throw missingInput(row);
  const sample = hasOnlyFields(row) ? row : gathered(row);
  // Exports write null for a field that a row lacks. As an input, expected value or output, null is a value.
  for (const key in sample)
    if (sample[key] === null && key !== "input" && key !== "expected" && key !== "output") delete sample[key];
  if (sample.metadata !== undefined) checkedObject("metadata", sample.metadata);
  if (sample.labels !== undefined) checkedObject("labels", sample.labels);
  return sample;
}

export function missingInput(row: Row): MissingColumn {
  const map = suggestedMap(row);
  const fix = map ? `Rename one, or pass ${map}` : "Add that column, or pass a map that makes the input";
  return new MissingColumn(`There is no "input". The columns are ${listNames(Object.keys(row))}. ${fix}.`);
}
