// How numbers are spelt: in LaTeX, in any script and in any locale.
import { asciiDigits } from "../normalise.ts";

export type DecimalMark = "." | ",";

const CODE = String.raw`\b(?:USD|EUR|GBP|CHF|JPY|CNY|INR|CAD|AUD|Rs\.?|kr)`;
const CURRENCY = String.raw`(?:(?:[A-Z]{0,3}\p{Sc}|${CODE})\s?)`;
/** A dash that follows a word or a number is a hyphen or a subtraction. */
const SIGN = String.raw`(?:(?<![\p{Script=Latin}\d)}%-])|(?<=${CODE}))[-−–]${CURRENCY}?`;
/** Digits that follow a letter are part of a name (H2O, v1.5), unless the letters are a currency's. */
const NOT_IN_NAME = String.raw`(?:(?<![A-Za-z\d]|\d\.)|(?<=${CODE}))`;
const SPACED = String.raw`\d{1,3}(?:[ \u00a0\u202f\u2009'’_]\d{3}(?!\d))+(?:[.,]\d+)?`;
const DIGITS = String.raw`${SPACED}|\d+(?:[.,]\d+)*|(?<![.\p{L})])\.\d+`;
const FUNCTION = String.raw`\\(?:log|ln|exp|sin|cos|tan|binom)|\b(?:log|ln|exp|sin|cos|tan)(?=[(_])`;
const PAIR = String.raw`[([{]-?[\d.]+(?:, -?[\d.]+)+\\?[)\]}]`;

/** The words, in lower case, by the power of ten that they stand for. */
const SCALE_WORDS = {
  2: "hundred",
  3: "thousand tausend тыс тысяч тысячи тысяча",
  5: "lakh",
  6: "million millionen mio millón millones milhão milhões milione milioni miljoen млн миллион миллиона миллионов",
  7: "crore",
  9: "billion bn milliard milliarde milliarden mrd miliardo miliardi miljard bilhão bilhões млрд миллиард миллиарда миллиардов",
  12: "trillion",
};

/** Powers of ten, by word, letter or sign. */
export const SCALES: Readonly<Record<string, number>> = {
  ...Object.fromEntries(
    Object.entries(SCALE_WORDS).flatMap(([power, words]) => words.split(" ").map((word) => [word, Number(power)])),
  ),
  ...{ k: 3, m: 6, b: 9 },
  ...{ 百: 2, 千: 3, 万: 4, 萬: 4, 만: 4, 亿: 8, 億: 8, 억: 8, 兆: 12 },
};
const SCALE_WORD = String.raw`\s?(${Object.values(SCALE_WORDS).join(" ").replaceAll(" ", "|")})s?(?!\p{L})`;

/** Where a notation may start. A lone ^ or _ starts the index of a unit or a name, or a footnote: m^2, x_1. */
export const START = new RegExp(
  String.raw`(?<pair>${PAIR})|(?<box>\\boxed)|(?<index>\^ ?|(?<=[\p{L})}])_)|(?<sign>${SIGN})?(?=\\frac|[√π]|${FUNCTION}|${NOT_IN_NAME}(?:\d|(?<![.\p{L})])\.\d))`,
  "gu",
);

const sticky = (source: string, flags = ""): RegExp => new RegExp(source, `uy${flags}`);
export const TOKENS = {
  dateOrTime: sticky(String.raw`\d{4}-\d\d?-\d\d?|\d\d?-\d\d?-\d{4}|\d+(?::\d+)+`),
  otherBase: sticky(String.raw`0x[\dA-Fa-f]+|0b[01]+|\d+_(?:\{\d+\}|\d\d?(?!\d))`),
  mixed: sticky(String.raw`(\d+)(?: (?=\d\d?/[1-9]\d?(?![/\d]))| ?(?=\\frac))`),
  repeating: sticky(String.raw`(\d+\.(\d*))\\overline\{(\d+)\}`),
  digits: sticky(String.raw`(${DIGITS})([eE][-+−]?\d+)?`),
  fraction: sticky(String.raw`\\frac`),
  root: sticky(String.raw`√(?:\[(\d)\])? ?`),
  pi: sticky("π"),
  function: sticky(String.raw`(?:${FUNCTION})(?:_(?:\d+|\{\w+\}))? ?`),
  power: sticky(String.raw` ?\^ ?|\*\*(?=-?\d)`),
  minus: sticky("[-−–]"),
  space: sticky(" "),
  oneDigit: sticky(String.raw`\d`),
  timesTen: sticky(String.raw` ?[×x*·] ?(?=10(?: ?\^|\*\*))`),
  timesSymbol: sticky(" ?[×*·]? ?(?=[√π])"),
  over: sticky(" ?/ ?"),
  arithmetic: sticky(String.raw`[a-z]? ?[+×*·÷±−] ?| ?x ?|[a-z]? ?- ?(?=[√π]|\\frac)`),
  scaleWord: sticky(SCALE_WORD, "i"),
  beforeScaledTerm: sticky(String.raw` (?=\d{1,3}${SCALE_WORD})`, "i"),
  scaleLetter: sticky(String.raw`(k)\b|(?<=\p{Sc}[\d.,]+)(m| ?[KMB])\b`),
  // In 千克 and 千米 the 千 is "kilo", and 百分 is "per cent".
  scaleSign: sticky(" ?((?:[百千]?[万萬亿億兆만억])|千(?![克米瓦卡焦帕赫])|百(?![分帕]))"),
};

/** What makes the number after it a term of a formula: "x + 1", "x > 1", "√5 - 1", "±1". */
export const AFTER_OPERATOR =
  /(?:(?<![A-Za-z</])[abcknxyz] ?[+×/<>≤≥≠]|(?:(?<![A-Za-z])[xyzn]|[}π]) ?[-−]|\)[+×*/]\(?|±) ?$/;

/** A whole answer that is a multiple of a variable, or a factorial. In a sentence, "2x" and "5!" are 2 and 5. */
export const ALGEBRAIC_TERM = /^[\s$]*-?[\d.]+[abeinxyz!][\s$]*$/;

/** What comes before a value, and so before no citation or subtraction. */
const BEFORE_VALUE = String.raw`(?:[=:≈]|\b(?:is|are|be|equals))[ *]{0,4}`;
const SOURCE_WORD = "(?:[Ss]ources?|[Cc]itations?|[Dd]oc(?:ument)?s?|[Rr]ef(?:erence)?s?|[Pp]assages?|[Pp]ages?|pp?)";
const CITED = String.raw`\d{1,3}(?:[-–,;] ?\d{1,3}){0,20}`;

/** Numbers that only point to something: "[1]", "(source 2)", "【4:0†notes】", an address, or a name such as GPT-4. */
export const REFERENCE = new RegExp(
  [
    String.raw`\[(?<!(?:^|\n|[\\√[]|${BEFORE_VALUE})\[)${CITED}\]`,
    // A list of sources: "Sources: [1]", or a line such as "[1] Annual report".
    String.raw`\b${SOURCE_WORD}[:* ]{1,5}\[${CITED}\]|(?<=\n)\[${CITED}\]:? .+`,
    String.raw`[[(](?:[Ss]ee )?${SOURCE_WORD}[.:]? ?${CITED}[\])]`,
    "【[^【】†]{0,20}†[^【】]{0,200}】",
    String.raw`https?://[\w./%?=&#:~+-]+`,
    String.raw`(?<=[A-Z]{2})(?<!${CODE})-\d+(?:\.\d+)?`,
  ].join("|"),
  "gu",
);

/** A minus that is a word, or stands apart from its number. At the start of a line, "- 5" is an item of a list. */
const LOOSE_MINUS = new RegExp(
  [
    String.raw`[-−](?<=(?:[={(]|\\\[|(?<!\S)\$) ?.) (?=[\d√π]|\\frac)`,
    String.raw`^- (?=[√π]|\\frac)|^− (?=\d)`,
    String.raw`(?:[Mm]inus|[Nn]egative) (?=\d)(?<=(?:^|${BEFORE_VALUE})\w+ )`,
    String.raw`(?:[负負]|マイナス)(?=\d)`,
  ].join("|"),
  "gu",
);

/** One spelling for each sign, whether it was written in LaTeX, in HTML or in any script. */
export function plainNotation(text: string): string {
  return asciiDigits(text)
    .replace(/[\u200b-\u200f\u061c\u2060]|\\(?:left|right|displaystyle|!)|\^\{?\\circ\}?|\\(?=[$%])/g, "")
    .replace(/，(?!\d{3}(?!\d))/g, ", ")
    .replace(/[\uff01-\uff5e]+/g, (wide) => wide.normalize("NFKC"))
    .replace(/[⁻⁺]?[⁰¹²³⁴-⁹]+/g, (raised) => `^{${raised.normalize("NFKC")}}`)
    .replace(/[₀-₉]+/g, (lowered) => `_{${lowered.normalize("NFKC")}}`)
    .replace(/<sup>([^<]{1,20})<\/sup>/g, "^{$1}")
    .replace(/<sub>([^<]{1,20})<\/sub>/g, "_{$1}")
    .replace(/(?<!\d)(\d+)(?:分之|分の|분의 ?)(\d+)/g, "$2/$1")
    .replace(/[¼-¾⅐-⅞]/g, (fraction) => `\\frac{${fraction.normalize("NFKC").replace("⁄", "}{")}}`)
    .replace(/\\(?:text|math)[a-z]*\{([^{}]*)\}|\{([,.])\}/g, "$1$2")
    .replace(/\\[,;: ]|٬/g, " ")
    .replace(/\\(?:[dtcs]|nice)?frac ?/g, "\\frac")
    .replace(/\\(?:boxed|fbox) ?/g, "\\boxed")
    .replace(
      /\\(?:times|cdot|div|over|pm|pi|sqrt|[lgn]eq?)(?![a-z])|\bsqrt(?=\()|[٫⁄⋅]/g,
      (sign) => SIGNS[sign.replace("\\", "")] ?? sign,
    )
    .replace(LOOSE_MINUS, "-");
}

const SIGNS: Readonly<Record<string, string>> = {
  ...{ times: "×", cdot: "×", "⋅": "×", div: "÷", pm: "±", pi: "π", sqrt: "√", "٫": ".", "⁄": "/" },
  ...{ over: "/", le: "≤", leq: "≤", ge: "≥", geq: "≥", ne: "≠", neq: "≠" },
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
