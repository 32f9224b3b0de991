import { parseListOrObject } from "../../dataset/formats/parse-json.ts";
import { rules } from "../../evaluation/check-options.ts";
import { fail, type Measurement } from "../../evaluation/measurement.ts";
import type { AnyTrial } from "../../evaluation/trial.ts";
import { comparison, FAILED, type Ignored, PASS_FAIL, PASSED, type Where } from "./comparison.ts";
import { differenceText, differPlainly, firstDifference } from "./difference.ts";
import { expectedLike, outputLike } from "./read-as.ts";
import { show, showSome, tellApart } from "./show.ts";
import { type Text, textList } from "./text.ts";

/**
 * Passes when the output deeply equals `expected`. Text is Unicode-normalised and isn't trimmed. Text is read as a
 * number, a boolean or JSON when the other side is one, so `4` equals "4". Null is a value like any other.
 * When the output is one value and `expected` is a list, any of its items passes.
 *
 * @example .evaluators({ city: exactMatch({ output: ({ output }) => output.city, ignoreCase: true }) })
 */
export function exactMatch<T = AnyTrial>(
  options: Where<T> & { readonly ignoreCase?: boolean } = {},
): (trial: T) => Measurement<boolean> | Ignored {
  const isPicked = Boolean(options?.output || options?.expected);
  return comparison(options, {
    name: "exactMatch",
    metrics: { "": PASS_FAIL },
    options: { ignoreCase: rules.flag },
    readExpected: (expected) => expected,
    compare(output, expected) {
      if (output === expected) return PASSED;
      const answers = isOneValue(output) ? textList(expected) : undefined;
      if (answers?.length) return matchAny(output, answers, options.ignoreCase);
      if (!isPicked && !options.ignoreCase && differPlainly(output, expected)) return FAILED;
      const found = firstDifference(outputLike(expected, output), expectedLike(output, expected), options.ignoreCase);
      return found ? fail(differenceText(found)) : PASSED;
    },
  });
}

/** Text that holds a list is compared with the whole of `expected`. */
const isOneValue = (output: unknown): boolean =>
  typeof output === "string" ? !Array.isArray(parseListOrObject(output)) : typeof output !== "object";

function matchAny(output: unknown, answers: readonly Text[], ignoreCase?: boolean): Measurement<boolean> {
  if (answers.some((answer) => !firstDifference(outputLike(answer, output), answer, ignoreCase))) return PASSED;
  const note = answers.map((answer) => tellApart([String(answer)], [String(output)])).find(Boolean) ?? "";
  return fail(`Expected one of ${showSome(answers)} and got ${show(output)}.${note}`);
}
