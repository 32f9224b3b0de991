import type { StandardSchemaV1 } from "@standard-schema/spec";
import { isStandardSchema, pathOf, schemaRule } from "../../dataset/standard-schema.ts";
import { checkOptions, rules } from "../../evaluation/check-options.ts";
import { declareEvaluator } from "../../evaluation/declaration.ts";
import { fail, type Measurement } from "../../evaluation/measurement.ts";
import type { AnyTrial } from "../../evaluation/trial.ts";
import { isPromiseLike } from "../../values/json.ts";
import { pathText } from "../../values/path.ts";
import { clip } from "../../values/text.ts";
import { tryParseJson } from "../../values/try-parse-json.ts";
import { outputOf, PASS_FAIL, PASSED, type Where } from "./comparison.ts";

export interface MatchesSchemaOptions<T> extends Pick<Where<T>, "output"> {
  /** Any Standard Schema: zod, valibot, arktype. */
  readonly schema: StandardSchemaV1;
}

type Verdict = Measurement<boolean> | Promise<Measurement<boolean>>;

/**
 * Passes when the output satisfies a schema. Text passes if it does so as it is, or when read as JSON.
 * It is synchronous unless the schema isn't.
 *
 * @example .evaluators({ wellFormed: matchesSchema({ schema: z.object({ title: z.string() }) }) })
 */
export function matchesSchema<T = AnyTrial>(
  options: StandardSchemaV1 | MatchesSchemaOptions<T>,
): (trial: T) => Verdict {
  const given = isStandardSchema(options) ? { schema: options } : options;
  checkOptions("matchesSchema()", given, { schema: schemaRule, output: rules.function }, ["schema"]);
  const validate = (value: unknown, otherwise: (problem: string) => Verdict): Verdict => {
    const judge = ({ issues }: StandardSchemaV1.Result<unknown>) => (issues ? otherwise(issuesText(issues)) : PASSED);
    const result = given.schema["~standard"].validate(value);
    return isPromiseLike(result) ? result.then(judge) : judge(result);
  };
  const evaluate = (trial: T): Verdict => {
    const output = outputOf(trial, given);
    if (typeof output !== "string") return validate(output, fail);
    const parsed = tryParseJson(output);
    if (parsed === undefined) return validate(output, (problem) => fail(`Not JSON, and as text: ${problem}`));
    return validate(parsed, (problem) => validate(output, () => fail(problem)));
  };
  return declareEvaluator(evaluate, {
    metrics: { "": PASS_FAIL },
    recipe: ["matchesSchema", { output: given.output }],
  });
}

function issuesText(issues: readonly StandardSchemaV1.Issue[]): string {
  const shown = Array.from(issues.slice(0, 3), (issue) => {
    const place = pathText(pathOf(issue));
    return clip(place === "" ? issue.message : `${place}: ${issue.message}`, 160);
  });
  return `${shown.join("; ")}${issues.length > 3 ? `; and ${issues.length - 3} more` : ""}`;
}
