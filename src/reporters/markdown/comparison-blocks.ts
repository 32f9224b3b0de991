import type { Comparison, MetricComparison } from "../../runlog/comparison.ts";
import type { GateResult } from "../../runlog/summary.ts";
import { count } from "../../values/text.ts";
import { formatCount, formatNumber } from "../format.ts";
import {
  changeRow,
  evaluatorCaveat,
  formatAmount,
  isUnchanged,
  pairCounts,
  sideRows,
  verdictWord,
} from "../format-change.ts";
import { inReportOrder } from "../what-to-show.ts";
import { code } from "./inert.ts";
import { remarksList } from "./remarks.ts";
import { table } from "./table.ts";

const VERDICTS: Readonly<Record<ReturnType<typeof verdictWord>, string>> = {
  worse: "🔻 **worse**",
  better: "🟢 **better**",
  changed: "**changed**",
  inconclusive: "inconclusive",
  unchanged: "unchanged",
  "no verdict": "no verdict",
};
const TITLES = ["Metric", "Before", "After", "Change", "95% interval", "Verdict", "Adjusted p", "Samples"];

/** Two runs side by side, worse metrics first and then gated ones. */
export function comparisonBlocks(comparison: Comparison, gates: readonly GateResult[], limit: number): string[] {
  const rows = inReportOrder(comparison, gates).flatMap(([name, change]) => rowsOf(name, change));
  const notes = [
    ...Object.entries(comparison.notCompared).map(([name, why]) => `${name} was not compared: ${why}`),
    ...comparison.notes.map(({ message }) => message),
    ...comparison.changed.map(({ description }) => `Changed: ${description}`),
  ].map((message) => ({ code: "", message }));
  return [
    pairCounts(comparison).join(" · "),
    ...(isUnchanged(comparison) ? ["Unchanged: no sample moved."] : table(TITLES, "lrrrllrl", rows, limit)),
    ...remarksList({ warnings: comparison.warnings, notes }, limit),
  ];
}

/** A metric's row, and beneath it those of its held-out samples and its agreement with labels. */
function rowsOf(name: string, change: MetricComparison): string[][] {
  const { detectable, adjustedPValue, better } = change;
  const verdict = VERDICTS[verdictWord(change)];
  const { label, cells } = changeRow(name, change);
  if (change.unchanged) return [[code(label), cells[0], cells[1], "", "", verdict, "", "none moved"]];
  const caveat = evaluatorCaveat(change);
  const [up, down] = better ? ["improved", "regressed"] : ["rose", "fell"];
  return [
    [
      code(label) + (caveat ? ` (${caveat})` : ""),
      ...cells,
      verdict + (detectable === undefined ? "" : ` (can detect ${formatAmount(name, change, detectable)})`),
      formatNumber(adjustedPValue, 2),
      `${formatCount(change.improved)} ${up}, ${formatCount(change.regressed)} ${down}${change.newErrors ? `, ${count(change.newErrors, "new error")}` : ""}`,
    ],
    ...sideRows(name, change).map((side) => [`${code(label)} ${side.label}`, ...side.cells, "", "", ""]),
  ];
}
