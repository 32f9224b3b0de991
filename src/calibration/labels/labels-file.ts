import { existsSync, readFileSync } from "node:fs";
import { dirname, resolve } from "node:path";
import { getBOMEncoding, TextDecoder } from "@exodus/bytes/encoding-lite.js";
import { applyEdits, modify } from "jsonc-parser/lib/esm/main.js";
import { parseAsTyped } from "../../dataset/formats/json.ts";
import { holdsRow } from "../../dataset/formats/json-splitter.ts";
import { respeller } from "../../dataset/names.ts";
import { unreadable } from "../../dataset/paths.ts";
import { FIELD_NAMES, toSample } from "../../dataset/sample-shaper.ts";
import { refusal } from "../../dataset/source.ts";
import { RefusalError } from "../../evaluation/errors.ts";
import type { MetricSpec } from "../../evaluation/metric.ts";
import type { Labels } from "../../evaluation/sample.ts";
import type { RunHeader } from "../../runlog/format.ts";
import { updateFile } from "../../runlog/update-file.ts";
import type { Level } from "../../stats/scale.ts";
import { encode } from "../../values/encode.ts";
import { isPlainObject, type Json } from "../../values/json.ts";
import { preview, suggest } from "../../values/text.ts";
import { type Drawn, drawnRow, ENCODED_FIELDS, type EncodedValues, ratedHash } from "./drawn.ts";
import { isRated, ratingsIn, readRating } from "./ratings.ts";
import { renameLabels, spelledAs } from "./spellings.ts";

export interface LabelRow {
  readonly id: string;
  readonly line: number;
  readonly labels: Labels;
  /** Encoded, even in a row that was written by hand. */
  readonly values: EncodedValues;
  /** Missing on a row that was written by hand. */
  readonly drawn: Drawn | undefined;
}

export interface LabelsChange {
  /** The new labels of some rows. */
  readonly labels?: ReadonlyMap<LabelRow, Labels>;
  /** Lines to add at the end. */
  readonly added?: readonly string[];
}

/** NAME.labels.jsonl, beside the run's eval file. */
export function defaultLabelsPath({ evaluation, file }: RunHeader): string {
  const folder = file && existsSync(file) ? dirname(file) : ".";
  return resolve(folder, `${asFileName(evaluation)}.labels.jsonl`);
}

export const asFileName = (name: string): string => name.replace(/[^\p{L}\p{N}_-]+/gu, "-");

/**
 * The rows of a labels file, read as a dataset's are, with labels spelt as in `metrics`. Throws a `RefusalError` with
 * the line of a row that is damaged or edited.
 */
export function readLabelRows(path: string, metrics: readonly string[] = []): LabelRow[] {
  let bytes: Buffer;
  try {
    bytes = readFileSync(path);
  } catch (error) {
    throw unreadable(path, error);
  }
  return parseRows(path, linesOf(path, bytes), metrics);
}

/** Changes a labels file, or starts one, going by its rows as they are right now. All else in it stays, comments too. */
export function updateLabelRows(
  path: string,
  metrics: readonly string[],
  change: (rows: readonly LabelRow[]) => LabelsChange,
): void {
  updateFile(path, (bytes) => {
    const lines = bytes ? linesOf(path, bytes) : [];
    const { labels = new Map<LabelRow, Labels>(), added = [] } = change(parseRows(path, lines, metrics));
    if (labels.size + added.length === 0) return undefined;
    for (const [{ line }, changed] of labels) lines[line - 1] = withLabels(lines[line - 1] as string, changed);
    return `${[...lines, ...added].join("\n")}\n`;
  });
}

/** The metrics that have a rating in these rows. Throws a `RefusalError` at one that is unknown or off its scale. */
export function ratedMetrics(
  path: string,
  rows: readonly LabelRow[],
  specs: Readonly<Record<string, MetricSpec>>,
): string[] {
  const rated = new Set<string>();
  for (const row of rows) {
    for (const [name, label] of Object.entries(row.labels)) {
      if (!isRated(label)) continue;
      if (!Object.hasOwn(specs, name)) {
        const message = `The run has no metric ${preview(name)}. ${suggest(name, Object.keys(specs))}`;
        throw refusal(path, row.line, message, { code: "unknown-metric" });
      }
      ratingsOnScale(path, row, name, specs[name] as MetricSpec);
      rated.add(name);
    }
  }
  return [...rated];
}

/** Every rater's rating of a row, as values on the metric's scale. */
export function ratingsOnScale(path: string, { labels, line }: LabelRow, metric: string, spec: MetricSpec): Level[] {
  try {
    return ratingsIn(labels[metric]).flatMap((rating) => readRating(metric, spec, rating) ?? []);
  } catch (error) {
    throw refusal(path, line, `${(error as Error).message}.`, { code: "bad-label" });
  }
}

function linesOf(path: string, bytes: Buffer): string[] {
  try {
    const text = new TextDecoder(getBOMEncoding(bytes) ?? "utf-8", { fatal: true }).decode(bytes).trimEnd();
    return text === "" ? [] : text.split(/\r\n?|\n/);
  } catch {
    throw refusal(path, undefined, "The text isn't valid UTF-8. Save it again as UTF-8.", { code: "bad-encoding" });
  }
}

function parseRows(path: string, lines: readonly string[], metrics: readonly string[]): LabelRow[] {
  const lineOfId = new Map<string, number>();
  return lines.flatMap((text, at) => {
    if (!holdsRow(text)) return [];
    try {
      const row = parseRow(text, at + 1, metrics);
      if (lineOfId.has(row.id)) throw new Error(`This row repeats the id of line ${lineOfId.get(row.id)}. Keep one`);
      lineOfId.set(row.id, row.line);
      return [row];
    } catch (error) {
      const message = (error as Error).message.replace(/\.?$/, ".");
      const isSyntax = error instanceof SyntaxError;
      const advice = " Keep each row on one line, and start each line of a comment with //.";
      const code = RefusalError.is(error) ? error.code : "bad-row";
      throw refusal(path, at + 1, isSyntax ? `This line isn't JSON: ${message}${advice}` : message, { code });
    }
  });
}

const respellFields = respeller(FIELD_NAMES);

function parseRow(text: string, line: number, metrics: readonly string[]): LabelRow {
  const parsed = parseAsTyped(text);
  const fields = isPlainObject(parsed) ? respellFields(parsed) : {};
  if (fields.input === undefined || fields.output === undefined)
    throw new Error('A labels file has one object a line, with an "input" and an "output"');
  const sample = toSample(fields);
  const written = ENCODED_FIELDS.filter((field) => sample[field] !== undefined);
  const { drawn, values } = drawnRow(sample) ?? {
    values: Object.fromEntries(written.map((field): [string, Json] => [field, encode(sample[field])])),
  };
  const labels = renameLabels((sample.labels ?? {}) as Labels, (name) => spelledAs(metrics, name));
  return { id: String(sample.id ?? ratedHash(values)), line, labels, values, drawn };
}

/** A row's text with these labels, in place of those under "labels" or under keys such as "LABELS.POLITE". */
function withLabels(text: string, labels: Labels): string {
  const set = (row: string, key: string, value: unknown) => applyEdits(row, modify(row, [key], value, {}));
  const others = Object.keys(parseAsTyped(text) as object).filter(
    (key) => key !== "labels" && /^\s*labels\s*(\.|$)/i.test(key),
  );
  return others.reduce((row, key) => set(row, key, undefined), set(text, "labels", labels));
}
