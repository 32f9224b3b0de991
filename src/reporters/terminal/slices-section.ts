import type { MetricSummary, RunSummary, SliceSummary } from "../../runlog/summary.ts";
import { count } from "../../values/text.ts";
import { formatCount, formatMean, formatSlice } from "../format.ts";
import { shortName, table, tableWidth } from "./layout.ts";
import { plainLine } from "./plain.ts";
import type { Style } from "./style.ts";

const SHOWN_PER_KEY = 8;

/** The means of the largest slices and of any that is worse than the rest, for as many metrics as fit. */
export function slicesSection({ slices, metrics, gates }: RunSummary, style: Style): string[] {
  const { bold, dim, yellow } = style.colors;
  if (slices.length === 0) return [];
  const shown = choose(slices);
  const rank = (name: string): number =>
    Number(shown.some((slice) => slice.worse?.includes(name))) * 2 +
    Number(gates.some(({ gate }) => gate.metric === name));
  const names = Object.keys(metrics)
    .filter((name) => metrics[name]?.mean !== null)
    .sort((a, b) => rank(b) - rank(a));
  const cell = ({ metrics: figures, worse }: SliceSummary, name: string): string => {
    const text = formatMean(metrics[name] as MetricSummary, figures[name]?.mean ?? null);
    return worse?.includes(name) ? yellow(`! ${text}`) : text;
  };
  const draw = (columns: readonly string[]): string[][] => [
    [bold("Slices"), dim("samples"), ...columns.map((name) => dim(shortName(plainLine(name), 20)))],
    ...shown.map((slice) => [
      `  ${shortName(plainLine(formatSlice(slice.slice)), Math.floor(style.width * 0.35))}`,
      formatCount(slice.samples),
      ...columns.map((name) => cell(slice, name)),
    ]),
  ];
  let fitting = 1;
  while (fitting < names.length && tableWidth(draw(names.slice(0, fitting + 1))) - 2 <= style.width) fitting++;
  const rest = [
    slices.length > shown.length && count(slices.length - shown.length, "more slice"),
    names.length > fitting && count(names.length - fitting, "more metric"),
  ].filter(Boolean);
  const footer = rest.length > 0 ? [dim(`  and ${rest.join(" and ")} in --json`)] : [];
  return table([...draw(names.slice(0, fitting)), ...footer], `l${"r".repeat(fitting + 1)}`);
}

function choose(slices: readonly SliceSummary[]): SliceSummary[] {
  const taken = new Map<string, number>();
  return slices.filter(({ slice, worse }) => {
    const key = Object.keys(slice).join();
    taken.set(key, (taken.get(key) ?? 0) + 1);
    return worse || (taken.get(key) as number) <= SHOWN_PER_KEY;
  });
}
