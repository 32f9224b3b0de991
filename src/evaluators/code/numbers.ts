export type DecimalMark = "." | ",";

export interface WrittenNumber {
  readonly value: number;
  readonly text: string;
}

const CODE = String.raw`\b(?:USD|EUR|GBP|CHF|JPY|CNY|INR|CAD|AUD|Rs\.?|kr)`;
const CURRENCY = String.raw`(?:(?:[A-Z]{0,3}\p{Sc}|${CODE})\s?)`;
/** A dash that follows a word or a number is a hyphen or a subtraction. */
const SIGN = String.raw`(?:(?<![\p{Script=Latin}\d)%-])|(?<=${CODE}))[-−–]${CURRENCY}?`;
/** Digits that follow a letter are part of a name (H2O, m^2), unless the letters are a currency's. */
const START = String.raw`(?:(?<![A-Za-z\d^]|\d\.)|(?<=${CODE}))`;
const SPACED = String.raw`\d{1,3}(?:[ \u00a0\u202f\u2009'’]\d{3}(?!\d))+(?:[.,]\d+)?`;
const DIGITS = String.raw`${SPACED}|\d+(?:[.,]\d+)*|(?<![.\p{L})])\.\d+`;
/** A third part makes it a date. */
const DENOMINATOR = String.raw`(?<!/\d+)/([1-9]\d*)(?![/\d]|[.,]\d)`;
/** The 1 of "1 1/2". */
const WHOLE = String.raw`(\d+) (?=\d\d?/[1-9]\d?(?![/\d]))`;
const NUMBER = new RegExp(
  String.raw`(${SIGN})?${START}(?:${WHOLE})?(${DIGITS})(?:([eE][-+]?\d+)|${DENOMINATOR})?`,
  "gu",
);

const GROUPED = {
  ",": /^[1-9]\d{0,2}(?:,\d{2,3})*,\d{3}(?:\.\d+)?$/,
  ".": /^[1-9]\d{0,2}(?:\.\d{3})+(?:,\d+)?$/,
};

/** Every number in a text, in order. `decimal` settles only what is ambiguous, such as "1,234". */
export function numbersIn(text: string, decimal: DecimalMark = "."): WrittenNumber[] {
  const found: WrittenNumber[] = [];
  const narrowed = text.replace(/[０-９．－]+/g, (wide) => wide.normalize("NFKC"));
  for (const [written, sign, whole = 0, digits = "", exponent = "", denominator = 1] of narrowed.matchAll(NUMBER)) {
    const plain = withoutSeparators(digits.replace(/[^\d.,]/g, ""), decimal);
    if (plain !== undefined) {
      const size = Number(whole) + Number(plain + exponent) / Number(denominator);
      found.push({ value: sign ? -size : size, text: written });
      continue;
    }
    // Not one number: a list such as 1,2,3, or a version.
    for (const part of digits.split(",")) if (!Number.isNaN(+part)) found.push({ value: +part, text: part });
  }
  return found;
}

function withoutSeparators(digits: string, decimal: DecimalMark): string | undefined {
  const ungrouped = (mark: DecimalMark) =>
    GROUPED[mark].test(digits) ? digits.replaceAll(mark, "").replace(",", ".") : undefined;
  const ordinary = /^(?:\d*[.,])?\d+$/.test(digits) ? digits.replace(",", ".") : undefined;
  return ungrouped(decimal === "." ? "," : ".") ?? ordinary ?? ungrouped(decimal);
}

/** The number that a text holds with nothing else but a currency sign, as a spreadsheet's cell might. */
export function soleNumber(text: string): number | undefined {
  if (/^-?\d+(?:\.\d+)?$/.test(text)) return Number(text);
  const [first, second] = numbersIn(text);
  return first && !second && /^[\s+\p{Sc}]*$/u.test(text.replace(first.text, "")) ? first.value : undefined;
}
