import type { Comparison, MetricComparison, Ranking, RunReference, Verdict } from "../../runlog/comparison.ts";
import { count } from "../../values/text.ts";
import { formatCost, formatCount, formatDuration, formatMean, formatNumber, formatRunName } from "../format.ts";
import { changeRow, formatAmount, pairCounts, sideRows } from "../format-change.ts";
import { fit, hang, indent, pack, shortName, table, tableWidth, wrap } from "./layout.ts";
import { plainLine } from "./plain.ts";
import { renderRemarks } from "./remarks.ts";
import type { Style } from "./style.ts";

const IDS_SHOWN = 3;
const CHANGES_SHOWN = 8;
const NARROWEST_NAME = 14;
const LABEL_WIDTH = "Not compared  ".length;

/** Two runs side by side, and a blank line to part them from what follows. Its length doesn't grow with the dataset. */
export function renderComparison(comparison: Comparison, style: Style): string {
  const { before, after } = comparison;
  const names =
    before.variant === after.variant ? `${before.id} → ${after.id}` : `${before.variant} → ${after.variant}`;
  return `${comparisonSection(comparison, `${after.evaluation}: ${names}`, style).join("\n")}\n\n`;
}

export function comparisonSection(comparison: Comparison, title: string, style: Style): string[] {
  const { bold, dim, yellow } = style.colors;
  return [
    bold(fit(plainLine(title), style.width)),
    ...indent(pack(pairCounts(comparison), " · ", style.width - 2)).map(dim),
    ...metricsTable(comparison, style),
    ...indent(facts(comparison, style)).map(dim),
    ...renderRemarks(comparison.notes, `  ${"Note".padEnd(LABEL_WIDTH)}`, style).map(dim),
    ...renderRemarks(comparison.warnings, yellow("  Warning: "), style),
  ];
}

function metricsTable({ metrics }: Comparison, style: Style): string[] {
  const { dim, bold, green, red, yellow } = style.colors;
  const paint: Record<Verdict, (text: string) => string> = {
    better: green,
    worse: red,
    changed: yellow,
    inconclusive: dim,
  };
  const entries = Object.entries(metrics).map(([name, metric]) => {
    const { label, cells } = changeRow(name, metric);
    return { label, metric, cells: [...cells.with(2, bold(cells[2])), paint[metric.verdict](metric.verdict)] };
  });
  if (entries.length === 0) return [];
  const titles = ["before", "after", "change", "95% interval", "verdict"].map(dim);
  const room = Math.max(NARROWEST_NAME, style.width - 2 - tableWidth([titles, ...entries.map(({ cells }) => cells)]));
  const rows = entries.flatMap(({ label, metric, cells }) => [
    [`  ${shortName(plainLine(label), room)}`, ...cells],
    ...asides(metric).flatMap((parts) => pack(parts, " · ", style.width - 4).map((line) => dim(`    ${line}`))),
  ]);
  return table([["", ...titles], ...rows], "lrrrll");
}

/** The lines under a metric's row, each as its parts. */
function asides(metric: MetricComparison): string[][] {
  const { better, pValue, adjustedPValue, detectable, samplesNeeded } = metric;
  const lines = [
    [
      pValue === null ? "not tested" : `p = ${formatNumber(pValue, 2)}`,
      adjustedPValue !== pValue && `adjusted ${formatNumber(adjustedPValue, 2)}`,
      detectable !== undefined && `can detect ${formatAmount(metric, detectable)}`,
      samplesNeeded !== undefined && `about ${count(Number(samplesNeeded.toPrecision(2)), "sample")} would settle it`,
      metric.evaluatorEdited && "its evaluator was edited",
    ],
    ...sideRows(metric).map(({ label, cells: [before, after, change, interval] }) => [
      `${label} ${before} → ${after}, ${change} (${interval})`,
    ]),
    [moved(metric.improved, better ? "improved" : "rose", metric.improvedIds)],
    [moved(metric.regressed, better ? "regressed" : "fell", metric.regressedIds)],
  ];
  return lines.map((parts) => parts.filter((part) => typeof part === "string"));
}

function moved(amount: number, verb: string, ids: readonly string[]): string | false {
  const shown = ids.slice(0, IDS_SHOWN).map((id) => fit(plainLine(id), 17));
  const list = shown.length === 0 ? "" : `: ${[...shown, ...(amount > shown.length ? ["…"] : [])].join(", ")}`;
  return amount > 0 && `${formatCount(amount)} ${verb}${list}`;
}

function facts({ usage, changed, notCompared }: Comparison, { width }: Style): string[] {
  const room = width - 2 - LABEL_WIDTH;
  const wrapped = (texts: readonly string[]): string[] => [
    ...texts.slice(0, CHANGES_SHOWN).flatMap((text) => wrap(plainLine(text), room)),
    ...(texts.length > CHANGES_SHOWN ? [`and ${formatCount(texts.length - CHANGES_SHOWN)} more in --json`] : []),
  ];
  const formats = { "usage.durationMs": formatDuration, "usage.tokens": formatTokens, "usage.cost": formatCost };
  const used = Object.entries(formats).flatMap(([name, format]) => {
    const shift = usage[name];
    return shift ? [`${format(shift.before)} → ${format(shift.after)}`] : [];
  });
  const lines = {
    "Per trial": pack(used, " · ", room),
    Changed: wrapped(changed.map(({ description }) => description)),
    "Not compared": wrapped(Object.entries(notCompared).map(([name, reason]) => `${name}: ${reason}`)),
  };
  return Object.entries(lines).flatMap(([label, texts]) => hang(label.padEnd(LABEL_WIDTH), texts));
}

const formatTokens = (tokens: number | null): string => `${formatNumber(tokens)} tokens`;

/** Runs from best to worst on one metric. */
export function renderRanking(ranking: Ranking, { colors, width }: Style): string {
  const name = (run: RunReference): string => fit(plainLine(formatRunName(run)), Math.max(NARROWEST_NAME, width - 48));
  const rows = ranking.runs.map((run, at) => [
    `  ${at + 1}`,
    name(run),
    colors.dim(plainLine(run.id)),
    colors.bold(formatMean(ranking, run.mean)),
    run.tiedWithBest ? colors.green(at === 0 ? "best" : "tied with the best") : "worse",
  ]);
  const title = colors.bold(fit(plainLine(`Ranked by ${ranking.metric}`), width - 24));
  return `${[`${title}  ${colors.dim(count(ranking.paired, "shared sample"))}`, ...table(rows, "rllrl")].join("\n")}\n\n`;
}
