import type { ToolCall } from "../../evaluation/transcript.ts";
import { member } from "../../values/path.ts";
import { clip } from "../../values/text.ts";
import { sharedStart } from "../code/text.ts";
import { MATCHERS, sameJson, show } from "./matchers.ts";
import type { Opinions } from "./opinions.ts";
import type { Check, Wanted } from "./read-expectation.ts";

/** A `naturalLanguage` check holds until an opinion says otherwise. */
function holds(check: Check, call: ToolCall, opinions: Opinions | undefined): boolean {
  const value = check.read(call.args);
  return value !== undefined && check.test(value) && opinions?.get(check)?.get(call)?.value !== false;
}

/** A call whose arguments aren't JSON can't have run, so it meets nothing. The attempt still breaks a ban on its tool. */
export function fits(wanted: Wanted, call: ToolCall, opinions?: Opinions): boolean {
  if (call.name !== wanted.tool) return false;
  if (call.invalidArgs !== undefined && wanted.list !== "disallowed") return false;
  for (const check of wanted.checks) if (!holds(check, call, opinions)) return false;
  return true;
}

/** How many matchers a call of the right tool fails. */
export function distance(wanted: Wanted, call: ToolCall, opinions: Opinions | undefined): number {
  let failed = 0;
  for (const check of wanted.checks) if (!holds(check, call, opinions)) failed++;
  return failed;
}

/** Which arguments differ, and how. */
export function differences(wanted: Wanted, call: ToolCall, opinions: Opinions | undefined): string {
  if (call.invalidArgs !== undefined) return `its arguments aren't valid JSON: ${show(call.invalidArgs)}`;
  return wanted.checks
    .filter((check) => !holds(check, call, opinions))
    .map((check) => {
      const { path, matcher, operand } = check;
      const value = check.read(call.args);
      if (matcher === "exact") return firstDifference(path.join("."), value, operand);
      const opinion = opinions?.get(check)?.get(call);
      const why = opinion ? ` (${clip(opinion.rationale, 200)})` : "";
      return `${path.join(".")} was ${show(value)}, expected ${MATCHERS[matcher].wants(operand as never)}${why}`;
    })
    .join("; ");
}

/** Two large values can look alike when cut short, so this goes down to the field, or the stretch of text, that differs. */
function firstDifference(path: string, value: unknown, expected: unknown): string {
  if (value instanceof Object && expected instanceof Object && Array.isArray(value) === Array.isArray(expected)) {
    const keys = [...Object.keys(expected), ...Object.keys(value)];
    const key = keys.find((name) => !sameJson(member(value, name), member(expected, name))) as string;
    return firstDifference(`${path}.${key}`, member(value, key), member(expected, key));
  }
  if (typeof value === "string" && typeof expected === "string" && show(value) === show(expected)) {
    const from = Math.max(0, sharedStart(value, expected) - 20);
    return `${path} was ${show(`…${value.slice(from)}`)}, expected ${show(`…${expected.slice(from)}`)}`;
  }
  return `${path} was ${show(value)}, expected ${show(expected)}`;
}
