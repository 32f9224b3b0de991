import type { Remark } from "../runlog/summary.ts";

interface Remarked {
  readonly warnings: readonly Remark[];
  readonly notes: readonly Remark[];
}

/** Takes out the warnings and notes that all of several runs or comparisons have, so that each is said once. */
export function hoistShared<T extends Remarked>(items: readonly T[]): Remarked & { items: T[] } {
  const isShared = (kind: keyof Remarked, { message }: Remark): boolean =>
    items.length > 1 && items.every((item) => item[kind].some((other) => other.message === message));
  const shared = (kind: keyof Remarked): Remark[] => items[0]?.[kind].filter((remark) => isShared(kind, remark)) ?? [];
  const own = (item: T, kind: keyof Remarked): Remark[] => item[kind].filter((remark) => !isShared(kind, remark));
  return {
    warnings: shared("warnings"),
    notes: shared("notes"),
    items: items.map((item) => ({ ...item, warnings: own(item, "warnings"), notes: own(item, "notes") })),
  };
}
