import { parse } from "node:path";
import { listNames, looseName } from "../../dataset/names.ts";
import { shownPath } from "../../dataset/paths.ts";
import { readTable } from "../../dataset/read-table.ts";
import { refusal } from "../../dataset/source.ts";
import type { SheetOptions } from "./export-sheet.ts";
import { ratingColumn, SHEET_COLUMNS } from "./sheet-cells.ts";

/** A row of a rated sheet, or what is wrong with it. `place` is its file and line. */
export type SheetRow = { readonly place: string } & (SheetCells | { readonly problem: string });

export interface SheetCells {
  readonly key: string;
  readonly id: string;
  readonly output: string;
  readonly rater: string;
  /** The cells that aren't empty, by metric. */
  readonly ratings: readonly (readonly [metric: string, text: string])[];
  /** The same for the columns that the export didn't write, by heading. */
  readonly strays: readonly (readonly [heading: string, text: string])[];
}

/** The rows of a CSV, TSV or XLSX file that was exported for rating, whatever order its rows and columns now have. */
export async function readSheet(sheet: string, { metrics, rater }: SheetOptions): Promise<SheetRow[]> {
  const names = Object.keys(metrics);
  const table = await readTable(sheet, {
    names: [...SHEET_COLUMNS, ...names.map(ratingColumn)],
    fallbackEncoding: "windows-1252",
  });
  const headings = new Map(table.columns.map((heading) => [looseName(bare(heading)), heading]));
  const headingOf = (name: string): string | undefined => headings.get(looseName(name));
  const rated = names.flatMap((name) => {
    const heading = headingOf(ratingColumn(name)) ?? headingOf(`labels.${name}`);
    return heading === undefined ? [] : [[name, heading] as const];
  });
  const lack = (what: string) => refusal(sheet, 1, `There is no ${what}. The columns are ${listNames(table.columns)}.`);
  if (!headingOf("key") && !headingOf("id")) throw lack('"key" or "id" column to tell the rows by');
  if (rated.length === 0) throw lack(`column of ratings, such as ${listNames(names.map(ratingColumn))}`);
  const known = new Set([...SHEET_COLUMNS.map(headingOf), ...rated.map(([, heading]) => heading)]);
  const others = table.columns.filter((heading) => !known.has(heading) && !/^(how.?to.?rate|column \d)/i.test(heading));

  const rows: SheetRow[] = [];
  for await (const batch of table.batches()) {
    for (const row of batch) {
      const place = `${shownPath(sheet)}:${row.position}`;
      if ("problem" in row) {
        rows.push({ place, problem: row.problem });
        continue;
      }
      const text = (heading: string | undefined): string => bare(heading === undefined ? "" : row.value[heading]);
      const filled = (columns: readonly (readonly [string, string])[]) =>
        columns.map(([name, heading]) => [name, text(heading)] as const).filter(([, cell]) => cell !== "");
      rows.push({
        place,
        key: text(headingOf("key")).toLowerCase(),
        id: text(headingOf("id")),
        output: text(headingOf("output")),
        rater: rater ?? (text(headingOf("rater")) || parse(sheet).name),
        ratings: filled(rated),
        strays: filled(others.map((heading) => [heading, heading])),
      });
    }
  }
  return rows;
}

/** Without the apostrophe that marks a cell as text. */
const bare = (cell: unknown = ""): string => String(cell).trim().replace(/^'/, "").trim();
