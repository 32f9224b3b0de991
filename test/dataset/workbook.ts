import { strToU8, zipSync } from "fflate";

const escaped = (text) => text.replace(/[&<>\r]/g, (sign) => `&#${sign.charCodeAt(0)};`);

/** A cell is text, a number, a boolean, a Date, null, or `{ xml, type, style }` to write its content as given. */
function cellXml(value, reference) {
  const cell = (attributes, content) => `<c r="${reference}"${attributes}>${content}</c>`;
  if (value === null || value === "") return "";
  if (typeof value === "string")
    return cell(' t="inlineStr"', `<is><t xml:space="preserve">${escaped(value)}</t></is>`);
  if (typeof value === "boolean") return cell(' t="b"', `<v>${Number(value)}</v>`);
  if (value instanceof Date) return cell(' s="1"', `<v>${value.getTime() / 86_400_000 + 25_569}</v>`);
  if (typeof value === "object")
    return cell(` s="${value.style ?? 0}"${value.type ? ` t="${value.type}"` : ""}`, value.xml);
  return cell("", `<v>${value}</v>`);
}

/**
 * The bytes of an XLSX file, from rows of cells by sheet name. `after` is XML to follow the sheets or the cells.
 * `formats` are the number formats of the styles from 4 up.
 */
export function workbook(sheets, after = { sheets: "", cells: "" }, formats: string[] = []) {
  const main = 'xmlns="http://schemas.openxmlformats.org/spreadsheetml/2006/main"';
  const relations = "http://schemas.openxmlformats.org/officeDocument/2006/relationships";
  const names = Object.keys(sheets);
  const rowXml = (cells, row) =>
    `<row r="${row + 1}">${cells.map((value, column) => cellXml(value, String.fromCharCode(65 + column) + (row + 1))).join("")}</row>`;
  const parts = {
    "xl/workbook.xml": `<workbook ${main} xmlns:r="${relations}"><sheets>${names.map((name, at) => `<sheet name="${name}" sheetId="${at + 1}" r:id="r${at}"/>`).join("")}</sheets>${after.sheets}</workbook>`,
    "xl/_rels/workbook.xml.rels": `<Relationships xmlns="http://schemas.openxmlformats.org/package/2006/relationships">${names.map((_, at) => `<Relationship Id="r${at}" Type="${relations}/worksheet" Target="worksheets/sheet${at}.xml"/>`).join("")}<Relationship Id="styles" Type="${relations}/styles" Target="styles.xml"/></Relationships>`,
    "xl/styles.xml": `<styleSheet ${main}><numFmts><numFmt numFmtId="164" formatCode="[mm]:ss.00"/>${formats.map((code, at) => `<numFmt numFmtId="${170 + at}" formatCode="${code.replace(/["<]/g, (sign) => `&#${sign.charCodeAt(0)};`)}"/>`).join("")}</numFmts><cellStyleXfs><xf numFmtId="0"/></cellStyleXfs><cellXfs><xf numFmtId="0"/><xf numFmtId="22"/><xf numFmtId="46"/><xf numFmtId="164"/>${formats.map((_, at) => `<xf numFmtId="${170 + at}"/>`).join("")}</cellXfs></styleSheet>`,
  };
  for (const [at, name] of names.entries())
    parts[`xl/worksheets/sheet${at}.xml`] =
      `<worksheet ${main}><sheetData>${sheets[name].map(rowXml).join("")}</sheetData>${after.cells}</worksheet>`;
  return zipSync(Object.fromEntries(Object.entries(parts).map(([name, xml]) => [name, strToU8(xml)])), { level: 1 });
}
