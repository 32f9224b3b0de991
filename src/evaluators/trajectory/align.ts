import { PlumblineError } from "../../evaluation/errors.ts";
import type { ToolCall } from "../../evaluation/transcript.ts";
import { count } from "../../values/text.ts";
import type { AlignedCall, Alignment } from "./alignment.ts";
import type { Verdicts } from "./argument-judge.ts";
import { assign } from "./assign.ts";
import { diagnose, type Finding } from "./diagnose.ts";
import { fits } from "./fit.ts";
import type { MatchProblem } from "./match-problem.ts";
import { show } from "./matchers.ts";
import type { CompiledCall, CompiledExpectation } from "./read-expectation.ts";

const MAX_PAIRS = 10_000_000;

/** Lines up the calls made with the calls expected. The score and its rationale are both read from the result. */
export function align(
  { required, banned, allowExtraCalls }: CompiledExpectation,
  calls: readonly ToolCall[],
  verdicts?: Verdicts,
): Alignment {
  if (required.length * calls.length > MAX_PAIRS)
    throw new PlumblineError(
      `trajectory() can't line up ${count(required.length, "expected call")} with ${count(calls.length, "call")}: ` +
        `the limit is ${count(MAX_PAIRS, "pair")}. Expect fewer calls.`,
      { code: "too-large" },
    );
  const fitting = (wanted: CompiledCall) => {
    const found: number[] = [];
    for (let call = 0; call < calls.length; call++)
      if (fits(wanted, calls[call] as ToolCall, verdicts)) found.push(call);
    return found;
  };
  const matchProblem = toMatchProblem(required, required.map(fitting), calls);
  const assignment = assign(matchProblem);
  const used: boolean[] = calls.map(() => false);
  for (const call of assignment) if (call !== undefined) used[call] = true;
  const unused = calls.map((_, call) => call).filter((call) => !used[call]);
  const findings = diagnose({ required, calls, verdicts, fits: matchProblem.fits, assignment, unused });
  return {
    expected: [
      ...required.map((wanted, index) => toAligned(wanted, findings[index] as Finding)),
      ...banned.map((ban) => toAligned(ban, banFinding(ban, fitting(ban), calls))),
    ],
    extra: allowExtraCalls ? [] : unused,
  };
}

function toMatchProblem(
  required: readonly CompiledCall[],
  fitting: MatchProblem["fits"],
  calls: readonly ToolCall[],
): MatchProblem {
  const groups: number[][] = [];
  const unordered: number[] = [];
  for (const [index, { group }] of required.entries()) {
    if (group === undefined) unordered.push(index);
    else if (groups[group]) groups[group].push(index);
    else groups[group] = [index];
  }
  const stepStarts: number[] = [];
  const stepOfCall = calls.map(({ step }, call) => {
    if (call === 0 || step !== calls[call - 1]?.step) stepStarts.push(call);
    return stepStarts.length - 1;
  });
  stepStarts.push(calls.length);
  return { fits: fitting, groups, unordered, stepStarts, stepOfCall };
}

function banFinding({ tool, checks }: CompiledCall, breaches: readonly number[], calls: readonly ToolCall[]): Finding {
  const [first] = breaches;
  if (first === undefined) return { status: "met", calls: breaches };
  const args = checks.length > 0 ? ` with ${show(calls[first]?.args)}` : "";
  const others = breaches.length > 1 ? `, and ${count(breaches.length - 1, "more time")}` : "";
  return {
    status: "banned",
    calls: breaches,
    problem: `Banned: ${tool} was called${args} (call ${first + 1}${others}).`,
  };
}

function toAligned({ list, group, tool, args }: CompiledCall, { status, calls, problem }: Finding): AlignedCall {
  const aligned: { -readonly [Key in keyof AlignedCall]: AlignedCall[Key] } = { list, tool, status, calls };
  if (group !== undefined) aligned.group = group;
  if (args) aligned.args = args;
  if (problem) aligned.problem = problem;
  return aligned;
}
