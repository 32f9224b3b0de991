import type { CountTable, Estimate, Interval } from "../evaluation/aggregate.ts";
import { PlumblineError } from "../evaluation/errors.ts";
import { isPlainObject, isPromiseLike } from "../values/json.ts";
import { preview } from "../values/text.ts";

/** What an aggregate returned, by full name. A figure's interval is undefined when it brought none of its own. */
export interface FlatResult {
  readonly figures: Map<string, { value: number | null; interval?: Interval | null }>;
  readonly tables: Map<string, CountTable>;
}

const MAX_DEPTH = 8;

/** Throws at anything that is no figure, table or record of them. */
export function flattenResult(name: string, result: unknown): FlatResult {
  const flat: FlatResult = { figures: new Map(), tables: new Map() };
  const visit = (path: string, part: unknown, depth: number): void => {
    if (isFigure(part)) flat.figures.set(path, { value: part });
    else if (isEstimate(part)) flat.figures.set(path, { value: part.value, interval: part.interval });
    else if (isTable(part)) flat.tables.set(path, part);
    else if (isPlainObject(part) && depth < MAX_DEPTH)
      for (const [key, child] of Object.entries(part)) visit(`${path}.${key}`, child, depth + 1);
    else throw new PlumblineError(notAFigure(part, path === name ? "" : ` for ${path}`), { code: "bad-aggregate" });
  };
  visit(name, result, 0);
  return flat;
}

const isFigure = (part: unknown): part is number | null => part === null || Number.isFinite(part);

function isEstimate(part: unknown): part is Estimate {
  if (!isPlainObject(part) || !isFigure(part.value)) return false;
  const { interval } = part;
  return interval === null || (Array.isArray(interval) && interval.length === 2 && interval.every(Number.isFinite));
}

function isTable(part: unknown): part is CountTable {
  return isPlainObject(part) && Array.isArray(part.labels) && Array.isArray(part.counts);
}

function notAFigure(part: unknown, place: string): string {
  if (isPromiseLike(part)) {
    // Its rejection would otherwise end the process before the run is closed.
    part.then(undefined, () => {});
    return `it returned a promise${place}. An aggregate can't be async: do the slow work in an evaluator.`;
  }
  // Text and lists are only named, since they may hold a held-out row.
  const shown = typeof part === "number" || part === undefined || typeof part === "boolean";
  const what = shown ? preview(part) : Array.isArray(part) ? "an array" : `a value of type ${typeof part}`;
  return `it returned ${what}${place}. Return a finite number, or null when there is no such figure.`;
}
