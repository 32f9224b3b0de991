import type { Fault } from "./fault.ts";

const LONGEST_BACKOFF_MS = 2000;
/** Rate limits are waited out for a few minutes, since most are counted by the minute. */
const RATE_LIMIT = { retries: 200, firstMs: 25 };
const BREAKDOWN = { retries: 3, firstMs: 200 };

/** The wait before try number `attempt + 1`, doubling each time. */
export const backOff = (firstMs: number, attempt: number) => Math.min(LONGEST_BACKOFF_MS, firstMs * 2 ** attempt);

/** The retries left to one request. */
export class Retries {
  #refusals = 0;
  #breakdowns = 0;

  get attempts(): number {
    return 1 + this.#refusals + this.#breakdowns;
  }

  /** How long to wait before trying again, or undefined to give up. */
  after({ kind, retryAfterMs = 0 }: Fault, jitter = Math.random()): number | undefined {
    const refused = kind === "rate-limit";
    if (!refused && kind !== "transient" && kind !== "unreachable") return undefined;
    const { retries, firstMs } = refused ? RATE_LIMIT : BREAKDOWN;
    if ((refused ? this.#refusals : this.#breakdowns) >= retries) return undefined;
    const attempt = refused ? this.#refusals++ : this.#breakdowns++;
    return Math.max(retryAfterMs, backOff(firstMs, attempt) * (0.5 + jitter / 2));
  }
}
