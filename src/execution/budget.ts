import { type Rule, rules } from "../evaluation/check-options.ts";
import { RefusalError } from "../evaluation/errors.ts";
import { preview } from "../values/text.ts";
import type { StopReason } from "./fault.ts";

/** How many calls may be in flight before any has shown what they cost. */
const CALLS_AT_START = 2;
/** Several models draw on one budget, so the calls in flight to each may cost only this share of what is left. */
const SHARE_IN_FLIGHT = 1 / 4;

const dollars = (amount: number): string => `$${Number(amount.toPrecision(4))}`;

/** A budget is known by its shape, since it may come from another copy of the package. */
export const maxCostRule: Rule = [
  "a number of US dollars, 0 or more, or a Budget",
  (value) => rules.amount[1](value) || "exhausted" in Object(value),
];

/**
 * A cap on spending that several runs can share. Once it is reached, each of them stops.
 *
 * @example
 * const maxCost = new Budget(5);
 * for (const evaluation of evaluations) await run(evaluation, { maxCost });
 */
export class Budget {
  /** In US dollars. */
  readonly limit: number;
  readonly #exhausted = new AbortController();
  #spent = 0;
  #highestCost: number | undefined;

  constructor(limit: number) {
    if (!(typeof limit === "number" && limit >= 0))
      throw new RefusalError(`The cost cap must be a number of US dollars, 0 or more, and is ${preview(limit)}.`, {
        code: "bad-option",
      });
    this.limit = limit;
  }

  /** In US dollars. */
  get spent(): number {
    return this.#spent;
  }

  /** Aborts, with a `StopReason`, when the cap is reached or can't be kept. */
  get exhausted(): AbortSignal {
    return this.#exhausted.signal;
  }

  /** How many calls one model may have in flight. It falls as the cap nears, so as not to overshoot. */
  get maxCallsInFlight(): number {
    if (this.#highestCost === undefined) return CALLS_AT_START;
    if (this.#highestCost === 0) return Number.POSITIVE_INFINITY;
    return Math.max(1, Math.floor(((this.limit - this.#spent) * SHARE_IN_FLIGHT) / this.#highestCost));
  }

  /** Counts one call. Its `cost` is null when it is unknown. */
  spend(cost: number | null, model: string): void {
    if (cost === null) {
      this.#exhaust(
        `The cost of a call to ${model} is unknown, so the cap of ${dollars(this.limit)} can't be kept. Supply its price with --prices. If it reports no tokens, ask for them (stream_options: { include_usage: true }) or give them with record({ usage }). Or drop --max-cost.`,
      );
      return;
    }
    this.#spent += cost;
    this.#highestCost = Math.max(this.#highestCost ?? 0, cost);
    // The tolerance is for sums such as ten times 0.1, which fall just short of 1.
    if (cost > 0 && this.#spent >= this.limit * (1 - 1e-9))
      this.#exhaust(
        `Stopped at the cost cap of ${dollars(this.limit)}, having spent ${dollars(this.#spent)}. Finished work is kept. Raise --max-cost to go further.`,
      );
  }

  #exhaust(message: string): void {
    this.#exhausted.abort({ code: "max-cost", message } satisfies StopReason);
  }
}
