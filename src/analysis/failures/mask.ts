// Finds the particulars in a reason for failure, so that reasons which differ only in them count as one.

import type { Json } from "../../values/json.ts";

export const MASK = "…";

const PARTICULAR = [
  /"(?:[^"\\]|\\.)*(?:"|$)|“[^”]*”|`[^`]*`|(?<![\p{L}\p{N}])'[^']*'(?![\p{L}\p{N}])/u,
  // An object or a list, up to the bracket or the cut after which the sentence goes on.
  /[{[].*?[}\]…](?=[.;:)]?(?: \p{L}|$))/u,
  /\bhttps?:\/\/\S+|(?<![\w.+-])[\w.+-]+@[\w-]+(?:\.[\w-]+)+/u,
  // A word with a digit in it, but for an HTTP status, which tells causes apart.
  /(?<![\w-])(?!(?<=^|HTTP |[Ss]tatus:? |code:? )[45]\d\d [A-Z]|(?<=HTTP |[Ss]tatus:? |code:? )[45]\d\d\b)[\w-]*\d\w*(?:[.,:/-]\w+)*/u,
  /…/u,
]
  .map(({ source }) => source)
  .join("|");
/** One particular, or a list of them. */
const PARTICULARS = new RegExp(`((?:${PARTICULAR})(?:(?:, | and | or )(?:${PARTICULAR}))*)`, "u");
const MAX_OWN_TEXTS = 50;

/** The pieces of a reason: its fixed words at even places, and between them its numbers, quotations, ids and lists. */
export function splitParticulars(reason: string): string[] {
  return reason.split(PARTICULARS);
}

/** One text for all reasons with these fixed words. "1 call" and "2 calls" are alike. */
export function patternOf(pieces: readonly string[]): string {
  let pattern = pieces[0] ?? "";
  for (let at = 2; at < pieces.length; at += 2) pattern += MASK + (pieces[at] ?? "").replace(/^( \w+)s\b/, "$1");
  return pattern;
}

/** The pieces up to the end of the reason's first sentence or clause. */
export function firstSentence(pieces: readonly string[]): string[] {
  const end = /[.;] /;
  const last = pieces.findIndex((piece, at) => at % 2 === 0 && end.test(piece));
  return last < 0 ? [...pieces] : [...pieces.slice(0, last), pieces[last]?.split(end)[0] ?? ""];
}

/** Masks where a reason quotes any text of these encoded values without quotation marks. */
export function maskValues(reason: string, values: readonly (Json | undefined)[]): string {
  let masked = reason;
  for (const text of textsIn(values, []).sort((a, b) => b.length - a.length)) masked = maskWhole(masked, text);
  // A reason that only repeats a value has nothing else to go by.
  return /\p{L}/u.test(masked) ? masked : reason;
}

function textsIn(value: unknown, found: string[]): string[] {
  if (found.length >= MAX_OWN_TEXTS) return found;
  if (typeof value === "string" && value.trim().length > 1) found.push(value.trim());
  else if (typeof value === "object" && value !== null) for (const part of Object.values(value)) textsIn(part, found);
  return found;
}

/** Masks `text` wherever it isn't part of a longer word. */
function maskWhole(reason: string, text: string): string {
  if (!reason.includes(text)) return reason;
  const isLetter = (at: number): boolean => /[\p{L}\p{N}]/u.test(reason[at] ?? "");
  return reason.replaceAll(text, (_text, at: number) => (isLetter(at - 1) || isLetter(at + text.length) ? text : MASK));
}
