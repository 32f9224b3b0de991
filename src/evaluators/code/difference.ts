import { isDeepStrictEqual } from "node:util";
import { member, pathText } from "../../values/path.ts";
import { normalise } from "../normalise.ts";
import { hasFields, normaliseDeep, pairFields } from "./fields.ts";
import { readAs } from "./read-as.ts";
import { CONTEXT, sharedStart, showBoth } from "./show.ts";

export interface Difference {
  readonly path: PropertyKey[];
  readonly output: unknown;
  readonly expected: unknown;
}

/** Where two values first differ. The order of keys doesn't count, and an undefined field is an absent one. */
export function firstDifference(output: unknown, expected: unknown, ignoreCase = false): Difference | undefined {
  if (output === expected) return undefined;
  if (Array.isArray(output) && Array.isArray(expected)) {
    for (let at = 0; at < output.length || at < expected.length; at++) {
      const found = firstDifference(output[at], expected[at], ignoreCase);
      if (found) return within(at, found);
    }
    return undefined;
  }
  if (hasFields(output) && hasFields(expected)) {
    const [first, second, keys] = pairFields(output, expected);
    for (const key of keys) {
      const found = firstDifference(member(first, key), member(second, key), ignoreCase);
      if (found) return within(key, found);
    }
    return undefined;
  }
  return isSameLeaf(output, expected, ignoreCase) ? undefined : { path: [], output, expected };
}

function within(step: PropertyKey, difference: Difference): Difference {
  difference.path.unshift(step);
  return difference;
}

function isSameLeaf(output: unknown, expected: unknown, ignoreCase: boolean): boolean {
  if (typeof expected === "string") {
    if (typeof output === "string") return normalise(output, ignoreCase) === normalise(expected, ignoreCase);
    const read = readAs(expected, output);
    return read !== undefined && !firstDifference(output, read, ignoreCase);
  }
  if (typeof output === "object" && typeof expected === "object")
    return isDeepStrictEqual(listed(normaliseDeep(output, ignoreCase)), listed(normaliseDeep(expected, ignoreCase)));
  // Parquet files hold whole numbers as BigInt.
  if (typeof output === "number" && typeof expected === "bigint") return isSameInteger(output, expected);
  if (typeof output === "bigint" && typeof expected === "number") return isSameInteger(expected, output);
  return Object.is(output, expected);
}

/** Left as they are, two Sets of objects would be compared each member with each. */
const listed = (value: unknown) =>
  value instanceof Set || value instanceof Map ? [value.constructor, ...value] : value;

function isSameInteger(small: number, big: bigint): boolean {
  return Number.isInteger(small) && BigInt(small) === big;
}

/** Whether two texts part near their start, at visible ASCII characters, which no normalising makes equal. */
export function differPlainly(output: unknown, expected: unknown): boolean {
  if (typeof output !== "string" || typeof expected !== "string") return false;
  const at = sharedStart(output, expected);
  return at <= 2 * CONTEXT && isVisibleAscii(output.charCodeAt(at)) && isVisibleAscii(expected.charCodeAt(at));
}

const isVisibleAscii = (code: number) => code > 0x20 && code < 0x7f;

/** `At items[2].name, expected "Ann" and got "Anne".` Long texts are shown from where they part. */
export function differenceText({ path, output, expected }: Difference): string {
  const start = path.length === 0 ? "Expected" : `At ${pathText(path)}, expected`;
  const asCompared = (value: unknown) => (typeof value === "string" ? normalise(value) : value);
  return `${start} ${showBoth(asCompared(expected), asCompared(output)).join(" and got ")}.`;
}
