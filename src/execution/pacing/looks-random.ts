/** Fewer refusals than this show no pattern. */
const FEWEST = 10;
/** Rarer refusals are seldom taken for a limit anyway, and commoner ones are worth slowing down for. */
const SHARE = { least: 0.12, most: 0.5 };
/** The variance of the gaps, over what chance would give. */
const DISPERSION = { least: 0.55, most: 1.7 };

/**
 * Whether the calls in these turns were refused by chance, as by an overloaded provider, so that slowing down would
 * not help. Chance leaves geometric gaps. A limit refuses at a steady beat while it is exceeded, or in bursts when
 * it is probed, so its gaps vary much less or much more.
 */
export function looksRandom(refusedTurns: readonly number[]): boolean {
  if (refusedTurns.length < FEWEST) return false;
  const turns = refusedTurns.toSorted((a, b) => a - b);
  const gaps = turns.slice(1).map((turn, at) => turn - (turns[at] as number));
  const mean = gaps.reduce((sum, gap) => sum + gap) / gaps.length;
  const variance = gaps.reduce((sum, gap) => sum + (gap - mean) ** 2, 0) / gaps.length;
  return isWithin(1 / mean, SHARE) && isWithin(variance / (mean * (mean - 1)), DISPERSION);
}

const isWithin = (value: number, { least, most }: typeof SHARE) => least < value && value < most;
