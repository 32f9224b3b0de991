import { readFile } from "node:fs/promises";
import { zipSync } from "fflate";
import readWorkbook from "read-excel-file/node";
import { PlumblineError } from "../../evaluation/errors.ts";
import { suggest } from "../../values/text.ts";
import { listNames } from "../names.ts";
import { dateText } from "../schema/parse-date.ts";
import { inBatches, refusal, type SourceOptions } from "../source.ts";
import { type Cell, FormattedNumber, findHeader, type Grid, type GridRow, HEAD_ROWS } from "./grid.ts";
import { type Formats, formatsOf, formattedCell, withFormatsMarked } from "./xlsx-formats.ts";
import { fillMergedCells, sheetsInOrder, unpack, withErrorsAsText } from "./xlsx-parts.ts";

/** One sheet of a workbook: the one named, the only one with data, or the one with the columns looked for. */
export async function openXlsx(path: string, { names, sheet, columns }: SourceOptions): Promise<Grid> {
  const sheets = (await readSheets(path)).map(({ sheet: name, data, xml, formats }) => {
    const toRow = (cells: readonly unknown[], index: number): GridRow => ({
      position: index + 1,
      cells: cells.map((cell) => toCell(cell, formats)),
    });
    const first = Math.max(
      0,
      data.findIndex((cells) => cells.some((cell) => cell !== null)),
    );
    const head = data.slice(0, first + HEAD_ROWS).map(toRow);
    const header = findHeader(head, names);
    if (header && xml) fillMergedCells(data, xml, columns ? 0 : header.row.position);
    return { name, head, matches: header?.matches ?? -1, batches: () => inBatches(data, toRow) };
  });
  const most = Math.max(...sheets.map(({ matches }) => matches));
  const chosen = sheets.filter(({ name, matches }) => (sheet === undefined ? matches === most : name === sheet));
  if (!chosen[0])
    throw refusal(
      path,
      undefined,
      `There is no sheet "${sheet}". ${suggest(
        sheet ?? "",
        sheets.map(({ name }) => name),
      )}`,
    );
  if (chosen.length > 1 && most >= 0) {
    const found = listNames(chosen.map(({ name }) => name));
    throw refusal(
      path,
      undefined,
      `Several sheets could hold the rows: ${found}. Choose one with { sheet: "${chosen[0].name}" }.`,
    );
  }
  return chosen[0];
}

interface Sheet {
  readonly sheet: string;
  readonly data: unknown[][];
  readonly xml: Buffer | undefined;
  readonly formats: Formats;
}

async function readSheets(path: string): Promise<Sheet[]> {
  const bytes = await readFile(path);
  try {
    const parts = unpack(path, bytes);
    const errors = withErrorsAsText(parts);
    const formats = formatsOf(parts);
    const marked = withFormatsMarked({ ...parts, ...errors }, formats);
    const whole = errors || marked ? Buffer.from(zipSync({ ...parts, ...errors, ...marked }, { level: 0 })) : bytes;
    const sheets = await readWorkbook(whole, { trim: false, parseNumber });
    const xmls = sheetsInOrder(parts);
    return sheets.map((sheet, index) => ({ ...sheet, xml: xmls[index], formats }));
  } catch (error) {
    if (PlumblineError.is(error)) throw error;
    const message = `This can't be read as a workbook (${(error as Error).message}). If it is cut off, has a password or is of another format, save it again as .xlsx.`;
    throw refusal(path, undefined, message, { cause: error });
  }
}

/** A number too large to be exact keeps the digits that the file has. */
function parseNumber(digits: string): Cell {
  const number = Number(digits);
  if (Math.abs(number) > Number.MAX_SAFE_INTEGER) return digits;
  // A spreadsheet shows at most 15 digits, so its 0.30000000000000004 is 0.3.
  const shown = Number.isInteger(number) ? number : Number(number.toPrecision(15));
  return shown === number ? number : new FormattedNumber(number, String(shown));
}

function toCell(value: unknown, formats: Formats): Cell {
  if (typeof value === "string") return formattedCell(value, formats);
  if (typeof value === "number" || value instanceof FormattedNumber) return value;
  if (!(value instanceof Date)) return String(value ?? "");
  // A time is stored as a fraction of a day, which the library rounds down, and a time alone falls on day 0.
  const date = new Date(value.getTime() + (value.getUTCMilliseconds() % 10 === 9 ? 1 : 0));
  return dateText(date).replace(/^1899-12-30T(.{8}).*/, "$1");
}
