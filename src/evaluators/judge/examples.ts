import { checkOptions, type Rule, rules } from "../../evaluation/check-options.ts";
import { RefusalError } from "../../evaluation/errors.ts";
import type { FileRef } from "../../values/file-ref.ts";
import { preview } from "../../values/text.ts";
import { SOLE } from "./answer-form.ts";
import { renderMaterial } from "./render-material.ts";
import type { Grading } from "./scale.ts";

/** A number, a level's name, or true and false for pass and fail. */
export type ExampleScore = number | string | boolean;

/** An output with the score that it deserves. */
export interface Example<Score = ExampleScore, Rationale = string> {
  readonly input?: unknown;
  /** As the judge reads it: what `target` would return. */
  readonly output: unknown;
  readonly reference?: unknown;
  readonly score: Score;
  readonly rationale?: Rationale;
}

/** An example of `judge`, with a score, or of `classify`, with a category. */
export interface AnyExample extends Partial<Example<unknown, string | Partial<Record<string, string>>>> {
  readonly output: unknown;
  readonly category?: string;
}

export const examplesRule: Rule = ["an array of { input, output, score, rationale }", Array.isArray];

type Gradings = readonly (readonly [key: string, grading: Grading])[];

/** Checks a scored example and writes it out for the model. Its files are added to `files`. */
export function renderExample(
  where: string,
  example: AnyExample,
  name: "score" | "category",
  gradings: Gradings,
  files: FileRef[],
): string {
  const { anything } = rules;
  const known = { input: anything, output: anything, reference: anything, [name]: anything, rationale: anything };
  checkOptions(where, example, known, ["output", name]);
  const { [name]: score, rationale } = example;
  const keys = gradings.map(([key]) => key);
  const sole = keys[0] === SOLE;
  if (!sole) checkOptions(`${where}: "score"`, score, Object.fromEntries(keys.map((key) => [key, anything])), keys);
  if (sole || typeof rationale === "string") checkOptions(where, { rationale }, { rationale: rules.text });
  else checkOptions(`${where}: "rationale"`, rationale ?? {}, Object.fromEntries(keys.map((key) => [key, rules.text])));

  const verdicts = gradings.map(([key, { field, written }]) => {
    const given: unknown = sole ? score : Object(score)[key];
    const value = field.read(given);
    const about = sole ? "" : ` for ${key}`;
    if (value === undefined)
      throw new RefusalError(`${where} has the ${name} ${preview(given)}${about}, which is not ${field.expected}.`, {
        code: "bad-option",
      });
    const why = typeof rationale === "object" ? rationale?.[key] : undefined;
    return `${why ? `Rationale${about}: ${why}\n` : ""}${name === "score" ? "Score" : "Category"}${about}: ${written(value)}`;
  });
  const reasons = typeof rationale === "string" ? [`Rationale: ${rationale}`] : [];
  return [renderMaterial(example, { output: example.output }, files), ...reasons, ...verdicts].join("\n");
}
