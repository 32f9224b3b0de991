// The numbers in a text, as people and models write them. A notation is read whole or not at all, so that no part of
// one, such as the 4 of \frac{3}{4}, is ever taken for a number.
import {
  AFTER_OPERATOR,
  ALGEBRAIC_TERM,
  type DecimalMark,
  plainNotation,
  REFERENCE,
  SCALES,
  START,
  TOKENS,
  withoutSeparators,
} from "./number-notation.ts";

export interface WrittenNumber {
  /** NaN for a notation that isn't one number, such as a date, a sum or a pair. */
  readonly value: number;
  readonly text: string;
  /** It is in a \boxed{…}, which marks the answer. */
  readonly isBoxed?: boolean;
}

/** The most characters between two brackets of a notation, and the most notations inside one another. */
const MAX_GROUP_LENGTH = 200;
const MAX_DEPTH = 20;

/**
 * Every number in a text, in order. Citations and the like count only in a text with no other number. `decimal`
 * settles only what is ambiguous, such as "1,234".
 */
export function numbersIn(text: string, decimal: DecimalMark = "."): WrittenNumber[] {
  const scan = (plain: string): WrittenNumber[] => new NumberScanner(plain, decimal, 0).all();
  const plain = plainNotation(text);
  const stated = scan(plain.replace(REFERENCE, " ; "));
  return stated.length > 0 ? stated : scan(plain);
}

/** The number that a text holds with nothing else but a currency sign, as a spreadsheet's cell might. */
export function soleNumber(text: string): number | undefined {
  if (/^-?\d+(?:\.\d+)?$/.test(text)) return Number(text);
  const [first, second] = numbersIn(text);
  if (!first || second || Number.isNaN(first.value)) return undefined;
  return /^[\s+\p{Sc}]*$/u.test(plainNotation(text).replace(first.text, "")) ? first.value : undefined;
}

/** Each method reads one part at the current position, and gives undefined if it isn't there. */
class NumberScanner {
  readonly #text: string;
  readonly #decimal: DecimalMark;
  #depth: number;
  #at = 0;

  constructor(text: string, decimal: DecimalMark, depth: number) {
    this.#text = text;
    this.#decimal = decimal;
    this.#depth = depth;
  }

  all(): WrittenNumber[] {
    const found: WrittenNumber[] = [];
    for (;;) {
      START.lastIndex = this.#at;
      const start = START.exec(this.#text);
      if (!start) return found;
      this.#at = START.lastIndex;
      const value = this.#notation(start);
      this.#at = Math.max(this.#at, start.index + 1);
      const text = this.#text.slice(start.index, this.#at);
      const isList = /^[\d.]+(?:,[\d.]+)+$/.test(text) && withoutSeparators(text, this.#decimal) === undefined;
      if (isList) for (const item of text.split(",")) found.push({ value: Number(item), text: item });
      else if (value !== undefined) found.push({ value, text, isBoxed: start.groups?.box !== undefined });
    }
  }

  #notation({ index: from, groups: { pair, box, index, sign } = {} }: RegExpExecArray): number | undefined {
    if (pair) return Number.NaN;
    if (box) return this.#boxed();
    if (index) {
      this.#exponent();
      const isTerm = this.#after(TOKENS.arithmetic, () => this.#formula()) !== undefined;
      return isTerm || this.#text[from - 1] === ")" ? Number.NaN : undefined;
    }
    const value = this.#formula();
    if (value !== undefined && AFTER_OPERATOR.test(this.#text.slice(Math.max(0, from - 5), from))) return Number.NaN;
    return value !== undefined && sign ? -value : value;
  }

  /** A box holds the whole answer, so "1, 2" in one isn't the number 2. */
  #boxed(): number | undefined {
    const content = this.#bracketed()
      ?.split(/=|\\approx/)
      .at(-1);
    // An empty box is only mentioned, as when a model repeats its instructions.
    if (!content?.trim()) return undefined;
    const [first, second] = this.#inner(content).all();
    return !first || second || ALGEBRAIC_TERM.test(content) ? Number.NaN : first.value;
  }

  /** Arithmetic that is left undone isn't a number. */
  #formula(): number | undefined {
    let value = this.#product();
    while (value !== undefined && this.#after(TOKENS.arithmetic, () => this.#product()) !== undefined)
      value = Number.NaN;
    return value;
  }

  /** 3 × 10^8, 2π, 3/4, 1.5 million. */
  #product(): number | undefined {
    let value = this.#power();
    if (value === undefined) return undefined;
    const powerOfTen = this.#after(TOKENS.timesTen, () => this.#power());
    if (powerOfTen !== undefined) value = decimalProduct(value, powerOfTen);
    value *= this.#after(TOKENS.timesSymbol, () => this.#power()) ?? 1;
    const divisor = () => this.#after(TOKENS.over, () => this.#power());
    value /= divisor() ?? 1;
    // A third part makes it a date.
    while (divisor() !== undefined) value = Number.NaN;
    return this.#scaled(value);
  }

  #scaled(value: number): number {
    const word = this.#take(TOKENS.scaleWord) ?? this.#take(TOKENS.scaleLetter);
    if (word) {
      const power = SCALES[(word[1] ?? word[2] ?? "").trim().toLowerCase()] ?? 0;
      const scaled = this.#nested(() => this.#scaled(decimalProduct(value, 10 ** power)));
      // 1 million 200 thousand is a sum.
      return scaled + (this.#after(TOKENS.beforeScaledTerm, () => this.#nested(() => this.#product() ?? 0)) ?? 0);
    }
    const [, signs] = this.#take(TOKENS.scaleSign) ?? [];
    if (!signs) return value;
    const power = [...signs].reduce((sum, sign) => sum + (SCALES[sign] ?? 0), 0);
    // 1万2000 is a sum.
    return decimalProduct(value, 10 ** power) + this.#nested(() => this.#product() ?? 0);
  }

  #power(): number | undefined {
    const base = this.#operand();
    if (base === undefined) return undefined;
    if (!this.#take(TOKENS.power)) return base;
    const exponent = this.#exponent();
    return base === 10 && Number.isInteger(exponent) ? Number(`1e${exponent}`) : base ** exponent;
  }

  #exponent(): number {
    const sign = this.#take(TOKENS.minus) ? -1 : 1;
    const value = this.#nested(() => this.#group() ?? this.#power() ?? Number.NaN);
    return sign * value;
  }

  #operand(): number | undefined {
    if (this.#take(TOKENS.dateOrTime) ?? this.#take(TOKENS.otherBase)) return Number.NaN;
    if (this.#take(TOKENS.pi)) return Math.PI;
    if (this.#take(TOKENS.fraction)) return this.#argument() / this.#argument();
    const root = this.#take(TOKENS.root);
    if (root) return this.#nested(() => this.#group() ?? this.#operand() ?? Number.NaN) ** (1 / Number(root[1] ?? 2));
    if (this.#take(TOKENS.function)) {
      this.#nested(() => this.#group() ?? this.#operand() ?? 0);
      this.#group();
      return Number.NaN;
    }
    const [, whole] = this.#take(TOKENS.mixed) ?? [];
    if (whole) return Number(whole) + this.#nested(() => this.#product() ?? Number.NaN);
    const [, start, fixed = "", period = ""] = this.#take(TOKENS.repeating) ?? [];
    if (start) return Number(start) + Number(period) / ((10 ** period.length - 1) * 10 ** fixed.length);
    return this.#digits();
  }

  #digits(): number | undefined {
    const [, digits, exponent = ""] = this.#take(TOKENS.digits) ?? [];
    if (!digits) return undefined;
    const plain = withoutSeparators(digits.replace(/[^\d.,]/g, ""), this.#decimal);
    return plain === undefined ? Number.NaN : Number(plain + exponent.replace("−", "-"));
  }

  /** Of \frac: a group, or one digit as in \frac12. */
  #argument(): number {
    this.#take(TOKENS.space);
    return this.#group() ?? Number(this.#take(TOKENS.oneDigit)?.[0]);
  }

  /** The value between brackets. NaN unless that is one number and nothing else. */
  #group(): number | undefined {
    const content = this.#bracketed()?.trim().replace(/^\+/, "");
    if (content === undefined) return undefined;
    const [first] = this.#inner(content).all();
    return first?.text === content ? first.value : Number.NaN;
  }

  #bracketed(): string | undefined {
    const from = this.#at;
    if (!/[{(]/.test(this.#text[from] ?? "") || this.#depth > MAX_DEPTH) return undefined;
    let open = 0;
    for (const { 0: bracket, index } of this.#text.slice(from, from + MAX_GROUP_LENGTH).matchAll(/[{}()]/g)) {
      open += "{(".includes(bracket) ? 1 : -1;
      if (open > 0) continue;
      this.#at = from + index + 1;
      return this.#text.slice(from + 1, from + index);
    }
    return undefined;
  }

  #inner(text: string): NumberScanner {
    return new NumberScanner(text, this.#decimal, this.#depth + 1);
  }

  #nested(read: () => number): number {
    const value = ++this.#depth > MAX_DEPTH ? Number.NaN : read();
    this.#depth--;
    return value;
  }

  /** Reads what follows a token. If either is missing, nothing is consumed. */
  #after(token: RegExp, read: () => number | undefined): number | undefined {
    const from = this.#at;
    const value = this.#take(token) ? read() : undefined;
    if (value === undefined) this.#at = from;
    return value;
  }

  #take(token: RegExp): RegExpExecArray | undefined {
    token.lastIndex = this.#at;
    const match = token.exec(this.#text) ?? undefined;
    if (match) this.#at = token.lastIndex;
    return match;
  }
}

/** Without binary rounding, so that 6.022 × 10^23 is exactly 6.022e23. */
const decimalProduct = (a: number, b: number): number => Number((a * b).toPrecision(15));
