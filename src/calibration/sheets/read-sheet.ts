import { parse } from "node:path";
import { listNames, looseName } from "../../dataset/names.ts";
import { shownPath } from "../../dataset/paths.ts";
import { readTable } from "../../dataset/read-table.ts";
import { refusal } from "../../dataset/source.ts";
import { PlumblineError } from "../../evaluation/errors.ts";
import { SECTION_KINDS } from "../labels/sections.ts";
import type { SheetOptions } from "./export-sheet.ts";
import { noteColumn, ratingColumn, SHEET_COLUMNS } from "./sheet-cells.ts";

export interface ReadSheetOptions extends SheetOptions {
  /** The encoding of a CSV or TSV file that has no byte-order mark. Default: UTF-8. */
  readonly encoding?: string | undefined;
}

/** A row of a rated sheet, or what is wrong with it. `place` is its file and line. */
export type SheetRow = { readonly place: string } & (SheetCells | { readonly problem: string });

export interface SheetAnswer {
  readonly metric: string;
  readonly rating: string;
  readonly note: string;
}

export interface SheetCells {
  readonly key: string;
  readonly id: string;
  readonly output: string;
  readonly rater: string;
  /** Those with a rating or a note. */
  readonly answers: readonly SheetAnswer[];
  /** The filled cells of columns that the export didn't write. */
  readonly strays: readonly (readonly [heading: string, text: string])[];
}

/** The exported columns that are only there to be read, and those with no heading. */
const READING_COLUMN = new RegExp(`^(how.?to.?rate|column \\d|(${SECTION_KINDS.join("|")})(:| \\())`, "i");

/** The rows of a CSV, TSV or XLSX file that was exported for rating, whatever order its rows and columns now have. */
export async function readSheet(sheet: string, options: ReadSheetOptions): Promise<SheetRow[]> {
  try {
    return await readRows(sheet, options);
  } catch (cause) {
    if (!PlumblineError.is(cause) || cause.code !== "bad-encoding") throw cause;
    const message = `The sheet isn't ${options.encoding ?? "UTF-8"} text. Save it as "CSV UTF-8" or XLSX, or import it alone and name its encoding. For Excel's plain "CSV", that is --encoding windows-1252 for Western European text, gbk for Chinese, shift_jis for Japanese, windows-1251 for Cyrillic.`;
    throw refusal(sheet, undefined, message, { code: "bad-encoding", cause });
  }
}

async function readRows(sheet: string, { metrics, rater, encoding }: ReadSheetOptions): Promise<SheetRow[]> {
  const names = Object.keys(metrics);
  const table = await readTable(sheet, { names: [...SHEET_COLUMNS, ...names.map(ratingColumn)], encoding });
  const headings = new Map(table.columns.map((heading) => [looseName(bare(heading)), heading]));
  const headingOf = (name: string): string | undefined => headings.get(looseName(name));
  const answerColumns = names.map((metric) => ({
    metric,
    rating: headingOf(ratingColumn(metric)) ?? headingOf(`labels.${metric}`),
    note: headingOf(noteColumn(metric)),
  }));
  const lack = (what: string) =>
    refusal(sheet, 1, `There is no ${what}. The columns are ${listNames(table.columns)}.`, { code: "bad-sheet" });
  if (!headingOf("key") && !headingOf("id")) throw lack('"key" or "id" column to tell the rows by');
  if (!answerColumns.some(({ rating }) => rating))
    throw lack(`column of ratings, such as ${listNames(names.map(ratingColumn))}`);
  const known = new Set([
    ...SHEET_COLUMNS.map(headingOf),
    ...answerColumns.flatMap(({ rating, note }) => [rating, note]),
  ]);
  const others = table.columns.filter((heading) => !known.has(heading) && !READING_COLUMN.test(heading));

  const rows: SheetRow[] = [];
  for await (const batch of table.batches()) {
    for (const row of batch) {
      const place = `${shownPath(sheet)}:${row.position}`;
      if ("problem" in row) {
        rows.push({ place, problem: row.problem });
        continue;
      }
      const text = (heading: string | undefined): string => bare(heading === undefined ? "" : row.value[heading]);
      rows.push({
        place,
        key: text(headingOf("key")).toLowerCase(),
        id: text(headingOf("id")),
        output: text(headingOf("output")),
        rater: rater ?? (text(headingOf("rater")) || parse(sheet).name),
        answers: answerColumns
          .map(({ metric, rating, note }) => ({
            metric,
            rating: text(rating),
            note: text(note).replace(/\r\n?/g, "\n"),
          }))
          .filter(({ rating, note }) => rating || note),
        strays: others.map((heading) => [heading, text(heading)] as const).filter(([, cell]) => cell),
      });
    }
  }
  return rows;
}

/** Without the apostrophe that marks a cell as text. */
const bare = (cell: unknown = ""): string => String(cell).trim().replace(/^'/, "").trim();
