import { types } from "node:util";
import { parseListOrObject } from "../../dataset/formats/parse-json.ts";
import { preview } from "../../values/text.ts";
import { tryParseJson } from "../../values/try-parse-json.ts";
import { soleNumber } from "./numbers.ts";

/** Reads text as a value of the same kind as `like`, since every cell of a CSV file is text. Undefined if it isn't one. */
export function readAs(text: string, like: unknown): unknown {
  const trimmed = text.trim();
  if (typeof like === "number") return soleNumber(trimmed);
  if (typeof like === "bigint") return /^-?\d+$/.test(trimmed) ? BigInt(trimmed) : undefined;
  if (typeof like === "boolean") {
    return /^(?:true|t|yes|y|1)$/i.test(trimmed) || (/^(?:false|f|no|n|0)$/i.test(trimmed) ? false : undefined);
  }
  if (types.isDate(like)) return /^\d{4}-\d\d-\d\d/.test(trimmed) ? new Date(trimmed) : undefined;
  const parsed = typeof like === "object" ? tryParseJson(trimmed) : undefined;
  return typeof parsed === "object" ? parsed : undefined;
}

/** The expected value, in the output's kind. Text that could never equal such an output is an error, not a miss. */
export function expectedLike(output: unknown, expected: unknown): unknown {
  if (typeof expected !== "string" || typeof output === "string" || output === null) return expected;
  // Unlike an output, an expected cell may have been written by pandas.
  const read = readAs(expected, output) ?? (typeof output === "object" ? parseListOrObject(expected) : undefined);
  if (read !== undefined) return read;
  throw new TypeError(
    `"expected" is the text ${preview(expected)}, which can't be compared with the output ${preview(output)}. Convert it with the dataset's schema or map, or say where to look with the option output: (trial) => ….`,
  );
}

/** The output, in the expected value's kind if it is text that reads as one. */
export function outputLike(expected: unknown, output: unknown): unknown {
  return typeof output === "string" && typeof expected !== "string" ? (readAs(output, expected) ?? output) : output;
}
