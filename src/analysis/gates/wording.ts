import type { MetricSpec } from "../../evaluation/metric.ts";

export const rounded = (figure: number): number => Number(figure.toPrecision(2));

/** The size of a change in a metric: points for pass/fail. */
export function inUnitOf({ kind }: MetricSpec, amount: number): string {
  return kind === "passFail" ? `${(100 * amount).toFixed(1)} pts` : String(rounded(amount));
}
