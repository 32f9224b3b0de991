// How a comparison reads in every report. Shares are percentages, and their differences percentage points.

import type { Comparison, MetricComparison, Shift, Verdict } from "../runlog/comparison.ts";
import { unitFormatOf } from "../runlog/format-figures.ts";
import { count } from "../values/text.ts";
import { formatCount, formatInterval, formatMean, formatNumber } from "./format.ts";

interface ChangeRow {
  readonly label: string;
  readonly cells: readonly [before: string, after: string, change: string, interval: string];
}

export function pairCounts({ paired, onlyBefore, onlyAfter, changedSamples }: Comparison): string[] {
  const unpaired = { "only before": onlyBefore, "only after": onlyAfter, "edited, so not paired": changedSamples };
  return [
    count(paired, "paired sample"),
    ...Object.entries(unpaired).flatMap(([what, amount]) => (amount > 0 ? [`${formatCount(amount)} ${what}`] : [])),
  ];
}

/** What the verdict is on: the mean, a category's share or, when the judge changed, kappa. */
export function changeRow(name: string, metric: MetricComparison): ChangeRow {
  const { before, kappa, category } = metric;
  if (before === null && kappa) return { label: `${name} ${kappaName(kappa)}`, cells: cellsOf(kappa, false) };
  return {
    label: category === undefined ? name : `${name} = ${category}`,
    cells: cellsOf(metric, isShare(metric), name),
  };
}

/** The changes on the held-out samples, and in agreement with labels. */
export function sideRows(name: string, metric: MetricComparison): ChangeRow[] {
  const { before, holdout, kappa } = metric;
  return [
    ...(holdout ? [{ label: "held out", cells: cellsOf(holdout, isShare(metric), name) }] : []),
    ...(kappa && before !== null ? [{ label: kappaName(kappa), cells: cellsOf(kappa, false) }] : []),
  ];
}

/** The size of a change in this metric: "5.3 pts". */
export function formatAmount(name: string, metric: MetricComparison, amount: number): string {
  return isShare(metric) ? formatPoints(amount) : (unitFormatOf(name) ?? formatNumber)(amount);
}

/** A difference between two shares. */
export const formatPoints = (difference: number): string => `${points(difference)} pts`;

/** A metric's verdict, unless no sample moved or no test was made. */
export function verdictWord({ unchanged, pValue, verdict }: MetricComparison): Verdict | "unchanged" | "no verdict" {
  if (unchanged) return "unchanged";
  return pValue === null ? "no verdict" : verdict;
}

/** No sample moved on any metric. */
export const isUnchanged = ({ verdict }: Comparison): boolean => verdict === "unchanged";

/** Why a change may lie in the measure, if it may. */
export function evaluatorCaveat({ evaluatorEdited, evaluatorInconsistent }: MetricComparison): string | undefined {
  if (evaluatorEdited) return "its evaluator was edited";
  return evaluatorInconsistent && "its evaluator scored equal outputs differently";
}

export const isShare = ({ kind, before }: MetricComparison): boolean => kind !== "score" && before !== null;

/** Only no change reads as 0.0. */
function points(share: number): string {
  return share !== 0 && Math.abs(share) < 0.0005 ? formatNumber(share * 100, 1) : (share * 100).toFixed(1);
}

function kappaName({ weighting }: NonNullable<MetricComparison["kappa"]>): string {
  return weighting === "plain" ? "kappa" : `${weighting} kappa`;
}

export function cellsOf(
  { before, after, difference, interval }: Shift,
  asShare: boolean,
  metric = "",
): ChangeRow["cells"] {
  const inUnit = unitFormatOf(metric);
  const level = (value: number | null): string =>
    inUnit && value !== null ? inUnit(value) : formatMean({ kind: asShare ? "passFail" : "score" }, value);
  const signed = (value: number): string =>
    (value > 0 ? "+" : "") + (asShare ? points(value) : (inUnit ?? formatNumber)(value));
  const change = difference === null ? formatNumber(null) : signed(difference) + (asShare ? " pts" : "");
  return [level(before), level(after), change, formatInterval(interval, signed)];
}
