import type { ToolCall } from "../../evaluation/transcript.ts";
import { member } from "../../values/path.ts";
import { clip } from "../../values/text.ts";
import { showBoth, tellApart } from "../code/show.ts";
import type { Verdicts } from "./argument-judge.ts";
import { MATCHERS, sameJson, show } from "./matchers.ts";
import type { Check, CompiledCall } from "./read-expectation.ts";

/** A `naturalLanguage` check holds until a verdict says otherwise. */
function holds(check: Check, call: ToolCall, verdicts: Verdicts | undefined): boolean {
  const value = check.read(call.args);
  return value !== undefined && check.test(value) && verdicts?.get(check)?.get(call)?.value !== false;
}

/** A call whose arguments aren't JSON can't have run, so it meets nothing. The attempt still breaks a ban on its tool. */
export function fits(wanted: CompiledCall, call: ToolCall, verdicts?: Verdicts): boolean {
  if (call.name !== wanted.tool) return false;
  if (call.invalidArgs !== undefined && wanted.list !== "disallowed") return false;
  for (const check of wanted.checks) if (!holds(check, call, verdicts)) return false;
  return true;
}

/** How many matchers a call of the right tool fails. */
export function distance(wanted: CompiledCall, call: ToolCall, verdicts: Verdicts | undefined): number {
  let failed = 0;
  for (const check of wanted.checks) if (!holds(check, call, verdicts)) failed++;
  return failed;
}

/** Which arguments differ, and how. */
export function differences(wanted: CompiledCall, call: ToolCall, verdicts: Verdicts | undefined): string {
  if (call.invalidArgs !== undefined) return `its arguments aren't valid JSON: ${show(call.invalidArgs)}`;
  return wanted.checks
    .filter((check) => !holds(check, call, verdicts))
    .map((check) => {
      const { path, matcher, operand } = check;
      const value = check.read(call.args);
      if (matcher === "exact") return firstDifference(path.join("."), value, operand);
      const verdict = verdicts?.get(check)?.get(call);
      const why = verdict ? ` (${clip(verdict.rationale, 200)})` : "";
      const options = matcher === "oneOf" ? (operand as unknown[]) : [];
      const note = options.map((option) => tellApart([String(value)], [String(option)])).find(Boolean) ?? "";
      const wants = MATCHERS[matcher].wants(operand as never);
      return `${path.join(".")} was ${show(value)}, expected ${wants}${why}${note && ` (${note.slice(1, -1)})`}`;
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
  return `${path} was ${showBoth(value, expected, show).join(", expected ")}`;
}
