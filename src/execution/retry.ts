import type { Fault } from "./fault.ts";
import { backOff } from "./pacing/back-off.ts";
import type { Limiter } from "./pacing/limiter.ts";

/** Rate limits are waited out for a few minutes, since most are counted by the minute. */
const MAX_RATE_LIMIT_RETRIES = 200;
const FIRST_WAIT_MS = { rateLimit: 25, networkError: 200 };

export interface RetryPolicy {
  readonly limiter: Limiter;
  /** How often to try again after a network error or a 5xx. */
  readonly maxRetries: number;
  /** Waits before the next attempt. */
  wait(ms: number): Promise<void>;
  /** False once another attempt can't be hidden from the caller. */
  canRetry?(): boolean;
}

/** Makes attempts until one has no fault, or has one that is not worth another. Gives the last. */
export async function withRetries<T extends { readonly fault?: Fault | undefined }>(
  attempt: (previous: T | undefined) => Promise<T>,
  policy: RetryPolicy,
): Promise<{ last: T; retries: Retries }> {
  const retries = new Retries(policy.maxRetries);
  for (let last: T | undefined; ; ) {
    last = await attempt(last);
    const { fault } = last;
    const givesUp = !fault || policy.canRetry?.() === false || (fault.kind === "rate-limit" && policy.limiter.hopeless);
    const waitMs = givesUp ? undefined : retries.after(fault, policy.limiter.refusalsByChance);
    if (waitMs === undefined) return { last, retries };
    await policy.wait(waitMs);
  }
}

/** Counts the retries of one step or request. */
export class Retries {
  readonly #maxRetries: number;
  afterRateLimit = 0;
  /** After a network error or a 5xx. */
  afterError = 0;

  constructor(maxRetries: number) {
    this.#maxRetries = maxRetries;
  }

  get attempts(): number {
    return 1 + this.afterRateLimit + this.afterError;
  }

  /**
   * Counts a retry, and says how long to wait before it. Undefined means to give up.
   * The wait doesn't grow over the first `byChance` rate limits.
   */
  after({ kind, retryAfterMs = 0 }: Fault, byChance = 0, jitter = Math.random()): number | undefined {
    const wait = (ms: number): number => Math.max(retryAfterMs, ms * (0.5 + jitter / 2));
    if (kind === "rate-limit" && this.afterRateLimit < MAX_RATE_LIMIT_RETRIES)
      return wait(backOff(FIRST_WAIT_MS.rateLimit, Math.max(0, this.afterRateLimit++ - byChance)));
    if ((kind === "transient" || kind === "unreachable") && this.afterError < this.#maxRetries)
      return wait(backOff(FIRST_WAIT_MS.networkError, this.afterError++));
    return undefined;
  }
}
