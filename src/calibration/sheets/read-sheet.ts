import { parse } from "node:path";
import { listNames, looseName } from "../../dataset/names.ts";
import { shownPath } from "../../dataset/paths.ts";
import { readTable } from "../../dataset/read-table.ts";
import { refusal } from "../../dataset/source.ts";
import { preview } from "../../values/text.ts";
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
export async function readSheet(sheet: string, { metrics, rater, encoding }: ReadSheetOptions): Promise<SheetRow[]> {
  const names = Object.keys(metrics);
  // Excel's plain CSV is in the machine's code page. That spoils only the cells that aren't ASCII, and few are kept.
  const decoding = { encoding, marksBadBytes: true };
  const table = await readTable(sheet, { names: [...SHEET_COLUMNS, ...names.map(ratingColumn)], ...decoding });
  const headings = new Map(table.columns.map((heading) => [looseName(bare(heading)), heading]));
  const headingOf = (name: string): string | undefined => headings.get(looseName(name));
  const answerColumns = names.map((metric) => ({
    metric,
    rating: headingOf(ratingColumn(metric)) ?? headingOf(`labels.${metric}`),
    note: headingOf(noteColumn(metric)),
  }));
  const lack = (what: string) =>
    refusal(
      sheet,
      1,
      `There is no ${what}. ${encodingProblem(table.columns) ?? `The columns are ${listNames(table.columns)}.`}`,
      { code: "bad-sheet" },
    );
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
      const cells: SheetCells = {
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
      };
      const problem = encodingProblem(keptTexts(cells));
      rows.push(problem ? { place, problem } : { place, ...cells });
    }
  }
  return rows;
}

/** What an import would store of a row, and the headings that may be a metric's. */
function keptTexts({ rater, answers, strays }: SheetCells): string[] {
  return [...answers.flatMap(({ rating, note }) => [rater, rating, note]), ...strays.map(([heading]) => heading)];
}

function encodingProblem(texts: readonly string[]): string | undefined {
  const garbled = texts.find((text) => text.includes("\ufffd"));
  return (
    garbled &&
    `${preview(garbled, 40)} has letters in another encoding. Save the sheet as "CSV UTF-8" or XLSX, or name its encoding, as in --encoding windows-1252.`
  );
}

/** Without the apostrophe that marks a cell as text. */
const bare = (cell: unknown = ""): string => String(cell).trim().replace(/^'/, "").trim();
