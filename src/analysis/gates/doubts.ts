// What a threshold gate's line says where its verdict is less sure than it looks.

import type { ThresholdGate } from "../../evaluation/gate.ts";
import { samplesToBound } from "../../stats/percentile-interval.ts";
import { count } from "../../values/text.ts";
import type { GatedEstimate } from "./judgement.ts";
import { percentileOf } from "./samples-to-pass.ts";
import { formatScore } from "./wording.ts";

/**
 * For a gate on the figure itself, whose interval reaches across the threshold. It is said of any failure, and of a
 * percentile that passes, since a small sample tends to miss the tail.
 */
export function withinNoise(
  gate: ThresholdGate,
  { interval }: GatedEstimate,
  passed: boolean,
  isShare: boolean,
): string | undefined {
  const p = percentileOf(gate);
  if (gate.bound || !interval || (passed && p === undefined)) return undefined;
  const side = passed === (gate.kind === "atLeast") ? "lower" : "upper";
  const end = interval[side === "lower" ? 0 : 1];
  if (end === null) {
    const needed = samplesToBound(p as number, side);
    return needed === Infinity
      ? undefined
      : `too few samples to be sure: its ${side} bound takes ${count(needed, "independent sample")}`;
  }
  if (side === "lower" ? end >= gate.threshold : end <= gate.threshold) return undefined;
  const reach = `within noise: the 95% interval reaches ${isShare ? `${(100 * end).toFixed(1)}%` : formatScore(gate.metric, end)}`;
  return passed
    ? `${reach}. A gate on .${side} would make sure`
    : `${reach}. More samples or repeats would steady it, and a gate on .${side} fails only when sure`;
}
