// Quotes in a row that was typed, or written by a program that doesn't quote. The library reads them leniently, which
// would leave quotes in a cell or join several rows into one.
import { countLineBreaks, LINE_BREAK } from "./read-text.ts";

export const QUOTING = 'Put quotes around the whole cell, and double each quote inside it: "say ""hi""".';

interface WrittenCell {
  readonly text: string;
  readonly isQuoted: boolean;
}

/** Reads the cells of a row again from its source text, and says what is wrong with its quotes. */
export class QuoteChecker {
  readonly #delimiter: string;
  readonly #width: number;
  readonly #cell: RegExp;
  /** A separator inside a cell, unless it is punctuation: "one, two" or "1,000". */
  readonly #innerSeparator: RegExp;
  /** The file has a cell that is surely meant to span lines, so another one is no surprise. */
  hasMultilineCells = false;

  constructor(delimiter: string, width: number) {
    const separator = `\\u{${delimiter.codePointAt(0)?.toString(16)}}`;
    const padding = `(?:(?!${separator})[ \\t\\u00a0])*`;
    const quoted = `${padding}"([^"]*(?:""[^"]*)*)"${padding}(?=${separator}|$)`;
    this.#delimiter = delimiter;
    this.#width = width;
    this.#cell = new RegExp(`${separator}(?:${quoted}|((?:"[^"]*")?[^${separator}]*))`, "guy");
    this.#innerSeparator = new RegExp(delimiter === "\t" ? "\t" : `${separator}(?! |(?<=\\d,)\\d{3}\\b)`, "gu");
  }

  /** `raw` is the row with its line end, and `firstLine` is where it starts. */
  read(raw: string, firstLine: number): { cells: WrittenCell[]; problem?: string | undefined } {
    // A separator in front makes every cell start with one, so that an empty first cell is matched too.
    const row = this.#delimiter + raw.replace(/[\r\n]$/, "");
    const cells = Array.from(row.matchAll(this.#cell), ([, quoted, plain = ""]) => ({
      text: quoted?.replaceAll('""', '"') ?? plain,
      isQuoted: quoted !== undefined,
    }));
    const lastLine = firstLine + countLineBreaks(row);
    const runsOn = `A quote opens in this row and runs on to line ${lastLine}.`;
    const stray = cells.find(({ text, isQuoted }) => !isQuoted && hasStrayQuote(text))?.text;
    if (stray?.includes('\\"')) return { cells, problem: `A backslash doesn't escape a quote in CSV. ${QUOTING}` };
    if (stray !== undefined) {
      const what = lastLine > firstLine ? runsOn : "A cell opens with a quote, and its quotes don't pair up around it.";
      return { cells, problem: `${what} ${QUOTING}` };
    }
    if (lastLine === firstLine) return { cells };
    this.hasMultilineCells ||= !this.#mayJoinRows(cells, raw);
    if (this.hasMultilineCells) return { cells };
    const problem = `${runsOn} Each of those lines looks like a row of its own. If so: ${QUOTING} If they are one row, put quotes around all its cells.`;
    return { cells, problem };
  }

  /** Two stray quotes make valid CSV of the rows between them: one quoted cell whose every line completes a row. */
  #mayJoinRows(cells: readonly WrittenCell[], raw: string): boolean {
    const [cell, another] = cells.filter(({ isQuoted }) => isQuoted);
    // A spreadsheet ends a row with CR LF, and a line within a cell with LF alone.
    const breaksDiffer = raw.endsWith("\r") && !cell?.text.includes("\r");
    if (!cell || another || breaksDiffer || this.#width < 2 || cell.text.includes('"')) return false;
    const separators = cell.text.split(LINE_BREAK).map((line) => line.match(this.#innerSeparator)?.length ?? 0);
    const column = cells.indexOf(cell);
    const last = this.#width - 1;
    return separators.every(
      (count, line) => count === (line === 0 ? last - column : line === separators.length - 1 ? column : last),
    );
  }
}

/** A quotation that opens a cell is text: `"Hi" she said`. Not so `"5 inch`, or `"say "hi" now"`. */
function hasStrayQuote(text: string): boolean {
  if (!/^\s*"/.test(text)) return false;
  const isPaired = text.split('"').length % 2 === 1;
  return !isPaired || /[\r\n]|\\"|^\s*"[^"]*"[\p{L}\p{N}].*"\s*$/u.test(text);
}
