import { RefusalError } from "../../evaluation/errors.ts";
import { booleanNames, isTrueBad, type MetricSpec } from "../../evaluation/metric.ts";
import type { Labels, Rating } from "../../evaluation/sample.ts";
import type { Level } from "../../stats/scale.ts";
import { isPlainObject } from "../../values/json.ts";
import { clip, preview } from "../../values/text.ts";

/** The last of each are what spreadsheets in other languages make of TRUE and FALSE. */
const TRUE = /^(true|y(es)?|wahr|vrai|verdadero|verdadeiro|vero|waar)$/;
const FALSE = /^(false|no?|falsch|faux|falso|onwaar)$/;
const PASS = /^(pass(ed)?|✓|✔|✅)$/;
const FAIL = /^(fail(ed)?|✗|✘|❌)$/;
/** A comma before three digits may group thousands, so it is read as a decimal mark only elsewhere. */
const NUMBER = /^[-+]?(\d+\.?\d*|\.\d+|\d+,(\d\d?|\d{4,})|0,\d+)(e[-+]?\d+)?$/;

export const UNNAMED_RATER = "unnamed";

/** What one rater said of one output on one metric. The note is "" when there is none. */
export interface Answer {
  readonly rating: Rating;
  readonly note: string;
}

export const NO_ANSWER: Answer = { rating: null, note: "" };

/** A label's answers by rater, blank ones included. A bare rating is that of the rater "unnamed". */
export function answersIn(label: Labels[string] | undefined): Map<string, Answer> {
  if (label == null) return new Map();
  const byRater = isPlainObject(label) && !(isAnswer(label) && "note" in label) ? label : { [UNNAMED_RATER]: label };
  return new Map(
    Object.entries(byRater).map(([rater, given]) => [
      rater,
      isAnswer(given)
        ? { rating: given.rating ?? null, note: String(given.note ?? "") }
        : { rating: given as Rating, note: "" },
    ]),
  );
}

function isAnswer(value: unknown): value is Partial<Answer> {
  const keys = isPlainObject(value) ? Object.keys(value) : [];
  return keys.length > 0 && keys.every((key) => key === "rating" || key === "note");
}

/** A label's ratings, blank ones included. */
export function ratingsIn(label: Labels[string] | undefined): Rating[] {
  return Array.from(answersIn(label).values(), ({ rating }) => rating);
}

/** The labels with one rater's answer set, or taken away if it is empty. Other raters' stay. */
export function withAnswer(labels: Labels, metric: string, rater: string, answer: Answer): Labels {
  const given = [...answersIn(labels[metric]).set(rater, answer)]
    .filter(([, { rating, note }]) => !isBlank(rating) || note !== "")
    .map(([name, { rating, note }]) => [name, note === "" ? rating : { rating, note }]);
  return { ...labels, [metric]: given.length > 0 ? Object.fromEntries(given) : null };
}

export function isBlank(rating: unknown): boolean {
  return rating == null || (typeof rating === "string" && rating.trim() === "");
}

export function isRated(label: Labels[string] | undefined): boolean {
  return !ratingsIn(label).every(isBlank);
}

/**
 * A rating as a value on the metric's scale: pass is 1, fail 0, and a level's name its value. Undefined when it is
 * blank. Throws a `RefusalError` when it is off the scale. Any name can be a category, unless a judge lists them.
 */
export function readRating(metric: string, spec: MetricSpec, rating: unknown): Level | undefined {
  if (isBlank(rating)) return undefined;
  const value = typeof rating === "object" ? undefined : onScale(spec, rating as NonNullable<Rating>);
  if (value !== undefined) return value;
  throw new RefusalError(
    `The label ${preview(rating, 40)} is off the scale of ${metric}. Give ${allowedRatings(spec)}, or leave it empty`,
    { code: "bad-label", data: { metric, rating } },
  );
}

/** As `readRating` for a rating that isn't blank, but undefined when it is off the scale. */
export function onScale(spec: MetricSpec, rating: NonNullable<Rating>): Level | undefined {
  const { kind, levels, range, continuous } = spec;
  if (spec.choices) return spec.choices.find(({ name }) => loose(name) === loose(String(rating)))?.name;
  if (kind === "category") return String(rating).trim();
  const value = typeof rating === "number" ? rating : valueOfText(spec, loose(String(rating)));
  if (value === undefined) return kind || range ? undefined : String(rating).trim();
  if (kind === "passFail") return value === 0 || value === 1 ? value : undefined;
  if (levels && !continuous) return levels.find((level) => level.value === value)?.value;
  return Number.isFinite(value) && (!range || (value >= range[0] && value <= range[1])) ? value : undefined;
}

const loose = (text: string): string => text.normalize("NFKC").trim().toLowerCase();

function valueOfText(spec: MetricSpec, text: string): number | undefined {
  const { kind, levels, range } = spec;
  const named = levels?.find(({ name }) => loose(name) === text);
  if (named) return named.value;
  if (NUMBER.test(text)) return Number(text.replace(",", "."));
  const mayPass = kind === "passFail" || (!levels && range?.[0] === 0 && range[1] === 1);
  if (!mayPass) return undefined;
  if (TRUE.test(text) || FALSE.test(text)) return Number(TRUE.test(text));
  // Of a `toxic` metric, "pass" may mean either that it is true or that the output is fine.
  if (isTrueBad(spec)) return undefined;
  return PASS.test(text) ? 1 : FAIL.test(text) ? 0 : undefined;
}

/** What a rater may write, to follow "Give". */
export function allowedRatings(spec: MetricSpec): string {
  const { kind, levels, range, continuous } = spec;
  if (kind === "passFail") return booleanNames(spec).join(" or ");
  const listed = spec.choices ?? (continuous ? undefined : levels);
  if (listed) return `one of ${clip(listed.map(({ name }) => name).join(", "), 200)}`;
  if (kind === "category") return "the name of a category";
  return range ? `a number from ${range[0]} to ${range[1]}` : "a number";
}

/** How a value on the scale is written in a labels file. */
export function storedRating({ kind }: MetricSpec, value: Level | undefined): Rating {
  if (value === undefined) return null;
  return kind === "passFail" ? value === 1 : value;
}

/** A value on the scale as a rater would write it: "pass", "safe" or "3". */
export function levelName(spec: MetricSpec, value: Level): string {
  if (spec.kind === "passFail") return booleanNames(spec)[value === 1 ? 0 : 1];
  return spec.levels?.find((level) => level.value === value)?.name ?? String(value);
}
