import { existsSync, readFileSync } from "node:fs";
import { dirname, resolve } from "node:path";
import { getBOMEncoding, TextDecoder } from "@exodus/bytes/encoding-lite.js";
import { unreadable } from "../../dataset/paths.ts";
import { refusal } from "../../dataset/source.ts";
import type { MetricSpec } from "../../evaluation/metric.ts";
import type { Labels, Rating } from "../../evaluation/sample.ts";
import type { RunHeader } from "../../runlog/format.ts";
import { updateFile } from "../../runlog/update-file.ts";
import type { Level } from "../../stats/scale.ts";
import { isPlainObject, type Json } from "../../values/json.ts";
import { preview, suggest } from "../../values/text.ts";
import { checkedDrawn, type Drawn, ratedHash } from "./drawn.ts";
import { answersIn, isBlank, isRated, ratingsIn, readRating } from "./ratings.ts";

/** A line of a labels file, as JSON. */
export interface LabelledSample {
  readonly id?: string | number;
  readonly labels?: Labels;
  readonly input: Json;
  readonly output: Json;
  readonly expected?: Json;
  readonly metadata?: Json;
  readonly trajectory?: Json;
  readonly messages?: Json;
  readonly drawn?: unknown;
}

export interface LabelRow {
  readonly id: string;
  readonly line: number;
  readonly sample: LabelledSample;
  /** Missing on a row that was written by hand. */
  readonly drawn: Drawn | undefined;
  /** The line as it stands in the file. */
  readonly text: string;
}

/** NAME.labels.jsonl, beside the run's eval file. */
export function defaultLabelsPath({ evaluation, file }: RunHeader): string {
  const folder = file && existsSync(file) ? dirname(file) : ".";
  return resolve(folder, `${evaluation.replace(/[^\p{L}\p{N}_-]+/gu, "-")}.labels.jsonl`);
}

/** The rows of a labels file. Throws a `RefusalError` with the line of one that is damaged or edited. */
export function readLabelRows(path: string): LabelRow[] {
  let bytes: Buffer;
  try {
    bytes = readFileSync(path);
  } catch (error) {
    throw unreadable(path, error);
  }
  return parseRows(path, bytes);
}

/** Rewrites a labels file, or starts one, with the lines that `change` gives for its rows as they are right now. */
export function updateLabelRows(path: string, change: (rows: readonly LabelRow[]) => readonly string[]): void {
  updateFile(path, (bytes) => {
    const rows = bytes ? parseRows(path, bytes) : [];
    const lines = change(rows);
    const isSame = lines.length === rows.length && lines.every((line, at) => line === rows[at]?.text);
    return isSame ? undefined : `${lines.join("\n")}\n`;
  });
}

/** The sample with one rater's rating set, or taken away if it is blank. Other raters' stay. */
export function withRating(sample: LabelledSample, metric: string, rater: string, rating: Rating): LabelledSample {
  const ratings = Object.entries({
    ...Object.fromEntries([...answersIn(sample.labels?.[metric])].map(([name, answer]) => [name, answer.rating])),
    [rater]: rating,
  });
  const given = ratings.filter(([, each]) => !isBlank(each));
  return { ...sample, labels: { ...sample.labels, [metric]: given.length > 0 ? Object.fromEntries(given) : null } };
}

/** The metrics that have a rating in these rows. Throws a `RefusalError` at one that is unknown or off its scale. */
export function ratedMetrics(
  path: string,
  rows: readonly LabelRow[],
  specs: Readonly<Record<string, MetricSpec>>,
): string[] {
  const rated = new Set<string>();
  for (const row of rows) {
    for (const [name, label] of Object.entries(row.sample.labels ?? {})) {
      if (!isRated(label)) continue;
      if (!Object.hasOwn(specs, name))
        throw refusal(path, row.line, `The run has no metric ${preview(name)}. ${suggest(name, Object.keys(specs))}`);
      ratingsOnScale(path, row, name, specs[name] as MetricSpec);
      rated.add(name);
    }
  }
  return [...rated];
}

/** Every rater's rating of a row, as values on the metric's scale. */
export function ratingsOnScale(path: string, { sample, line }: LabelRow, metric: string, spec: MetricSpec): Level[] {
  try {
    return ratingsIn(sample.labels?.[metric]).flatMap((rating) => readRating(metric, spec, rating) ?? []);
  } catch (error) {
    throw refusal(path, line, `${(error as Error).message}.`);
  }
}

function parseRows(path: string, bytes: Buffer): LabelRow[] {
  const lineOfId = new Map<string, number>();
  const lines = textOf(path, bytes).split(/\r\n?|\n/);
  return lines.flatMap((text, at) => {
    if (text.trim() === "") return [];
    try {
      const row = parseRow(text, at + 1);
      if (lineOfId.has(row.id)) throw new Error(`This row repeats the id of line ${lineOfId.get(row.id)}. Keep one`);
      lineOfId.set(row.id, row.line);
      return [row];
    } catch (error) {
      const { message } = error as Error;
      throw refusal(path, at + 1, error instanceof SyntaxError ? `This line isn't JSON: ${message}.` : `${message}.`);
    }
  });
}

/** Strict, since the text is written back. */
function textOf(path: string, bytes: Buffer): string {
  try {
    return new TextDecoder(getBOMEncoding(bytes) ?? "utf-8", { fatal: true }).decode(bytes);
  } catch (error) {
    throw refusal(path, undefined, "The text isn't valid UTF-8. Save it again as UTF-8.", {
      code: "bad-encoding",
      cause: error,
    });
  }
}

function parseRow(text: string, line: number): LabelRow {
  const sample = JSON.parse(text) as LabelledSample;
  if (!isPlainObject(sample) || sample.input === undefined || sample.output === undefined)
    throw new Error('A labels file has one object a line, with an "input" and an "output"');
  if (sample.labels != null && !isPlainObject(sample.labels))
    throw new Error('Write "labels" by metric name, like { "quality": 3 }');
  return { id: String(sample.id ?? ratedHash(sample)), line, sample, drawn: checkedDrawn(sample), text };
}
