import type { ThresholdGate } from "../../evaluation/gate.ts";
import { describe, percentileOfSorted, sorted } from "../../stats/describe.ts";
import { passAll, passAny } from "../../stats/pass-rates.ts";
import { percentileIntervalOfSorted } from "../../stats/percentile-interval.ts";
import { sum } from "../../stats/sum.ts";
import { effectiveSamples, estimateMean, type MeasuredRun } from "../measured-run.ts";
import type { Metric } from "../metric.ts";
import { countTries } from "../repeats.ts";
import type { Scores } from "../scores.ts";
import type { GatedEstimate } from "./judgement.ts";
import { percentileOf } from "./samples-to-pass.ts";

const exact = (value: number | null): GatedEstimate => ({ value, interval: null });

/** The aggregate that a gate names, over these scores. */
export function statisticOf(run: MeasuredRun, metric: Metric, gate: ThresholdGate, scores: Scores): GatedEstimate {
  const { statistic, argument } = gate;
  const { values } = scores;
  switch (statistic) {
    case "mean":
      return estimateMean(run, scores, metric.spec.range);
    case "share": {
      const code = metric.categories.indexOf(argument as string);
      return estimateMean(run, { ...scores, values: values.map((value) => (value === code ? 1 : 0)) }, [0, 1]);
    }
    case "passAll":
    case "passAny":
      return { passAll, passAny }[statistic](countTries(run, scores), argument as number) ?? exact(null);
    case "median":
    case "percentile": {
      const [ascending, p] = [sorted(values), percentileOf(gate) as number];
      return {
        value: percentileOfSorted(ascending, p),
        interval: percentileIntervalOfSorted(ascending, p, effectiveSamples(run, scores)),
      };
    }
    case "sum":
      return exact(sum(values));
    case "scored":
      return exact(values.length);
    case "mode":
    case "min":
    case "max":
    case "stdDev":
    case "variance":
      return exact(describe(values)[statistic]);
    default:
      return exact(null);
  }
}
