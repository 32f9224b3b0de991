/** How many of the latest replies are compared. */
const KEPT = 32;
/** Calls sent closer together than this may reach the server in either order. */
const JITTER_MS = 20;

interface Reply {
  readonly sentAt: number;
  readonly at: number;
  /** How many calls were being worked on when it came, itself included. */
  together: number;
}

/**
 * How many calls a server has lately been seen to work on at once. Two were worked on together if the later one
 * overtook the earlier, or if their replies came closer together than any call takes.
 */
export class Parallelism {
  readonly #replies: Reply[] = [];
  #seen = 1;

  get seen(): number {
    return this.#seen;
  }

  /** No call is worked on for less than `shortestMs`. */
  replied(latencyMs: number, now: number, shortestMs: number): void {
    const sentAt = now - latencyMs;
    this.#seen = 1;
    for (const earlier of this.#replies) {
      if (sentAt < earlier.sentAt - JITTER_MS || now - earlier.at < shortestMs) earlier.together++;
      this.#seen = Math.max(this.#seen, earlier.together);
    }
    if (this.#replies.push({ sentAt, at: now, together: 1 }) > KEPT) this.#replies.shift();
  }
}
