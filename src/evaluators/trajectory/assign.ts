import { PlumblineError } from "../../evaluation/errors.ts";
import { count } from "../../values/text.ts";
import { callsInStep, countBelow, fitsWithin, type MatchProblem } from "./match-problem.ts";
import { Matching } from "./matching.ts";
import { OrderTable } from "./order-table.ts";

/** By expectation, the call that meets it. */
export type Assignment = readonly (number | undefined)[];

/** Well under a second of searching. */
const MAX_SEARCH_WORK = 50_000_000;

/**
 * Meets as many expectations as can be met, each with a call of its own.
 *
 * Once each group has a window of steps, that is a plain matching. The order table proposes windows, and nearly
 * always they reach a ceiling that proves them best. Otherwise other windows are searched.
 */
export function assign(problem: MatchProblem): Assignment {
  const { fits, groups, unordered, stepStarts } = problem;
  const steps = stepStarts.length - 1;
  if (steps === 0) return [];
  const matching = new Matching(stepStarts[steps] as number);
  for (const expectation of unordered) matching.add(expectation, fits[expectation] as readonly number[]);
  if (groups.length === 0) return matching.held();

  const table = new OrderTable(problem);
  const ignoringCompetition = matching.size + table.best(groups.length, steps);
  const start = matching.mark;
  for (const [group, last, first] of windows(table.lastSteps())) addGroup(problem, matching, group, first, last);
  const proposal = { size: matching.size, assignment: matching.held() };
  if (proposal.size === Math.min(ignoringCompetition, fits.length)) return proposal.assignment;

  matching.undo(start);
  for (const group of groups.keys()) addGroup(problem, matching, group, 0, steps - 1);
  const ceiling = Math.min(ignoringCompetition, matching.size);
  matching.undo(start);
  return search(problem, table, matching, proposal, ceiling);
}

const windows = (lastSteps: number[]) =>
  lastSteps.map((last, group) => [group, last, lastSteps[group - 1] ?? 0] as const);

function addGroup(problem: MatchProblem, matching: Matching, group: number, first: number, last: number): void {
  for (const expectation of problem.groups[group] as readonly number[])
    matching.add(expectation, fitsWithin(problem, expectation, first, last));
}

interface Found {
  readonly size: number;
  readonly assignment: Assignment;
}

/** One window for a group, the steps that it leaves to earlier groups, and the most that could then be met. */
interface Choice {
  readonly first: number;
  readonly stepsLeft: number;
  readonly size: number;
  readonly upperBound: number;
}

/** Branch and bound, from the last group to the first. `matching` holds the unordered expectations. */
function search(
  problem: MatchProblem,
  table: OrderTable,
  matching: Matching,
  proposal: Found,
  ceiling: number,
): Assignment {
  const wanted = new Set(problem.unordered.flatMap((expectation) => problem.fits[expectation] as readonly number[]));
  const stepsOf = problem.groups.map((members) => stepsThatFit(problem, members));
  let best = proposal;

  function choices(group: number, steps: number): Choice[] {
    const { mark, size: before } = matching;
    const complete = before + (problem.groups[group] as readonly number[]).length;
    const found = [{ first: steps, stepsLeft: steps, size: before, upperBound: before + table.best(group, steps) }];
    const candidates = stepsOf[group] as number[];
    let contested = false;
    for (let index = countBelow(candidates, steps) - 1; index >= 0; index--) {
      const first = candidates[index] as number;
      const alone = callsInStep(problem, first) === 1;
      const stepsLeft = alone ? first : first + 1;
      if (complete + table.best(group, first + 1) <= best.size) break;
      addGroup(problem, matching, group, first, steps - 1);
      const { size } = matching;
      matching.undo(mark);
      if (size > before) found.push({ first, stepsLeft, size, upperBound: size + table.best(group, stepsLeft) });
      contested ||= !alone || wanted.has(problem.stepStarts[first] as number);
      // Met in full by calls that nothing else could use: a wider window would only take steps from earlier groups.
      if (size === complete && !contested) break;
    }
    return found.sort((a, b) => b.upperBound - a.upperBound || b.size - a.size);
  }

  function visit(group: number, steps: number): void {
    if (matching.size > best.size) best = { size: matching.size, assignment: matching.held() };
    if (group < 0 || best.size === ceiling) return;
    matching.work += 50;
    if (matching.work > MAX_SEARCH_WORK) throw tooManyWays(best.size, ceiling);
    const { mark } = matching;
    for (const { first, stepsLeft, upperBound } of choices(group, steps)) {
      if (Math.min(upperBound, ceiling) <= best.size) return;
      addGroup(problem, matching, group, first, steps - 1);
      visit(group - 1, stepsLeft);
      matching.undo(mark);
    }
  }

  visit(problem.groups.length - 1, problem.stepStarts.length - 1);
  return best.assignment;
}

function stepsThatFit({ fits, stepOfCall }: MatchProblem, members: readonly number[]): number[] {
  const calls = members.flatMap((expectation) => fits[expectation] as readonly number[]);
  return [...new Set(calls.map((call) => stepOfCall[call] as number))].sort((a, b) => a - b);
}

function tooManyWays(found: number, ceiling: number): PlumblineError {
  return new PlumblineError(
    `trajectory() reached the bound of its search: between ${found} and ${count(ceiling, "expected call")} can be met, ` +
      "and it won't guess. Too many expectations compete for the same calls. Tell them apart with arguments, " +
      'or list each tool under only one of "ordered" and "unordered".',
    { code: "too-large" },
  );
}
