import { refusal } from "../../dataset/source.ts";
import type { MetricSpec } from "../../evaluation/metric.ts";
import type { Message } from "../../evaluation/transcript.ts";
import { renderTranscript } from "../../models/transcript/render.ts";
import { Blobs } from "../../runlog/blobs.ts";
import { updateFile } from "../../runlog/update-file.ts";
import { showsMetadata } from "../labels/labelling.ts";
import { type LabelRow, readLabelRows } from "../labels/labels-file.ts";
import { allowedRatings, answersIn, levelName, readRating } from "../labels/ratings.ts";
import { keyOf, ratingColumn, shownText, textCell } from "./sheet-cells.ts";

export interface SheetOptions {
  /** The labels file. */
  readonly path: string;
  readonly metrics: Readonly<Record<string, MetricSpec>>;
  readonly rater?: string | undefined;
}

type Column = readonly [heading: string, cell: (row: LabelRow) => string];

/** Writes a labels file's rows as a CSV or TSV file to rate in. It shows no score, and no rating but the rater's own. */
export function exportSheet(sheet: string, options: SheetOptions): void {
  const [, format] = /\.(csv|tsv)$/i.exec(sheet) ?? [];
  if (!format)
    throw refusal(sheet, undefined, "--export writes CSV, which any spreadsheet opens. End the name in .csv.");
  const rows = readLabelRows(options.path);
  const columns = columnsOf(rows, options);
  const lines = [columns.map(([heading]) => heading), ...rows.map((row) => columns.map(([, cell]) => cell(row)))];
  const separator = format.toLowerCase() === "tsv" ? "\t" : ",";
  // Without the byte order mark, Excel reads UTF-8 as the system's code page.
  const text = `\uFEFF${lines.map((cells) => `${cells.map(textCell).join(separator)}\r\n`).join("")}`;
  updateFile(sheet, (bytes) => {
    if (!bytes || bytes.equals(Buffer.from(text))) return text;
    throw refusal(
      sheet,
      undefined,
      "This file exists, and may hold ratings. Import and delete it, or choose another name.",
    );
  });
}

function columnsOf(rows: readonly LabelRow[], { path, metrics, rater }: SheetOptions): Column[] {
  const blobs = new Blobs(path);
  const field = (name: "input" | "output" | "expected" | "metadata"): Column => [
    name,
    (row) => shownText(row, row.sample[name], blobs),
  ];
  const context: Column[] = [
    field("expected"),
    ...(showsMetadata(metrics) ? [field("metadata")] : []),
    ["transcript", (row) => transcriptOf(row, blobs)],
  ];
  return [
    ["id", ({ id }) => id],
    field("input"),
    field("output"),
    ...context.filter(([, cell]) => rows.some(cell)),
    ...Object.entries(metrics).flatMap(([name, spec]): Column[] => [
      [ratingColumn(name), (row) => ownRating(row, name, spec, rater)],
      [`how to rate ${name}`, () => guideTo(spec)],
    ]),
    ...(rater === undefined ? [] : [["rater", () => rater] as const]),
    ["key", keyOf],
  ];
}

/** Only where it says more than the input and the output do. */
function transcriptOf({ sample, drawn }: LabelRow, blobs: Blobs): string {
  const messages = (drawn ? (blobs.value(sample.messages) ?? []) : []) as Message[];
  const replies = messages.filter((message) => message.role === "assistant");
  const toolCalls = replies.flatMap((reply) => reply.toolCalls ?? []);
  return replies.length + toolCalls.length > 1 ? renderTranscript({ messages, toolCalls } as never) : "";
}

function ownRating({ sample }: LabelRow, metric: string, spec: MetricSpec, rater: string | undefined): string {
  const rating = answersIn(sample.labels?.[metric]).get(rater ?? "")?.rating;
  const value = readRating(metric, spec, rating);
  return value === undefined ? "" : levelName(spec, value);
}

/** The judge's own question and scale. */
function guideTo(spec: MetricSpec): string {
  const levels = (spec.levels ?? []).toReversed().map(({ name, value, description }) => {
    const isAnchor = spec.continuous && name !== String(value);
    return `${isAnchor ? `${value} (${name})` : name}: ${description}`;
  });
  return [spec.description, `Write ${allowedRatings(spec)}.`, ...levels].filter(Boolean).join("\n");
}
