import { refusal } from "../../dataset/source.ts";
import type { MetricSpec } from "../../evaluation/metric.ts";
import { Blobs } from "../../runlog/blobs.ts";
import { updateFile } from "../../runlog/update-file.ts";
import { type LabelRow, readLabelRows } from "../labels/labels-file.ts";
import { type Answer, allowedRatings, answersIn, levelName, readRating } from "../labels/ratings.ts";
import { byKind, sectionsOf } from "../labels/sections.ts";
import { raterNames } from "../labels/spellings.ts";
import { keyOf, noteColumn, ratingColumn, sectionText, textCell } from "./sheet-cells.ts";

export interface SheetOptions {
  /** The labels file. */
  readonly path: string;
  readonly metrics: Readonly<Record<string, MetricSpec>>;
  readonly rater?: string | undefined;
}

type Column = readonly [heading: string, cell: (row: LabelRow) => string];

/** Writes a labels file's rows as a CSV or TSV file to rate in. It shows no score, and no rating but the rater's own. */
export function exportSheet(sheet: string, options: SheetOptions): void {
  const refuse = (code: string, message: string) => refusal(sheet, undefined, message, { code });
  const [, format] = /\.(csv|tsv)$/i.exec(sheet) ?? [];
  if (!format) throw refuse("bad-option", "--export writes CSV, which any spreadsheet opens. End the name in .csv.");
  const rows = readLabelRows(options.path, Object.keys(options.metrics));
  const columns = columnsOf(rows, options);
  const lines = [columns.map(([heading]) => heading), ...rows.map((row) => columns.map(([, cell]) => cell(row)))];
  const separator = format.toLowerCase() === "tsv" ? "\t" : ",";
  // Without the byte order mark, Excel reads UTF-8 as the system's code page.
  const text = `\uFEFF${lines.map((cells) => `${cells.map(textCell).join(separator)}\r\n`).join("")}`;
  updateFile(sheet, (bytes) => {
    if (!bytes || bytes.equals(Buffer.from(text))) return text;
    throw refuse(
      "file-exists",
      "This file exists, and may hold ratings. Import and delete it, or choose another name.",
    );
  });
}

function columnsOf(rows: readonly LabelRow[], options: SheetOptions): Column[] {
  const rater = options.rater === undefined ? undefined : raterNames(rows)(options.rater);
  const ownAnswer = ({ labels }: LabelRow, metric: string): Answer | undefined =>
    rater === undefined ? undefined : answersIn(labels[metric]).get(rater);
  return [
    ["id", ({ id }) => id],
    ...sectionColumns(rows, options),
    ...Object.entries(options.metrics).flatMap(([name, spec]): Column[] => [
      [ratingColumn(name), (row) => ratingText(name, spec, ownAnswer(row, name))],
      [noteColumn(name), (row) => ownAnswer(row, name)?.note ?? ""],
      [`how to rate ${name}`, () => guideTo(spec)],
    ]),
    ...(rater === undefined ? [] : [["rater", () => rater] as const]),
    ["key", keyOf],
  ];
}

/** A column for each section that some row has. Titles that differ only in letter case share one. */
function sectionColumns(rows: readonly LabelRow[], { path, metrics }: SheetOptions): Column[] {
  const blobs = new Blobs(path);
  const byRow = new Map(
    rows.map((row) => [
      row,
      sectionsOf(row, metrics).map((section) => ({ ...section, text: sectionText(section, blobs) })),
    ]),
  );
  const shown = [...byRow.values()].flat().filter(({ kind, text }) => text || kind === "input" || kind === "output");
  const headings = new Map(shown.sort(byKind).map(({ title }) => [title.toLowerCase(), title]));
  return Array.from(headings, ([key, heading]) => [
    heading,
    (row) => (byRow.get(row) ?? []).flatMap(({ title, text }) => (title.toLowerCase() === key ? text : [])).join("\n"),
  ]);
}

function ratingText(metric: string, spec: MetricSpec, answer: Answer | undefined): string {
  const value = readRating(metric, spec, answer?.rating);
  return value === undefined ? "" : levelName(spec, value);
}

/** The judge's own instructions, question and scale. */
function guideTo(spec: MetricSpec): string {
  const levels = (spec.levels ?? []).toReversed().map(({ name, value, description }) => {
    const isAnchor = spec.continuous && name !== String(value);
    return `${isAnchor ? `${value} (${name})` : name}: ${description}`;
  });
  const choices = (spec.choices ?? []).map(({ name, description }) => `${name}: ${description}`);
  const told = new Set([spec.instructions, spec.description]);
  return [...told, `Write ${allowedRatings(spec)}.`, ...levels, ...choices].filter(Boolean).join("\n");
}
