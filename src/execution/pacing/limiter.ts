import { backOff } from "./back-off.ts";
import { CongestionWindow, MAX_SIZE } from "./congestion-window.ts";
import type { PaceMemory } from "./pace-memory.ts";
import { QueueDepthLimit } from "./queue-depth-limit.ts";
import { QuickStart } from "./quick-start.ts";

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

/** Who does the work, as far as can be told before it starts. */
export interface Server {
  /**
   * A vendor refuses what it can't take, so no call can time out in a queue of our making. A public address most likely
   * does so too. Any other may be one machine that queues what it is sent.
   */
  readonly kind: "vendor" | "public" | "maybe-local";
  /** The name under which its pace is remembered between runs. */
  readonly name?: string | undefined;
}

/** The terms on which some work wants a slot. */
export interface Demand {
  readonly timeoutMs: number;
  /** The user's word that this many at once are safe. */
  readonly concurrency?: number | undefined;
  /** Default: one that may be local, with no name. */
  readonly server?: Server | undefined;
  readonly session: {
    readonly maxCallsInFlight: number;
    readonly stopped: unknown;
    readonly sharesLimits?: boolean | undefined;
    readonly paces?: Pick<PaceMemory, "get" | "set"> | undefined;
  };
}

interface Waiter {
  readonly demand: Demand;
  readonly start: (turn: number) => void;
}

/** What a call is presumed to take, for spacing a quick start, until one has been timed. */
const PRESUMED_LATENCY_MS = 1000;
/** With quicker calls than this a careful start costs next to nothing, so the pace isn't remembered. */
const MIN_LATENCY_TO_REMEMBER_MS = 100;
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
  readonly #maxInFlight: number;
  #window = new CongestionWindow();
  #queueDepth = new QueueDepthLimit();
  #quickStart = new QuickStart(0, 0);
  /** What an earlier run found that the server takes at once. */
  #remembered = 0;
  /** The first of this session. */
  #demand: Demand | undefined;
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

  constructor({ clock = realClock, maxInFlight = Number.POSITIVE_INFINITY } = {}) {
    this.#maxInFlight = maxInFlight;
    this.#clock = clock;
  }

  get waiting(): number {
    return this.#urgent.size + this.#fresh.size;
  }

  /** Whether the provider has refused everything for so long that waiting is no use. */
  get hopeless(): boolean {
    const patienceMs = this.#answered ? PATIENCE_MS.answered : PATIENCE_MS.neverAnswered;
    return this.#isShut && this.#clock.now() - this.#refusedSince > patienceMs;
  }

  /** How many refusals in a row are no reason to wait longer, since the provider refuses calls at random. */
  get refusalsByChance(): number {
    return this.#window.refusalsByChance;
  }

  /** How long a quick start has kept the work in this turn in the server's own queue. */
  queuedAtServerMs(turn: number): number {
    return this.#quickStart.queuedMs(turn);
  }

  /** Whether work may start now without queueing. If it does, it calls `occupy`. */
  hasRoom(demand: Demand, now: number): boolean {
    return this.waiting === 0 && this.#inFlight < this.#limit(demand, now) && this.#readyIn(demand, now) <= 0;
  }

  /** Returns the work's turn, its place in the order of starts. */
  occupy(now: number): number {
    if (this.#inFlight++ === 0) this.#queueDepth.wake(now);
    this.#queueDepth.peakInFlight = Math.max(this.#queueDepth.peakInFlight, this.#inFlight);
    this.#lastStart = now;
    this.#nextStart = Math.max(this.#nextStart, now - (this.#spaced ? CATCH_UP_MS : 0)) + this.#spacingMs;
    this.#quickStart.started(++this.#turns, now);
    return this.#turns;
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

  succeeded(demand: Demand, turn: number, latencyMs: number): void {
    if (this.#isShut) this.#window.reopened(this.#clock.now());
    this.#loneRefusals = 0;
    this.#answered = true;
    this.#window.succeeded(latencyMs, this.waiting > 0);
    this.#end(demand, turn, latencyMs);
    if (latencyMs >= MIN_LATENCY_TO_REMEMBER_MS) this.#remember(demand);
  }

  refused(demand: Demand, turn: number, retryAfterMs = 0): void {
    const now = this.#clock.now();
    const others = this.#inFlight - 1;
    if (this.#loneRefusals === 0) this.#refusedSince = now;
    if (others === 0) this.#loneRefusals++;
    const asked = others === 0 || retryAfterMs > PAUSE_ALL_MS ? retryAfterMs : 0;
    const unexplained = this.#loneRefusals - this.refusalsByChance;
    const backedOff = unexplained > 1 ? backOff(FIRST_PAUSE_MS, unexplained - 2) : 0;
    this.#pausedUntil = Math.max(this.#pausedUntil, now + asked, now + backedOff);
    // A provider that is shut altogether says nothing about the right pace once it opens again.
    const atLimit = !this.#isShut && this.#window.refused(turn, this.#turns, others, demand.session.sharesLimits);
    // The refused call used no capacity, so the next may have its turn, which shows whether the refusal was a stray
    // or, with nothing in flight, whether the provider is shut.
    if (!atLimit || (others === 0 && this.#window.maxInFlight >= 1)) this.#nextStart -= this.#spacingMs;
    else this.#nextStart = Math.min(this.#nextStart, now + this.#spacingMs / 2);
    this.#quickStart.refused(turn);
    this.#end(demand, turn);
  }

  /** Ends a slot whose work says nothing about the provider's limit: it failed, or was cancelled. */
  released(demand: Demand, turn: number): void {
    this.#end(demand, turn);
  }

  /** Lets other work use a slot while its holder is paced by another limiter. `reclaim` takes it back at once. */
  lend(): void {
    this.#inFlight--;
    this.#dispatch();
  }

  reclaim(): void {
    this.#inFlight++;
  }

  /** Whether the provider refuses everything. */
  get #isShut(): boolean {
    return this.#loneRefusals > SHUT_AFTER + this.refusalsByChance;
  }

  /** Until a call has been timed, a careful start has so few in flight that they needn't be spaced. */
  get #spacingMs(): number {
    const isQuick = this.#demand?.server?.kind === "vendor" || this.#quickStart.limit > 0;
    return this.#window.spacingMs(isQuick ? PRESUMED_LATENCY_MS : 0);
  }

  #end(demand: Demand, turn: number, latencyMs?: number): void {
    const now = this.#clock.now();
    this.#inFlight--;
    this.#quickStart.ended(turn, now, latencyMs !== undefined);
    this.#queueDepth.ended(latencyMs, now, demand.timeoutMs);
    this.#dispatch();
  }

  #remember(demand: Demand): void {
    const key = memoryKey(demand);
    if (key === undefined) return;
    const { limited, maxInFlight } = this.#window;
    // A short run doesn't disprove what a longer one found.
    const stillHolds = !this.#quickStart.queued && this.#queueDepth.peakInFlight < this.#remembered;
    const found = Math.max(this.#queueDepth.nextStart(demand.timeoutMs), stillHolds ? this.#remembered : 0);
    demand.session.paces?.set(key, Math.min(found, limited ? Math.ceil(maxInFlight) : MAX_SIZE));
  }

  #limit(demand: Demand, now: number): number {
    if (this.#inFlight === 0 && demand.session !== this.#demand?.session) this.#beginSession(demand, now);
    const { concurrency = 0, timeoutMs, session, server } = demand;
    const { limited, maxInFlight } = this.#window;
    const window = limited ? maxInFlight : Math.max(maxInFlight, concurrency);
    // Models of one name share a limiter, though their addresses may differ.
    const quick = server?.name === this.#demand?.server?.name ? this.#quickStart.limit : 0;
    const safe = server?.kind === "vendor" ? window : Math.max(this.#queueDepth.limit(timeoutMs), quick, concurrency);
    return Math.max(1, Math.floor(Math.min(window, safe, session.maxCallsInFlight, this.#maxInFlight)));
  }

  /** A new run may meet another server under the same name, or one that has recovered. */
  #beginSession(demand: Demand, now: number): void {
    if (this.#loneRefusals > 1 || now - this.#lastStart > STALE_MS) this.#window = new CongestionWindow();
    const key = memoryKey(demand);
    const presumed = demand.server?.kind === "public" && demand.concurrency === undefined ? MAX_SIZE : 0;
    this.#remembered = (key === undefined ? undefined : demand.session.paces?.get(key)) ?? presumed;
    this.#quickStart = new QuickStart(this.#remembered, demand.timeoutMs);
    this.#demand = demand;
    this.#answered = false;
    this.#queueDepth = new QueueDepthLimit();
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

/** What is safe depends on the time-out. A vendor needs no memory, and a fixed concurrency has no use for one. */
function memoryKey({ server, timeoutMs, concurrency }: Demand): string | undefined {
  const isRemembered = server?.name !== undefined && server.kind !== "vendor" && concurrency === undefined;
  return isRemembered ? `${server.name} ${timeoutMs}` : undefined;
}
