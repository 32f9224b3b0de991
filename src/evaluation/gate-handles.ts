import type { Estimate, Figure } from "./aggregate.ts";
import type { Gate, SliceFilter } from "./gate.ts";
import type { Measurement, Reading } from "./measurement.ts";

export interface Threshold {
  atLeast(threshold: number): Gate;
  atMost(threshold: number): Gate;
}

/** A figure with a 95% interval. */
export interface BoundedThreshold extends Threshold {
  readonly lower: Threshold;
  readonly upper: Threshold;
}

interface Spread {
  /** For pass/fail, the pass rate. */
  readonly mean: BoundedThreshold;
  readonly median: BoundedThreshold;
  readonly mode: Threshold;
  readonly min: Threshold;
  readonly max: Threshold;
  readonly stdDev: Threshold;
  readonly variance: Threshold;
  readonly sum: Threshold;
  /** How many trials were scored. */
  readonly scored: Threshold;
  /** `p` runs from 0 to 100. */
  percentile(p: number): BoundedThreshold;
  /** Fails only when the metric is significantly worse than in the baseline. */
  noSignificantRegression(): Gate;
  /** Passes only when a drop of `margin` or more from the baseline is ruled out. */
  regressionAtMost(margin: number): Gate;
}

export interface UsageHandle extends Spread {
  slice(filter: SliceFilter): UsageHandle;
}

export interface NumberHandle extends Spread {
  /** The chance that all of `k` repeats pass. */
  passAll(k: number): BoundedThreshold;
  /** The chance that at least one of `k` repeats passes. */
  passAny(k: number): BoundedThreshold;
  /** Agreement with the samples' labels. */
  readonly kappa: BoundedThreshold;
  readonly linearKappa: BoundedThreshold;
  readonly quadraticKappa: BoundedThreshold;
  slice(filter: SliceFilter): NumberHandle;
}

export interface CategoryHandle<Name extends string = string> {
  /** The share of scored trials in this category. */
  share(name: Name): BoundedThreshold;
  readonly scored: Threshold;
  readonly kappa: BoundedThreshold;
  slice(filter: SliceFilter): CategoryHandle<Name>;
}

type IsAny<T> = 0 extends 1 & T ? true : false;
type Categories<T> = T extends Measurement<infer Value> ? Extract<Value, string> : never;
type Numbers<T> = T extends Measurement<infer Value> ? Extract<Value, boolean | number> : T;

type LeafHandle<T> =
  IsAny<T> extends true
    ? NumberHandle & CategoryHandle
    : [Categories<T>] extends [never]
      ? NumberHandle
      : [Numbers<T>] extends [never]
        ? CategoryHandle<Categories<T>>
        : NumberHandle & CategoryHandle<Categories<T>>;

/** Leaving readings out lets `cond ? { a, b } : ignore(why)` keep its keys. */
type Children<Result> = IsAny<Result> extends true ? never : Exclude<Awaited<Result>, Reading>;

type EvaluatorHandle<Result> = [Children<Result>] extends [never]
  ? LeafHandle<Awaited<Result>>
  : { readonly [Key in keyof Children<Result>]-?: LeafHandle<Exclude<Children<Result>[Key], undefined>> };

export interface AggregateHandle extends BoundedThreshold {
  slice(filter: SliceFilter): AggregateHandle;
}

type AggregateHandles<Result> = [Result] extends [Figure]
  ? AggregateHandle
  : {
      readonly [Key in keyof Exclude<Result, Estimate | number | null>]: AggregateHandles<
        Exclude<Result, Estimate | number | null>[Key]
      >;
    };

/** The `m` of `.gates((m) => …)`. */
export type GateHandles<Results, Aggregates> = { readonly [Name in keyof Results]: EvaluatorHandle<Results[Name]> } & {
  readonly aggregates: { readonly [Name in keyof Aggregates]: AggregateHandles<Aggregates[Name]> };
  readonly usage: { readonly durationMs: UsageHandle; readonly tokens: UsageHandle; readonly cost: UsageHandle };
};

type Value<T> =
  ([Categories<T>] extends [never] ? number : Categories<T> | ([Numbers<T>] extends [never] ? never : number)) | null;

type Entries<Results> = {
  [Name in keyof Results & string]: [Children<Results[Name]>] extends [never]
    ? [Name, Value<Awaited<Results[Name]>>]
    : {
        [Key in keyof Children<Results[Name]> & string]: [`${Name}.${Key}`, Value<Children<Results[Name]>[Key]>];
      }[keyof Children<Results[Name]> & string];
}[keyof Results & string];

/** A trial's values by full metric name: `{ count: number | null, "quality.relevance": number | null }`. */
export type MetricValues<Results> = { readonly [Entry in Entries<Results> as Entry[0]]: Entry[1] };

export type MetricName<Results> = keyof MetricValues<Results> & string;
