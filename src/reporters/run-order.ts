import type { RunListing } from "./run-listing.ts";

type Started = Pick<RunListing, "startedAt" | "variantIndex">;

/** Of variants that started at once, the one written first counts as the oldest. */
export function newestFirst(a: Started, b: Started): number {
  return Date.parse(b.startedAt) - Date.parse(a.startedAt) || b.variantIndex - a.variantIndex;
}
