// The browser page shares this, so nothing here needs Node.

import { isThresholdGate } from "../evaluation/gate.ts";
import { formatCount } from "../values/format-count.ts";
import type { GateResult, Reason } from "./summary.ts";

/** Stands for a figure that doesn't exist. */
export const NONE = "–";

const MAX_DIGITS = 17;

/** At least `digits` significant digits, never fewer than the whole part has. Whole numbers stay whole. */
export function formatNumber(value: number | null, digits = 3): string {
  if (value === null) return NONE;
  const size = Math.abs(value);
  if (size !== 0 && (size < 1e-4 || size >= 1e15)) return value.toExponential(digits - 1).replace(/\.?0+e/, "e");
  if (Number.isInteger(value)) return formatCount(value);
  const [whole, fraction] = value.toFixed(Math.max(0, digits - 1 - Math.floor(Math.log10(size)))).split(".");
  return (whole === "-0" ? whole : formatCount(Number(whole))) + (fraction ? `.${fraction}` : "");
}

/** A gate's figure, with as many digits as it takes to fall on the same side of the threshold as the figure does. */
export function formatGateValue({ gate, value }: Pick<GateResult, "gate" | "value">): string {
  if (value === null || !isThresholdGate(gate)) return formatNumber(value);
  const side = (figure: number): number => Math.sign(figure - gate.threshold);
  for (let digits = 3; digits < MAX_DIGITS; digits++) {
    const text = formatNumber(value, digits);
    if (side(Number(text.replaceAll(",", ""))) === side(value)) return text;
  }
  return String(value);
}

/** "correct failed: off by one", "the subject errored: timed out". */
export function formatReason({ culprit = "subject", metric = `the ${culprit}`, text, errored }: Reason): string {
  return `${metric} ${errored ? "errored: " : ""}${text}`;
}

/** Only all reads as 100%, and only none as 0%. */
export function formatPercent(share: number | null): string {
  if (share === null) return NONE;
  if (share === 0 || share === 1) return `${share * 100}%`;
  if (share > 0.999 && share < 1) return ">99.9%";
  return share > 0 && share < 0.001 ? "<0.1%" : `${(share * 100).toFixed(1)}%`;
}

export function formatDuration(ms: number | null): string {
  if (ms === null) return NONE;
  if (ms < 0.1) return "<0.1 ms";
  if (ms < 999.5) return `${ms < 10 ? Number(ms.toFixed(1)) : Math.round(ms)} ms`;
  if (ms < 59_950) return `${(ms / 1000).toFixed(1)} s`;
  const seconds = Math.round(ms / 1000);
  if (seconds < 3600) return `${Math.floor(seconds / 60)} min ${seconds % 60} s`;
  return `${Math.floor(seconds / 3600)} h ${Math.floor((seconds % 3600) / 60)} min`;
}

/** US dollars. An unknown cost is never shown as nothing. */
export function formatCost(cost: number | null): string {
  if (cost === null) return "cost unknown";
  return `$${cost === 0 || cost >= 0.1 ? cost.toFixed(2) : cost.toFixed(Math.min(12, 1 - Math.floor(Math.log10(cost))))}`;
}

/** How an amount of this metric is written, if it has a unit: dollars or a time. */
export function unitFormatOf(metric: string): ((amount: number) => string) | undefined {
  const format = metric === "usage.cost" ? formatCost : metric === "usage.durationMs" ? formatDuration : undefined;
  return format && ((amount) => (amount < 0 ? "-" : "") + format(Math.abs(amount)));
}
