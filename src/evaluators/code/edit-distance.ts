import { distance } from "fastest-levenshtein";
import { normalise } from "../normalise.ts";
import { sharedStart } from "./show.ts";
import { checkAlignable } from "./text.ts";

export interface Edits {
  readonly edits: number;
  /** Of the longer text, in code points. */
  readonly length: number;
}

const SURROGATE = /[\ud800-\udfff]/;

/** Levenshtein's distance between two normalised texts, counted in code points. */
export function editDistance(first: string, second: string): Edits {
  const [a, b] = [normalise(first), normalise(second)];
  return SURROGATE.test(a) || SURROGATE.test(b) ? unitDistance(...oneUnitEach([...a], [...b])) : unitDistance(a, b);
}

function unitDistance(a: string, b: string): Edits {
  const start = sharedStart(a, b);
  let aEnd = a.length;
  let bEnd = b.length;
  while (aEnd > start && bEnd > start && a.charCodeAt(aEnd - 1) === b.charCodeAt(bEnd - 1)) {
    aEnd--;
    bEnd--;
  }
  checkAlignable(aEnd - start, bEnd - start, "characters");
  return { edits: distance(a.slice(start, aEnd), b.slice(start, bEnd)), length: Math.max(a.length, b.length) };
}

export function similarityOf({ edits, length }: Edits): number {
  return edits === 0 ? 1 : 1 - edits / length;
}

/** The library counts UTF-16 units, so each code point is renamed to one. Those that only one text has all get the same one. */
function oneUnitEach(a: readonly string[], b: readonly string[]): [string, string] {
  const inB = new Set(b);
  const shared = [...new Set(a)].filter((point) => inB.has(point));
  if (shared.length > 0xfffe) throw new RangeError("The texts share more than 65,534 distinct characters.");
  const units = new Map(shared.map((point, index) => [point, String.fromCharCode(index + 2)]));
  const rename = (points: readonly string[], unshared: string) =>
    points.map((point) => units.get(point) ?? unshared).join("");
  return [rename(a, "\x00"), rename(b, "\x01")];
}
