import { types } from "node:util";
import { RefusalError } from "../../evaluation/errors.ts";
import { fail, type Measurement } from "../../evaluation/measurement.ts";
import type { AnyTrial } from "../../evaluation/trial.ts";
import { clip } from "../../values/text.ts";
import { compilePattern, patternTest } from "../normalise.ts";
import { comparison, type Ignored, PASS_FAIL, PASSED, type Where } from "./comparison.ts";
import { show } from "./show.ts";
import { expectedTexts, outputText, type Text } from "./text.ts";

type Pattern = RegExp | string;

/**
 * Passes when a regular expression matches somewhere in the output's text. With no `pattern`, each sample's
 * `expected` is the pattern, or a list of which any may match. A blank one is ignored.
 *
 * @example .evaluators({ hasOrderId: matchesPattern({ pattern: /\bORD-\d{6}\b/ }) })
 */
export function matchesPattern<T = AnyTrial>(
  options: Pattern | (Where<T, Text, Pattern | readonly Pattern[]> & { readonly pattern?: Pattern }) = {},
): (trial: T) => Measurement<boolean> | Ignored {
  const given = isPattern(options) ? { pattern: options } : options;
  const fixed = isPattern(given?.pattern) ? readPatterns(given.pattern) : undefined;
  if (fixed && given.expected)
    throw new RefusalError('matchesPattern() takes "pattern" or "expected", not both.', { code: "bad-option" });
  return comparison(given, {
    name: "matchesPattern",
    metrics: { "": PASS_FAIL },
    options: { pattern: ["a regular expression that isn't empty", () => fixed !== undefined] },
    fixed,
    readExpected: readPatterns,
    compare(output, patterns) {
      const text = outputText(output);
      if (patterns.some((pattern) => patternTest(pattern)(text))) return PASSED;
      return fail(`${clip(patterns.join(" or "), 60)} doesn't match ${show(text)}.`);
    },
  });
}

function isPattern(value: unknown): value is Pattern {
  return typeof value === "string" || types.isRegExp(value);
}

function readPatterns(value: unknown): RegExp[] | undefined {
  const patterns = [value].flat().flatMap((item) => {
    if (types.isRegExp(item)) return item;
    return (expectedTexts(item) ?? []).filter((source) => source.trim()).map((source) => compilePattern(source));
  });
  return patterns.length > 0 ? patterns : undefined;
}
