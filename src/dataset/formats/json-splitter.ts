import { MAX_ROW_LENGTH, refusal, TOO_LONG } from "../source.ts";

export interface Piece {
  readonly line: number;
  readonly text: string;
}

const [TAB, LF, CR, SPACE, QUOTE, COMMA, SLASH, BACKSLASH] = [9, 10, 13, 32, 34, 44, 47, 92];
const [OPEN_LIST, CLOSE_LIST, OPEN_OBJECT, CLOSE_OBJECT] = [91, 93, 123, 125];

/** Whether a line is more than blank, a comment or a Markdown code fence. */
export const holdsRow = (line: string): boolean => !/^\s*(?:$|\/\/|```\w*\s*$)/.test(line);

/**
 * Cuts a JSON list, or a run of JSON values, into the text of each row. It follows only quotes and brackets, so a
 * row that `JSON.parse` then rejects has a line of its own and spoils no other. A streaming parser, such as
 * @streamparser/json, stops at the first fault, gives no line for a row, and is slower than `JSON.parse`.
 */
export class JsonSplitter {
  readonly #path: string;
  #line: number;
  #list: "absent" | "open" | "closed" | undefined;
  #row: { line: number; text: string } | undefined;
  #depth = 0;
  #inString = false;
  #escaped = false;
  #inComment = false;

  constructor(path: string, firstLine = 1) {
    this.#path = path;
    this.#line = firstLine;
  }

  get inList(): boolean {
    return this.#list !== "absent";
  }

  *push(text: string): Generator<Piece> {
    for (let at = 0; at < text.length; ) {
      if (!this.#row && !this.#startsRow(text, at)) {
        at++;
        continue;
      }
      this.#row ??= { line: this.#line, text: "" };
      const row = this.#row;
      const end = this.#endOfRow(text, at);
      row.text += text.slice(at, end);
      if (row.text.length > MAX_ROW_LENGTH) throw refusal(this.#path, row.line, TOO_LONG);
      if (end === undefined) return;
      this.#row = undefined;
      at = end;
      if (holdsRow(row.text)) yield row;
    }
  }

  /** The last row, where nothing follows it. */
  end(): Piece[] {
    if (this.#list === "open" || this.#depth > 0 || this.#inString) {
      const message = "The file ends before a bracket or quote is closed. If it is cut off, export it again.";
      throw refusal(this.#path, this.#row?.line ?? this.#line, message);
    }
    return this.#row && holdsRow(this.#row.text) ? [this.#row] : [];
  }

  #startsRow(text: string, at: number): boolean {
    const code = text.charCodeAt(at);
    if (code <= SPACE) this.#countLine(text, at);
    if (code === SPACE || code === TAB || code === LF || code === CR || code === COMMA) return false;
    if (code === OPEN_LIST && this.#list !== "open") this.#list = "open";
    else if (code === CLOSE_LIST && this.#list === "open") this.#list = "closed";
    else if (code === CLOSE_LIST || code === CLOSE_OBJECT)
      throw refusal(this.#path, this.#line, `This "${text[at]}" closes nothing. Check the brackets above it.`);
    else {
      this.#list ??= "absent";
      return true;
    }
    return false;
  }

  #endOfRow(text: string, from: number): number | undefined {
    for (let at = from; at < text.length; at++) {
      if (this.#inString) {
        at = this.#endOfString(text, at);
        continue;
      }
      const code = text.charCodeAt(at);
      if (this.#isComment(text, at, code)) continue;
      const closes = code === CLOSE_LIST || code === CLOSE_OBJECT;
      if (this.#depth === 0 && (closes || code === COMMA || code === LF || code === CR)) return at;
      if (code === QUOTE) this.#inString = true;
      else if (code === OPEN_LIST || code === OPEN_OBJECT) this.#depth++;
      else if (code < SPACE) this.#countLine(text, at);
      else if (closes && --this.#depth === 0) return at + 1;
    }
    return undefined;
  }

  /** From the second slash of `//` to the end of the line. The first may have come with the last piece of text. */
  #isComment(text: string, at: number, code: number): boolean {
    if (code === LF || code === CR) this.#inComment = false;
    else if (code === SLASH) this.#inComment ||= (text[at - 1] ?? this.#row?.text.at(-1)) === "/";
    return this.#inComment;
  }

  #endOfString(text: string, from: number): number {
    let at = this.#escaped ? from + 1 : from;
    for (; at < text.length; at++) {
      const code = text.charCodeAt(at);
      if (code === QUOTE) break;
      if (code === BACKSLASH) at++;
      else if (code === LF || code === CR)
        throw refusal(
          this.#path,
          this.#line,
          'A quote is left open. In JSON text, write \\" for a quote and \\n for a line break.',
        );
    }
    this.#inString = at >= text.length;
    this.#escaped = at > text.length;
    return at;
  }

  #countLine(text: string, at: number): void {
    const code = text.charCodeAt(at);
    if (code === LF || (code === CR && text.charCodeAt(at + 1) !== LF)) this.#line++;
  }
}
