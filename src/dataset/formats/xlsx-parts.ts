// What read-excel-file leaves out, mended in the XML itself: it gives no errors, formulas, formats or merged ranges,
// and each would otherwise be a silently empty or wrong cell. ExcelJS and SheetJS give them, but neither is kept up
// on npm.
import { posix } from "node:path";
import { unzipSync } from "fflate";
import { mapEntries } from "../../values/json.ts";
import { refusal } from "../source.ts";

/** A workbook's XML files, by path. */
export type Parts = Record<string, Buffer>;

const MAX_PART_BYTES = 500 * 2 ** 20;
const TOO_LARGE = "A sheet unpacks to more than 500 MB, the limit. Save it as CSV, which is streamed.";
const FORMULA = /<c ([^<>]*)><f[^<>]*>([^<]*)<\/f>(?:<v ?\/>|<v>(0?)<\/v>)?<\/c>/g;
const MERGED_RANGE = /mergeCell ref="([A-Z]+)(\d+):[A-Z]+(\d+)"/g;

export function unpack(path: string, workbook: Buffer): Parts {
  const parts = unzipSync(workbook, {
    filter({ name, originalSize }) {
      if (originalSize > MAX_PART_BYTES) throw refusal(path, undefined, TOO_LARGE);
      return /\.(xml|rels)$/.test(name);
    },
  });
  return mapEntries(parts, (part) => Buffer.from(part.buffer, part.byteOffset, part.length));
}

/**
 * The library reads #N/A, and a formula that was never calculated, as an empty cell. Gives the sheets that hold
 * either, with their text in its place.
 */
export function withErrorsAsText(parts: Parts): Parts | undefined {
  // XlsxWriter saves 0 as every formula's result, and asks whoever opens the file to calculate them.
  const zeroIsNoResult = /fullCalcOnLoad="(1|true)"/.test(String(parts["xl/workbook.xml"]));
  const withSource = (cell: string, attributes: string, formula: string, zero?: string): string =>
    attributes.includes('t="str"') || (zero && (!zeroIsNoResult || attributes.includes('t="b"')))
      ? cell
      : `<c ${attributes.replace(/t="\w+"/, "")} t="str"><v>=${formula}</v></c>`;
  let mended: Parts | undefined;
  for (const [name, bytes] of Object.entries(parts)) {
    if (!name.includes("worksheets/") || !(bytes.includes(' t="e"') || bytes.includes("</f>"))) continue;
    const xml = String(bytes)
      .replace(/(<(?:\w+:)?c [^<>]*)t="e"/g, '$1t="str"')
      .replace(FORMULA, withSource);
    mended = { ...mended, [name]: Buffer.from(xml) };
  }
  return mended;
}

/** Each sheet's XML, in the order of the tabs. */
export function sheetsInOrder(parts: Parts): (Buffer | undefined)[] {
  const relations = String(parts["xl/_rels/workbook.xml.rels"]).split("<");
  return [...String(parts["xl/workbook.xml"]).matchAll(/<(?:\w+:)?sheet [^<]*?:id=("[^"]+")/g)].map(([, id]) => {
    const relation = relations.find((tag) => tag.includes(` Id=${id}`)) ?? "";
    const [, target = ""] = / Target="([^"]+)"/.exec(relation) ?? [];
    return parts[posix.resolve("/xl", target).slice(1)];
  });
}

/** A cell that is merged down several rows is saved in the first alone, and belongs to each that isn't blank. */
export function fillMergedCells(rows: unknown[][], sheet: Buffer, headerRow: number): void {
  const start = sheet.indexOf("mergeCell ref=");
  if (start < 0) return;
  for (const [, letters = "", top, bottom] of String(sheet.subarray(start)).matchAll(MERGED_RANGE)) {
    const column = [...letters].reduce((sum, letter) => sum * 26 + letter.charCodeAt(0) - 64, 0) - 1;
    const [first, ...below] = rows.slice(Number(top) - 1, Number(bottom));
    const value = first?.[column];
    if (value == null || Number(top) <= headerRow) continue;
    for (const cells of below) if (cells.some((cell) => cell !== null)) cells[column] = value;
  }
}
