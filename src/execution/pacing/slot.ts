import { onAbort } from "../abort.ts";
import type { Fault } from "../fault.ts";
import type { Demand, Limiter } from "./limiter.ts";

interface Queueing {
  /** Gives up the wait, which then rejects with the signal's reason. */
  readonly signal: AbortSignal;
  /** Goes ahead of work that hasn't begun. */
  readonly urgent: boolean;
}

/** A slot, if the limiter has room now. */
export function freeSlot(limiter: Limiter, demand: Demand): Slot | undefined {
  const now = performance.now();
  return limiter.hasRoom(demand, now) ? new Slot(limiter, demand, limiter.occupy(now)) : undefined;
}

/** Waits until the limiter has room. */
export function waitForSlot(limiter: Limiter, demand: Demand, { signal, urgent }: Queueing): Promise<Slot> {
  return new Promise((resolve, reject) => {
    signal.throwIfAborted();
    const stopListening = onAbort(signal, () => {
      leaveQueue();
      reject(signal.reason);
    });
    const start = (turn: number): void => {
      stopListening();
      resolve(new Slot(limiter, demand, turn));
    };
    const leaveQueue = limiter.enqueue(demand, start, { urgent });
  });
}

/** One piece of work in flight. It must end exactly once, by `succeeded` or `failed`. */
export class Slot {
  readonly #limiter: Limiter;
  readonly #demand: Demand;
  #turn: number;
  #reportedMs = 0;
  #pacedElsewhere = 0;
  #queuedMs = 0;

  constructor(limiter: Limiter, demand: Demand, turn: number) {
    this.#limiter = limiter;
    this.#demand = demand;
    this.#turn = turn;
  }

  /** How long a quick start kept the work in the server's own queue. That time isn't held against its time-out. */
  get queuedAtServerMs(): number {
    this.#queuedMs = Math.max(this.#queuedMs, this.#limiter.queuedAtServerMs(this.#turn));
    return this.#queuedMs;
  }

  succeeded(latencyMs: number): void {
    this.#queuedMs = this.queuedAtServerMs;
    this.#limiter.succeeded(this.#demand, this.#turn, latencyMs - this.#reportedMs);
  }

  /** Counts the work so far as one success and the rest as a new start, as between the turns of a conversation. */
  carryOn(elapsedMs: number): void {
    const next = this.#limiter.occupy(performance.now());
    this.succeeded(elapsedMs);
    [this.#turn, this.#reportedMs] = [next, elapsedMs];
  }

  /** Without a fault, the work was cancelled. */
  failed(fault?: Fault): void {
    if (fault?.kind === "rate-limit") this.#limiter.refused(this.#demand, this.#turn, fault.retryAfterMs);
    else this.#limiter.released(this.#demand, this.#turn);
  }

  /** While a step waits for a reply, the model's own limiter paces it, so another step may use its place. */
  async lendDuring<T>(request: Promise<T>): Promise<T> {
    if (this.#pacedElsewhere++ === 0) this.#limiter.lend();
    try {
      return await request;
    } finally {
      if (--this.#pacedElsewhere === 0) this.#limiter.reclaim();
    }
  }
}
