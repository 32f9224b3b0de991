// Whether one text quotes another, whatever their case, spacing and punctuation.
import { encode } from "../../values/encode.ts";
import type { Json, JsonObject } from "../../values/json.ts";
import { normalForm } from "../normalise.ts";

/** A text of fewer bytes, such as "yes" or "The answer is correct", can turn up in a prompt by chance. */
const DISTINCTIVE_BYTES = 28;
const SEPARATORS = /[\s,.;:!?"'`()[\]{}“”‘’。、]+/g;
/** Some scripts put no space between words, so a text in one may start or end anywhere. */
const UNSPACED_ENDS = /^ (?=[\u0e00-\u0eff\u3040-\u9fff])|(?<=[\u0e00-\u0eff\u3040-\u9fff]) $/g;

export const isDistinctive = (text: string): boolean => Buffer.byteLength(text) > DISTINCTIVE_BYTES;

/** Whether `shown` holds one of `texts`. A short text counts only if it is the whole of `shown`. */
export const quotes = (shown: string, texts: readonly string[]): boolean =>
  texts.some((text) => (isDistinctive(text) ? shown.includes(text) : shown === text));

/** The words of a value, each with a space on both sides so that only whole words match. */
export function wording(value: unknown): string {
  return normalForm(` ${textOf(value)} `, "NFKC")
    .toLowerCase()
    .replace(SEPARATORS, " ")
    .replace(UNSPACED_ENDS, "");
}

export const textOf = (value: unknown): string => (typeof value === "string" ? value : leaves(encode(value)));

const PLAIN_WORD = /(?<![^ ])[A-Za-z\d]+(?![^ ])/g;

/** Gives the wording of those values that `shown` may hold. One word that it lacks rules a value out, and cheaply. */
export function quotableIn(shown: readonly string[]): (values: readonly unknown[]) => string[] {
  const vocabulary = new Set(shown.flatMap((text) => text.split(" ")));
  function mayBeShown(text: string): boolean {
    PLAIN_WORD.lastIndex = 0;
    for (let word = PLAIN_WORD.exec(text); word; word = PLAIN_WORD.exec(text))
      if (!vocabulary.has(word[0].toLowerCase())) return false;
    return true;
  }
  return (values) => values.map(textOf).filter(mayBeShown).map(wording);
}

function leaves(json: Json): string {
  if (typeof json !== "object" || json === null) return String(json ?? "");
  let text = "";
  for (const key in json) if (key !== "$type") text += ` ${leaves((json as JsonObject)[key] as Json)}`;
  return text;
}
