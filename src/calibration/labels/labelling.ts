import { resolve } from "node:path";
import { RefusalError } from "../../evaluation/errors.ts";
import type { MetricSpec } from "../../evaluation/metric.ts";
import type { Rating } from "../../evaluation/sample.ts";
import { Blobs } from "../../runlog/blobs.ts";
import { encode } from "../../values/encode.ts";
import type { Json } from "../../values/json.ts";
import { preview, suggest } from "../../values/text.ts";
import { type LabelRow, readLabelRows, updateLabelRows, withRating } from "./labels-file.ts";
import { raterNames } from "./rater-names.ts";
import { answersIn, readRating, storedRating } from "./ratings.ts";

/** One output to rate. It holds no score, and no other rater's rating. Its values are encoded. */
export interface LabelItem {
  id: string;
  input: Json;
  output: Json;
  expected?: Json;
  metadata?: Json;
  /** The transcript, if the run had one. */
  messages?: Json;
  /** By metric: true or false for pass/fail, a category's name, and otherwise a number. */
  ratings: Record<string, Rating>;
}

/** One rater at work on a labels file. */
export interface Labelling {
  readonly path: string;
  readonly rater: string;
  /** What is to be rated, by name. */
  readonly metrics: Record<string, MetricSpec>;
  /** The rows as they are on disk now, in the order drawn. */
  items(): LabelItem[];
  /** Saves at once, and keeps what others saved meanwhile. Null takes a rating back. Throws a `RefusalError`. */
  rate(id: string, metric: string, rating: Rating): void;
  /** Holds the items' files. */
  readonly blobs: Blobs;
}

/** Metadata can give scores away, but it is where a pairwise judge's rival often lies. */
export function showsMetadata(metrics: Record<string, MetricSpec>): boolean {
  return Object.values(metrics).some(({ judge }) => judge?.pairwise);
}

export function openLabelling(file: string, name: string, metrics: Record<string, MetricSpec>): Labelling {
  const path = resolve(file);
  const rater = raterNames(readLabelRows(path))(name);

  function tidy(metric: string, rating: Rating | undefined): Rating {
    if (!Object.hasOwn(metrics, metric))
      throw new RefusalError(`No metric is named ${preview(metric)}. ${suggest(String(metric), Object.keys(metrics))}`);
    const spec = metrics[metric] as MetricSpec;
    return storedRating(spec, readRating(metric, spec, rating));
  }

  function itemOf({ id, sample, drawn }: LabelRow): LabelItem {
    const shown = (value: Json): Json => (drawn ? value : encode(value));
    const own = Object.keys(metrics).map((metric) => {
      const ratings = answersIn(sample.labels?.[metric]);
      return [metric, tidy(metric, ratings.get(rater)?.rating)];
    });
    return {
      id,
      input: shown(sample.input),
      output: shown(sample.output),
      ...(sample.expected !== undefined && { expected: shown(sample.expected) }),
      ...(sample.metadata !== undefined && showsMetadata(metrics) && { metadata: shown(sample.metadata) }),
      ...(drawn && sample.messages !== undefined && { messages: sample.messages }),
      ratings: Object.fromEntries(own.filter(([, rating]) => rating !== null)),
    };
  }

  function rate(id: string, metric: string, rating: Rating): void {
    const value = tidy(metric, rating);
    updateLabelRows(path, (rows) => {
      if (!rows.some((row) => row.id === id)) throw new RefusalError(`${path} has no row with the id ${preview(id)}.`);
      return rows.map((row) =>
        row.id === id ? JSON.stringify(withRating(row.sample, metric, rater, value)) : row.text,
      );
    });
  }

  return { path, rater, metrics, blobs: new Blobs(path), items: () => readLabelRows(path).map(itemOf), rate };
}
