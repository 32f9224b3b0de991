import type { CountTable } from "../../evaluation/aggregate.ts";
import { formatCount, formatNumber } from "../format.ts";
import { fit, indent, table, tableWidth } from "./layout.ts";
import { plainLine } from "./plain.ts";
import type { Style } from "./style.ts";

/** A table of counts, such as a confusion matrix, if it fits. */
export function countTable(
  name: string,
  { rowTitle, columnTitle, labels, counts }: CountTable,
  style: Style,
): string[] {
  const { bold, dim } = style.colors;
  const title = `${bold(plainLine(name))}  ${dim(plainLine(`${rowTitle} ↓  ${columnTitle} →`))}`;
  const tooLarge = [title, dim(`  ${formatCount(labels.length)} labels are too many to draw here. See --json.`)];
  if (labels.length > style.width / 3) return tooLarge;
  const names = (width: number): string[] => labels.map((label) => fit(plainLine(String(label)), width));
  const cell = (amount: number): string => (amount === 0 ? dim("·") : formatNumber(amount));
  const body = names(20).map((label, row) => [label, ...(counts[row] ?? []).map(cell)]);
  const rows = [12, 8, 5]
    .map((width) => [["", ...names(width).map(dim)], ...body])
    .find((drawn) => tableWidth(drawn) <= style.width);
  return rows ? [title, ...indent(table(rows, `l${"r".repeat(labels.length)}`))] : tooLarge;
}
