import { checkOptions, type Rule, rules } from "../../evaluation/check-options.ts";
import { RefusalError } from "../../evaluation/errors.ts";
import { isPlainObject } from "../../values/json.ts";

const PLACEHOLDER = /\{\{\s*[\p{L}_$][^{}\n]{0,80}\}\}/u;

/** Checks text that a user writes for a judge to read. A judge given a raw template tends to pass everything. */
export function checkWording(what: string, text: unknown): asserts text is string {
  if (!rules.text[1](text)) throw new RefusalError(`${what} must be ${rules.text[0]}.`, { code: "bad-option" });
  const [placeholder] = PLACEHOLDER.exec(text as string) ?? [];
  if (placeholder) {
    throw new RefusalError(
      `${what} holds the placeholder ${placeholder}, which nothing fills. ` +
        'Pass text that differs by sample through "reference": (trial) => ({ Label: … }).',
      { code: "bad-option" },
    );
  }
}

export const dimensionsRule: Rule = [
  "an object with at least one dimension by name",
  (value) => isPlainObject(value) && Object.keys(value).length > 0,
];

/** Checks one entry of `dimensions`, and returns how to name it in a message. */
export function checkDimension(
  who: string,
  name: string,
  dimension: unknown,
  extra: Record<string, Rule> = {},
): string {
  const where = `${who}: the dimension "${name}"`;
  if (name.trim() === "" || name.includes(".") || name === "__proto__")
    throw new RefusalError(`${where} needs another name: a metric's name can't be empty or hold a dot.`, {
      code: "bad-option",
    });
  checkOptions(where, dimension, { description: rules.text, ...extra }, Object.keys(extra));
  const { description } = dimension as { description?: string };
  if (description !== undefined) checkWording(where, description);
  return where;
}
