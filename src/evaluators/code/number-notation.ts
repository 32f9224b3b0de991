// How numbers are spelt: in LaTeX, in any script and in any locale.
import { asciiDigits } from "../normalise.ts";

export type DecimalMark = "." | ",";

const CODE = String.raw`\b(?:USD|EUR|GBP|CHF|JPY|CNY|INR|CAD|AUD|Rs\.?|kr)`;
const CURRENCY = String.raw`(?:(?:[A-Z]{0,3}\p{Sc}|${CODE})\s?)`;
/** A dash that follows a word or a number is a hyphen or a subtraction. */
const SIGN = String.raw`(?:(?<![\p{Script=Latin}\d)}%-])|(?<=${CODE}))[-−–]${CURRENCY}?`;
/** Digits that follow a letter are part of a name (H2O, v1.5), unless the letters are a currency's. */
const NOT_IN_NAME = String.raw`(?:(?<![A-Za-z\d]|\d\.)|(?<=${CODE}))`;
const SPACED = String.raw`\d{1,3}(?:[ \u00a0\u202f\u2009'’]\d{3}(?!\d))+(?:[.,]\d+)?`;
const DIGITS = String.raw`${SPACED}|\d+(?:[.,]\d+)*|(?<![.\p{L})])\.\d+`;
const FUNCTION = String.raw`\\(?:log|ln|exp|sin|cos|tan|binom)|\b(?:log|ln|exp|sin|cos|tan)(?=[(_])`;
const PAIR = String.raw`[([]-?[\d.]+(?:, -?[\d.]+)+[)\]]`;

/** Where a notation may start. A lone ^ or _ starts the index of a unit or a name: m^2, x_1. */
export const START = new RegExp(
  String.raw`(?<pair>${PAIR})|(?<box>\\boxed)|(?<index>(?<=[\p{L})}])[_^])|(?<sign>${SIGN})?(?=\\frac|[√π]|${FUNCTION}|${NOT_IN_NAME}(?:\d|(?<![.\p{L})])\.\d))`,
  "gu",
);

const sticky = (source: string): RegExp => new RegExp(source, "uy");
export const TOKENS = {
  dateOrTime: sticky(String.raw`\d{4}-\d\d?-\d\d?|\d\d?-\d\d?-\d{4}|\d+(?::\d+)+`),
  mixed: sticky(String.raw`(\d+)(?: (?=\d\d?/[1-9]\d?(?![/\d]))| ?(?=\\frac))`),
  repeating: sticky(String.raw`(\d+\.(\d*))\\overline\{(\d+)\}`),
  digits: sticky(String.raw`(${DIGITS})([eE][-+−]?\d+)?`),
  fraction: sticky(String.raw`\\frac`),
  root: sticky(String.raw`√(?:\[(\d)\])?`),
  pi: sticky("π"),
  function: sticky(String.raw`(?:${FUNCTION})(?:_(?:\d+|\{\w+\}))? ?`),
  power: sticky(String.raw`\^|\*\*(?=-?\d)`),
  minus: sticky("[-−–]"),
  oneDigit: sticky(String.raw` ?(\d)`),
  timesTen: sticky(String.raw` ?[×x*·] ?(?=10(?:\^|\*\*))`),
  timesSymbol: sticky(" ?[×*·]? ?(?=[√π])"),
  over: sticky(" ?/ ?"),
  arithmetic: sticky(String.raw`[a-z]? ?[+×*·÷±] ?|[a-z]? ?[-−] ?(?=[√π]|\\frac)`),
  scaleWord: sticky(String.raw`\s?(hundred|thousand|lakh|million|crore|billion|trillion)s?\b`),
  scaleLetter: sticky(String.raw`(k|bn)\b|(?<=\p{Sc}[\d.,]+)([KMB])\b`),
  // In 千克 and 千米 the 千 is "kilo", and 百分 is "per cent".
  scaleSign: sticky(" ?((?:[百千]?[万萬亿億兆만억])|千(?![克米瓦卡焦帕赫])|百(?![分帕]))"),
};

/** Powers of ten. */
export const SCALES: Readonly<Record<string, number>> = {
  ...{
    hundred: 2,
    thousand: 3,
    lakh: 5,
    million: 6,
    crore: 7,
    billion: 9,
    trillion: 12,
    k: 3,
    K: 3,
    M: 6,
    B: 9,
    bn: 9,
  },
  ...{ 百: 2, 千: 3, 万: 4, 萬: 4, 만: 4, 亿: 8, 億: 8, 억: 8, 兆: 12 },
};

/** What makes the number after it a term of a formula: "x + 1", "√5 - 1". */
export const AFTER_OPERATOR = /(?:(?<![A-Za-z])[abcknxyz] ?[+×/±]|(?:(?<![A-Za-z])[xyzn]|[}π]) ?[-−]|\)[+×*/]) ?$/;

/** One spelling for each sign, whether it was written in LaTeX or in any script. */
export function plainNotation(text: string): string {
  return asciiDigits(text)
    .replace(/[\u200b-\u200f\u061c\u2060]|\\(?:left|right|displaystyle|!)|\^\{?\\circ\}?|\\(?=[$%])/g, "")
    .replace(/，(?!\d{3}(?!\d))/g, ", ")
    .replace(/[\uff01-\uff5e]+/g, (wide) => wide.normalize("NFKC"))
    .replace(/[⁻⁺]?[⁰¹²³⁴-⁹]+/g, (raised) => `^{${raised.normalize("NFKC")}}`)
    .replace(/[¼-¾⅐-⅞]/g, (fraction) => `\\frac{${fraction.normalize("NFKC").replace("⁄", "}{")}}`)
    .replace(/\\(?:text|math)[a-z]*\{([^{}]*)\}|\{([,.])\}/g, "$1$2")
    .replace(/\\[,;: ]|٬/g, " ")
    .replace(/\\[dtc]frac/g, "\\frac")
    .replace(
      /\\(?:times|cdot|div|pm|pi|sqrt)(?![a-z])|\bsqrt(?=\()|[٫⁄⋅]/g,
      (sign) => SIGNS[sign.replace("\\", "")] ?? sign,
    );
}

const SIGNS: Readonly<Record<string, string>> = {
  ...{ times: "×", cdot: "×", "⋅": "×", div: "÷", pm: "±", pi: "π", sqrt: "√", "٫": ".", "⁄": "/" },
};

const GROUPED = {
  ",": /^[1-9]\d{0,2}(?:,\d{2,3})*,\d{3}(?:\.\d+)?$/,
  ".": /^[1-9]\d{0,2}(?:\.\d{3})+(?:,\d+)?$/,
};

/** Digits as JavaScript spells them. Undefined when the separators make no one number, as in 1,2,3. */
export function withoutSeparators(digits: string, decimal: DecimalMark): string | undefined {
  const ungrouped = (mark: DecimalMark) =>
    GROUPED[mark].test(digits) ? digits.replaceAll(mark, "").replace(",", ".") : undefined;
  const ordinary = /^(?:\d*[.,])?\d+$/.test(digits) ? digits.replace(",", ".") : undefined;
  return ungrouped(decimal === "." ? "," : ".") ?? ordinary ?? ungrouped(decimal);
}
