// People write the names of raters and metrics in any letter case.

import { looseName } from "../../dataset/names.ts";
import { RefusalError } from "../../evaluation/errors.ts";
import type { Labels } from "../../evaluation/sample.ts";
import { preview } from "../../values/text.ts";
import { answersIn } from "./ratings.ts";

/** Gives a function that spells a rater's name as it was first met, so that "A" and "a" don't get two votes. */
export function raterNames(samples: readonly { readonly labels?: Labels }[]): (name: string) => string {
  const known = samples.flatMap(({ labels = {} }) =>
    Object.values(labels).flatMap((label) => [...answersIn(label).keys()]),
  );
  const spellings = new Set(known);
  return (name) => {
    if (spellings.has(name)) return name;
    const same = [...spellings].find((spelling) => spelling.toLowerCase() === name.toLowerCase()) ?? name;
    spellings.add(same);
    return same;
  };
}

/** The one of `known` that `name` spells, as a dataset's columns are matched. Otherwise `name` itself. */
export function spelledAs(known: readonly string[], name: string): string {
  return known.includes(name) ? name : (known.find((other) => looseName(other) === looseName(name)) ?? name);
}

/** The labels under the names that `rename` gives. Throws a `RefusalError` when two of them name one metric. */
export function renameLabels(labels: Labels, rename: (name: string) => string): Labels {
  const renamed = new Map<string, Labels[string]>();
  for (const [written, label] of Object.entries(labels)) {
    const metric = rename(written);
    if (renamed.has(metric))
      throw new RefusalError(`There are two labels for ${preview(metric)}, spelt differently. Keep one`, {
        code: "bad-label",
        data: { metric },
      });
    renamed.set(metric, label);
  }
  return Object.fromEntries(renamed);
}
