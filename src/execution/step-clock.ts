/** A step's own time. It stands still while any of the step's calls waits in one of our queues. */
export class StepClock {
  #startedAt = performance.now();
  #pausedAt = 0;
  #pauses = 0;
  /** What the calls that the cache answered took when they were made, so that a cached run reads as no faster. */
  replayedMs = 0;

  get paused(): boolean {
    return this.#pauses > 0;
  }

  get elapsedMs(): number {
    return (this.paused ? this.#pausedAt : performance.now()) - this.#startedAt;
  }

  /** Leaves out time that has already passed, such as a request that met a rate limit. */
  discount(ms: number): void {
    this.#startedAt += Math.min(ms, this.elapsedMs);
  }

  /** Leaves out the time until `waiting` settles. */
  async pauseFor<T>(waiting: PromiseLike<T>): Promise<T> {
    this.stop();
    try {
      return await waiting;
    } finally {
      if (--this.#pauses === 0) this.#startedAt += performance.now() - this.#pausedAt;
    }
  }

  /** Nothing after this counts. */
  stop(): void {
    if (this.#pauses++ === 0) this.#pausedAt = performance.now();
  }
}
