import { type Rule, rules } from "../../evaluation/check-options.ts";
import { fail, type Measurement } from "../../evaluation/measurement.ts";
import type { AnyTrial } from "../../evaluation/trial.ts";
import { preview } from "../../values/text.ts";
import { comparison, FAILED, type Ignored, PASS_FAIL, PASSED, type Where } from "./comparison.ts";
import { ALGEBRAIC_TERM, type DecimalMark, plainNotation } from "./number-notation.ts";
import { numbersIn, type WrittenNumber } from "./numbers.ts";
import { show } from "./show.ts";
import { textList, wrongKind } from "./text.ts";

type Numeric = string | number | bigint;

export interface NumericMatchOptions<T> extends Where<T, Numeric, Numeric | readonly Numeric[]> {
  /** The largest difference that passes. Default 0. */
  readonly tolerance?: number;
  /** The same, as a share of the expected number: 0.01 is 1%. The larger of the two tolerances applies. */
  readonly relativeTolerance?: number;
  /** Which number to read from a text that has several. Default: the output's boxed or last, and the only one in `expected`. */
  readonly pick?: "first" | "last";
  /** Settles whether "1,234" is above a thousand (".", the default) or below two (","). */
  readonly decimal?: DecimalMark;
}

const either = (a: string, b: string): Rule => [`"${a}" or "${b}"`, (value) => value === a || value === b];

/**
 * Passes when the number in the output equals `expected`, or any in a list. It reads signs, currencies, separators,
 * exponents, fractions and LaTeX, in any script's digits: "-$1,234.50", "1.234,50 €", "3 × 10^8", "\frac{3}{4}".
 * An output with no number fails, and so does one that ends in a date, a sum or the like.
 *
 * @example .evaluators({ total: numericMatch({ tolerance: 0.01 }) })
 */
export function numericMatch<T = AnyTrial>(
  options: NumericMatchOptions<T> = {},
): (trial: T) => Measurement<boolean> | Ignored {
  const { tolerance = 0, relativeTolerance = 0, pick, decimal } = { ...options };
  const isNear = (found: Read, answer: Read) => {
    const allowed = Math.max(tolerance, relativeTolerance * Math.abs(answer.value));
    const [a, b] = [found, answer].map(hugeInteger);
    if (a !== undefined && b !== undefined) return Math.abs(Number(a - b)) <= allowed;
    // Allows for binary rounding, so that 1.1 is within 0.1 of 1.
    const rounding = Number.isInteger(found.value) && Number.isInteger(answer.value) ? 0 : 2 * Number.EPSILON;
    return Math.abs(found.value - answer.value) <= allowed + rounding * (Math.abs(answer.value) + allowed);
  };
  return comparison(options, {
    name: "numericMatch",
    metrics: { "": PASS_FAIL },
    options: {
      tolerance: rules.amount,
      relativeTolerance: rules.amount,
      pick: either("first", "last"),
      decimal: either(".", ","),
    },
    readExpected(expected) {
      const items: readonly unknown[] = textList(expected) ?? [expected];
      const given = items.filter((item) => item !== null && !(typeof item === "string" && item.trim() === ""));
      return given.length > 0 ? given.map((item) => expectedNumber(item, pick, decimal)) : undefined;
    },
    compare(output, answers) {
      const isRight = (found: Read): boolean => answers.some((answer) => isNear(found, answer));
      const expected = answers.map(spelt).join(" or ");
      if (typeof output === "number" || typeof output === "bigint") {
        if (isRight(readNumber(output))) return PASSED;
        return options.output || options.expected ? fail(`Expected ${expected} and got ${output}.`) : FAILED;
      }
      if (typeof output !== "string" && output !== null) throw wrongKind("output", "a number or text", output);
      const found = picked(numbersIn(output ?? "", decimal), pick);
      return found && isRight(found) ? PASSED : fail(`Expected ${expected}${whatWasRead(found)}.`);
    },
  });
}

/** A number, and the text that it was read from if there was one. */
type Read = Pick<WrittenNumber, "value"> & Partial<WrittenNumber>;

const readNumber = (number: number | bigint): Read =>
  typeof number === "bigint" ? { value: Number(number), text: String(number) } : { value: number };

/** An integer that was written in full, and has more digits than a double keeps. */
function hugeInteger({ value, text = "" }: Read): bigint | undefined {
  if (!Number.isInteger(value) || Number.isSafeInteger(value)) return undefined;
  const digits = text.replace(/\D/g, "");
  return Number(digits) === Math.abs(value) ? BigInt(digits) * BigInt(Math.sign(value)) : undefined;
}

const spelt = (read: Read): string => String(hugeInteger(read) ?? read.value);

function picked(numbers: readonly WrittenNumber[], pick?: "first" | "last"): WrittenNumber | undefined {
  if (pick) return numbers.at(pick === "first" ? 0 : -1);
  return numbers.findLast(({ isBoxed }) => isBoxed) ?? numbers.at(-1);
}

function whatWasRead(found: WrittenNumber | undefined): string {
  if (!found) return ", and the output has no number";
  if (Number.isNaN(found.value)) return `, and ${show(found.text)} isn't a number by itself`;
  return ` and read ${spelt(found)} from ${show(found.text)}`;
}

function expectedNumber(expected: unknown, pick?: "first" | "last", decimal?: DecimalMark): Read {
  const isNumber = typeof expected === "number" || typeof expected === "bigint";
  const read = typeof expected === "string" ? statedNumber(expected, pick, decimal) : isNumber && readNumber(expected);
  if (read && Number.isFinite(read.value)) return read;
  throw new TypeError(
    `"expected" must be a number, or text with exactly one, and is ${preview(expected)}. ` +
      'To take the last of several, pass pick: "last". To compare a formula as text, use exactMatch().',
  );
}

/** A worked solution states its answer in a box, or on its last line. */
function statedNumber(text: string, pick?: "first" | "last", decimal?: DecimalMark): Read | undefined {
  const numbers = numbersIn(text, decimal);
  if (pick) return picked(numbers, pick);
  const box = text.lastIndexOf("\\boxed");
  const answerLine = box < 0 ? text.trim().split("\n").at(-1) : text.slice(box).split("\n")[0];
  const answer = numbers.length === 1 ? text : (answerLine ?? "");
  const [first, second] = numbersIn(answer, decimal);
  // What is left of LaTeX beside the number, such as \infty, is part of the answer.
  const hasMore = /\\[a-z]/.test(plainNotation(answer).replace(first?.text ?? "", ""));
  return second || hasMore || ALGEBRAIC_TERM.test(answer) ? undefined : first;
}
