import type { StopReason } from "./session.ts";

/** How many calls may be in flight before any has shown what they cost. */
const OPENING_ROOM = 2;
/** Several models draw on one budget, so each may commit only a part of what is left. */
const SHARE = 1 / 4;

const dollars = (amount: number) => `$${Number(amount.toPrecision(4))}`;

/** Keeps a session's spending to its cap, narrowing the calls in flight as the cap nears so as not to overshoot. */
export class Budget {
  readonly #cap: number;
  #spent = 0;
  #dearest: number | undefined;

  constructor(cap: number) {
    this.#cap = cap;
  }

  /** How many calls one model may have in flight. */
  get room(): number {
    if (this.#dearest === undefined) return OPENING_ROOM;
    if (this.#dearest === 0) return Number.POSITIVE_INFINITY;
    return Math.max(1, Math.floor(((this.#cap - this.#spent) * SHARE) / this.#dearest));
  }

  /** Returns the reason to stop, if there now is one. */
  spend(cost: number | null, model: string): StopReason | undefined {
    if (cost === null)
      return {
        code: "max-cost",
        message: `The cost of a call to ${model} is unknown, so the cap of ${dollars(this.#cap)} can't be kept. Supply its price with --prices (and its tokens with record({ usage }) if it reports none), or drop --max-cost.`,
      };
    this.#spent += cost;
    this.#dearest = Math.max(this.#dearest ?? 0, cost);
    // The tolerance is for sums such as ten times 0.1, which fall just short of 1.
    if (cost === 0 || this.#spent < this.#cap * (1 - 1e-9)) return undefined;
    return {
      code: "max-cost",
      message: `Stopped at the cost cap of ${dollars(this.#cap)}, having spent ${dollars(this.#spent)}. Finished work is kept. Raise --max-cost to go further.`,
    };
  }
}
