import { extname } from "node:path";
import { type Options, Parser } from "csv-parse";
import { type Decoding, MAX_ROW_LENGTH, refusal, type SourceOptions, TOO_LONG } from "../source.ts";
import { QUOTING, QuoteChecker } from "./csv-quotes.ts";
import { filledCells, findHeader, type Grid, type GridRow, HEAD_ROWS, usualLength } from "./grid.ts";
import { countLineBreaks, readHead, readText } from "./read-text.ts";

const SEPARATOR_LINE = /^"?sep=(.)"?[\r\n]/i;

interface Dialect {
  readonly delimiter: string;
  /** A space follows each separator, and belongs to no cell. */
  readonly spaced: boolean;
  /** The number of cells in most rows. */
  readonly width: number;
}

/** Separated values, whichever the separator. */
export async function openCsv(path: string, options: SourceOptions): Promise<Grid> {
  const text = await readHead(path, options, 1 << 18);
  const declared = SEPARATOR_LINE.exec(text)?.[1];
  const usual = extname(path).toLowerCase() === ".csv" ? [",", ";", "\t", "|"] : ["\t", ",", ";", "|"];
  const guesses = (declared ? [declared] : usual).map((delimiter) => tryDelimiter(text, delimiter, options));
  const { dialect } = guesses.reduce((best, guess) => (guess.score > best.score ? guess : best));
  const { rows: head, hasMultilineCells } = parseHead(text, dialect);
  const batches = () => {
    const parser = new RowParser(dialect);
    parser.quotes.hasMultilineCells = hasMultilineCells;
    return readRows(path, parser, options);
  };
  return { head, delimiter: dialect.delimiter, batches };
}

/** The right separator finds the names looked for, and splits the rows as it splits the header. */
function tryDelimiter(
  text: string,
  delimiter: string,
  { names, columns }: SourceOptions,
): { dialect: Dialect; score: number } {
  const rows = parseHead(text, { delimiter, spaced: false, width: 1 }).rows.filter((row) => filledCells(row) > 0);
  const header = columns ? undefined : findHeader(rows, names);
  const width = (columns ?? header?.row.cells)?.length ?? 1;
  const isSpaced = ({ cells }: GridRow): boolean => cells.slice(1).every((cell) => String(cell).startsWith(" "));
  const spaced = width > 1 && delimiter !== "\t" && (header ? [header.row] : rows).every(isSpaced);
  const fitting = rows.filter((row) => row.cells.length === width).length / Math.max(rows.length, 1);
  const skipped = header ? rows.indexOf(header.row) : 0;
  const splits = width > 1 || columns ? 1 + fitting : 0;
  const score = (header?.matches ?? 0) * 100 + splits - skipped / 100 + Math.min(width, 9) / 1e4;
  return { dialect: { delimiter, spaced, width: usualLength(rows) }, score };
}

function parseHead(text: string, dialect: Dialect): { rows: GridRow[]; hasMultilineCells: boolean } {
  const parser = new RowParser(dialect, { to: HEAD_ROWS });
  const rows = [...parser.parse(text), ...parser.parse()];
  return { rows, hasMultilineCells: parser.quotes.hasMultilineCells };
}

async function* readRows(path: string, parser: RowParser, decoding: Decoding): AsyncGenerator<GridRow[]> {
  for await (const text of readText(path, decoding)) {
    yield parser.parse(text);
    if (parser.pendingLength > MAX_ROW_LENGTH) throw refusal(path, parser.line, `${TOO_LONG} Or is a quote left open?`);
  }
  yield parser.parse();
  if (parser.errored)
    throw refusal(
      path,
      parser.line,
      `A quote opens in this row and never closes. If the file is cut off, export it again. If not: ${QUOTING}`,
    );
}

/** Collects records as the library finds them, which spares the cost of a stream for each one. */
class RowParser extends Parser {
  /** Where the next row starts. The library's own count takes CR LF inside quotes for two lines. */
  line = 0;
  /** How much text has come since the last piece that completed a row. */
  pendingLength = 0;
  readonly quotes: QuoteChecker;
  readonly #spaced: boolean;
  #rows: GridRow[] = [];

  constructor({ delimiter, spaced, width }: Dialect, options?: Options) {
    super({
      delimiter,
      ltrim: spaced,
      raw: true,
      relax_quotes: true,
      relax_column_count: true,
      record_delimiter: ["\r\n", "\n", "\r"],
      ...options,
    });
    this.quotes = new QuoteChecker(delimiter, width);
    this.#spaced = spaced;
    this.on("error", () => {});
    // The library builds an error for each row unlike its first, so a line 0 of the right width goes before any title.
    this.write(`${delimiter.repeat(width - 1)}\n`);
  }

  /** The rows that `text` completes. No text means the end. */
  parse(text?: string): GridRow[] {
    if (text === undefined) this._flush((error) => error && this.destroy(error));
    else if (text !== "") this.write(text);
    const rows = this.#rows;
    this.#rows = [];
    this.pendingLength = (rows.length > 0 ? 0 : this.pendingLength) + (text?.length ?? 0);
    return rows;
  }

  override push(parsed: { record: string[]; raw: string } | null): boolean {
    if (parsed === null) return true;
    const { record, raw } = parsed;
    const position = this.line;
    this.line += record.reduce((lines, cell) => lines + countLineBreaks(cell), 1);
    if (position === 0 || (position === 1 && SEPARATOR_LINE.test(raw))) return true;
    const isPlain = this.line === position + 1 && !record.some((cell) => cell.includes('"'));
    this.#rows.push(isPlain ? { position, cells: record } : this.#withQuotesChecked(raw, position));
    return true;
  }

  #withQuotesChecked(raw: string, position: number): GridRow {
    const { cells, problem } = this.quotes.read(raw, position);
    const texts = cells.map(({ text, isQuoted }) => (this.#spaced && !isQuoted ? text.trimStart() : text));
    return { position, cells: texts, ...(problem && { problem }) };
  }
}
