import type { RunSummary } from "../../runlog/summary.ts";
import { formatCount, formatInterval, formatNumber } from "../format.ts";
import { countTable } from "./count-table.ts";
import { shortName, table } from "./layout.ts";
import { plainLine } from "./plain.ts";
import type { Style } from "./style.ts";

const FIGURES_SHOWN = 12;

/** Custom aggregates. When there are many, the least nested are shown, since those sum up the rest. */
export function aggregatesSection({ aggregates, tables = {} }: RunSummary, style: Style): string[] {
  const { bold, dim } = style.colors;
  const all = Object.entries(aggregates);
  const depth = (name: string): number => name.split(".").length;
  const byDepth = all.toSorted(([a], [b]) => depth(a) - depth(b));
  const shown = new Set(byDepth.slice(0, FIGURES_SHOWN));
  const rows = all
    .filter((entry) => shown.has(entry))
    .map(([name, { value, interval }]) => [
      `  ${shortName(plainLine(name), Math.max(16, style.width - 34))}`,
      bold(formatNumber(value)),
      formatInterval(interval),
    ]);
  const rest = all.length > rows.length ? [dim(`  and ${formatCount(all.length - rows.length)} more in --json`)] : [];
  const figures =
    rows.length > 0 ? table([[bold("Aggregates"), dim("value"), dim("95% interval")], ...rows, ...rest], "lrl") : [];
  const counts = Object.entries(tables).flatMap(([name, counted]) => ["", ...countTable(name, counted, style)]);
  return [...figures, ...counts.slice(figures.length > 0 ? 0 : 1)];
}
