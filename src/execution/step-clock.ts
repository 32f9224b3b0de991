/** A step's own time: it stands still while any of the step's calls waits in one of our queues. */
export class StepClock {
  #startedAt: number;
  #pausedAt = 0;
  #pauses = 0;
  /** What the calls that the cache answered took when they were made, so that a cached run is no faster. */
  replayedMs = 0;

  constructor(now: number) {
    this.#startedAt = now;
  }

  get paused(): boolean {
    return this.#pauses > 0;
  }

  get elapsedMs(): number {
    return (this.paused ? this.#pausedAt : performance.now()) - this.#startedAt;
  }

  /** Leaves out time that has already passed, such as a request that the provider refused. */
  discount(ms: number): void {
    this.#startedAt += Math.min(ms, this.elapsedMs);
  }

  pause(): void {
    if (this.#pauses++ === 0) this.#pausedAt = performance.now();
  }

  resume(): void {
    if (--this.#pauses === 0) this.#startedAt += performance.now() - this.#pausedAt;
  }
}
