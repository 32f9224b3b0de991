/** Every interval is a 95% interval. */
export type Interval = readonly [lower: number, upper: number];

/** An interval that may lack an end, for want of samples. */
export type OpenInterval = readonly [lower: number | null, upper: number | null];

/** A figure that exists. Where one may not, a statistic gives null in place of the whole estimate. */
export interface Estimate {
  value: number;
  interval: Interval;
}

/** The least and the greatest value that a metric can take. */
export type Range = readonly [min: number, max: number];

/** The error rate behind every 95% interval and every verdict. */
export const ALPHA = 0.05;

export function clamp(value: number, [min, max]: Range): number {
  return Math.min(max, Math.max(min, value));
}

/** Widens `interval` just enough to hold `value`. */
export function including([lower, upper]: Interval, value: number): Interval {
  return [Math.min(lower, value), Math.max(upper, value)];
}
