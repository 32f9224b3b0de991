import { stripVTControlCharacters } from "node:util";
import { eastAsianWidth } from "get-east-asian-width";

/** Latin text and the report's own symbols, one column each. They spare the costly look-up of the rest. */
const NARROW = /^[ -~¡-¬®-˿–—‘-”•…›→↓≤≥▁-█✓✗]*$/;
const GAP = "  ";

/** The columns that `text` takes on a terminal. */
export function widthOf(text: string): number {
  const bare = stripVTControlCharacters(text);
  return NARROW.test(bare) ? bare.length : graphemes(bare).reduce((total, one) => total + graphemeWidth(one), 0);
}

/** Made on first use. string-width makes one as it loads, which adds some 15 ms to every run's start. */
let segmenter: Intl.Segmenter | undefined;

function graphemes(text: string): string[] {
  segmenter ??= new Intl.Segmenter();
  return Array.from(segmenter.segment(text), ({ segment }) => segment);
}

function graphemeWidth(grapheme: string): number {
  if (/\p{Emoji_Presentation}|\p{Emoji}\ufe0f/u.test(grapheme)) return 2;
  const visible = [...grapheme.replace(/[\p{Mn}\p{Me}\p{Cf}]/gu, "")];
  return visible.reduce((total, character) => total + eastAsianWidth(character.codePointAt(0) as number), 0);
}

/** Cuts uncoloured text to `width` columns, with an ellipsis. */
export function fit(text: string, width: number): string {
  return widthOf(text) <= width ? text : `${take(text, width - 1).trimEnd()}…`;
}

/** Names often differ only in their last key, so a long one loses its middle. */
export function shortName(name: string, width: number): string {
  if (fit(name, width) === name) return name;
  const end = [...name].slice(-Math.floor(width / 2)).join("");
  return fit(fit(name, width - end.length) + end, width);
}

/** The longest start of `text` that fits. */
function take(text: string, width: number): string {
  if (NARROW.test(text)) return text.slice(0, Math.max(0, width));
  let [taken, used] = ["", 0];
  for (const grapheme of graphemes(text)) {
    used += graphemeWidth(grapheme);
    if (used > width) break;
    taken += grapheme;
  }
  return taken;
}

/** Breaks one line of uncoloured text at spaces. A longer word, such as a path, stays whole so that it can be copied. */
export function wrap(text: string, width: number): string[] {
  return pack(text.split(" "), " ", width);
}

/** Joins `parts` into as few lines as fit, never breaking one. */
export function pack(parts: readonly string[], separator: string, width: number): string[] {
  const lines: string[] = [];
  for (const part of parts) {
    const joined = `${lines.at(-1)}${separator}${part}`;
    // A line that started with "::" would be a command to a CI runner.
    if (lines.length > 0 && (widthOf(joined) <= width || part.startsWith("::"))) lines[lines.length - 1] = joined;
    else lines.push(part);
  }
  return lines;
}

/** Puts `label` before the first line, and indents the others to match. */
export function hang(label: string, lines: readonly string[]): string[] {
  return lines.map((line, at) => (at === 0 ? label : " ".repeat(widthOf(label))) + line);
}

export function indent(lines: readonly string[]): string[] {
  return lines.map((line) => GAP + line);
}

/** Lines up cells in columns, each aligned by its letter in `alignment`: "l" or "r". A string is a line as it stands. */
export function table(rows: readonly (readonly string[] | string)[], alignment: string): string[] {
  const widths = columnWidths(rows.filter((row) => typeof row !== "string"));
  return rows.map((row) => {
    if (typeof row === "string") return row;
    const cells = row.map((cell, at) => {
      const padding = " ".repeat((widths[at] as number) - widthOf(cell));
      return alignment[at] === "r" ? padding + cell : cell + padding;
    });
    return cells
      .filter((_cell, at) => widths[at] !== 0)
      .join(GAP)
      .trimEnd();
  });
}

/** The columns that `table` would take for these rows, with the gap before them. */
export function tableWidth(rows: readonly (readonly string[])[]): number {
  return columnWidths(rows).reduce((total, width) => total + (width && width + GAP.length), 0);
}

function columnWidths(rows: readonly (readonly string[])[]): number[] {
  const widths: number[] = [];
  for (const row of rows) for (const [at, cell] of row.entries()) widths[at] = Math.max(widths[at] ?? 0, widthOf(cell));
  return widths;
}

/** Blocks of lines, each followed by a blank line. An empty block leaves no trace. */
export function paragraphs(blocks: readonly (readonly string[])[]): string {
  return blocks.map((lines) => (lines.length > 0 ? `${lines.join("\n")}\n\n` : "")).join("");
}
