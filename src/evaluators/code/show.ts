// Values in a rationale. Two that differ must never look the same there.
import { inspect } from "node:util";
import { clip, preview } from "../../values/text.ts";

const INVISIBLE = /[\p{Default_Ignorable_Code_Point}\p{Z}\p{Cc}]/gu;
/** How much of two long texts is shown before the place where they part. */
export const CONTEXT = 20;

const codePoint = (character: string): string =>
  (character.codePointAt(0) ?? 0).toString(16).toUpperCase().padStart(4, "0");

/** With an escape for each character that can't be seen. */
export const visible = (text: string): string =>
  text.replace(INVISIBLE, (character) => (character === " " ? character : `\\u${codePoint(character)}`));

export function show(value: unknown): string {
  if (typeof value === "string") return visible(JSON.stringify(clip(value, 60)));
  if (value === undefined) return "nothing";
  return typeof value === "object" ? visible(preview(value, 60)) : String(value);
}

/** `"a", "b", "c" and 4 more`. */
export function showSome(values: readonly unknown[]): string {
  const shown = values.slice(0, 3).map(show).join(", ");
  return values.length > 3 ? `${shown} and ${values.length - 3} more` : shown;
}

/** How many UTF-16 units two texts share at their start. */
export function sharedStart(a: string, b: string): number {
  const length = Math.min(a.length, b.length);
  let at = 0;
  while (at < length && a.charCodeAt(at) === b.charCodeAt(at)) at++;
  return at;
}

/** Two values that differ. Long ones are shown from where they part, and look-alike letters with their code points. */
export function showBoth(a: unknown, b: unknown, showOne = show): [string, string] {
  if (typeof a !== "string" || typeof b !== "string") {
    const whole = (value: unknown) => inspect(value, { depth: null, maxArrayLength: null, breakLength: Infinity });
    return showOne(a) === showOne(b) ? showBoth(whole(a), whole(b)) : [showOne(a), showOne(b)];
  }
  const at = sharedStart(a, b);
  const [first = "", second = ""] = [a, b].map((text) => [...text.slice(at, at + 2)][0]);
  const shown = (text: string, own: string): string => {
    const rest = at > 2 * CONTEXT ? `…${text.slice(at - CONTEXT).replace(/^[\udc00-\udfff]/, "")}` : text;
    return showOne(rest) + (mayLookAlike(first, second) ? ` (${own} is U+${codePoint(own)})` : "");
  };
  return [shown(a, first), shown(b, second)];
}

/** As do a Latin and a Cyrillic "a", or a hyphen and a minus sign. */
function mayLookAlike(a: string, b: string): boolean {
  const isLatin = (character: string): boolean => /\p{Script=Latin}/u.test(character);
  if (/^\p{L}{2}$/u.test(a + b)) return isLatin(a) !== isLatin(b);
  return /^[\p{P}\p{S}]{2}$/u.test(a + b) && /[\u0080-\uffff]/.test(a + b);
}

/** A sentence that tells apart the first items of two lists, where `showSome` would show them alike. */
export function tellApart([a]: readonly string[], [b]: readonly string[]): string {
  if (a === undefined || b === undefined || a === b) return "";
  const at = sharedStart(a, b);
  if (show(a) !== show(b) && !(a.length === b.length && mayLookAlike(a[at] ?? "", b[at] ?? ""))) return "";
  return ` Compare ${showBoth(a, b).join(" with ")}.`;
}
