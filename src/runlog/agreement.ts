import type { Interval } from "../evaluation/aggregate.ts";

/** How well a metric agrees with the labels on its samples. */
export interface Agreement {
  /** Samples with both a score and a label. */
  n: number;
  /** Samples left out for want of a label. */
  unrated: number;
  /** Labelled samples left out because the metric ignored them or errored, if there are any. */
  unscored?: number;
  /** The labels were drawn by level, so all but the counts are weighted back to the run that they came from. */
  weighted?: true;
  /** Null when undefined; `undefinedBecause` then says why. */
  kappa: number | null;
  interval: Interval | null;
  linearKappa: number | null;
  linearInterval: Interval | null;
  quadraticKappa: number | null;
  quadraticInterval: Interval | null;
  undefinedBecause?: string;
  /** The share of exact agreement, and what chance alone would give. */
  accuracy: number | null;
  chance: number | null;
  /** The metric's mean less the labels' mean. */
  bias: number | null;
  /** The values of the rows and columns of `confusion`, lowest first. Empty for continuous scores. */
  levels: (number | string)[];
  /** `confusion[label][score]`. */
  confusion: number[][];
  /** For pass/fail. */
  sensitivity?: number | null;
  specificity?: number | null;
  /** With several raters: their agreement with each other, which no judge can be expected to beat. Not by slice. */
  raters?: {
    names: string[];
    kappa: number | null;
    /** In its place, for continuous scores. */
    quadraticKappa?: number | null;
    /** Samples on which they split evenly, so that a rule chose the label. */
    split: number;
  };
  /** The furthest apart, and never a held-out sample. A slice has none. */
  disagreements: { id: string; label: number | string; score: number | string; rationale?: string }[];
}

/** Where a judge stands, going by its fingerprint. */
export type JudgeStanding =
  ({ status: "calibrated" } & Calibrated) | { status: "changed" } | { status: "uncalibrated" };

/** What a calibration found. A continuous judge has only the weighted kappa. */
export interface Calibrated {
  kappa: number | null;
  interval: Interval | null;
  quadraticKappa?: number;
  n: number;
}

/** The usual bar for plain kappa. Weighted kappas run higher, so it isn't theirs. */
export const GOOD_KAPPA = 0.6;
