import { checkCount, checkNumber, checkRange } from "./check.ts";
import { ALPHA, type Range } from "./interval.ts";
import { SequentialTest } from "./sequential-test.ts";

export interface RaceOptions {
  /** How many entrants there are. They go by their numbers, from 0. */
  entrants: number;
  /** How many samples there are in all. Every entrant takes them in one random order. */
  size: number;
  /** What a score could be. Higher is better. */
  range: Range;
  /** How far behind the best the winner may be. */
  tolerance: number;
  /** The chance that it is further behind. By default 0.05. */
  errorRate?: number;
}

/** A race spends most of its scores on close rivals, so it bets on smaller gaps than a gate does. */
const BETS = [
  { gap: 0.08, share: 0.3 },
  { gap: 0.17, share: 0.5 },
  { gap: 0.4, share: 0.2 },
];

/** A test of whether one entrant is less than the tolerance behind another, and how many samples it has taken. */
interface Duel {
  readonly test: SequentialTest;
  seen: number;
}

/**
 * Finds the entrant with the best mean over all samples, to within a tolerance, on as few scores as it can.
 * An entrant is paused while the leader is shown to be no more than the tolerance
 * behind it, and goes on if the lead passes to one that isn't. Dropping it for good would let tolerances add up.
 *
 * @example
 * while (!race.isSettled) for (const entrant of race.waitingFor()) race.add(entrant, score(entrant, race.count(entrant)));
 */
export class Race {
  /** The entrant with the best total among those running. Once settled, the winner. */
  leader = 0;
  /** The leader and the entrants that it hasn't yet seen off. */
  running: readonly number[];
  /** How many samples the running entrants have been compared on. */
  round = 0;
  /** Never changes once true. It is true at the latest when the running entrants have had every sample. */
  isSettled = false;
  readonly #options: Required<RaceOptions>;
  readonly #scores: number[][];
  /** By entrant, its total after each number of samples. */
  readonly #totals: number[][];
  readonly #duels = new Map<number, Duel>();

  constructor({ entrants, size, range, tolerance, errorRate = ALPHA }: RaceOptions) {
    checkCount("entrants", entrants, 2);
    checkCount("size", size, 1);
    checkRange(range);
    checkNumber("tolerance", tolerance, [0, range[1] - range[0]]);
    this.#options = { entrants, size, range, tolerance, errorRate };
    this.running = Array.from({ length: entrants }, (_, entrant) => entrant);
    this.#scores = this.running.map(() => []);
    this.#totals = this.running.map(() => [0]);
  }

  /** How many scores an entrant has given. */
  count(entrant: number): number {
    return this.#scoresOf(entrant).length;
  }

  /** The entrants whose next score the race needs now. Scores given ahead of need are kept. */
  waitingFor(): number[] {
    if (this.isSettled) return [];
    const behind = this.running.filter((entrant) => this.count(entrant) < this.round);
    return behind.length > 0 ? behind : this.running.filter((entrant) => this.count(entrant) === this.round);
  }

  /** Takes an entrant's score on its next sample. */
  add(entrant: number, score: number): void {
    checkNumber("The score", score, this.#options.range);
    const totals = this.#totals[entrant] as number[];
    totals.push((totals.at(-1) as number) + score);
    this.#scoresOf(entrant).push(score);
    while (!this.isSettled && this.#step());
  }

  /** Passes the lead, settles, or begins the next round. False if that takes a score which it doesn't have. */
  #step(): boolean {
    const { round, leader } = this;
    this.running = [...this.#scores.keys()].filter((other) => other === leader || !this.#hasSeenOff(leader, other));
    if (this.running.some((entrant) => this.count(entrant) < round)) return false;
    const total = (entrant: number): number => this.#totals[entrant]?.[round] as number;
    const best = this.running.reduce((ahead, entrant) => (total(entrant) > total(ahead) ? entrant : ahead), leader);
    if (best !== leader) this.leader = best;
    else if (this.running.length === 1 || round === this.#options.size) this.isSettled = true;
    else if (this.running.every((entrant) => this.count(entrant) > round)) this.round++;
    else return false;
    return true;
  }

  /** A wrong winner takes a wrong verdict against the true best, so the error rate is shared among its rivals alone. */
  #hasSeenOff(leader: number, other: number): boolean {
    const { entrants, size, range, tolerance, errorRate } = this.#options;
    const span = range[1] - range[0];
    const duel = this.#duels.get(leader * entrants + other) ?? {
      test: new SequentialTest(
        {
          size,
          range: [-span, span],
          threshold: -tolerance,
          errorRate: errorRate / (entrants - 1),
        },
        BETS,
      ),
      seen: 0,
    };
    this.#duels.set(leader * entrants + other, duel);
    const [ours, theirs] = [this.#scoresOf(leader), this.#scoresOf(other)];
    for (; duel.seen < Math.min(this.round, theirs.length); duel.seen++)
      duel.test.add((ours[duel.seen] as number) - (theirs[duel.seen] as number));
    return duel.test.verdict === "above";
  }

  #scoresOf(entrant: number): number[] {
    return this.#scores[entrant] as number[];
  }
}
