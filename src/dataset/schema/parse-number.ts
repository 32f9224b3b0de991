/** A text's value under each of two conventions. Undefined where it makes no sense under that one. */
export type Either<T> = readonly [T | undefined, T | undefined];

const WITH_POINT = /^(\d*|[1-9]\d{0,2}(?:(?:[,\s'’]\d{3})+|(?:,\d\d)+,\d{3}))(?:\.(\d*))?(?:e([-+]?\d+))?$/i;
const WITH_COMMA = /^(\d*|[1-9]\d{0,2}(?:[.\s'’]\d{3})+)(?:,(\d+))?(?:e([-+]?\d+))?$/i;
const SIGNED = /^(?:\((?<bracketed>.+)\)|(?<before>[-+]?)\s*(?<digits>[\d.,].*?)(?<after>-?))$/;
const MAX_NUMBER_LENGTH = 400;

/**
 * A number as spreadsheets show it, read with a decimal point and with a decimal comma. It comes back as JavaScript
 * spells it, so that a long integer keeps its digits: "1.234" gives "1.234" and "1234".
 */
export function parseNumber(text: string): Either<string> {
  if (/^-?\d+$/.test(text)) return [text, text];
  if (text.length > MAX_NUMBER_LENGTH || /[a-df-z]/i.test(text)) return [undefined, undefined];
  if (/^-?\d+\.(\d\d?|\d{4,})$/.test(text)) return [text, undefined];
  if (/^-?[1-9]\d{0,2}\.(?!000)\d{3}$/.test(text)) return [text, text.replace(".", "")];
  const plain = text
    .replace(/[\uff01-\uff5e]+/g, (wide) => wide.normalize("NFKC"))
    .replace(/[−–]/, "-")
    .replace(/(?<!\d\s*)\p{Sc}\s*|\s*\p{Sc}(?!\s*\d)/u, "")
    .trim();
  const shift = plain.endsWith("%") ? -2 : 0;
  const { bracketed, before, digits = bracketed, after } = SIGNED.exec(plain.replace(/\s*%$/, ""))?.groups ?? {};
  if (digits === undefined || (before && after)) return [undefined, undefined];
  const sign = bracketed || after || before === "-" ? "-" : "";
  return [spell(WITH_POINT.exec(digits), sign, shift), spell(WITH_COMMA.exec(digits), sign, shift)];
}

function spell(match: RegExpExecArray | null, sign: string, shift: number): string | undefined {
  const [, whole = "", fraction = "", exponent = "0"] = match ?? [];
  if (!whole && !fraction) return undefined;
  const power = Number(exponent) + shift;
  return `${sign}${whole.replace(/\D/g, "") || 0}${/[1-9]/.test(fraction) ? `.${fraction}` : ""}${power ? `e${power}` : ""}`;
}
