import { looseName } from "../names.ts";

/** A workbook's number, with the text that its format shows: 2134 as "02134", or 0.07 as "7%". */
export class FormattedNumber {
  readonly value: number;
  readonly #text: string;

  constructor(value: number, text: string) {
    this.value = value;
    this.#text = text;
  }

  toString(): string {
    return this.#text;
  }
}

/** Text, or what a workbook stores as a number. An empty cell is "". `String(cell)` is what the user sees. */
export type Cell = string | number | FormattedNumber;

export interface GridRow {
  readonly position: number;
  readonly cells: readonly Cell[];
  readonly problem?: string;
}

/** The cells of a table, before its header has been found. */
export interface Grid {
  /** The first rows, enough to find the header in. */
  readonly head: readonly GridRow[];
  readonly delimiter?: string;
  batches(): AsyncIterable<readonly GridRow[]> | Iterable<readonly GridRow[]>;
}

export const HEAD_ROWS = 50;
const MAX_WIDE_TITLES = 5;

export const isBlank = (cell: unknown): boolean => typeof cell === "string" && cell.trim() === "";

export const filledCells = ({ cells }: GridRow): number => cells.filter((cell) => !isBlank(cell)).length;

export function usualLength(rows: readonly GridRow[]): number {
  return rows.map(({ cells }) => cells.length).sort((a, b) => a - b)[rows.length >> 1] ?? 1;
}

interface Header {
  readonly row: GridRow;
  /** How many of the names looked for it holds. */
  readonly matches: number;
}

/** The row that names the columns, below any title, export notes or group headings. */
export function findHeader(head: readonly GridRow[], names: readonly string[] = []): Header | undefined {
  const rows = head.filter((row) => filledCells(row) > 0);
  const wanted = new Set(names.map(looseName));
  let best: Header | undefined;
  let widest = 0;
  for (const [index, row] of rows.entries()) {
    const found = new Set(row.cells.map((cell) => looseName(String(cell))).filter((name) => wanted.has(name)));
    // In a row no wider than those above, a match is mostly a value that happens to be a column's name.
    const isPlausible = filledCells(row) > widest || (!best && found.size > 1 && index <= MAX_WIDE_TITLES);
    if (isPlausible && found.size > (best?.matches ?? 0)) best = { row, matches: found.size };
    if (!isComment(row)) widest = Math.max(widest, filledCells(row));
  }
  const row = rows.find((row, index) => !isPreamble(row, rows.slice(index + 1))) ?? rows[0];
  return best ?? (row && { row, matches: 0 });
}

const isComment = ({ cells }: GridRow): boolean => /^(#\s.*:|sep=|```)/.test(String(cells[0]));

function isPreamble(row: GridRow, below: readonly GridRow[]): boolean {
  if (isComment(row)) return true;
  const filled = filledCells(row);
  // A data frame's index is written under an empty heading.
  if (isBlank(row.cells[0]) && filled === row.cells.length - 1) return false;
  // Rows with a stray separator are few, and mustn't make a title of the header.
  const length = usualLength(below);
  return below.some((other) => other.cells.length <= length && filledCells(other) >= filled * 2);
}

const MIN_SENTENCE_LENGTH = 25;

/**
 * Whether the first row is like those below it: it has a cell as long as a sentence, and another that is a number
 * above numbers or recurs in its column.
 */
export function startsWithData(head: readonly GridRow[]): boolean {
  const [first = [], ...below] = head.filter((row) => filledCells(row) > 0).map(({ cells }) => cells.map(String));
  const isNumber = (cell = ""): boolean => /^-?\d[\d.,]*$/.test(cell);
  const isLikeColumn = (cell: string, column: number): boolean =>
    !isBlank(cell) && below.some((cells) => cells[column] === cell || (isNumber(cell) && isNumber(cells[column])));
  return first.some((cell) => cell.length >= MIN_SENTENCE_LENGTH) && first.some(isLikeColumn);
}
