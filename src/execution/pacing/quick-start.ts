/** A reply after half of the time-out, with this share of the quick start's calls unanswered, shows a queue. */
const QUEUED_SHARE = 0.25;
const MIN_QUEUED = 2;

interface Unanswered {
  readonly sentAt: number;
  readonly isQuick: boolean;
  /** The time of the latest reply to a call that may have been ahead of it. */
  behindUntil: number;
}

/**
 * The first calls to a server that is expected to take many at once: one at a public address, or one that did so
 * before. They go without waiting for replies. If the server queues them after all, that queue is of our making, so the
 * time in it doesn't count toward any call's time-out.
 */
export class QuickStart {
  readonly #size: number;
  readonly #timeoutMs: number;
  /** By turn, the oldest first. */
  readonly #calls = new Map<number, Unanswered>();
  #taken = 0;
  #queued = false;

  constructor(size: number, timeoutMs: number) {
    this.#size = size;
    this.#timeoutMs = timeoutMs;
  }

  /** How many calls may be in flight on its account. */
  get limit(): number {
    return this.#taken < this.#size && !this.#queued ? this.#size : 0;
  }

  /** Whether the server turned out to queue the calls. */
  get queued(): boolean {
    return this.#queued;
  }

  started(turn: number, now: number): void {
    if (this.#size === 0) return;
    const isQuick = this.limit > 0;
    if (isQuick) this.#taken++;
    this.#calls.set(turn, { sentAt: now, isQuick, behindUntil: now });
  }

  /** A refused call took nothing from the server, so another may go in its place. */
  refused(turn: number): void {
    if (this.#calls.get(turn)?.isQuick) this.#taken--;
  }

  ended(turn: number, now: number, replied: boolean): void {
    if (replied) this.#lookForQueue(now);
    // Calls sent all at once may reach the server in any order.
    const wasQuick = this.#calls.get(turn)?.isQuick;
    this.#calls.delete(turn);
    if (!replied) return;
    for (const [other, call] of this.#calls) if (wasQuick || other > turn) call.behindUntil = now;
  }

  /** How long the call in this turn has waited behind others at the server. */
  queuedMs(turn: number): number {
    const call = this.#calls.get(turn);
    return call && this.#queued ? call.behindUntil - call.sentAt : 0;
  }

  #lookForQueue(now: number): void {
    const [oldest] = this.#calls.values();
    if (this.#queued || !oldest?.isQuick || now - oldest.sentAt <= this.#timeoutMs / 2) return;
    const unanswered = [...this.#calls.values()].filter((call) => call.isQuick).length;
    this.#queued = unanswered >= Math.max(MIN_QUEUED, this.#taken * QUEUED_SHARE);
  }
}
