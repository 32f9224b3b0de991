import { listed } from "../../analysis/remarks/wording.ts";
import type { Comparison, MetricComparison, Ranking, RunReference } from "../../runlog/comparison.ts";
import type { GateResult } from "../../runlog/summary.ts";
import { count } from "../../values/text.ts";
import { formatCost, formatCount, formatDuration, formatMean, formatNumber, formatRunName } from "../format.ts";
import {
  changeRow,
  evaluatorCaveat,
  formatAmount,
  isUnchanged,
  pairCounts,
  sideRows,
  verdictWord,
} from "../format-change.ts";
import { inReportOrder, isWorse, showRegressedCommand } from "../what-to-show.ts";
import { fit, hang, indent, pack, paragraphs, shortName, table, tableWidth, widthOf, wrap } from "./layout.ts";
import { plainLine } from "./plain.ts";
import { changeLines, regressionsSection } from "./regressions-section.ts";
import { renderRemarks } from "./remarks.ts";
import type { Style } from "./style.ts";

const MAX_IDS = 3;
const MAX_NOT_COMPARED = 8;
const MIN_NAME_WIDTH = 14;
const LABEL_WIDTH = "Not compared  ".length;

interface SectionOptions {
  readonly title: string;
  /** The later run's gates, whose metrics come first. */
  readonly gates: readonly GateResult[];
  /** How much to show of what changed. */
  readonly changes: "none" | "listed" | "diffed";
}

/** Two runs side by side, then the samples that regressed. Its length doesn't grow with the dataset. */
export function renderComparison(comparison: Comparison, style: Style, gates: readonly GateResult[] = []): string {
  const options = { title: titleOf(comparison), gates, changes: "diffed" } as const;
  return paragraphs([comparisonSection(comparison, options, style), regressed(comparison, 3, style)]);
}

/** A variant against the first. The table of variants has its cost and latency, and only a worse one gets an example. */
export function renderVariantComparison(comparison: Comparison, gates: readonly GateResult[], style: Style): string {
  const options = { title: titleOf(comparison), gates, changes: "diffed" } as const;
  return paragraphs([
    comparisonSection({ ...comparison, usage: {} }, options, style),
    isWorse(comparison) ? regressed(comparison, 1, style) : [],
  ]);
}

function titleOf({ before, after }: Comparison): string {
  const names =
    before.variant === after.variant ? `${before.id} → ${after.id}` : `${before.variant} → ${after.variant}`;
  return `${after.evaluation}: ${names}`;
}

function regressed(comparison: Comparison, maxExamples: number, style: Style): string[] {
  const { before, after } = comparison;
  const against = before.variant === after.variant ? before.id : before.variant;
  return regressionsSection(
    comparison,
    { against, command: showRegressedCommand(comparison, false), maxExamples },
    style,
  );
}

export function comparisonSection(
  comparison: Comparison,
  { title, gates, changes }: SectionOptions,
  style: Style,
): string[] {
  const { bold, dim, yellow } = style.colors;
  const [heading, counts] = [fit(plainLine(title), style.width), pairCounts(comparison)];
  const beside = `  ${counts.join(" · ")}`;
  return [
    ...(widthOf(heading + beside) <= style.width
      ? [bold(heading) + dim(beside)]
      : [bold(heading), ...indent(pack(counts, " · ", style.width - 2)).map(dim)]),
    ...(isUnchanged(comparison)
      ? ["  unchanged: no sample moved"]
      : metricsTable(inReportOrder(comparison, gates), style)),
    ...indent(facts(comparison, changes, style)),
    ...renderRemarks(comparison.notes, `  ${"Note".padEnd(LABEL_WIDTH)}`, style).map(dim),
    ...renderRemarks(comparison.warnings, yellow("  Warning: "), style),
  ];
}

function metricsTable(metrics: readonly [string, MetricComparison][], style: Style): string[] {
  const { dim, bold, green, red, yellow } = style.colors;
  const paint = { better: green, worse: red, changed: yellow, inconclusive: dim };
  const unchanged = metrics.filter(([, metric]) => metric.unchanged).map(([name]) => plainLine(name));
  const unchangedLines = indent(hang("unchanged: ", wrap(listed(unchanged), style.width - 13))).map(dim);
  const entries = metrics
    .filter(([, metric]) => !metric.unchanged)
    .map(([name, metric]) => {
      const { label, cells } = changeRow(name, metric);
      return {
        name,
        label,
        metric,
        cells: [...cells.with(2, bold(cells[2])), paint[metric.verdict](verdictWord(metric))],
      };
    });
  const rest = unchanged.length > 0 ? unchangedLines : [];
  if (entries.length === 0) return rest;
  const titles = ["before", "after", "change", "95% interval", "verdict"].map(dim);
  const room = Math.max(MIN_NAME_WIDTH, style.width - 2 - tableWidth([titles, ...entries.map(({ cells }) => cells)]));
  const rows = entries.flatMap(({ name, label, metric, cells }) => [
    [`  ${shortName(plainLine(label), room)}`, ...cells],
    ...asides(name, metric).flatMap((parts) => pack(parts, " · ", style.width - 4).map((line) => dim(`    ${line}`))),
  ]);
  return [...table([["", ...titles], ...rows], "lrrrll"), ...rest];
}

/** The lines under a metric's row, each as its parts. */
function asides(name: string, metric: MetricComparison): string[][] {
  const { better, pValue, adjustedPValue, detectable, samplesNeeded, newErrors } = metric;
  const lines = [
    [
      pValue === null ? "not tested" : `p = ${formatNumber(pValue, 2)}`,
      adjustedPValue !== pValue && `adjusted ${formatNumber(adjustedPValue, 2)}`,
      detectable !== undefined && `can detect ${formatAmount(name, metric, detectable)}`,
      samplesNeeded !== undefined &&
        `if it is real, about ${count(Number(samplesNeeded.toPrecision(2)), "sample")} would show it`,
      evaluatorCaveat(metric),
      moved(metric.regressed, better ? "regressed" : "fell", metric.regressedIds),
      moved(metric.improved, better ? "improved" : "rose", metric.improvedIds),
      newErrors !== undefined && count(newErrors, "new error"),
    ],
    ...sideRows(name, metric).map(({ label, cells: [before, after, change, interval] }) => [
      `${label} ${before} → ${after}, ${change} (${interval})`,
    ]),
  ];
  return lines.map((parts) => parts.filter((part) => typeof part === "string"));
}

function moved(amount: number, verb: string, ids: readonly string[]): string | false {
  const shown = ids.slice(0, MAX_IDS).map((id) => shortName(plainLine(id), 17));
  const list = shown.length === 0 ? "" : `: ${[...shown, ...(amount > shown.length ? ["…"] : [])].join(", ")}`;
  return amount > 0 && `${formatCount(amount)} ${verb}${list}`;
}

function facts(
  { usage, changed, notCompared }: Comparison,
  changes: SectionOptions["changes"],
  style: Style,
): string[] {
  const { dim } = style.colors;
  const room = style.width - 2 - LABEL_WIDTH;
  const formats = { "usage.durationMs": formatDuration, "usage.tokens": formatTokens, "usage.cost": formatCost };
  const used = Object.entries(formats).flatMap(([name, format]) => {
    const shift = usage[name];
    return shift && format(shift.before) !== format(shift.after)
      ? [`${format(shift.before)} → ${format(shift.after)}`]
      : [];
  });
  const reasons = Object.entries(notCompared).map(([name, reason]) => `${name}: ${reason}`);
  const lines = {
    "Per trial": pack(used, " · ", room).map(dim),
    Changed: changes === "none" ? [] : changeLines(changed, changes === "diffed", { ...style, width: room }),
    "Not compared": [
      ...reasons.slice(0, MAX_NOT_COMPARED).flatMap((text) => wrap(plainLine(text), room)),
      ...(reasons.length > MAX_NOT_COMPARED
        ? [`and ${formatCount(reasons.length - MAX_NOT_COMPARED)} more in --json`]
        : []),
    ].map(dim),
  };
  return Object.entries(lines).flatMap(([label, texts]) => hang(dim(label.padEnd(LABEL_WIDTH)), texts));
}

const formatTokens = (tokens: number | null): string => `${formatNumber(tokens)} tokens`;

/** Runs from best to worst on one metric. */
export function renderRanking(ranking: Ranking, { colors, width }: Style): string {
  const name = (run: RunReference): string =>
    shortName(plainLine(formatRunName(run)), Math.max(MIN_NAME_WIDTH, width - 48));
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
