import type { MetricSpec } from "../../evaluation/metric.ts";
import { formatNumber, unitFormatOf } from "../../runlog/format-figures.ts";

export const rounded = (figure: number): number => Number(figure.toPrecision(2));

/** The size of a change in a metric: points for pass/fail. */
export function inUnitOf(metric: string, { kind }: MetricSpec, amount: number): string {
  return kind === "passFail"
    ? `${(100 * amount).toFixed(1)} pts`
    : (unitFormatOf(metric)?.(amount) ?? String(rounded(amount)));
}

/** A value of a score, in its unit if it has one. */
export const formatScore = (metric: string, value: number): string => (unitFormatOf(metric) ?? formatNumber)(value);
