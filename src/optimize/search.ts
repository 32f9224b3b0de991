// The search for better settings. It knows nothing of runs or models, and is the same whenever its answers are.

import { type Random, seededRandom } from "../stats/random.ts";
import { type Lead, leadOver, type Score } from "./lead.ts";

/** Samples are named by number. */
export interface SearchTask<Candidate> {
  readonly start: Candidate;
  readonly samples: readonly number[];
  readonly seed: string;
  /** About how many trials `measure` will allow. */
  readonly budget: number;
  /** Runs these trials side by side. Undefined ends the search: there is no budget for them. */
  measure(trials: readonly (readonly [Candidate, number])[]): Promise<readonly Score[] | undefined>;
  /** A new candidate, written from these failures of `parent`. Undefined if the attempt gave none. */
  rewrite(parent: Candidate, failures: readonly number[]): Promise<Candidate | undefined>;
  lengthOf(candidate: Candidate): number;
  /** Hears how a race ended. Its answer is whether the challenger takes the lead, so it can overrule a win. */
  raced(challenger: Candidate, leader: Candidate, race: Race): boolean;
  /** Hears each sample's latest score under any leader. Its answer is whether to go on. */
  roundEnded(latest: readonly Score[]): boolean;
}

export interface Race extends Pick<Lead, "improved" | "regressed"> {
  readonly won: boolean;
  readonly samples: number;
}

/** How many samples are run before the next decision. Fewer would save a few trials, and take longer. */
export const BATCH = 8;
const MAX_SHOWN = 8;
/** Rewrites from the same failures repeat each other, so the leader first runs until it has this many new ones. */
const MIN_NEW_FAILURES = 5;
/** To be raced at once, a challenger must fix this share of the failures it was written from. */
const FIXED_SHARE_TO_RACE = 0.65;
/** That share falls by this much with each rewrite that isn't raced, so small gains get their turn. */
const FIXED_SHARE_STEP = 0.06;
/** Those fixes may only be learnt by heart, so each counts as half a sample in the race, up to a limit. */
const FIX_WEIGHT = 0.5;
const MAX_HEAD_START = 2;
/** A race is lenient, since the held-out samples give the verdict. These leads are in samples. */
const LEAD_TO_WIN = 2;
const LEAD_TO_LOSE = -1;
const RACE_SAMPLES = 40;
/** Later gains are smaller, so each change of leader makes races longer by this share. */
const GROWTH_PER_LEADER = 0.3;
/** While the leader stands, rewrites written from it aren't wasted, so more of them are asked for at once. */
const REWRITES_PER_WIDENING = 3;
const MAX_REWRITES_AT_ONCE = 4;
const MAX_FRUITLESS_REWRITES = 12;

interface Entrant<Candidate> {
  readonly candidate: Candidate;
  readonly scores: Map<number, Score>;
  /** The failures that it was written from. */
  readonly shown: readonly number[];
}

/** Resolves to the last leader. */
export function search<Candidate>(task: SearchTask<Candidate>): Promise<Candidate> {
  return new Search(task).run();
}

/**
 * Keeps one leader. In each round a challenger is written from some of its failures and screened on those. If it fixes
 * enough, it races the leader on other samples, in pairs.
 */
class Search<Candidate> {
  readonly #task: SearchTask<Candidate>;
  readonly #random: Random;
  /** Each sample's latest score under any leader. */
  readonly #latest = new Map<number, Score>();
  #leader: Entrant<Candidate>;
  #formerLeaders = 0;
  #trials = 0;
  #isSpent = false;
  // These start afresh with each leader.
  #screened: Entrant<Candidate>[] = [];
  #timesShown = new Map<number, number>();
  #rewrites = 0;
  #rewritesSinceRace = 0;

  constructor(task: SearchTask<Candidate>) {
    this.#task = task;
    this.#random = seededRandom(task.seed);
    this.#leader = { candidate: task.start, scores: new Map(), shown: [] };
  }

  async run(): Promise<Candidate> {
    for (let fruitless = 0; fruitless < MAX_FRUITLESS_REWRITES; ) {
      await this.#findFailures();
      const isOver = this.#isSpent || this.#failures().length === 0;
      if (!this.#task.roundEnded([...this.#latest.values()]) || isOver) break;
      const width = Math.min(MAX_REWRITES_AT_ONCE, 1 + Math.floor(this.#rewrites / REWRITES_PER_WIDENING));
      const challengers = await this.#rewrite(width);
      fruitless = challengers.length > 0 ? 0 : fruitless + width;
      await this.#screen(challengers);
      for (let next = this.#nextToRace(); next; next = this.#nextToRace()) await this.#race(next);
    }
    return this.#leader.candidate;
  }

  #failures(): number[] {
    return [...this.#leader.scores].flatMap(([sample, { failed }]) => (failed ? sample : []));
  }

  /** A sample that an earlier leader failed is the likeliest to fail again, and one that it passed the least. */
  async #findFailures(): Promise<void> {
    const leader = this.#leader;
    const unrun = this.#task.samples.filter((sample) => !leader.scores.has(sample));
    const order = this.#shuffledBy(unrun, (sample) => {
      const earlier = this.#latest.get(sample);
      return earlier === undefined ? 0 : earlier.failed ? -1 : 1;
    });
    const isNew = (sample: number): boolean => !this.#timesShown.has(sample);
    const hasEnough = (): boolean => this.#failures().filter(isNew).length >= MIN_NEW_FAILURES;
    while (order.length > 0 && !this.#isSpent && !hasEnough())
      await this.#measure(order.splice(0, BATCH).map((sample) => [leader, sample]));
  }

  async #rewrite(width: number): Promise<Entrant<Candidate>[]> {
    this.#rewrites += width;
    this.#rewritesSinceRace += width;
    const attempts = Array.from({ length: width }, async () => {
      const shown = this.#failuresToShow();
      const candidate = await this.#task.rewrite(this.#leader.candidate, shown);
      return candidate === undefined ? [] : { candidate, scores: new Map<number, Score>(), shown };
    });
    return (await Promise.all(attempts)).flat();
  }

  /** The least shown, and of those the worst. */
  #failuresToShow(): number[] {
    const timesShown = (sample: number): number => this.#timesShown.get(sample) ?? 0;
    const value = (sample: number): number => this.#leader.scores.get(sample)?.value ?? -Number.MAX_VALUE;
    const shown = this.#shuffledBy(this.#failures(), value)
      .sort((a, b) => timesShown(a) - timesShown(b))
      .slice(0, MAX_SHOWN);
    for (const sample of shown) this.#timesShown.set(sample, timesShown(sample) + 1);
    return shown;
  }

  async #screen(challengers: readonly Entrant<Candidate>[]): Promise<void> {
    await this.#measure(challengers.flatMap((one) => one.shown.map((sample) => [one, sample] as const)));
    this.#screened.push(...challengers);
  }

  /** The one that fixed most, if that is enough by now or no budget is left to wait for a better. A shorter one needs only to equal the leader. */
  #nextToRace(): Entrant<Candidate> | undefined {
    if (this.#isSpent) return undefined;
    const isNearEnd = this.#task.budget - this.#trials < 2 * RACE_SAMPLES;
    const needed = isNearEnd ? 0 : FIXED_SHARE_TO_RACE - FIXED_SHARE_STEP * (this.#rewritesSinceRace - 1);
    return this.#screened
      .map((one) => ({ one, fixed: this.#lead(one, one.shown).net / one.shown.length }))
      .filter(({ one, fixed }) => (fixed > 0 && fixed >= needed) || (fixed >= 0 && this.#isShorter(one)))
      .sort((a, b) => b.fixed - a.fixed || this.#length(a.one) - this.#length(b.one))[0]?.one;
  }

  async #race(challenger: Entrant<Candidate>): Promise<void> {
    const leader = this.#leader;
    this.#screened = this.#screened.filter((one) => one !== challenger);
    this.#rewritesSinceRace = 1;
    const growth = 1 + GROWTH_PER_LEADER * this.#formerLeaders;
    const others = this.#task.samples.filter((sample) => !challenger.shown.includes(sample));
    // A sample that the leader has run costs one trial, and not two.
    const order = this.#shuffledBy(others, (sample) => (leader.scores.has(sample) ? 0 : 1));
    const headStart = Math.min(MAX_HEAD_START, FIX_WEIGHT * this.#lead(challenger, challenger.shown).net);
    const raced: number[] = [];
    let won: boolean | undefined;
    while (won === undefined && order.length > 0 && raced.length < RACE_SAMPLES * growth) {
      const batch = order.splice(0, BATCH);
      await this.#measure([leader, challenger].flatMap((one) => batch.map((sample) => [one, sample] as const)));
      if (this.#isSpent) break;
      raced.push(...batch);
      const lead = headStart + this.#lead(challenger, raced).net;
      if (lead >= LEAD_TO_WIN * growth || lead <= LEAD_TO_LOSE) won = lead > 0;
    }
    const { net, improved, regressed } = this.#lead(challenger, raced);
    // Where the leader failed no other sample, the challenger had nothing more to gain.
    const fixedAllItCould = headStart > 0 && !raced.some((sample) => leader.scores.get(sample)?.failed);
    won ??= net > 0 || (net === 0 && !this.#isSpent && (this.#isShorter(challenger) || fixedAllItCould));
    const race = { won, improved, regressed, samples: raced.length };
    if (this.#task.raced(challenger.candidate, leader.candidate, race)) this.#promote(challenger);
  }

  #promote(challenger: Entrant<Candidate>): void {
    for (const [sample, score] of challenger.scores) this.#latest.set(sample, score);
    this.#leader = challenger;
    this.#formerLeaders++;
    this.#screened = [];
    this.#timesShown = new Map();
    this.#rewrites = 0;
    this.#rewritesSinceRace = 0;
  }

  async #measure(wanted: readonly (readonly [Entrant<Candidate>, number])[]): Promise<void> {
    const trials = wanted.filter(([{ scores }, sample]) => !scores.has(sample));
    if (trials.length === 0) return;
    const scores = await this.#task.measure(trials.map(([{ candidate }, sample]) => [candidate, sample]));
    this.#trials += trials.length;
    if (!scores) this.#isSpent = true;
    for (const [at, [entrant, sample]] of trials.entries()) {
      const score = scores?.[at];
      if (score) entrant.scores.set(sample, score);
      if (score && entrant === this.#leader) this.#latest.set(sample, score);
    }
  }

  #lead(challenger: Entrant<Candidate>, samples: readonly number[]): Lead {
    return leadOver(samples.map((sample) => [this.#leader.scores.get(sample), challenger.scores.get(sample)]));
  }

  #length({ candidate }: Entrant<Candidate>): number {
    return this.#task.lengthOf(candidate);
  }

  #isShorter(challenger: Entrant<Candidate>): boolean {
    return this.#length(challenger) < this.#length(this.#leader);
  }

  /** In ascending order of `key`, and in random order among equals. */
  #shuffledBy(samples: readonly number[], key: (sample: number) => number): number[] {
    return samples
      .map((sample) => ({ sample, key: key(sample), tie: this.#random() }))
      .sort((a, b) => a.key - b.key || a.tie - b.tie)
      .map(({ sample }) => sample);
  }
}
