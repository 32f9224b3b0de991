import type { Message } from "../../evaluation/transcript.ts";
import { renderValue } from "../../evaluators/judge/render-value.ts";
import { renderTranscript } from "../../models/transcript/render.ts";
import type { Blobs } from "../../runlog/blobs.ts";
import { csvCell, startsFormula } from "../../values/csv-cell.ts";
import type { FileRef } from "../../values/file-ref.ts";
import { shortHash } from "../../values/hash.ts";
import type { Json } from "../../values/json.ts";
import { clip, preview } from "../../values/text.ts";
import { ratedHash } from "../labels/drawn.ts";
import type { LabelRow } from "../labels/labels-file.ts";
import { SECTION_KINDS, type Section } from "../labels/sections.ts";

export const SHEET_COLUMNS = ["id", ...SECTION_KINDS, "rater", "key"] as const;

/** Excel spills a cell of over 32,767 characters into the rows below. */
const MAX_CELL_LENGTH = 32_000;
const PLAIN_NUMBER = /^-?(?:0|[1-9]\d{0,9})$/;
const MONTH = "(?:jan|feb|mar|apr|may|jun|jul|aug|sep|oct|nov|dec)[a-z]{0,6}";
/** What a spreadsheet would turn into a number, a date, a time or a truth value. */
const CONVERTED = new RegExp(`^(?:true|false|(?=.*\\d)(?:[\\d\\s.,:/%$€£()+-]|e|[ap]m|${MONTH}){1,60})$`, "i");

/** The heading over a metric's ratings. */
export function ratingColumn(metric: string): string {
  return SHEET_COLUMNS.some((column) => column === metric.toLowerCase()) ? `${metric} rating` : metric;
}

export const noteColumn = (metric: string): string => `note on ${metric}`;

/** Ties a sheet's row to one output. No spreadsheet takes it for a number, as it may the id. */
export function keyOf({ id, values }: LabelRow): string {
  return `k${shortHash(`${id}\n${ratedHash(values)}`)}`;
}

/** A section as a judge would read it. A transcript is given only where it says more than the input and the output. */
export function sectionText({ kind, json }: Section, blobs: Blobs): string {
  if (kind !== "transcript") return valueText(json, blobs);
  const messages = blobs.value(json) as Message[];
  const replies = messages.filter((message) => message.role === "assistant");
  const toolCalls = replies.flatMap((reply) => reply.toolCalls ?? []);
  return replies.length + toolCalls.length > 1 ? renderTranscript({ messages, toolCalls } as never) : "";
}

/** An encoded value as text. Files are listed by where they lie beside the labels. */
export function valueText(json: Json, blobs: Blobs): string {
  const value = blobs.value(withoutBytes(json));
  const files: FileRef[] = [];
  try {
    const text = value === undefined ? "" : renderValue(value, files);
    return [text, ...files.map(({ hash }, at) => `attachment ${at + 1}: blobs/${hash}`)].join("\n");
  } catch {
    // An instance with no fields has only its name to show.
    return preview(value);
  }
}

function withoutBytes(json: Json): Json {
  return JSON.parse(JSON.stringify(json), (_key, part) => (part?.$type === "Bytes" ? "[raw bytes]" : part));
}

/** A CSV cell that a spreadsheet shows as it is. An apostrophe goes before what it would run or convert. */
export function textCell(text: string): string {
  return csvCell(
    clip(text, MAX_CELL_LENGTH),
    (short) => (startsFormula(short) || isConverted(short)) && !PLAIN_NUMBER.test(short),
  );
}

const isConverted = (text: string): boolean => text.length <= 60 && CONVERTED.test(text.trim());

/**
 * Whether a cell that came back may be `text` as it went out. Saving can cut a cell off, reformat a lone number or
 * date, and spoil spacing, punctuation and all that isn't ASCII, so only the letters and digits before any of that count.
 */
export function mayBeSameText(cell: string, text: string): boolean {
  const [ascii = ""] = /^[\s -~]*/.exec(text) ?? [];
  if (isConverted(text)) return true;
  const [returned = "", sent = ""] = [cell, ascii].map((each) => each.toLowerCase().replace(/_x000d_|[^a-z\d]+/g, ""));
  return sent.startsWith(returned) || (ascii !== text && returned.startsWith(sent));
}
