// read-excel-file gives no number formats. It reads the postcode 02134 as 2134, and a time as a date in 1899 or 1904.
// So the cells that have a format pass through it as marked text.
import { randomUUID } from "node:crypto";
import { format, getFormatFromId, getFormatInfo, isValidFormat } from "numfmt";
import { SaxesParser } from "saxes";
import { clockText } from "../schema/parse-date.ts";
import { type Cell, FormattedNumber } from "./grid.ts";
import type { Parts } from "./xlsx-parts.ts";

const DAY_MS = 86_400_000;
const MARK = randomUUID().slice(0, 13);
const STYLED_NUMBER = /<((?:\w+:)?)c ([^<>]*\bs="(\d+)"[^<>/]*)>(?:<\1f[^<>]*>(?:[^<]*<\/\1f>)?)?<\1v>([^<]+)<\/\1v>/g;

/** A number format that changes how a cell is read. Dates are left to the library. */
interface NumberFormat {
  readonly code: string;
  readonly kind: "number" | "time" | "elapsed";
}

/** By the index of a cell's style. */
export type Formats = readonly (NumberFormat | undefined)[];

export function formatsOf(parts: Parts): Formats {
  const custom = new Map<string | undefined, string | undefined>();
  const ids: string[] = [];
  let inCellStyles = false;
  const parser = new SaxesParser();
  parser.on("opentag", ({ name, attributes: { numFmtId, formatCode } }) => {
    const tag = name.replace(/^.*:/, "");
    if (tag === "numFmt" && !custom.has(numFmtId)) custom.set(numFmtId, formatCode);
    if (tag === "cellXfs") inCellStyles = true;
    if (tag === "xf" && inCellStyles) ids.push(numFmtId ?? "0");
  });
  parser.write(String(parts["xl/styles.xml"] ?? ""));
  return ids.map((id) => describeFormat(custom.get(id) ?? getFormatFromId(Number(id)) ?? "General"));
}

function describeFormat(code: string): NumberFormat | undefined {
  if (!isValidFormat(code)) return undefined;
  if (/\[(h+|m+|s+)\]/i.test(code)) return { code, kind: "elapsed" };
  const { type, isDate } = getFormatInfo(code);
  if (type === "time") return { code, kind: "time" };
  return isDate || /^(general|@)$/i.test(code) ? undefined : { code, kind: "number" };
}

/** The sheets, with each number that has such a format as text that `formattedCell` reads. */
export function withFormatsMarked(parts: Parts, formats: Formats): Parts | undefined {
  if (!formats.some(Boolean)) return undefined;
  const mark = (cell: string, prefix: string, attributes: string, style: string, stored: string): string => {
    const kind = formats[Number(style)]?.kind;
    // A value of a day or more that is shown as a time holds a date as well.
    if (!kind || /\bt="(?!n")/.test(attributes) || (kind === "time" && Number(stored) >= 1)) return cell;
    return `<${prefix}c ${attributes.replace('t="n"', "")} t="str"><${prefix}v>${MARK} ${style} ${stored}</${prefix}v>`;
  };
  const sheets = Object.entries(parts).filter(([name]) => name.includes("worksheets/"));
  return Object.fromEntries(sheets.map(([name, xml]) => [name, Buffer.from(String(xml).replace(STYLED_NUMBER, mark))]));
}

/** The cell that marked text stands for. Any other text is returned as it is. */
export function formattedCell(text: string, formats: Formats): Cell {
  if (!text.startsWith(MARK)) return text;
  const [, style, stored = ""] = text.split(" ");
  const { code, kind } = formats[Number(style)] as NumberFormat;
  const value = Number(stored);
  if (kind !== "number") return clockText(value * DAY_MS);
  if (Math.abs(value) > Number.MAX_SAFE_INTEGER) return stored;
  const shown = format(code, value, { nbsp: false }).trim();
  // A format may hide a number, or show 0 as a dash.
  return /\d/.test(shown) ? new FormattedNumber(value, shown) : value;
}
