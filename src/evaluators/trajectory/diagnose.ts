import type { ToolCall } from "../../evaluation/transcript.ts";
import type { AlignedCall } from "./alignment.ts";
import type { Verdicts } from "./argument-judge.ts";
import type { Assignment } from "./assign.ts";
import { differences, distance } from "./fit.ts";
import type { MatchProblem } from "./match-problem.ts";
import { show } from "./matchers.ts";
import type { CompiledCall } from "./read-expectation.ts";

export type Finding = Pick<AlignedCall, "status" | "calls" | "problem">;

interface Outcome {
  readonly required: readonly CompiledCall[];
  readonly calls: readonly ToolCall[];
  readonly verdicts: Verdicts | undefined;
  readonly fits: MatchProblem["fits"];
  readonly assignment: Assignment;
  /** The calls that meet no expectation. */
  readonly unused: readonly number[];
}

/** By expectation, whether it was met and why not. An unused call explains at most one miss: the one it is nearest to. */
export function diagnose(outcome: Outcome): Finding[] {
  const { required, assignment } = outcome;
  const findings: Finding[] = [];
  const misses: Miss[] = [];
  for (const [index, wanted] of required.entries()) {
    const call = assignment[index];
    if (call === undefined) misses.push(toMiss(index, wanted, outcome));
    else findings[index] = { status: "met", calls: [call] };
  }
  const blamed = new Set<number>();
  for (const miss of misses.sort((a, b) => a.least - b.least)) {
    const call = nearest(miss, blamed);
    if (call !== undefined) blamed.add(call);
    findings[miss.index] = call === undefined ? missing(miss.index, outcome) : nearMiss(miss.index, call, outcome);
  }
  return findings;
}

/** An expectation that wasn't met, and how far each unused call of its tool is from it. */
interface Miss {
  readonly index: number;
  readonly candidates: readonly number[];
  readonly distances: readonly number[];
  readonly least: number;
}

function toMiss(index: number, wanted: CompiledCall, { calls, unused, verdicts }: Outcome): Miss {
  const candidates = unused.filter((call) => calls[call]?.name === wanted.tool);
  const distances = candidates.map((call) => distance(wanted, calls[call] as ToolCall, verdicts));
  return { index, candidates, distances, least: distances.reduce((a, b) => Math.min(a, b), Number.MAX_VALUE) };
}

function nearest({ candidates, distances }: Miss, blamed: ReadonlySet<number>): number | undefined {
  let found: number | undefined;
  let least = Number.POSITIVE_INFINITY;
  for (let at = 0; at < candidates.length; at++) {
    if ((distances[at] as number) >= least || blamed.has(candidates[at] as number)) continue;
    found = candidates[at];
    least = distances[at] as number;
  }
  return found;
}

function nearMiss(index: number, call: number, outcome: Outcome): Finding {
  const wanted = outcome.required[index] as CompiledCall;
  const which = `${wanted.tool} (call ${call + 1})`;
  if (outcome.fits[index]?.includes(call))
    return {
      status: "outOfOrder",
      calls: [call],
      problem: `Out of order: ${which} ${misplacement(wanted, call, outcome)}.`,
    };
  const how = differences(wanted, outcome.calls[call] as ToolCall, outcome.verdicts);
  return { status: "wrongArguments", calls: [call], problem: `Wrong arguments: ${which}: ${how}.` };
}

/** A call that fits and is unused must clash with a met expectation, or the assignment would have taken it. */
function misplacement({ group = 0 }: CompiledCall, call: number, { required, calls, assignment }: Outcome): string {
  const stepOf = (index: number) => (calls[index] as ToolCall).step;
  const clashes = (side: number) => (other: CompiledCall, index: number) => {
    const met = assignment[index];
    return met !== undefined && side * ((other.group ?? group) - group) > 0 && side * (stepOf(met) - stepOf(call)) < 0;
  };
  const earlier = required.findLastIndex(clashes(-1));
  const other = earlier >= 0 ? earlier : required.findIndex(clashes(1));
  return `should come ${earlier >= 0 ? "after" : "before"} ${required[other]?.tool} (call ${(assignment[other] as number) + 1})`;
}

function missing(index: number, { required, calls, fits }: Outcome): Finding {
  const { tool, args, checks } = required[index] as CompiledCall;
  const rival = fits[index]?.[0];
  const what = checks.length > 0 ? `${tool} with ${show(args)}` : tool;
  const why =
    rival !== undefined
      ? `was expected once more: each call that fits, such as call ${rival + 1}, counts towards another expectation`
      : `was ${calls.some(({ name }) => name === tool) ? "not" : "never"} called`;
  return { status: "missing", calls: [], problem: `Missing: ${what} ${why}.` };
}
