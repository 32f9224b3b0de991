import { fallsShort, thresholdsOn } from "../../analysis/failures/falls-short.ts";
import type { Gate } from "../../evaluation/gate.ts";
import type { MetricSpec } from "../../evaluation/metric.ts";

/** Whether a value that doesn't fail has passed, rather than been measured: the metric is pass/fail, or has a threshold. */
export function canPass(metric: string, specs: Readonly<Record<string, MetricSpec>>, gates: readonly Gate[]): boolean {
  const hasMark = specs[metric]?.kind === "passFail" || thresholdsOn(metric, gates).length > 0;
  return hasMark && fallsShort(metric, specs, gates) !== undefined;
}
