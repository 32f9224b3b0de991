import { RefusalError } from "../evaluation/errors.ts";
import { count, preview } from "../values/text.ts";

export type CoverValue = string | number | boolean;
export type Cover = Readonly<Record<string, readonly CoverValue[]>>;
/** One combination of a cover's values. */
export type Cell = Readonly<Record<string, CoverValue>>;

/** The metadata key that is true on every generated sample. */
export const GENERATED = "generated";

const MAX_CELLS = 10_000;

export const isCoverValue = (value: unknown): value is CoverValue =>
  typeof value === "string" || typeof value === "boolean" || Number.isFinite(value);

const cellCount = (cover: Cover): number => Object.values(cover).reduce((cells, values) => cells * values.length, 1);

export function checkCover(cover: Cover): void {
  const refusal = (problem: string) =>
    new RefusalError(`defineGenerator(): "cover" ${problem}`, { code: "bad-option" });
  for (const [key, values] of Object.entries(cover)) {
    if (key === GENERATED) throw refusal(`can't have the key "${GENERATED}", which marks generated samples.`);
    const isList = Array.isArray(values) && values.length > 0 && values.every(isCoverValue);
    if (!isList || new Set(values).size < values.length)
      throw refusal(
        `needs an array of different strings, numbers or booleans for "${key}", and has ${preview(values)}.`,
      );
  }
  if (cellCount(cover) > MAX_CELLS)
    throw refusal(
      `makes ${count(cellCount(cover), "combination")}, and the limit is ${count(MAX_CELLS, "combination")}. Drop a key or some values.`,
    );
}

/** Every combination, along diagonals, so that the first few already vary in every key. No cover has one empty cell. */
export function cellsOf(cover: Cover): Cell[] {
  return Array.from({ length: cellCount(cover) }, (_, index) => {
    let rest = index;
    let shift = 0;
    const entries = Object.entries(cover).map(([key, values]) => {
      shift += rest % values.length;
      rest = Math.floor(rest / values.length);
      return [key, values[shift % values.length]];
    });
    return Object.fromEntries(entries);
  });
}

/** "genre=horror, length=short". */
export function cellName(cell: Cell): string {
  return Object.entries(cell)
    .map(([key, value]) => `${key}=${value}`)
    .join(", ");
}
