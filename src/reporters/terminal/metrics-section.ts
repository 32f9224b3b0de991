import { gatedFirst } from "../../evaluation/gate-order.ts";
import type { MetricSummary, RunSummary } from "../../runlog/summary.ts";
import { count } from "../../values/text.ts";
import { formatCount, formatMean, formatMeanInterval, formatNumber, formatPercent } from "../format.ts";
import { fit, hang, pack, shortName, table, tableWidth } from "./layout.ts";
import { plainLine } from "./plain.ts";
import type { Style } from "./style.ts";

const BARS = "▁▂▃▄▅▆▇█";
const BAR_WIDTH = 10;
const MIN_NAME_WIDTH = 16;
const CATEGORIES_SHOWN = 6;
const FLAKY_SHOWN = 2;

/** Each metric with its interval, its count and its distribution, under the heading of its group. Gated ones come first. */
export function metricsSection({ metrics, trials, gates }: RunSummary, style: Style): string[] {
  const { dim, bold } = style.colors;
  const entries = Object.entries(gatedFirst(metrics, gates));
  if (entries.length === 0 || trials === 0) return [];
  const titles = ["mean", "95% interval", "scored", "distribution"].map(dim);
  const figures = new Map(entries.map(([name, metric]) => [name, cells(metric, trials, style)]));
  // The distribution gives way on a narrow terminal.
  const kept = style.width - tableWidth([titles, ...figures.values()]) < MIN_NAME_WIDTH ? 3 : 4;
  const taken = tableWidth([titles, ...figures.values()].map((row) => row.slice(0, kept)));
  const nameWidth = Math.max(MIN_NAME_WIDTH, style.width - taken);

  const groups = [...new Set([undefined, ...entries.map(([, metric]) => metric.group)])];
  const rows = groups.flatMap((group) => [
    ...(group === undefined ? [] : [`  ${bold(fit(plainLine(group), style.width - 2))}`]),
    ...entries
      .filter(([, metric]) => metric.group === group)
      .flatMap(([name, metric]) => {
        const margin = group === undefined ? "  " : "    ";
        const label = margin + shortName(plainLine(name), nameWidth - margin.length);
        const remarks = asides(metric, style).flatMap((parts) =>
          pack(parts, dim(" · "), style.width - margin.length - 2),
        );
        return [[label, ...(figures.get(name) ?? []).slice(0, kept)], ...hang(`${margin}  `, remarks)];
      }),
  ]);
  return table([[bold("Metrics"), ...titles.slice(0, kept)], ...rows], "lrlrl");
}

function cells(metric: MetricSummary, trials: number, { colors }: Style): string[] {
  const scored = formatCount(metric.scored) + (metric.scored < trials ? `/${formatCount(trials)}` : "");
  const counted = metric.errored > 0 ? colors.red(scored) : scored;
  if (metric.kind === "category") return ["", "", counted, ""];
  return [
    colors.bold(formatMean(metric, metric.mean)),
    formatMeanInterval(metric, metric.interval),
    counted,
    distribution(metric, colors),
  ];
}

function distribution(metric: MetricSummary, { cyan, dim }: Style["colors"]): string {
  const { kind, mean, histogram } = metric;
  if (mean === null) return "";
  if (kind === "passFail") {
    // Only all fills the bar, and only none leaves it empty.
    const filled =
      mean % 1 === 0 ? mean * BAR_WIDTH : Math.min(BAR_WIDTH - 1, Math.max(1, Math.round(mean * BAR_WIDTH)));
    return cyan("█".repeat(filled)) + dim("·".repeat(BAR_WIDTH - filled));
  }
  const [min, max] = metric.range ?? [metric.min as number, metric.max as number];
  if (min === max) return dim(`always ${formatNumber(min)}`);
  const tallest = Math.max(...histogram.map((bin) => bin.count));
  const binWidth = Math.max(1, Math.floor(BAR_WIDTH / histogram.length));
  const bars = histogram.map(({ count }) =>
    count === 0
      ? dim("·".repeat(binWidth))
      : cyan((BARS[Math.ceil((count / tallest) * BARS.length) - 1] as string).repeat(binWidth)),
  );
  const padding = " ".repeat(Math.max(0, BAR_WIDTH - binWidth * bars.length));
  const ends = [min, max].map((end) => formatNumber(Number(end.toPrecision(15)), 2));
  return `${bars.join("")}${padding} ${dim(ends.join(min < 0 ? " to " : "–"))}`;
}

/** Whether there is more to say of a metric than its mean and interval. */
export function hasAsides(metric: MetricSummary, style: Style): boolean {
  return asides(metric, style).length > 0;
}

/** The lines under a metric's row, each as its parts. */
function asides(metric: MetricSummary, { colors: { dim, red } }: Style): string[][] {
  const { errored, ignored, pairwise, panel } = metric;
  const counts = [
    errored > 0 && red(`${formatCount(errored)} errored`),
    ignored > 0 && dim(`${formatCount(ignored)} ignored`),
    pairwise &&
      dim(
        `${count(pairwise.wins, "win")}, ${count(pairwise.ties, "tie")}, ${count(pairwise.losses, "loss", "losses")}`,
      ),
    pairwise && dim(againstEven(metric)),
    panel && dim(`the panel split on ${formatCount(panel.split)} of ${formatCount(panel.judged)}`),
  ];
  const lines = [
    shares(metric),
    counts.filter((part) => typeof part === "string"),
    ...repeats(metric).map((parts) => parts.map(dim)),
  ];
  return lines.filter((parts) => parts.length > 0);
}

function againstEven({ interval }: MetricSummary): string {
  if (interval && interval[0] > 0.5) return "significantly above one half";
  return interval && interval[1] < 0.5 ? "significantly below one half" : "not told apart from one half";
}

function shares({ categories = {}, scored }: MetricSummary): string[] {
  const all = Object.entries(categories).sort(([, a], [, b]) => b - a);
  const shown = all
    .slice(0, CATEGORIES_SHOWN)
    .map(([name, times]) => `${fit(plainLine(name), 24)} ${formatPercent(times / scored)} (${formatCount(times)})`);
  return all.length > CATEGORIES_SHOWN ? [...shown, `${formatCount(all.length - CATEGORIES_SHOWN)} more`] : shown;
}

function repeats({ passAll = {}, passAny = {}, flaky }: MetricSummary): string[][] {
  const known = Object.keys(passAll).filter((k) => k !== "1" && passAll[k] !== null);
  const ks = known.length > 4 ? [...known.slice(0, 3), ...known.slice(-1)] : known;
  const rates = (name: string, byK: typeof passAll) => ks.map((k) => `${name}(${k}) ${formatPercent(byK[k] ?? null)}`);
  const both = [rates("passAll", passAll), rates("passAny", passAny)];
  const ids = flaky?.ids.slice(0, FLAKY_SHOWN).map((id) => shortName(plainLine(id), 24)) ?? [];
  return [
    ...(ks.length > 2 ? both : [both.flat()]),
    flaky?.count ? [count(flaky.count, "flaky sample"), ...ids, ...(flaky.count > ids.length ? ["…"] : [])] : [],
  ];
}
