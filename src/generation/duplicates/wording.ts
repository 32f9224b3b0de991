import { normalForm } from "../../evaluators/normalise.ts";
import { encode } from "../../values/encode.ts";
import { isPlainObject, type Json } from "../../values/json.ts";

/** Operators and other symbols stay, since "2 + 2" and "2 - 2" are different questions. */
const SEPARATORS = /[\s,.;:!?"'“”‘’。、]+/g;
/** A shorter field is a name, a label or a number. */
const MIN_PROSE_LENGTH = 16;
/** In bytes of UTF-8, which is about a syllable or two in any script. */
const SHINGLE = 5;

/** All the text of a value, without its keys, whatever their order. */
export function textOf(value: unknown): string {
  const leaves = (json: Json): string[] => {
    if (typeof json !== "object" || json === null) return [String(json)];
    return (Array.isArray(json) ? json : fieldsOf(json as Record<string, Json>)).flatMap(leaves);
  };
  return typeof value === "string" ? value : leaves(encode(value)).join(" ");
}

function fieldsOf<T>(record: Readonly<Record<string, T>>): T[] {
  return Object.keys(record)
    .sort()
    .map((key) => record[key] as T);
}

/** Text with no regard to case, spacing or punctuation. */
export function wordingOf(value: unknown): string {
  return normalForm(` ${textOf(value)} `, "NFKC")
    .toLowerCase()
    .replace(SEPARATORS, " ");
}

/** The wording of each field that holds prose, so that a new question about an old passage is a new input. */
export function partsOf(input: unknown): string[] {
  const fields = isPlainObject(input) ? fieldsOf(input).map(wordingOf) : [];
  const prose = fields.filter((field) => field.length >= MIN_PROSE_LENGTH + "  ".length);
  return prose.length > 0 ? prose : [wordingOf(input)];
}

/** A hash of every run of a few bytes. */
export function shinglesOf(wording: string): Int32Array {
  const bytes = Buffer.from(wording.padEnd(SHINGLE));
  const shingles = new Int32Array(bytes.length - SHINGLE + 1);
  for (let at = 0; at < shingles.length; at++)
    shingles[at] = mix(mix(bytes.readInt32LE(at)) + (bytes[at + SHINGLE - 1] as number));
  return shingles;
}

/** The finaliser of MurmurHash3. */
export function mix(value: number): number {
  const first = Math.imul(value ^ (value >>> 16), 0x85ebca6b);
  const second = Math.imul(first ^ (first >>> 13), 0xc2b2ae35);
  return second ^ (second >>> 16);
}

/** The Jaccard index of two wordings' shingles, each counted as often as it occurs. */
export function overlap(a: string, b: string): number {
  const [first, second] = [shinglesOf(a).sort(), shinglesOf(b).sort()];
  let shared = 0;
  for (let i = 0, j = 0; i < first.length && j < second.length; ) {
    const difference = (first[i] as number) - (second[j] as number);
    if (difference === 0) shared++;
    if (difference <= 0) i++;
    if (difference >= 0) j++;
  }
  return shared / (first.length + second.length - shared);
}
