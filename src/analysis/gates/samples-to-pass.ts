import type { ThresholdGate } from "../../evaluation/gate.ts";
import type { MetricSpec, Range } from "../../evaluation/metric.ts";
import { Z } from "../../stats/distributions.ts";
import { samplesToBound } from "../../stats/percentile-interval.ts";
import { formatCount } from "../../values/format-count.ts";
import { count } from "../../values/text.ts";

/** The p of a gate on a percentile or the median. */
export function percentileOf({ statistic, argument }: ThresholdGate): number | undefined {
  if (statistic === "median") return 50;
  return statistic === "percentile" ? (argument as number) : undefined;
}

/** Why no scores on this many independent samples could meet a gate on a bound, if none could. It follows "The gate". */
export function whyNeverPasses(gate: ThresholdGate, spec: MetricSpec, samples: number): string | undefined {
  const needed = samplesToPass(gate, spec);
  if (samples >= needed) return undefined;
  return needed === Infinity
    ? "can never pass, since no number of samples gives that bound"
    : `can never pass on ${count(samples, "independent sample")}: it takes at least ${formatCount(needed)}`;
}

function samplesToPass(gate: ThresholdGate, spec: MetricSpec): number {
  const { kind, bound, threshold } = gate;
  if (!bound) return 0;
  const p = percentileOf(gate);
  if (p !== undefined) return samplesToBound(p, bound);
  const range = rangeOfFigure(gate, spec);
  if (!range || (bound === "lower") !== (kind === "atLeast")) return 0;
  // With every score at the best end, the bound falls short of it by z² / (n + z²) of the range.
  const room = kind === "atLeast" ? range[1] - threshold : threshold - range[0];
  return room > 0 ? Math.ceil(Z * Z * ((range[1] - range[0]) / room - 1)) : Infinity;
}

/** The range of a figure whose interval is that of a mean. */
function rangeOfFigure({ statistic }: ThresholdGate, { kind, range }: MetricSpec): Range | undefined {
  if (statistic === "share" || statistic === "passAll" || statistic === "passAny") return [0, 1];
  if (statistic !== "mean") return undefined;
  return kind === "passFail" ? [0, 1] : range;
}
