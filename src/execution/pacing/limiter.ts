import { backOff } from "./back-off.ts";
import { CongestionWindow } from "./congestion-window.ts";
import { Headroom } from "./headroom.ts";

export interface Clock {
  now(): number;
  /** Returns a function that cancels. */
  after(ms: number, callback: () => void): () => void;
}

const realClock: Clock = {
  now: () => performance.now(),
  after(ms, callback) {
    const timer = setTimeout(callback, Math.ceil(ms));
    return () => clearTimeout(timer);
  },
};

/** The terms on which some work wants a slot. */
export interface Demand {
  readonly timeoutMs: number;
  /** The user's word that this many at once are safe. */
  readonly concurrency?: number | undefined;
  readonly session: { readonly maxCallsInFlight: number; readonly stopped: unknown };
}

interface Waiter {
  readonly demand: Demand;
  readonly start: (turn: number) => void;
}

/** What a hosted model is presumed to take until one call has been timed. */
const HOSTED_LATENCY_MS = 1000;
/** A shorter Retry-After holds back the refused call alone. */
const PAUSE_ALL_MS = 2000;
const FIRST_PAUSE_MS = 50;
const SHUT_AFTER = 3;
/**
 * How long a provider may refuse everything. Most limits are counted by the minute, but one that has answered
 * before may only be busy with another process.
 */
const PATIENCE_MS = { neverAnswered: 75_000, answered: 300_000 };
/** What was learnt about a provider this long ago no longer holds. */
const STALE_MS = 120_000;
/** Timers are coarse, so a start may run this far ahead of its turn. */
const SLACK_MS = 1;
/** Starts that a busy event loop held past their time are made up for, as far back as this. */
const CATCH_UP_MS = 100;

/** Hands out slots as fast as one provider can take them. Whoever is given one must end it exactly once. */
export class Limiter {
  readonly #clock: Clock;
  /** Retries, and later calls of steps under way, which go first so that begun work finishes. */
  readonly #urgent = new Set<Waiter>();
  readonly #fresh = new Set<Waiter>();
  readonly #most: number;
  #hosted: boolean;
  #window = new CongestionWindow();
  #headroom = new Headroom();
  #session: Demand["session"] | undefined;
  #inFlight = 0;
  #turns = 0;
  #nextStart = 0;
  #pausedUntil = 0;
  #lastStart = 0;
  /** Refusals in a row with nothing else in flight. */
  #loneRefusals = 0;
  #refusedSince = 0;
  #answered = false;
  #cancelWake: (() => void) | undefined;
  #dispatching = false;
  /** Whether the queue was last held back by the spacing of starts alone. */
  #spaced = false;

  /** A `hosted` provider refuses what it can't take, so no call can time out in a queue of our making. */
  constructor({ clock = realClock, most = Number.POSITIVE_INFINITY, hosted = false } = {}) {
    this.#most = most;
    this.#clock = clock;
    this.#hosted = hosted;
  }

  get waiting(): number {
    return this.#urgent.size + this.#fresh.size;
  }

  /** Whether the provider has refused everything for so long that waiting is no use. */
  get hopeless(): boolean {
    const patienceMs = this.#answered ? PATIENCE_MS.answered : PATIENCE_MS.neverAnswered;
    return this.#loneRefusals > SHUT_AFTER && this.#clock.now() - this.#refusedSince > patienceMs;
  }

  /** A model that shares this limiter isn't known to be hosted. */
  mayQueue(): void {
    this.#hosted = false;
  }

  /** Whether work may start now without queueing. If it does, it calls `occupy`. */
  hasRoom(demand: Demand, now: number): boolean {
    return this.waiting === 0 && this.#inFlight < this.#limit(demand, now) && this.#readyIn(demand, now) <= 0;
  }

  /** Returns the work's turn, its place in the order of starts. */
  occupy(now: number): number {
    if (this.#inFlight++ === 0) this.#headroom.wake(now);
    this.#lastStart = now;
    this.#nextStart = Math.max(this.#nextStart, now - (this.#spaced ? CATCH_UP_MS : 0)) + this.#spacingMs;
    return ++this.#turns;
  }

  /** Calls `start` with a slot occupied, perhaps at once. Returns a function that leaves the queue. */
  enqueue(demand: Demand, start: (turn: number) => void, { urgent = false, delayMs = 0 } = {}): () => void {
    const waiter = { demand, start };
    const queue = urgent ? this.#urgent : this.#fresh;
    const join = () => {
      queue.add(waiter);
      this.#dispatch();
    };
    const cancelDelay = delayMs > 0 ? this.#clock.after(delayMs, join) : void join();
    return () => {
      cancelDelay?.();
      if (queue.delete(waiter)) this.#dispatch();
    };
  }

  succeeded(demand: Demand, latencyMs: number): void {
    if (this.#loneRefusals > SHUT_AFTER) this.#window.reopened(this.#clock.now());
    this.#loneRefusals = 0;
    this.#answered = true;
    this.#window.succeeded(latencyMs, this.waiting > 0);
    this.#end(demand, latencyMs);
  }

  refused(demand: Demand, turn: number, retryAfterMs = 0): void {
    const now = this.#clock.now();
    const others = this.#inFlight - 1;
    if (this.#loneRefusals === 0) this.#refusedSince = now;
    if (others === 0) this.#loneRefusals++;
    const asked = others === 0 || retryAfterMs > PAUSE_ALL_MS ? retryAfterMs : 0;
    const backedOff = this.#loneRefusals > 1 ? backOff(FIRST_PAUSE_MS, this.#loneRefusals - 2) : 0;
    this.#pausedUntil = Math.max(this.#pausedUntil, now + asked, now + backedOff);
    // A provider that is shut altogether says nothing about the right pace once it opens again.
    const atLimit = this.#loneRefusals <= SHUT_AFTER && this.#window.refused(turn, this.#turns, others);
    // The refused call used no capacity, so the next may have its turn, which shows whether the refusal was a stray
    // or, with nothing in flight, whether the provider is shut.
    if (!atLimit || (others === 0 && this.#window.mostInFlight >= 1)) this.#nextStart -= this.#spacingMs;
    else this.#nextStart = Math.min(this.#nextStart, now + this.#spacingMs / 2);
    this.#end(demand);
  }

  /** Ends a slot whose work says nothing about the provider's limit: it failed, or was cancelled. */
  released(demand: Demand): void {
    this.#end(demand);
  }

  /** Lets other work use a slot while its holder is paced by another limiter. `reclaim` takes it back at once. */
  lend(): void {
    this.#inFlight--;
    this.#dispatch();
  }

  reclaim(): void {
    this.#inFlight++;
  }

  /** Until a call has been timed, what isn't hosted has so few in flight that they needn't be spaced. */
  get #spacingMs(): number {
    return this.#window.spacingMs(this.#hosted ? HOSTED_LATENCY_MS : 0);
  }

  #end(demand: Demand, latencyMs?: number): void {
    this.#inFlight--;
    this.#headroom.ended(latencyMs, this.#clock.now(), demand.timeoutMs);
    this.#dispatch();
  }

  #limit(demand: Demand, now: number): number {
    if (this.#inFlight === 0) this.#forgetWhatIsStale(demand, now);
    const { concurrency = 0, timeoutMs, session } = demand;
    const { limited, mostInFlight } = this.#window;
    const window = limited ? mostInFlight : Math.max(mostInFlight, concurrency);
    const safe = this.#hosted ? window : Math.max(this.#headroom.limit(timeoutMs), concurrency);
    return Math.max(1, Math.floor(Math.min(window, safe, session.maxCallsInFlight, this.#most)));
  }

  /** A new run may meet another server under the same name, or one that has recovered. */
  #forgetWhatIsStale({ session }: Demand, now: number): void {
    if (session === this.#session) return;
    if (this.#loneRefusals > 1 || now - this.#lastStart > STALE_MS) this.#window = new CongestionWindow();
    this.#session = session;
    this.#answered = false;
    this.#headroom = new Headroom();
    this.#loneRefusals = 0;
  }

  #readyIn({ concurrency }: Demand, now: number): number {
    if (concurrency !== undefined && !this.#window.limited) this.#nextStart = 0;
    return Math.max(this.#nextStart - SLACK_MS, this.#pausedUntil) - now;
  }

  #dispatch(): void {
    // Work that ends as soon as it starts comes back here, and a long queue of it would overflow the stack.
    if (this.#dispatching) return;
    this.#dispatching = true;
    this.#cancelWake?.();
    this.#cancelWake = undefined;
    while (this.waiting > 0 && this.#startNext());
    this.#spaced = this.#cancelWake !== undefined && this.#nextStart > this.#pausedUntil;
    this.#dispatching = false;
  }

  #startNext(): boolean {
    const queue = this.#urgent.size > 0 ? this.#urgent : this.#fresh;
    const waiter = queue.values().next().value as Waiter;
    const now = this.#clock.now();
    // A stopped session is about to withdraw its waiters, and each one that leaves dispatches again.
    if (waiter.demand.session.stopped || this.#inFlight >= this.#limit(waiter.demand, now)) return false;
    const wait = this.#readyIn(waiter.demand, now);
    if (wait > 0) {
      this.#cancelWake = this.#clock.after(wait, () => this.#dispatch());
      return false;
    }
    queue.delete(waiter);
    waiter.start(this.occupy(now));
    return true;
  }
}
