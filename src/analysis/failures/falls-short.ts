// The browser page shares this, so nothing here needs Node.

import { type Gate, isThresholdGate, type ThresholdGate } from "../../evaluation/gate.ts";
import type { MetricSpec } from "../../evaluation/metric.ts";

/** The statistics whose threshold is a point on the metric's own scale. */
const ON_THE_SCALE = new Set(["mean", "median", "mode", "min", "max", "percentile"]);

/** Whether a value counts against its trial. Pass is 1 and fail 0, and a category is its name. */
export type FallsShort = (value: number | string) => boolean;

/** The whole-run gates whose threshold is a point on this metric's own scale. */
export function thresholdsOn(metric: string, gates: readonly Gate[]): ThresholdGate[] {
  return gatesOn(metric, gates).filter((gate) => !gate.slice && ON_THE_SCALE.has(gate.statistic));
}

function gatesOn(metric: string, gates: readonly Gate[]): ThresholdGate[] {
  return gates.filter(isThresholdGate).filter((gate) => gate.metric === metric);
}

/**
 * Where a metric draws the line between good and bad values. Undefined if it draws none. Bad values are the bad side
 * of a pass/fail metric and the wrong side of a whole-run gate. A score with no such gate has only the worst end of
 * its declared range.
 */
export function fallsShort(
  metric: string,
  specs: Readonly<Record<string, MetricSpec>>,
  gates: readonly Gate[],
): FallsShort | undefined {
  const { kind, better, range } = specs[metric] ?? {};
  // A pairwise judge that changes its mind is no fault of the output.
  if (metric.endsWith("consistent") && specs[metric.replace(/consistent$/, "winRate")]?.judge?.pairwise)
    return undefined;
  if (kind === "passFail") return (value) => value === (better === "lower" ? 1 : 0);
  const ofWholeRun = gates.filter((gate) => !gate.slice);
  const line = pastGates(metric, ofWholeRun);
  if (line || !better || !range) return line;
  return (value) => value === range[better === "higher" ? 0 : 1];
}

/** The wrong side of any of these gates: past a threshold, in a category that is capped, or in none that is required. */
export function pastGates(metric: string, gates: readonly Gate[]): FallsShort | undefined {
  const own = gatesOn(metric, gates);
  const thresholds = own.filter(({ statistic }) => ON_THE_SCALE.has(statistic));
  const categories = (wanted: ThresholdGate["kind"]) =>
    own.filter(({ statistic, kind }) => statistic === "share" && kind === wanted).map(({ argument }) => argument);
  const [capped, required] = [categories("atMost"), categories("atLeast")];
  if (thresholds.length + capped.length + required.length === 0) return undefined;
  return (value) =>
    typeof value === "string"
      ? !required.includes(value) && (capped.includes(value) || required.length > 0)
      : thresholds.some(({ kind, threshold }) => (kind === "atLeast" ? value < threshold : value > threshold));
}
