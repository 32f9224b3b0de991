// No sample can bound a mean that has no range: a rare, extreme value may have been missed.

import type { ThresholdGate } from "../../evaluation/gate.ts";
import type { Range } from "../../evaluation/metric.ts";
import { extent } from "../../stats/describe.ts";
import { samplesToBound, unseenShare } from "../../stats/percentile-interval.ts";
import { mean } from "../../stats/sum.ts";
import type { MeasuredRun } from "../measured-run.ts";
import type { Scores } from "../scores.ts";
import { formatScore, rounded } from "./wording.ts";

/** With this many samples, a kind of value that comes once in 100 has almost surely been seen. */
const ENOUGH_SAMPLES = samplesToBound(99, "upper");
/** With fewer, a bound allows for values of this many times the mean size. */
const EXTREME = 100;

/** What a gate on the bound of a mean with no range rests on. */
export interface UnrangedBound {
  /** The range to take the bound over. Without one, the least and greatest values stand in. */
  readonly range?: Range;
  /** Says what the bound supposes. */
  detail(passed: boolean): string | undefined;
}

export function unrangedBound(
  run: MeasuredRun,
  gate: ThresholdGate,
  { values }: Scores,
  samples: number,
): UnrangedBound | undefined {
  const { metric, statistic, bound, kind } = gate;
  if (statistic !== "mean" || !bound) return undefined;
  const [min, max] = extent(values);
  const size = EXTREME * (mean(values.map(Math.abs)) as number);
  // A wider bound would only make a lenient gate, such as mean.upper.atLeast, harder to fail.
  const isStrict = (bound === "upper") === (kind === "atMost");
  if (!isStrict || samples >= ENOUGH_SAMPLES || min === max || !Number.isFinite(size)) {
    const seen =
      bound === "upper"
        ? `above ${formatScore(metric, max)}, the most`
        : `below ${formatScore(metric, min)}, the least`;
    const detail = `holds only if no value lies far ${seen} seen; up to ${rounded(100 * unseenShare(samples))}% of them could`;
    return { detail: (passed) => (passed ? detail : undefined) };
  }
  // Values that all have one sign, such as costs, are taken to keep it.
  const range: Range = [min < 0 ? Math.min(min, -size) : 0, max > 0 ? Math.max(max, size) : 0];
  const reach =
    bound === "upper" ? `up to ${formatScore(metric, range[1])}` : `down to ${formatScore(metric, range[0])}`;
  const allows = `allows for unseen values ${reach}, since there is no range and under ${ENOUGH_SAMPLES} independent samples`;
  const ranged = run.usage.has(metric) ? "measure it in an evaluator with a range" : "declare a range";
  return {
    range,
    detail: (passed) => (passed ? allows : `${allows}. Add samples, ${ranged}, or gate on the mean itself`),
  };
}
