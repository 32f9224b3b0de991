import { checkOptions, type Rule, rules } from "../../evaluation/check-options.ts";
import { RefusalError } from "../../evaluation/errors.ts";
import { isPlainObject, type JsonObject } from "../../values/json.ts";
import { member } from "../../values/path.ts";
import { count, preview, suggest } from "../../values/text.ts";
import type { ExpectedCall, Matchers, TrajectoryExpectation } from "./expectation.ts";
import { MATCHERS } from "./matchers.ts";
import { resemblesMatcher } from "./resembles-matcher.ts";

/** One matcher on one argument. */
export interface Check {
  readonly path: readonly string[];
  /** The argument's value, or undefined when the call doesn't have it. */
  readonly read: (args: unknown) => unknown;
  readonly matcher: keyof Matchers;
  readonly operand: unknown;
  readonly test: (value: unknown) => boolean;
}

/** An expected or banned call, ready to be tested. */
export interface CompiledCall {
  /** Where it was written: "trajectory.ordered[1].anyOrder[0]". */
  readonly place: string;
  readonly list: "ordered" | "unordered" | "disallowed";
  /** Its position in "ordered". */
  readonly group?: number;
  readonly tool: string;
  readonly args: JsonObject | undefined;
  readonly checks: readonly Check[];
}

export interface CompiledExpectation {
  /** The ordered calls, then the unordered ones. */
  readonly required: readonly CompiledCall[];
  readonly banned: readonly CompiledCall[];
  readonly allowExtraCalls: boolean;
}

const MAX_EXPECTED_CALLS = 2000;
const LIST: Rule = ['an array of calls, such as [{ "tool": "search" }]', Array.isArray];
const EXPECTATION_KEYS = { ordered: LIST, unordered: LIST, disallowed: LIST, allowExtraCalls: rules.flag };
const GROUP_KEYS: Record<string, Rule> = {
  anyOrder: ["an array of one or more calls", (calls) => Array.isArray(calls) && calls.length > 0],
};
const CALL_KEYS = { tool: rules.text, args: rules.record };

/** Throws a RefusalError that names the place of the first mistake. */
export function readExpectation(expectation: unknown): CompiledExpectation {
  checkOptions("trajectory", expectation, EXPECTATION_KEYS);
  const {
    ordered = [],
    unordered = [],
    disallowed = [],
    allowExtraCalls = true,
  } = expectation as TrajectoryExpectation;
  const required: CompiledCall[] = [];
  for (const [group, entry] of ordered.entries()) {
    const place = `trajectory.ordered[${group}]`;
    if (member(entry, "anyOrder") === undefined) required.push(readCall(entry, place, "ordered", group));
    else {
      checkOptions(place, entry, GROUP_KEYS);
      for (const [index, call] of (entry as { anyOrder: unknown[] }).anyOrder.entries())
        required.push(readCall(call, `${place}.anyOrder[${index}]`, "ordered", group));
    }
  }
  for (const [index, call] of unordered.entries())
    required.push(readCall(call, `trajectory.unordered[${index}]`, "unordered"));
  if (required.length > MAX_EXPECTED_CALLS)
    throw new RefusalError(
      `trajectory expects ${count(required.length, "call")}, and the limit is ${count(MAX_EXPECTED_CALLS, "call")}.`,
      { code: "bad-trajectory" },
    );
  const banned = Array.from(disallowed, (call, index) =>
    readCall(call, `trajectory.disallowed[${index}]`, "disallowed"),
  );
  return { required, banned, allowExtraCalls };
}

function readCall(call: unknown, place: string, list: CompiledCall["list"], group?: number): CompiledCall {
  if (typeof call === "string")
    throw new RefusalError(`${place} must be an object: { "tool": ${JSON.stringify(call)} }.`, {
      code: "bad-trajectory",
    });
  checkOptions(place, call, CALL_KEYS, ["tool"]);
  const { tool, args } = call as ExpectedCall;
  const checks: Check[] = [];
  for (const name in args) readArgument(args[name], [name], place, checks);
  return { place, list, group, tool, args: args as JsonObject | undefined, checks };
}

const isMatcher = (name: string): name is keyof Matchers => Object.hasOwn(MATCHERS, name);

/** `{ min: 1 }` could be a field or a mistaken matcher, but in `{ min: { exact: 1 } }` the matcher is further in. */
function isField(name: string, operand: unknown): boolean {
  return !resemblesMatcher(name) || (name !== "not" && isPlainObject(operand) && Object.keys(operand).some(isMatcher));
}

function readArgument(written: unknown, path: readonly string[], place: string, checks: Check[]): void {
  const refuse = (problem: string) =>
    new RefusalError(`${place}.args.${path.join(".")} ${problem}`, { code: "bad-trajectory" });
  if (Array.isArray(written))
    throw refuse(
      'is an array. Write { "exact": [...] } for that very array, or { "oneOf": [...] } for any of its items.',
    );
  const matchers = isPlainObject(written) ? written : { exact: written };
  const names = Object.keys(matchers);
  if (names.length === 0)
    throw refuse('is empty. Write { "keyOnly": true } for any value, or { "exact": {} } for an empty object.');
  const nested = !names.some(isMatcher);
  for (const name of names) {
    const operand = matchers[name];
    if (nested && isField(name, operand)) readArgument(operand, [...path, name], place, checks);
    else if (isMatcher(name)) checks.push(toCheck(path, name, operand, refuse));
    else
      throw refuse(
        `has an unknown matcher "${name}". ${suggest(name, Object.keys(MATCHERS))} ` +
          `If "${name}" is a field of the argument, name it "${[...path, name].join(".")}".`,
      );
  }
}

function toCheck(
  path: readonly string[],
  matcher: keyof Matchers,
  operand: unknown,
  refuse: (why: string) => Error,
): Check {
  const { takes, test } = MATCHERS[matcher];
  if (!takes[1](operand)) throw refuse(`has a bad "${matcher}": it must be ${takes[0]}, and is ${preview(operand)}.`);
  try {
    return { path, read: readerOf(path), matcher, operand, test: test(operand as never) };
  } catch (error) {
    throw refuse(`has a bad "${matcher}": ${(error as Error).message}.`);
  }
}

/** A name with dots is a path, unless the call has an argument of that very name. */
function readerOf(path: readonly string[]): Check["read"] {
  const readers = path.map((name): Check["read"] => {
    if (!name.includes(".")) return (value) => member(value, name);
    const keys = name.split(".");
    return (value) => (member(value, name) === undefined ? keys.reduce(member, value) : member(value, name));
  });
  return readers.reduce((outer, inner) => (args) => inner(outer(args)));
}
