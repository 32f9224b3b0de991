import type { Range } from "../stats/interval.ts";

export type { Range };

/** What `.metrics()` may say about a metric. */
export interface MetricOptions {
  /** Without it, a significant difference is reported as "changed". */
  readonly better?: "higher" | "lower";
  /** A score outside it is an error. A known range also gives a sounder interval. */
  readonly range?: Range;
  /** A heading in reports. */
  readonly group?: string;
}

/** One step of a judge's scale. */
export interface Level {
  readonly value: number;
  /** "4", "pass" or "safe". */
  readonly name: string;
  readonly description: string;
}

export type MetricKind = "passFail" | "score" | "category";

/** All that is known about a metric besides its values. Plain data: it is stored in the run log. */
export interface MetricSpec extends MetricOptions {
  /** Left out when only the values can tell. */
  readonly kind?: MetricKind;
  /** The question that the metric answers, for people who label outputs. */
  readonly description?: string;
  /** What its judge is told, which people who label outputs are told too. */
  readonly instructions?: string;
  /** The scale, lowest first. */
  readonly levels?: readonly Level[];
  /** The categories that a judge chooses from. */
  readonly choices?: readonly Omit<Level, "value">[];
  /** Scores may fall between the levels. */
  readonly continuous?: boolean;
  /** Present when a model gives the score. The fingerprint changes with anything that could change the score. */
  readonly judge?: { readonly fingerprint: string; readonly models: readonly string[]; readonly pairwise?: boolean };
}

/** Whether a pass/fail metric's `true` is the bad outcome, as for `toxic`. A judge's own levels say what they mean. */
export function isTrueBad(spec: MetricSpec | undefined): boolean {
  return spec?.better === "lower" && !spec.levels;
}

/** The words for true and false. Where true is bad, "pass" would say the opposite. */
export function booleanNames(spec: MetricSpec | undefined): [string, string] {
  return isTrueBad(spec) ? ["yes", "no"] : ["pass", "fail"];
}
