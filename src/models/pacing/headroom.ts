/** Until one call has been timed, each is presumed to take this long. */
const PRESUMED_LATENCY_MS = 30_000;
const LEAST = 2;
const MOST_AT_OPENING = 8;
/** The share of its spare time, between the fastest reply and the time-out, that a call may spend in a queue. */
const QUEUE_SHARE = 0.35;
/** This much of a reply isn't counted, since the first few may have been quick by luck. */
const DOUBT = 0.8;

/**
 * How many calls may be in flight without any timing out. A local server refuses nothing and queues instead,
 * so by Little's law the wait is the number in flight over the throughput. A slow reply is never taken for a
 * queue: from a hosted model it says nothing about load.
 */
export class Headroom {
  #fastestMs = Number.POSITIVE_INFINITY;
  /** These two fade with time, and their ratio is the throughput. */
  #recentReplies = 0;
  #recentMs = 0;
  #updatedAt = 0;

  limit(timeoutMs: number): number {
    if (this.#recentReplies === 0) return Math.max(LEAST, Math.min(MOST_AT_OPENING, timeoutMs / PRESUMED_LATENCY_MS));
    const throughput = (this.#recentReplies - DOUBT) / this.#recentMs;
    return Math.max(LEAST, 1 + throughput * (this.#fastestMs + (timeoutMs - this.#fastestMs) * QUEUE_SHARE));
  }

  /** Idle time says nothing about throughput, and is skipped. */
  wake(now: number): void {
    this.#updatedAt = now;
  }

  /** `latencyMs` is undefined for a call that brought no reply. */
  ended(latencyMs: number | undefined, now: number, timeoutMs: number): void {
    const memoryMs = timeoutMs / 4;
    const kept = Math.exp((this.#updatedAt - now) / memoryMs);
    this.#recentMs = this.#recentMs * kept + (1 - kept) * memoryMs;
    this.#recentReplies *= kept;
    this.#updatedAt = now;
    if (latencyMs === undefined) return;
    this.#recentReplies++;
    this.#fastestMs = Math.min(this.#fastestMs, latencyMs);
  }
}
