import { RefusalError } from "../evaluation/errors.ts";
import { suggest } from "../values/text.ts";

/** A variant may belong to any of the evaluations, but must belong to one. */
export function refuseUnknownVariants(wanted: readonly string[] | undefined, all: readonly string[]): void {
  const known = [...new Set(all)];
  const unknown = wanted?.find((name) => !known.includes(name));
  if (unknown !== undefined)
    throw new RefusalError(`There is no variant "${unknown}". ${suggest(unknown, known)}`, { code: "unknown-variant" });
}
