import { differenceOf } from "../stats/compare-paired.ts";
import { mean } from "../stats/sum.ts";

/** How one trial went. */
export interface Score {
  /** Higher is better. Null if the trial errored or was ignored. */
  readonly value: number | null;
  /** It could have gone better. */
  readonly failed: boolean;
}

export interface Lead {
  readonly improved: number;
  readonly regressed: number;
  /** The gains less the losses, counted in moves of the mean size. On pass/fail it is `improved` less `regressed`. */
  readonly net: number;
}

/** How far the second scores lead the first. Having no score is worse than any, so nothing wins by erring. */
export function leadOver(pairs: readonly (readonly [before: Score | undefined, after: Score | undefined])[]): Lead {
  const moves: number[] = [];
  const unsized: number[] = [];
  for (const [from, to] of pairs) {
    const [before, after] = [from?.value ?? null, to?.value ?? null];
    if (before !== null && after !== null) moves.push(differenceOf(before, after));
    else if (before !== after) unsized.push(after === null ? -1 : 1);
  }
  const size = mean(moves.filter((move) => move !== 0).map(Math.abs)) ?? 1;
  const all = [...moves.map((move) => move / size), ...unsized];
  return {
    improved: all.filter((move) => move > 0).length,
    regressed: all.filter((move) => move < 0).length,
    // Rounded, so that moves which cancel come to exactly 0.
    net: Number(all.reduce((sum, move) => sum + move, 0).toFixed(9)),
  };
}
