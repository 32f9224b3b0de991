import type { ThresholdGate } from "../../evaluation/gate.ts";
import type { OpenInterval } from "../../stats/interval.ts";

/** A gate's outcome, or why it has none. */
export type Judgement = Judged | Unjudged;

export interface Judged {
  value: number;
  passed: boolean;
  detail?: string;
}

/** The figure that a threshold gate is on. */
export interface GatedEstimate {
  readonly value: number | null;
  readonly interval: OpenInterval | null;
}

export interface Unjudged {
  code: string;
  /** Follows "The gate … can't be judged: ". */
  reason: string;
  /** A few words to show beside the gate. */
  detail?: string;
}

export function isUnjudged(outcome: object): outcome is Unjudged {
  return "reason" in outcome;
}

/** Decimals aren't exact in binary: the mean of 0.7 and 0.9 falls short of 0.8 in its last digit. */
const ROUNDING = 4 * Number.EPSILON;

/** The estimate, or the end of its interval that the gate names. */
export function gatedFigure({ bound }: ThresholdGate, { value, interval }: GatedEstimate): number | null {
  return bound ? (interval?.[bound === "lower" ? 0 : 1] ?? null) : value;
}

export function againstThreshold({ kind, threshold }: ThresholdGate, figure: number, detail?: string): Judged {
  const value = Math.abs(figure - threshold) <= ROUNDING * Math.abs(threshold) ? threshold : figure;
  return { value, passed: kind === "atLeast" ? value >= threshold : value <= threshold, ...(detail && { detail }) };
}
