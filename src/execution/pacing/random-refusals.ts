/** How many of the latest refusals are looked at. */
const REMEMBERED = 60;
/** Fewer refusals than this show no pattern. */
const MIN_REFUSALS = 8;
/** A pattern is trusted among the first refusals, or when they are rare. Otherwise it is likelier a shared limit's. */
const PATTERN = { firstRefusals: 16, maxShare: 0.3 };
/** The most refusals that pass before the pattern is looked for again. */
const MAX_WAIT = 128;
/** Rarer refusals are seldom taken for a limit anyway, and commoner ones can't be told from one. */
const SHARE = { min: 0.12, max: 0.85 };
/** The highest share that is put down to chance, which leaves room above it for a limit to show. */
const MAX_CHANCE = 0.68;
/** Chance is taken as real once this many calls, and this share of all, were let through while it was assumed. */
const MIN_ADMITTED = { calls: 20, share: 0.2 };
/** The variance of the gaps between refusals, over what chance would give. */
const DISPERSION = { min: 0.55, max: 1.7 };
/** The log likelihood ratio at which refusals are too dense to be chance. */
const EVIDENCE = 8;

/**
 * Recognises a provider that refuses a share of all calls whatever their pace, as an overloaded one does. Slowing down
 * doesn't help then. A mistake corrects itself: each refused call is followed at once by another, so under a real limit
 * the refusals soon outrun any chance. That is slow under a shared limit, where each process that stops yielding makes
 * the others' refusals look more like chance.
 */
export class RandomRefusals {
  /** In order. Until it is pushed out, the first is the turn from which they are counted. */
  #turns = [0];
  /** Refusals up to this turn were caused by a limit. */
  #ignoreUpTo = 0;
  #count = 0;
  #mistakes = 0;
  /** The count at which the pattern is next looked for. The wait doubles with each mistake. */
  #needed = MIN_REFUSALS;
  #share = 0;
  /** The turn and the count of refusals at which chance was last assumed. */
  #assumedAt = { turn: 0, count: 0 };

  /** The share of calls that are refused by chance, or 0. */
  get share(): number {
    return this.#share;
  }

  /** How many refusals in a row chance may explain. */
  get longestRun(): number {
    return this.#share === 0 ? 0 : Math.ceil(EVIDENCE / weightOfRefusal(this.#share));
  }

  /**
   * `cutsFailed` says that the pace has been cut to a crawl and the refusals go on, which is sign enough. `isShared` says
   * that other processes call the provider too, so even the first refusals may be a limit's and look like chance.
   */
  add(turn: number, { cutsFailed, isShared }: { cutsFailed: boolean; isShared: boolean }): void {
    if (turn <= this.#ignoreUpTo) return;
    const turns = this.#turns;
    turns.splice(turns.findLastIndex((earlier) => earlier < turn) + 1, 0, turn);
    if (turns.length > REMEMBERED) turns.shift();
    if (++this.#count < this.#needed || turns.length <= MIN_REFUSALS) return;
    // A shared limit shows as a rise in refusals once the cuts are undone. An estimate that followed it would hide it.
    if (isShared && this.#share > 0 && this.#count - this.#assumedAt.count < REMEMBERED) return;
    const gaps = gapsOf(turns);
    const share = 1 / meanOf(gaps);
    if (this.#share === 0) {
      const isTrusted = (!isShared && this.#count <= PATTERN.firstRefusals) || share <= PATTERN.maxShare;
      const looksRandom = isTrusted && isWithin(dispersionOf(gaps), DISPERSION);
      if (!isWithin(share, SHARE) || !(cutsFailed || looksRandom)) return;
      this.#assumedAt = { turn, count: this.#count };
    }
    this.#share = share < SHARE.min ? 0 : Math.min(MAX_CHANCE, share);
  }

  /** Whether some stretch of calls had too many refusals for chance, by a cumulative sum (Page, 1954). */
  get exceeded(): boolean {
    const weight = weightOfRefusal(this.#share);
    let evidence = 0;
    return gapsOf(this.#turns).some((gap) => {
      evidence = Math.max(0, evidence - (gap - 1) * Math.LN2) + weight;
      return evidence >= EVIDENCE;
    });
  }

  /** The calls up to `turn` met a limit. Unless chance has proved real beside it, it was mistaken for chance. */
  metLimit(turn: number): void {
    const sent = (this.#turns.at(-1) ?? 0) - this.#assumedAt.turn;
    const admitted = sent - (this.#count - this.#assumedAt.count);
    this.#turns = [turn];
    this.#ignoreUpTo = turn;
    if (admitted >= Math.max(MIN_ADMITTED.calls, MIN_ADMITTED.share * sent)) return;
    this.#needed = this.#count + Math.min(MAX_WAIT, MIN_REFUSALS * 2 ** ++this.#mistakes);
    this.#share = 0;
  }
}

/** The log likelihood ratio of one refusal, against a limit that lets half as many calls through as chance does. */
const weightOfRefusal = (share: number): number => Math.log((1 + share) / 2 / share);

const gapsOf = (turns: readonly number[]): number[] => turns.slice(1).map((turn, at) => turn - (turns[at] ?? 0));
const meanOf = (values: readonly number[]): number => values.reduce((sum, value) => sum + value, 0) / values.length;
const isWithin = (value: number, { min, max }: typeof SHARE): boolean => min < value && value < max;

/** Chance leaves geometric gaps. A limit refuses at a steady beat, or in bursts, so its gaps vary much less or more. */
function dispersionOf(gaps: readonly number[]): number {
  const mean = meanOf(gaps);
  return meanOf(gaps.map((gap) => (gap - mean) ** 2)) / (mean * (mean - 1));
}
