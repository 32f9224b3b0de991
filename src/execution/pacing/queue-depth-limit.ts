import { Parallelism } from "./parallelism.ts";

/** Until one call has been timed, each is presumed to take this long. */
const PRESUMED_LATENCY_MS = 30_000;
const MIN_LIMIT = 2;
const MAX_AT_OPENING = 8;
/** The share of its spare time, between the fastest reply and the time-out, that a call may spend in a queue. */
const QUEUE_SHARE = 0.35;
/** Subtracted from the replies, so that a few fast ones don't overstate throughput. */
const DISCOUNTED_REPLIES = 0.8;
/** One call may take a quarter of the time-out, so this many can queue for one slot whatever their lengths. */
const SAFE_QUEUE = 4;
/** How far each reply lengthens the safe queue, as it makes a long call that hasn't been seen less likely. */
const QUEUE_GROWTH = 0.5;
/** What each ended call leaves of the longest silence, so that one stall is forgotten in time. */
const SILENCE_KEPT = 0.998;
/** Calls are of even length while no silence is this many times the fastest reply. */
const EVEN = 1.5;
/** A server shows no queue while its later calls take at most this many times as long as its first. */
const UNSLOWED = 1.5;
/** How many calls are "the first". They are sent at once, so a server with one slot slows them too. */
const FIRST_REPLIES = 4;
/** How many times its highest load so far a server that showed no queue may get at the next start. */
const NEXT_START_GROWTH = 8;

/**
 * How many calls may be in flight without any timing out. A local server refuses nothing and queues instead,
 * so by Little's law the wait is the number in flight over the throughput. A slow reply is never taken for a
 * queue: from a hosted model it says nothing about load. The mean wait is not enough where a few calls are far longer
 * than the rest, so a long queue is also kept from a server that isn't seen to work on many calls at once.
 */
export class QueueDepthLimit {
  peakInFlight = 0;
  readonly #parallelism = new Parallelism();
  #fastestMs = Number.POSITIVE_INFINITY;
  /** The longest wait for any call to end, which on a server with one slot is its longest call. */
  #silenceMs = 0;
  #replies = 0;
  /** The summed latency of the first replies, and of all. */
  #firstMs = 0;
  #totalMs = 0;
  /** These two fade with time, and their ratio is the throughput. */
  #recentReplies = 0;
  #recentMs = 0;
  #updatedAt = 0;

  limit(timeoutMs: number): number {
    if (this.#recentReplies === 0)
      return Math.max(MIN_LIMIT, Math.min(MAX_AT_OPENING, timeoutMs / PRESUMED_LATENCY_MS));
    const throughput = (this.#recentReplies - DISCOUNTED_REPLIES) / this.#recentMs;
    const onAverage = 1 + throughput * (this.#fastestMs + (timeoutMs - this.#fastestMs) * QUEUE_SHARE);
    const forOneSlot = Math.min(timeoutMs / this.#silenceMs, SAFE_QUEUE + this.#replies * QUEUE_GROWTH);
    const slots = this.#parallelism.seen;
    // More slots also even out the long calls, so each can take a longer queue.
    const forSlotsSeen = slots * Math.max(SAFE_QUEUE, slots ** 2);
    return Math.max(MIN_LIMIT, Math.min(onAverage, Math.max(forOneSlot, forSlotsSeen)));
  }

  /** How many calls the next run may send before any reply. */
  nextStart(timeoutMs: number): number {
    const first = this.#firstMs / Math.min(this.#replies, FIRST_REPLIES);
    const isUnslowed = this.#totalMs / this.#replies <= UNSLOWED * first && this.#parallelism.seen > FIRST_REPLIES;
    return Math.floor(Math.max(this.limit(timeoutMs), isUnslowed ? this.peakInFlight * NEXT_START_GROWTH : 0));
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
    this.#silenceMs = Math.max(this.#silenceMs * SILENCE_KEPT, now - this.#updatedAt);
    this.#updatedAt = now;
    if (latencyMs === undefined) return;
    this.#recentReplies++;
    this.#fastestMs = Math.min(this.#fastestMs, latencyMs);
    if (++this.#replies <= FIRST_REPLIES) this.#firstMs += latencyMs;
    this.#totalMs += latencyMs;
    // Among uneven calls even the fastest reply may have queued, and so says nothing about the shortest call.
    const shortestMs = this.#silenceMs < EVEN * this.#fastestMs ? this.#fastestMs / 2 : 0;
    this.#parallelism.replied(latencyMs, now, shortestMs);
  }
}
