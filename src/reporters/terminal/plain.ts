/** Control characters but the line break, and those that reorder text or break lines unseen. */
const UNSAFE = /(?!\n)[\p{Cc}\u061c\u200e\u200f\u2028-\u202e\u2066-\u2069]/gu;

/**
 * Users' and models' text, made safe to print: whatever could move the cursor, recolour or reorder is spelt out.
 * Line breaks stay.
 *
 * @example plain("\x1b[2Jhi") // "\\x1b[2Jhi"
 */
export function plain(text: string): string {
  if (!/[^ -~]|::|##/.test(text)) return text;
  return (
    text
      .replaceAll("\r\n", "\n")
      .replaceAll("\t", " ")
      .replace(UNSAFE, spell)
      // CI runners obey lines that start with "::", and "##[" or "##vso[" anywhere.
      .replace(/^( *):(?=:)/gm, "$1\\:")
      .replace(/##(vso)?\[/g, "##$1\\[")
  );
}

/** `plain`, on one line. */
export function plainLine(text: string): string {
  return plain(text.replace(/[ \t\r\n]+/g, " ").trim());
}

function spell(character: string): string {
  const code = character.charCodeAt(0);
  return code < 256 ? `\\x${code.toString(16).padStart(2, "0")}` : `\\u${code.toString(16).padStart(4, "0")}`;
}
