import type { Interval } from "../stats/interval.ts";

export type { Interval };

/** What a custom aggregate sees of a trial whose subject succeeded. */
export interface AggregatedTrial<
  Input = unknown,
  Output = unknown,
  Expected = unknown,
  Metadata = unknown,
  Values = Readonly<Record<string, number | string | null>>,
> {
  readonly id: string;
  readonly repeat: number;
  /** The same for trials with the same input or `clusterBy` value, which an interval must not count as independent. */
  readonly cluster: string;
  readonly input: Input;
  readonly output: Output;
  readonly expected: Expected;
  readonly metadata: Metadata;
  /** By metric name. Pass is 1 and fail 0; an ignored or errored measurement is null. */
  readonly values: Values;
  readonly durationMs: number | undefined;
}

/** A figure that brings its own interval, so that none is bootstrapped. */
export interface Estimate {
  readonly value: number | null;
  readonly interval: Interval | null;
}

/** Counts to show beside the figures, such as a confusion matrix. `counts[row][column]`. */
export interface CountTable {
  readonly rowTitle: string;
  readonly columnTitle: string;
  readonly labels: readonly string[];
  readonly counts: readonly (readonly number[])[];
}

/** Null says that there is no such figure for these trials. */
export type Figure = number | null | Estimate;

/** One figure, or several by name. Names nest with dots: `intent.perClass.refund.f1`. */
export type AggregateResult = Figure | { readonly [name: string]: AggregateResult | CountTable };

export type Aggregate<T = AggregatedTrial> = (trials: readonly T[]) => AggregateResult;
