import type { TimelineEntry } from "./timeline.ts";

/** Data whose shape the compiler can't know: a file loaded without a schema, a judge shared between evaluations. */
// biome-ignore lint/suspicious/noExplicitAny: `unknown` would make users cast every field they read
export type Untyped = any;

/** One row of a dataset. */
export interface Sample<Input = unknown, Expected = unknown> {
  /** Defaults to a hash of the input, so reordering the dataset changes nothing. */
  readonly id?: string | number | bigint | undefined;
  readonly input: Input;
  readonly expected?: Expected;
  readonly metadata?: object | undefined;
  /** The tool calls that `trajectory()` expects. */
  readonly trajectory?: unknown;
}

/** A person's rating of one output, on the metric's own scale. Null is "not rated yet". */
export type Rating = number | boolean | string | null;

/** A rating, alone or with the rater's reason for it. */
export type NotedRating = Rating | { readonly rating: Rating; readonly note: string };

/** By metric name, one rating or one per rater: `{ "quality.relevance": { a: 3, b: { rating: 4, note: "Apt." } } }`. */
export type Labels = Readonly<Record<string, NotedRating | Readonly<Record<string, NotedRating>>>>;

/** A sample that brings its own output: a production log, or an output to calibrate a judge on. */
export interface RecordedSample<Input = unknown, Output = unknown, Expected = unknown> extends Sample<Input, Expected> {
  readonly output: Output;
  /** The conversation, in any supported SDK's form. */
  readonly messages?: unknown;
  /** Token counts, in any supported SDK's form. */
  readonly usage?: unknown;
  readonly durationMs?: number | undefined;
  /** What took time, as `loadTraces` gives it. */
  readonly timeline?: readonly TimelineEntry[] | undefined;
  readonly labels?: Labels | undefined;
  /** Written by `plumbline label`: the run this row was drawn from, and a hash of what was rated. */
  readonly drawn?: unknown;
}

export const SAMPLE_FIELDS = ["id", "input", "expected", "metadata", "trajectory"] as const;
export const RECORDED_FIELDS = ["output", "messages", "usage", "durationMs", "labels", "drawn"] as const;

/** A row of a file, or what is wrong with it. `position` is its line, or its number where lines don't apply. */
export type SampleRow<S> =
  { readonly position: number; readonly sample: S } | { readonly position: number; readonly problem: string };

/** What `loadSamples` returns. Nothing is read until it is iterated, and it can be iterated again. */
export interface SampleFile<S> extends AsyncIterable<S> {
  /** The absolute path of its file, or of the first. */
  readonly path: string;
  /**
   * Every row, in batches, with bad rows reported in place so that all can be listed at once.
   * Throws a `RefusalError` when the file as a whole can't be read. `evalFile` helps to explain a wrong path.
   */
  rows(context?: { readonly evalFile?: string | undefined }): AsyncIterable<readonly SampleRow<S>[]>;
  /** A position in words: `data/books.csv:12`. */
  place(position: number): string;
}

type Samples<S> = Iterable<S> | AsyncIterable<S>;

export type Dataset<S> = readonly S[] | SampleFile<S> | (() => Samples<S> | Promise<Samples<S>>) | AsyncIterable<S>;

export function isSampleFile<S>(dataset: Dataset<S> | Samples<S>): dataset is SampleFile<S> {
  return typeof (dataset as Partial<SampleFile<S>> | undefined)?.rows === "function" && "place" in dataset;
}
