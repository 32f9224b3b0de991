import { extname } from "node:path";
import { count, preview } from "../values/text.ts";
import {
  type Cell,
  filledCells,
  findHeader,
  type Grid,
  type GridRow,
  isBlank,
  startsWithData,
} from "./formats/grid.ts";
import { listNames, looseName, put } from "./names.ts";
import { checkReadable } from "./paths.ts";
import { refusal, type Source, type SourceOptions, type SourceRow } from "./source.ts";

/** A row's cells by column name. A cell is text, "" when empty, or a number where a workbook stores one. */
type TableRow = SourceRow<Record<string, Cell>>;

export interface Table extends Source {
  /** The names in the header, without padding. Empty when the file is. */
  readonly columns: readonly string[];
  batches(): AsyncIterable<readonly TableRow[]>;
}

/**
 * Reads a CSV, TSV or XLSX file as people save it: any separator, a title above the header, blank rows. A row's
 * position is its first line, or its number in the sheet. A bad row is reported in place, and a file that can't be
 * read throws a `RefusalError`.
 *
 * @example
 * const table = await readTable("/data/ratings.xlsx", { names: ["id", "rating"] });
 * for await (const batch of table.batches()) for (const row of batch) console.log(row.position, row);
 */
export async function readTable(path: string, options: SourceOptions = {}): Promise<Table> {
  await checkReadable(path);
  const { columns } = options;
  const isWorkbook = /^\.xls[xm]$/i.test(extname(path));
  const grid = isWorkbook
    ? await (await import("./formats/xlsx.ts")).openXlsx(path, options)
    : await (await import("./formats/csv.ts")).openCsv(path, options);
  const found = columns ? undefined : findHeader(grid.head, options.names);
  const header = found?.row ?? { position: 0, cells: columns ?? [] };
  const headings = header.cells.map((cell) => String(cell).trim());
  const names = headings.slice(0, headings.findLastIndex(Boolean) + 1);
  const mayLackHeader = found?.matches === 0 && startsWithData(grid.head);
  const advice = columns ? "" : headerAdvice(names.length);
  const repeat = repeatedName(names);
  if (repeat) throw refusal(path, header.position, `The header repeats ${repeat}. Rename or remove one.${advice}`);
  return {
    kind: "table",
    delimiter: grid.delimiter,
    columns: names.filter(Boolean),
    mayLackHeader,
    explainMissingColumn: (message) =>
      mayLackHeader
        ? `The header may be missing: the first row, ${listNames(names)}, looks like data.${advice} If it is a header, pass a map that reads the columns by name.`
        : message + (found?.matches === 0 ? advice : ""),
    batches: () => readRows(grid, header, rowReader(grid, header, names)),
  };
}

function headerAdvice(width: number): string {
  const between = Array.from({ length: Math.max(0, width - 2) }, (_, index) => `column ${index + 2}`);
  const example = listNames(["input", ...between, "expected"].slice(0, width));
  return ` If the header is missing, name the columns: { columns: [${example}] }.`;
}

function repeatedName(names: readonly string[]): string | undefined {
  const seen = new Map<string, number>();
  for (const [index, name] of names.entries()) {
    const first = seen.get(name.toLowerCase());
    if (name && first) return `${JSON.stringify(name)}, in columns ${first} and ${index + 1}`;
    seen.set(name.toLowerCase(), index + 1);
  }
  return undefined;
}

async function* readRows(grid: Grid, header: GridRow, toRow: (row: GridRow) => TableRow): AsyncGenerator<TableRow[]> {
  const lastAbove = Math.max(header.position - 1, 1);
  const isInCodeFence = grid.head.some(({ position, cells }) => position <= lastAbove && isCodeFence(cells));
  const isRow = ({ position, cells }: GridRow): boolean =>
    position > header.position && !cells.every(isBlank) && !(isInCodeFence && isCodeFence(cells));
  let held: GridRow[] = [];
  for await (const batch of grid.batches()) {
    const rows = held.concat(batch.filter(isRow));
    held = rows.length > 0 && isTotals(rows.at(-1) as GridRow) ? rows.splice(-1) : [];
    yield rows.map(toRow);
  }
  const problem = "The last row looks like totals. Delete it, or move it up if it is a sample.";
  yield held.map(({ position }) => ({ position, problem }));
}

const isCodeFence = (cells: readonly Cell[]): boolean => cells.length === 1 && /^```\w*\s*$/.test(String(cells[0]));

function isTotals({ cells }: GridRow): boolean {
  const [label, ...figures] = cells.filter((cell) => !isBlank(cell)).map(String);
  const isFigure = (cell: string): boolean => /^(=.*|\P{L}+)$/u.test(cell);
  return /^\s*(grand )?totals?:?\s*$/i.test(label ?? "") && figures.length > 0 && figures.every(isFigure);
}

function rowReader(grid: Grid, header: GridRow, names: readonly string[]): (row: GridRow) => TableRow {
  const widest = Math.max(header.cells.length, paddedLength(grid, header));
  const isRule = (cell: Cell): boolean => /^\s*(:?-{2,}:?\s*)?$/.test(String(cell));
  const isGiven = header.position === 0;
  const repeatsHeader = (cells: readonly Cell[], position: number): boolean =>
    isGiven && position === 1
      ? names.every((name, index) => looseName(String(cells[index])) === looseName(name))
      : names.length > 1 && names.every((name, index) => String(cells[index]).trim() === name);
  const title = isGiven ? titleOf(grid) : undefined;

  const problemWith = (cells: readonly Cell[], position: number): string | undefined => {
    if (position === title?.position)
      return "This row looks like a title. Delete it, or move it down if it is a sample.";
    if (cells.length < names.length || cells.length > widest) return ragged(cells, header, grid.delimiter);
    if (repeatsHeader(cells, position))
      return isGiven ? 'This row is a header. Remove the "columns" option.' : "This row repeats the header. Delete it.";
    if (position === header.position + 1 && cells.every(isRule)) return "This row underlines the header. Delete it.";
    return undefined;
  };

  return ({ position, cells, problem = problemWith(cells, position) }) => {
    if (problem) return { position, problem };
    const value: Record<string, Cell> = {};
    for (let index = 0; index < cells.length; index++) {
      const cell = cells[index] as Cell;
      const name = names[index];
      if (name) put(value, name, cell);
      else if (isBlank(cell)) continue;
      else if (name === "") value[`column ${index + 1}`] = cell;
      else
        return {
          position,
          problem: `Column ${index + 1} holds ${preview(cell, 40)} and has no name. Name it in the header, or clear it.`,
        };
    }
    return { position, value };
  };
}

/** With no header to mark where a table starts, a first row of one cell above fuller ones may not belong to it. */
function titleOf({ head }: Grid): GridRow | undefined {
  const [first, ...below] = head.filter((row) => filledCells(row) > 0);
  const isAlone = first && filledCells(first) === 1 && below.length > 0 && below.every((row) => filledCells(row) > 1);
  return isAlone ? first : undefined;
}

/** Some programs end every row but the header with a separator. In one row alone, it is a sign of a split cell. */
function paddedLength({ head }: Grid, header: GridRow): number {
  const rows = head.filter((row) => row.position > header.position && filledCells(row) > 0);
  const length = rows[0]?.cells.length ?? 0;
  return rows.length > 1 && rows.every(({ cells }) => cells.length === length && cells.at(-1) === "") ? length : 0;
}

function ragged(cells: readonly Cell[], header: GridRow, delimiter = ","): string {
  const width = header.cells.length;
  const fix =
    cells.length > width
      ? `Put quotes around a cell that holds ${JSON.stringify(delimiter)}, and double each quote inside it.`
      : "Add the missing cells or delete the row. If the file is cut off, export it again.";
  return `This row has ${count(cells.length, "field")} and ${header.position === 0 ? '"columns"' : "the header"} has ${width}: ${preview(cells.join(delimiter), 50)}. ${fix}`;
}
