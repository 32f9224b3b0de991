import { callsInStep, fitsWithin, type MatchProblem } from "./match-problem.ts";
import { Matching, type Taker } from "./matching.ts";

/** A way through the table, as its last move: the groups from `first` up to `end` finish at `lastStep`. */
interface Route {
  readonly met: number;
  readonly previous?: Route | undefined;
  readonly first: number;
  readonly end: number;
  readonly lastStep: number;
}

/** Where a move starts. After a turn, some of the step's calls or of the group's members are already `spent`. */
interface Start {
  readonly direction: "across" | "down";
  readonly route: Route;
  readonly spent: readonly number[];
}

const NOWHERE: Route = { met: 0, first: 0, end: 0, lastStep: 0 };
/** At a turn, each way to pick among this many is tried. */
const MAX_TURN_CHOICES = 8;

/**
 * How many ordered expectations can be met, for every number of leading groups (rows) and leading steps (columns).
 *
 * This is the table of a longest common subsequence, with longer moves: a group spreads across several steps, and a
 * step of parallel calls serves several groups down its column. Where a group of several meets a step of several, one
 * move may turn into the other. The table is exact, except that a turn with too many ways may count too much.
 */
export class OrderTable {
  readonly #problem: MatchProblem;
  readonly #steps: number;
  readonly #routes: Route[];
  /** By cell, whether a call of its step fits a member of its group. */
  readonly #hasFit: Uint8Array;
  /** By cell, the best start for each direction and set of things spent. */
  readonly #turns = new Map<number, Map<string, Start>>();
  readonly #matching: Matching;

  constructor(problem: MatchProblem) {
    const { groups, fits, stepStarts, stepOfCall } = problem;
    this.#problem = problem;
    this.#steps = stepStarts.length - 1;
    this.#routes = new Array(this.#cell(groups.length + 1, 0)).fill(NOWHERE);
    this.#hasFit = new Uint8Array(this.#routes.length);
    this.#matching = new Matching(Math.max(fits.length, stepOfCall.length));
    for (const [group, members] of groups.entries())
      for (const member of members)
        for (const call of fits[member] as number[]) this.#hasFit[this.#cell(group, stepOfCall[call] as number)] = 1;
    const startedDown = new Array(this.#steps).fill(-1);
    for (const group of groups.keys()) this.#fillRow(group, startedDown);
  }

  /** The most that the first `groups` groups can meet in the first `steps` steps. */
  best(groups: number, steps: number): number {
    return this.#route(groups, steps).met;
  }

  /** By group, its last step on the best route. The next group starts at that same step. */
  lastSteps(): number[] {
    const lastSteps = this.#problem.groups.map(() => 0);
    const moves: Route[] = [];
    for (let route = this.#routes.at(-1); route; route = route.previous) moves.push(route);
    for (const { first, end, lastStep } of moves.reverse()) if (end > first) lastSteps.fill(lastStep, first);
    return lastSteps.with(-1, this.#steps - 1);
  }

  /** A move is started only with more in hand than the last one along the same line, which passed here already. */
  #fillRow(group: number, startedDown: number[]): void {
    const takers = this.#takersByCall(group);
    let startedAcross = -1;
    for (let step = 0; step < this.#steps; step++) {
      const route = this.#route(group, step);
      const hasFit = this.#hasFit[this.#cell(group, step)];
      if (hasFit && route.met > startedAcross) {
        startedAcross = route.met;
        this.#across(group, step, { direction: "across", route, spent: [] }, takers);
      }
      if (hasFit && route.met > (startedDown[step] as number) && callsInStep(this.#problem, step) > 1) {
        startedDown[step] = route.met;
        this.#down(group, step, { direction: "down", route, spent: [] });
      }
      if (this.#turns.size > 0) this.#takeTurns(group, step, takers);
      // Leaving out a step or a group loses nothing that was already met.
      this.#offer(group, step + 1, route);
    }
    for (let step = 0; step <= this.#steps; step++) {
      if (step > 0) this.#offer(group + 1, step, this.#route(group + 1, step - 1));
      this.#offer(group + 1, step, this.#route(group, step));
    }
  }

  #takeTurns(group: number, step: number, takers: readonly (number[] | undefined)[]): void {
    for (const start of this.#turns.get(this.#cell(group, step))?.values() ?? []) {
      if (start.route.met <= this.best(group, step)) continue;
      if (start.direction === "down") this.#down(group, step, start);
      else this.#across(group, step, start, takers);
    }
    this.#turns.delete(this.#cell(group, step));
  }

  #takersByCall(group: number): (number[] | undefined)[] {
    const { groups, fits, stepOfCall } = this.#problem;
    const takers = new Array<number[] | undefined>(stepOfCall.length);
    for (const member of groups[group] as number[]) {
      for (const call of fits[member] as number[]) {
        if (takers[call]) takers[call].push(member);
        else takers[call] = [member];
      }
    }
    return takers;
  }

  #across(group: number, first: number, { route, spent }: Start, takers: readonly (number[] | undefined)[]): void {
    const { groups, stepStarts } = this.#problem;
    const open = (groups[group] as number[]).length - spent.length;
    this.#matching.undo(0);
    for (let step = first; step < this.#steps && this.#matching.size < open; step++) {
      if (!this.#hasFit[this.#cell(group, step)]) continue;
      if (this.best(group, step) >= route.met + open) return;
      const calls: Taker[] = [];
      for (let call = stepStarts[step] as number; call < (stepStarts[step + 1] as number); call++)
        if (takers[call]) calls.push([call, without(takers[call] as number[], spent)]);
      const move = { previous: route, first: group, end: group + 1, lastStep: step };
      const mayTurn = this.#matching.size + spent.length > 0;
      this.#enter(group, step, calls, move, mayTurn ? "down" : undefined);
    }
  }

  #down(first: number, step: number, { route, spent }: Start): void {
    const { groups } = this.#problem;
    const open = callsInStep(this.#problem, step) - spent.length;
    this.#matching.undo(0);
    for (let group = first; group < groups.length && this.#matching.size < open; group++) {
      if (!this.#hasFit[this.#cell(group, step)]) continue;
      const members: Taker[] = [];
      for (const member of groups[group] as number[]) {
        const calls = without(fitsWithin(this.#problem, member, step, step), spent);
        if (calls.length > 0) members.push([member, calls]);
      }
      const move = { previous: route, first, end: group + 1, lastStep: step };
      const mayTurn = this.#matching.size + spent.length > 0;
      this.#enter(group, step, members, move, mayTurn ? "across" : undefined);
    }
  }

  /** Carries a move into one more cell, where it may end, or turn with whatever it leaves there. */
  #enter(group: number, step: number, takers: Taker[], move: Omit<Route, "met">, turn?: Start["direction"]): void {
    const matching = this.#matching;
    const { mark, size: before } = matching;
    matching.addAll(takers);
    const gained = matching.size - before;
    if (gained === 0) return;
    const { previous = NOWHERE, first, end, lastStep } = move;
    const route = { met: previous.met + matching.size, previous, first, end, lastStep };
    this.#offer(group + 1, step + 1, route);

    const room = turn === "down" ? callsInStep(this.#problem, step) : (this.#problem.groups[group] as number[]).length;
    if (!turn || gained === room) return;
    const [row, column] = turn === "down" ? [group + 1, step] : [group, step + 1];
    if (route.met <= this.best(row, column)) return;
    const unfinished = turn === "down" ? route : { ...route, end: group };
    if (takers.length > MAX_TURN_CHOICES && gained < takers.length) {
      this.#offer(row, column, unfinished);
      return;
    }
    matching.undo(mark);
    for (const spent of matching.picks(takers, gained))
      this.#offerTurn(this.#cell(row, column), { direction: turn, route: unfinished, spent });
    matching.addAll(takers);
  }

  #offer(groups: number, steps: number, route: Route): void {
    if (route.met > this.best(groups, steps)) this.#routes[this.#cell(groups, steps)] = route;
  }

  #offerTurn(cell: number, start: Start): void {
    const starts = this.#turns.get(cell) ?? new Map<string, Start>();
    const key = `${start.direction} ${start.spent}`;
    if (start.route.met > (starts.get(key)?.route.met ?? 0)) this.#turns.set(cell, starts.set(key, start));
  }

  #route(groups: number, steps: number): Route {
    return this.#routes[this.#cell(groups, steps)] as Route;
  }

  #cell(groups: number, steps: number): number {
    return groups * (this.#steps + 1) + steps;
  }
}

function without(items: number[], spent: readonly number[]): number[] {
  return spent.length === 0 ? items : items.filter((item) => !spent.includes(item));
}
