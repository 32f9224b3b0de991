import { booleanNames, type MetricSpec } from "../../../evaluation/metric.ts";
import type { Rating } from "../../../evaluation/sample.ts";

export interface LabelChoice {
  readonly rating: Rating;
  readonly name: string;
  readonly description?: string | undefined;
  /** The one key that gives this rating. */
  readonly key: string | undefined;
}

const MAX_KEYED_CHOICES = 9;

/** The judge's own scale, highest first, or its categories. */
export function choicesOf(spec: MetricSpec): LabelChoice[] {
  const { kind, levels = [], choices } = spec;
  if (kind === "passFail") {
    return booleanNames(spec).map((name, at) => ({
      rating: at === 0,
      name,
      description: levels.find(({ value }) => value === 1 - at)?.description,
      key: name[0],
    }));
  }
  const listed =
    choices?.map((choice) => ({ ...choice, rating: choice.name })) ??
    levels.toReversed().map(({ value, name, description }) => ({ rating: value, name, description }));
  const keys = spec.continuous ? [] : keysFor(listed.map(({ name }) => name));
  return listed.map((choice, at) => ({ ...choice, key: keys[at] }));
}

/** A rating is typed and entered wherever one key couldn't be the whole of it, as "1" may be the start of "10". */
export function isTyped(spec: MetricSpec): boolean {
  return !choicesOf(spec).some(({ key }) => key);
}

/** Levels named by one digit have that digit, and ones named by words are counted off from 1. Others have no key. */
function keysFor(names: readonly string[]): readonly string[] {
  if (names.every((name) => /^\d$/.test(name))) return names;
  const areWords = names.every((name) => Number.isNaN(Number(name)));
  return areWords && names.length <= MAX_KEYED_CHOICES ? names.map((_, at) => String(at + 1)) : [];
}

/** A rating as the page names it. */
export function ratingName(spec: MetricSpec, rating: Rating): string {
  return choicesOf(spec).find((choice) => choice.rating === rating)?.name ?? String(rating ?? "");
}
