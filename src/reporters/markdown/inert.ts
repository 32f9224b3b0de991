// GitHub finds mentions and issue numbers after it has read the Markdown, so no escape stops them. Only code does.

import { clip } from "../../values/text.ts";
import { plain, plainLine } from "../terminal/plain.ts";

const PLAIN_WORD = /^(?:[→=≥≤·–]|\p{L}+(?:['-]\p{L}+)*|p\d\d?|[-+]?\d{1,3}(?:,\d{3})*(?:\.\d+)?(?:e-\d+|[%×])?)?$/u;
/** A word between the punctuation of its sentence. */
const PUNCTUATED = /^(\(?"?)(.*?)([,.;:?!]?"?\)?[,.;:?!]?)$/su;

/** Users' text as inline code. */
export function code(text: string, maxLength = 120): string {
  const line = clip(plainLine(text), maxLength);
  if (line.trim() === "") return "(empty)";
  const fence = fenceFor(line, 1);
  return line.includes("`") ? `${fence} ${line} ${fence}` : fence + line + fence;
}

/** A sentence that may hold users' text. Plain words stay prose, and all else becomes code. Not for a line's start. */
export function prose(text: string, maxLength = 600): string {
  return clip(plainLine(text), maxLength)
    .split(" ")
    .map((word) => inertWord(word, maxLength))
    .join(" ");
}

/** The sentence's own brackets, quotation marks and stops stay outside the code. */
function inertWord(text: string, maxLength: number): string {
  let [, opening = "", word = "", closing = ""] = PUNCTUATED.exec(text) ?? [];
  // A bracket that was opened within the word, as in "gates()", is part of it.
  if (closing.includes(")") && word.split("(").length > word.split(")").length) {
    const end = closing.indexOf(")") + 1;
    [word, closing] = [word + closing.slice(0, end), closing.slice(end)];
  }
  return opening + (PLAIN_WORD.test(word) ? word : code(word, maxLength)) + closing;
}

/** Users' text of several lines, as a block of code. */
export function codeBlock(text: string, maxLength = 2000, language = "text"): string {
  const content = clip(plain(text), maxLength);
  const fence = fenceFor(content, 3);
  return `${fence}${language}\n${content}\n${fence}`;
}

function fenceFor(text: string, shortest: number): string {
  return "`".repeat(Math.max(shortest, ...(text.match(/`+/g) ?? []).map((run) => run.length + 1)));
}
