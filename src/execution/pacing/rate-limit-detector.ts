/** What each call that is let through takes off, so that up to three in ten may be refused by chance. */
const RELIEF = 0.45;
/** Each suspicion that comes to nothing raises the bar by a step, and each that is confirmed lowers it. */
const TOLERANCE = { step: 0.07, max: 5, kept: 0.7 };

/**
 * Tells a limit from stray refusals: at a limit the next call is refused as well. It is a cumulative sum (Page,
 * 1954), to which each refusal adds 1.
 */
export class RateLimitDetector {
  #level = 0;
  #tolerance = 0;
  #lastRefused = 0;
  #confirmed = true;

  /** Notes the refusal of the call in this `turn`, and says whether `enough` have come close together. */
  confirms(turn: number, enough: number): boolean {
    const left = this.#level - RELIEF * Math.max(0, turn - this.#lastRefused - 1);
    this.#lastRefused = Math.max(turn, this.#lastRefused);
    if (left <= 0 && !this.#confirmed) this.#tolerance = Math.min(TOLERANCE.max, this.#tolerance + TOLERANCE.step);
    const bar = enough + this.#tolerance;
    this.#level = Math.min(bar, Math.max(0, left) + 1);
    this.#confirmed = this.#level >= bar;
    if (this.#confirmed) this.#tolerance *= TOLERANCE.kept;
    return this.#confirmed;
  }
}
