import { rules } from "../../evaluation/check-options.ts";
import { fail, type Measurement } from "../../evaluation/measurement.ts";
import type { AnyTrial } from "../../evaluation/trial.ts";
import { count } from "../../values/text.ts";
import { normalise } from "../normalise.ts";
import { comparison, type Ignored, PASS_FAIL, PASSED, type Where } from "./comparison.ts";
import { showSome } from "./show.ts";
import { expectedTexts, MAX_PAIRS, outputText, type Text } from "./text.ts";

/**
 * Passes when the output's text contains `expected`, or every text in a list of them. A blank `expected` is
 * ignored, since any output would contain it.
 *
 * @example .evaluators({ apologises: contains({ expected: () => "sorry", ignoreCase: true }) })
 */
export function contains<T = AnyTrial>(
  options: Where<T, Text, Text | readonly Text[]> & { readonly ignoreCase?: boolean } = {},
): (trial: T) => Measurement<boolean> | Ignored {
  return comparison(options, {
    name: "contains",
    metrics: { "": PASS_FAIL },
    options: { ignoreCase: rules.flag },
    readExpected(expected) {
      const wanted = expectedTexts(expected)?.filter((part) => normalise(part).trim() !== "") ?? [];
      return wanted.length > 0 ? wanted : undefined;
    },
    compare(output, wanted) {
      const text = normalise(outputText(output, wanted[0]), options.ignoreCase);
      if (wanted.length * text.length > MAX_PAIRS)
        throw new RangeError(
          `contains() can't look for ${count(wanted.length, "text")} in ${count(text.length, "character")}: the limit is 10,000 in 1,000,000. Look for fewer, or use setOverlap().`,
        );
      const missing = wanted.filter((part) => !text.includes(normalise(part, options.ignoreCase)));
      return missing.length === 0 ? PASSED : fail(`The output doesn't contain ${showSome(missing)}.`);
    },
  });
}
