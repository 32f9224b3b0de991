import type { LabelRow } from "./labels-file.ts";
import { answersIn } from "./ratings.ts";

/** Gives a function that spells a rater's name as it was first met, lest "A" beside "a" get a second vote. */
export function raterNames(rows: readonly LabelRow[]): (name: string) => string {
  const known = rows.flatMap(({ sample }) =>
    Object.values(sample.labels ?? {}).flatMap((label) => [...answersIn(label).keys()]),
  );
  const spellings = new Set(known);
  return (name) => {
    if (spellings.has(name)) return name;
    const same = [...spellings].find((spelling) => spelling.toLowerCase() === name.toLowerCase()) ?? name;
    spellings.add(same);
    return same;
  };
}
