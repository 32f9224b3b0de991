import type { RunSummary } from "../../runlog/summary.ts";
import { count } from "../../values/text.ts";
import { type Column, variantsTable } from "../variants-table.ts";
import { shortName, table, tableWidth } from "./layout.ts";
import { plainLine } from "./plain.ts";
import type { Style } from "./style.ts";

const MAX_TITLE_WIDTH = 20;
const MAX_TABLES = 4;

/**
 * One row for each variant: its metrics, cost and latency. Intervals are shown while there is room for them, and the
 * metrics that don't fit go in further tables.
 */
export function variantsSection(runs: readonly RunSummary[], { colors, width }: Style): string[] {
  const { quality, others } = variantsTable(runs);
  const names = runs.map(({ variant }) => `  ${shortName(plainLine(variant), Math.floor(width / 4))}`);
  const rowsOf = (heading: string, columns: readonly Column[]): string[][] => [
    [colors.bold(heading), ...columns.map(({ title }) => colors.dim(shortName(plainLine(title), MAX_TITLE_WIDTH)))],
    ...names.map((name, at) => [name, ...columns.map(({ cells }) => cells[at] ?? "")]),
  ];
  const fits = (columns: readonly Column[]): boolean => tableWidth(rowsOf("Variants", columns)) - 2 <= width;
  const waiting = [...quality];
  const lines: string[] = [];
  for (let drawn = 0; drawn === 0 || (drawn < MAX_TABLES && waiting.length > 0); drawn++) {
    const last = drawn === 0 ? others : [];
    let size = 1;
    while (size < waiting.length && fits([...waiting.slice(0, size + 1), ...last])) size++;
    const metrics = waiting.splice(0, size);
    const withIntervals = (amount: number): Column[] => [
      ...metrics.flatMap((metric, at) =>
        at < amount ? [metric, { title: "95% interval", cells: metric.intervals }] : metric,
      ),
      ...last,
    ];
    let intervals = metrics.length;
    while (intervals > 0 && !fits(withIntervals(intervals))) intervals--;
    const columns = withIntervals(intervals);
    lines.push(...table(rowsOf(drawn === 0 ? "Variants" : "", columns), `l${"r".repeat(columns.length)}`));
  }
  return waiting.length > 0 ? [...lines, colors.dim(`  and ${count(waiting.length, "more metric")} in --json`)] : lines;
}
