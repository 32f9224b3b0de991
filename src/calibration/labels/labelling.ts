import { resolve } from "node:path";
import { refusal } from "../../dataset/source.ts";
import { RefusalError } from "../../evaluation/errors.ts";
import type { MetricSpec } from "../../evaluation/metric.ts";
import { Blobs } from "../../runlog/blobs.ts";
import { preview, suggest } from "../../values/text.ts";
import { type LabelRow, readLabelRows, updateLabelRows } from "./labels-file.ts";
import { type Answer, answersIn, NO_ANSWER, readRating, storedRating, withAnswer } from "./ratings.ts";
import { type Section, sectionsOf } from "./sections.ts";
import { raterNames } from "./spellings.ts";

/** One output to rate, with this rater's answer to each question. It holds no score, and nothing of other raters. */
export interface LabelItem {
  readonly id: string;
  /** A rating is true or false for pass/fail, a category's name, and otherwise a number. */
  readonly answers: Readonly<Record<string, Answer>>;
}

/** One rater at work on a labels file. Each method reads the file as it is now, and may throw a `RefusalError`. */
export interface Labelling {
  readonly path: string;
  readonly rater: string;
  /** What is to be rated, by name. */
  readonly metrics: Record<string, MetricSpec>;
  /** Holds the sections' files. */
  readonly blobs: Blobs;
  /** In the order drawn. */
  items(): LabelItem[];
  sections(id: string): Section[];
  /** Saves a rating, a note or both at once, and keeps what others saved meanwhile. A null rating takes one back. */
  answer(id: string, metric: string, change: Partial<Answer>): void;
}

export function openLabelling(file: string, name: string, metrics: Record<string, MetricSpec>): Labelling {
  const path = resolve(file);
  const names = Object.keys(metrics);
  const rater = raterNames(readLabelRows(path, names))(name);

  function ownAnswer({ labels }: LabelRow, metric: string, change?: Partial<Answer>): Answer {
    if (!names.includes(metric))
      throw new RefusalError(`No metric is named ${preview(metric)}. ${suggest(String(metric), names)}`, {
        code: "unknown-metric",
        data: { metric },
      });
    const spec = metrics[metric] as MetricSpec;
    const { rating, note } = { ...NO_ANSWER, ...answersIn(labels[metric]).get(rater), ...change };
    return { rating: storedRating(spec, readRating(metric, spec, rating)), note: String(note).trim() };
  }

  function rowWithId(rows: readonly LabelRow[], id: string): LabelRow {
    const row = rows.find((other) => other.id === id);
    if (!row) throw refusal(path, undefined, `There is no row with the id ${preview(id)}.`, { code: "unknown-row" });
    return row;
  }

  return {
    path,
    rater,
    metrics,
    blobs: new Blobs(path),
    items: () =>
      readLabelRows(path, names).map((row) => ({
        id: row.id,
        answers: Object.fromEntries(names.map((metric) => [metric, ownAnswer(row, metric)])),
      })),
    sections: (id) => sectionsOf(rowWithId(readLabelRows(path, names), id), metrics),
    answer: (id, metric, change) =>
      updateLabelRows(path, names, (rows) => {
        const row = rowWithId(rows, id);
        return { labels: new Map([[row, withAnswer(row.labels, metric, rater, ownAnswer(row, metric, change))]]) };
      }),
  };
}
