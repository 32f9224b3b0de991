import type { MetricSpec } from "../../../evaluation/metric.ts";
import { booleanNames } from "../../../evaluation/metric.ts";
import type { Rating } from "../../../evaluation/sample.ts";

export interface LabelChoice {
  readonly rating: Rating;
  readonly name: string;
  readonly description?: string | undefined;
  readonly key: string | undefined;
}

/** The keys for 0 to 10. */
const DIGITS = "01234567890";

/** The judge's own scale, highest first. A numbered level has its own digit, and named ones are counted off from 1. */
export function choicesOf(spec: MetricSpec): LabelChoice[] {
  const { kind, levels = [] } = spec;
  if (kind === "passFail") {
    return booleanNames(spec).map((name, at) => ({
      rating: at === 0,
      name,
      description: levels.find(({ value }) => value === 1 - at)?.description,
      key: name[0],
    }));
  }
  const ownKeys = levels.map(({ name, value }) => (name === String(value) ? DIGITS[value] : undefined));
  const areNumbered = !ownKeys.includes(undefined) && new Set(ownKeys).size === levels.length;
  return levels.toReversed().map(({ value, name, description }, at) => ({
    rating: value,
    name,
    description,
    key: DIGITS[areNumbered ? value : at + 1],
  }));
}

/** A label may be written as the level's name or as its value. */
export function isChosen({ rating, name }: LabelChoice, label: Rating | undefined): boolean {
  return label !== undefined && label !== null && (label === name || Number(label) === Number(rating));
}
