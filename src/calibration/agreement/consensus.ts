import type { Level } from "../../stats/scale.ts";
import { mean } from "../../stats/sum.ts";

/** What one sample's raters gave. Samples that were rated alike share one, so it is worked out once. */
export class Consensus {
  readonly ratings: ReadonlyMap<string, Level>;
  /**
   * The one label that the ratings come to: their median, and the lower level in an even split, as on a panel of
   * judges. Of categories it is the commonest, and then the first in the alphabet.
   */
  readonly label: Level | undefined;
  readonly isSplit: boolean;
  /** Unlike the label, it doesn't lean low. Null for categories. */
  readonly mean: number | null;
  #next: Map<string, Map<Level, Consensus>> | undefined;

  constructor(ratings: ReadonlyMap<string, Level> = new Map()) {
    const ascending = [...ratings.values()].sort((a, b) => (a < b ? -1 : 1));
    this.ratings = ratings;
    this.label = firstChoice(ascending);
    this.isSplit = this.label !== firstChoice(ascending.toReversed());
    this.mean = typeof this.label === "number" ? mean(ascending as number[]) : null;
  }

  with(rater: string, rating: Level): Consensus {
    const known = this.#next?.get(rater)?.get(rating);
    if (known) return known;
    const next = new Consensus(new Map(this.ratings).set(rater, rating));
    this.#next ??= new Map();
    this.#next.set(rater, (this.#next.get(rater) ?? new Map()).set(rating, next));
    return next;
  }
}

function firstChoice(sorted: readonly Level[]): Level | undefined {
  if (typeof sorted[0] !== "string") return sorted[(sorted.length - 1) >> 1];
  const votes = (name: Level): number => sorted.lastIndexOf(name) - sorted.indexOf(name);
  return sorted.reduce((leader, name) => (votes(name) > votes(leader) ? name : leader));
}
