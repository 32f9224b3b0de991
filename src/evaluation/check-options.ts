import { isPlainObject } from "../values/json.ts";
import { preview, suggest } from "../values/text.ts";
import { RefusalError } from "./errors.ts";

/** What an option must be: in words, and as a test. */
export type Rule = readonly [expected: string, accepts: (value: unknown) => boolean];

const isNumber = (value: unknown): value is number => Number.isFinite(value);

export const rules = {
  anything: ["anything", () => true],
  text: ["text that isn't empty", (value) => typeof value === "string" && value.trim() !== ""],
  texts: ["an array of strings", (value) => Array.isArray(value) && value.every((item) => typeof item === "string")],
  flag: ["true or false", (value) => typeof value === "boolean"],
  function: ["a function", (value) => typeof value === "function"],
  record: ["an object", isPlainObject],
  signal: ["an AbortSignal", (value) => "aborted" in Object(value)],
  count: ["a whole number, 1 or more", (value) => Number.isSafeInteger(value) && (value as number) >= 1],
  amount: ["a number, 0 or more", (value) => isNumber(value) && value >= 0],
  share: ["a share from 0 to 1", (value) => isNumber(value) && value >= 0 && value <= 1],
  milliseconds: [
    "a number of milliseconds, from 1 to 2,147,483,647",
    (value) => isNumber(value) && value >= 1 && value < 2 ** 31,
  ],
} as const satisfies Record<string, Rule>;

/** Refuses unknown, missing and ill-typed options, which the compiler can't do for JavaScript or an unchecked file. */
export function checkOptions(
  who: string,
  options: unknown,
  known: Readonly<Record<string, Rule>>,
  required: readonly string[] = [],
): void {
  if (!isPlainObject(options))
    throw new RefusalError(`${who} takes an object of options, and was given ${preview(options)}.`, {
      code: "bad-option",
    });
  for (const [name, value] of Object.entries(options)) {
    if (!Object.hasOwn(known, name))
      throw new RefusalError(`${who} has no option "${name}". ${suggest(name, Object.keys(known))}`, {
        code: "bad-option",
      });
    const [expected, accepts] = known[name] as Rule;
    if (value !== undefined && !accepts(value))
      throw new RefusalError(`${who}: "${name}" must be ${expected}, and is ${preview(value)}.`, {
        code: "bad-option",
      });
  }
  const missing = required.find((name) => options[name] === undefined);
  if (missing) throw new RefusalError(`${who} needs "${missing}": ${known[missing]?.[0]}.`, { code: "bad-option" });
}
