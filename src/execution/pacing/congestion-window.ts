import { RandomRefusals } from "./random-refusals.ts";
import { RateLimitDetector } from "./rate-limit-detector.ts";

export const MAX_SIZE = 128;
const MIN_SIZE = 0.02;
/** The opening sends a call this often, so that a refusal is heard before very many have gone. */
const OPENING_SPACING_MS = 5;
/** How far each reply moves the mean latency. */
const LATENCY_GAIN = 0.04;
/** The fewest calls that show a size to be safe, and the least that the first limit leaves. */
const MIN_ROUND = 4;
/** How many refusals close together are taken for a limit. */
const REFUSALS_FOR_LIMIT = { opening: 3.5, holding: 2.5, settled: 2.5, probing: 1.5 };
/** Refusals among so few calls can't yet be told from chance, and cause no cut while any call is let in. */
const FIRST_TURNS = 16;
/** Refusals that go on under this size aren't cured by cuts. */
const CRAWL = 2;
/** What a limit leaves of the size. A large one is cut deeper when the last cut let nothing through. */
const CUT = { usual: 0.88, deep: 0.65, large: 12 };
/** A probe starts with one more call, kept between two shares of the size. The first is bolder, as little is known. */
const STEP = { min: 0.03, small: 0.1, first: 0.25 };
/** After this many failed probes in a row the size is taken as exact, and after `max` they get no rarer. */
const FAILED_PROBES = { exact: 2, max: 5 };
/** The fewest calls between two shutdowns that make a quota, and the longest that its pace is kept without a probe. */
const QUOTA = { minCalls: 10, maxPeriods: 8, maxMs: 15 * 60_000 };

/**
 * How many calls a provider takes at once without refusing them. Under 1, it is the share of the time in use.
 *
 * It is wide open until the first limit, and then falls to the number that were let in. After a round of calls
 * with no limit it probes a step higher, and the steps double. A probe that fails is taken back, and the next
 * waits twice as long, so a steady limit costs next to no refusals. A limit at any other time cuts the size by a
 * share, so that several processes converge on equal parts (Chiu and Jain, 1989).
 */
export class CongestionWindow {
  readonly #detector = new RateLimitDetector();
  readonly #random = new RandomRefusals();
  #size = MAX_SIZE;
  /** It is "holding" after a cut, and "settled" after a failed probe. */
  #phase: keyof typeof REFUSALS_FOR_LIMIT = "opening";
  #latencyMs: number | undefined;
  /** How far the probe under way has raised the size, or the next one will. */
  #step = 0;
  #failedProbes = 0;
  #callsUntilProbe = 0;
  /** Calls up to this turn were sent before the last cut. */
  #cutAfter = 0;
  #firstCutAfter = 0;
  /** Since the provider last opened after refusing everything. */
  #period: { readonly startedAt: number; calls: number } | undefined;
  /** The size after the last cut that random refusals couldn't explain. */
  #limitBeyondChance: number | undefined;
  #hasQuota = false;
  /** How many periods a quota's pace is kept for. It doubles with each shutdown, since two may only be outages. */
  #quotaPeriods = 1;

  /** Whether a limit has been met. */
  get limited(): boolean {
    return this.#phase !== "opening";
  }

  /** How many refusals in a row say nothing about the pace, since the provider refuses calls at random. */
  get refusalsByChance(): number {
    return this.#random.longestRun;
  }

  /** A quota counts starts, and so is kept by their spacing alone. */
  get maxInFlight(): number {
    return this.#hasQuota ? MAX_SIZE : this.#size;
  }

  /** The time between starts that spreads a window's worth of them out, since bursts are refused first. */
  spacingMs(presumedLatencyMs: number): number {
    const even = (this.#latencyMs ?? presumedLatencyMs) / this.#size;
    if (!this.limited) return Math.min(OPENING_SPACING_MS, even / 2);
    return this.#isExact ? 0 : even;
  }

  /** A limit that is met at the same size each time counts calls in flight, and a free slot needn't wait. */
  get #isExact(): boolean {
    return this.#failedProbes >= FAILED_PROBES.exact && this.#size >= 2 && !this.#hasQuota;
  }

  /** `full` says whether other calls were waiting. If none was, this one shows nothing about the size. */
  succeeded(latencyMs: number, full: boolean): void {
    this.#latencyMs ??= latencyMs;
    this.#latencyMs += (latencyMs - this.#latencyMs) * LATENCY_GAIN;
    if (this.#period) this.#period.calls++;
    if (this.limited && full && --this.#callsUntilProbe <= 0) this.#probe();
  }

  /** Whether the refusal of the call in this `turn` is put down to a limit. `latestTurn` is the last one started. */
  refused(turn: number, latestTurn: number, inFlight: number, isShared = false): boolean {
    const random = this.#random;
    const wasRandom = random.share > 0;
    random.add(turn, { cutsFailed: this.#size < CRAWL && this.#phase === "holding", isShared });
    // The cuts so far were made for refusals that no cut can cure.
    if (random.share > 0 && !wasRandom) this.#undoCuts();
    const enough = this.#size < 1 ? 1 : REFUSALS_FOR_LIMIT[this.#phase];
    const atLimit = random.share > 0 ? random.exceeded : this.#detector.confirms(turn, enough);
    // How many the opening got in is known only once all its refusals are back.
    if (turn <= this.#firstCutAfter) this.#leaveOpening(Math.min(this.#size, inFlight));
    if (turn <= this.#cutAfter) return true;
    if (!atLimit || (latestTurn <= FIRST_TURNS && inFlight > 0)) return false;
    if (this.#phase === "opening") this.#firstCutAfter = latestTurn;
    this.#cut(inFlight, turn === this.#cutAfter + 1);
    this.#hasQuota = false;
    this.#cutAfter = latestTurn;
    if (random.share > 0) {
      random.metLimit(latestTurn);
      this.#limitBeyondChance = this.#size;
    }
    return true;
  }

  /**
   * The provider answers again after refusing everything. Once may be an outage, which says nothing about the
   * pace. Twice is a quota, such as so many a minute, and the calls between the two give its pace.
   */
  reopened(now: number): void {
    const period = this.#period;
    this.#period = { startedAt: now, calls: 0 };
    if (!period) this.#open();
    else if (period.calls >= QUOTA.minCalls) {
      const periodMs = now - period.startedAt;
      const pace = period.calls / periodMs;
      this.#hasQuota = true;
      this.#hold(pace * (this.#latencyMs ?? 0));
      this.#callsUntilProbe = pace * Math.min(this.#quotaPeriods * periodMs, QUOTA.maxMs);
      this.#quotaPeriods = Math.min(QUOTA.maxPeriods, 2 * this.#quotaPeriods);
    }
  }

  #undoCuts(): void {
    if (this.#limitBeyondChance === undefined) this.#open();
    else this.#hold(Math.max(this.#size, this.#limitBeyondChance));
  }

  #open(): void {
    this.#size = MAX_SIZE;
    this.#phase = "opening";
    this.#failedProbes = 0;
    this.#cutAfter = 0;
    this.#firstCutAfter = 0;
    this.#hasQuota = false;
  }

  #cut(inFlight: number, followsCut: boolean): void {
    const size = this.#size;
    if (this.#phase === "opening") this.#leaveOpening(inFlight);
    else if (this.#phase === "probing") {
      this.#failedProbes = Math.min(FAILED_PROBES.max, this.#failedProbes + 1);
      this.#hold(size - this.#step);
      this.#phase = "settled";
    } else if (this.#phase === "settled" && this.#isExact) {
      // Spaced starts seldom fill the window, which can hide one call too many.
      this.#hold(size - 1);
    } else {
      const deep = followsCut && this.#phase === "holding" && size > CUT.large;
      this.#failedProbes = 0;
      this.#hold(size * (deep ? CUT.deep : CUT.usual));
    }
  }

  #leaveOpening(inFlight: number): void {
    this.#hold(Math.max(MIN_ROUND, inFlight));
    this.#step = this.#size * STEP.first;
    this.#callsUntilProbe = this.#size;
  }

  #hold(size: number): void {
    this.#phase = "holding";
    this.#size = Math.max(MIN_SIZE, Math.min(MAX_SIZE, size));
    this.#step = Math.max(this.#size * STEP.min, this.#isExact ? 1 : Math.min(1, this.#size * STEP.small));
    this.#callsUntilProbe = Math.max(2 * MIN_ROUND, this.#size) * 2 ** this.#failedProbes;
  }

  #probe(): void {
    if (this.#phase === "probing") {
      this.#failedProbes = 0;
      this.#step *= 2;
    }
    this.#step = Math.min(MAX_SIZE - this.#size, this.#step);
    this.#size += this.#step;
    this.#phase = this.#step > 0 ? "probing" : "holding";
    this.#callsUntilProbe = Math.max(MIN_ROUND, this.#size);
  }
}
