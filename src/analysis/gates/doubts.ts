// What a threshold gate's line says where its verdict is less sure than it looks.

import type { ThresholdGate } from "../../evaluation/gate.ts";
import { formatNumber } from "../../runlog/format-figures.ts";
import { extent } from "../../stats/describe.ts";
import { samplesToBound, unseenShare } from "../../stats/percentile-interval.ts";
import { count } from "../../values/text.ts";
import type { Scores } from "../scores.ts";
import type { GatedEstimate } from "./judgement.ts";
import { percentileOf } from "./samples-to-pass.ts";
import { rounded } from "./wording.ts";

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
  const reach = `within noise: the 95% interval reaches ${isShare ? `${(100 * end).toFixed(1)}%` : formatNumber(end)}`;
  return passed
    ? `${reach}. A gate on .${side} would make sure`
    : `${reach}. More samples or repeats would steady it, and a gate on .${side} fails only when sure`;
}

/** With no range, no sample can bound a mean: a rare, extreme value may have been missed. */
export function unseenExtremes(
  { statistic, bound }: ThresholdGate,
  { values }: Scores,
  samples: number,
): string | undefined {
  if (statistic !== "mean" || !bound) return undefined;
  const [min, max] = extent(values);
  const extreme = bound === "upper" ? `above ${formatNumber(max)}, the most` : `below ${formatNumber(min)}, the least`;
  return `holds only if no value lies far ${extreme} seen; up to ${rounded(100 * unseenShare(samples))}% of them could`;
}
