import { checkSameLength } from "./check.ts";
import { type Level, Scale, type Weighting } from "./scale.ts";

/** One rater's use of the scale, on the rows that someone else rated too. */
interface RaterTally {
  readonly name: string;
  readonly ratings: ArrayLike<Level | null | undefined>;
  rows: number;
  readonly counts: Float64Array;
  readonly rowsSharedWith: Float64Array;
}

/**
 * Kappa among several raters: one list each, with null for a row that the rater left out. It is Conger's (1980)
 * kappa, and so Cohen's for two raters. Rows may be incomplete: each pair of raters counts as often as they rated
 * the same row. Null if no row was rated twice, or if all such rows got one and the same level. `weights` weigh the rows.
 *
 * @example raterAgreement([[1, 2, 2], [1, 2, 1], [1, null, 2]], [1, 2])
 */
export function raterAgreement(
  raters: readonly ArrayLike<Level | null | undefined>[],
  levels: readonly Level[],
  weighting: Weighting = "plain",
  weights?: ArrayLike<number>,
): number | null {
  const scale = new Scale(levels);
  scale.checkWeighting(weighting);
  checkSameLength(Object.fromEntries(raters.map((ratings, i) => [`raters[${i}]`, ratings])));
  const tallies = raters.map((ratings, i) => ({
    name: `raters[${i}]`,
    ratings,
    rows: 0,
    counts: new Float64Array(scale.size),
    rowsSharedWith: new Float64Array(raters.length),
  }));
  let observed = 0;
  for (let row = 0; row < (raters[0]?.length ?? 0); row++) {
    const weight = weights?.[row] ?? 1;
    const given = tallies.flatMap((tally, rater) =>
      tally.ratings[row] == null ? [] : { tally, rater, level: scale.indexAt(tally.name, tally.ratings, row) },
    );
    if (given.length < 2) continue;
    for (const [at, { tally, level }] of given.entries()) {
      tally.rows += weight;
      (tally.counts[level] as number) += weight;
      for (const other of given.slice(0, at)) {
        (tally.rowsSharedWith[other.rater] as number) += weight;
        observed += weight * scale.distance(weighting, level, other.level);
      }
    }
  }
  const expected = chanceDisagreement(tallies, scale, weighting);
  return expected === 0 ? null : (expected - observed) / expected;
}

function chanceDisagreement(tallies: readonly RaterTally[], scale: Scale, weighting: Weighting): number {
  let expected = 0;
  for (const first of tallies) {
    for (const [rater, second] of tallies.entries()) {
      const shared = first.rowsSharedWith[rater];
      if (shared)
        expected +=
          (shared * scale.chanceDistance(weighting, first.counts, second.counts)) / (first.rows * second.rows);
    }
  }
  return expected;
}
