import { types } from "node:util";
import { RefusalError } from "../../evaluation/errors.ts";
import { fail, type Measurement } from "../../evaluation/measurement.ts";
import type { AnyTrial } from "../../evaluation/trial.ts";
import { clip } from "../../values/text.ts";
import { needsUnicodeMode } from "../needs-unicode-mode.ts";
import { comparison, type Ignored, PASS_FAIL, PASSED, type Where } from "./comparison.ts";
import { show } from "./show.ts";
import { expectedText, normalise, outputText, type Text } from "./text.ts";

type Pattern = RegExp | string;

/**
 * Passes when a regular expression matches somewhere in the output's text. With no `pattern`, each sample's
 * `expected` is the pattern. A blank one is ignored.
 *
 * @example .evaluators({ hasOrderId: matchesPattern({ pattern: /\bORD-\d{6}\b/ }) })
 */
export function matchesPattern<T = AnyTrial>(
  options: Pattern | (Where<T, Text, Pattern> & { readonly pattern?: Pattern }) = {},
): (trial: T) => Measurement<boolean> | Ignored {
  const given = isPattern(options) ? { pattern: options } : options;
  const fixed = isPattern(given?.pattern) ? readPattern(given.pattern) : undefined;
  if (fixed && given.expected) throw new RefusalError('matchesPattern() takes "pattern" or "expected", not both.');
  return comparison(given, {
    name: "matchesPattern",
    metrics: { "": PASS_FAIL },
    options: { pattern: ["a regular expression that isn't empty", () => fixed !== undefined] },
    fixed,
    readExpected: readPattern,
    compare(output, pattern) {
      const text = outputText(output);
      // `search`, unlike `test`, keeps no position between trials when the pattern has the g flag.
      if (text.search(pattern) >= 0 || normalise(text).search(pattern) >= 0) return PASSED;
      return fail(`${clip(String(pattern), 60)} doesn't match ${show(text)}.`);
    },
  });
}

function isPattern(value: unknown): value is Pattern {
  return typeof value === "string" || types.isRegExp(value);
}

function readPattern(value: unknown): RegExp | undefined {
  if (types.isRegExp(value)) return value;
  const source = expectedText(value);
  if (!source?.trim()) return undefined;
  return new RegExp(normalise(source), needsUnicodeMode(source) ? "u" : "");
}
