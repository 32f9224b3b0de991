// A gate's figure in the unit that its metric has everywhere else in a report. Nothing here needs Node.

import { type Gate, isThresholdGate } from "../evaluation/gate.ts";
import { unitFormatOf } from "../runlog/format-figures.ts";
import type { GateResult, RunSummary } from "../runlog/summary.ts";
import { formatGateValue, formatNumber, formatPercent } from "./format.ts";
import { formatPoints } from "./format-change.ts";

type Format = (value: number) => string;

const SHARES = new Set(["mean", "passAll", "passAny"]);
const UNITLESS = new Set(["variance", "scored"]);

/** "97.5%", "-16.5 pts", "1.2 s". A failed threshold is repeated in that unit: "66.7%, below 90.0%". */
export function formatGateFigure(
  { metrics, status }: Pick<RunSummary, "metrics" | "status">,
  result: GateResult,
): string {
  const { gate, value, passed } = result;
  const isPassFail = Object.hasOwn(metrics, gate.metric) && metrics[gate.metric]?.kind === "passFail";
  const format = formatOf(gate, isPassFail);
  if (value === null) return formatGateValue(result);
  if (!isThresholdGate(gate))
    return `${value > 0 ? "+" : value < 0 ? "-" : ""}${(format ?? formatNumber)(Math.abs(value))}`;
  // Rounding must not make a figure look like its threshold.
  if (!format || (value !== gate.threshold && format(value) === format(gate.threshold))) return formatGateValue(result);
  if (passed || status === "invalid") return format(value);
  return `${format(value)}, ${gate.kind === "atLeast" ? "below" : "above"} ${format(gate.threshold)}`;
}

function formatOf(gate: Gate, isPassFail: boolean): Format | undefined {
  const ofUsage = unitFormatOf(gate.metric);
  if (!isThresholdGate(gate)) return isPassFail ? formatPoints : ofUsage;
  if (gate.statistic === "share" || (isPassFail && SHARES.has(gate.statistic))) return formatPercent;
  return UNITLESS.has(gate.statistic) ? undefined : ofUsage;
}
