import { holm } from "../../stats/holm.ts";
import { ALPHA } from "../../stats/interval.ts";
import { minPairs, samplesToRuleOut } from "../../stats/sample-size.ts";
import { count } from "../../values/text.ts";
import type { Judgement } from "./judgement.ts";
import type { Regression } from "./regression-gate.ts";
import { inUnitOf, rounded } from "./wording.ts";

/** A gate's p-values after the correction, and how many gates share it. */
interface Correction {
  readonly pValue: number;
  readonly ignoredPValue: number;
  readonly gates: number;
}

/**
 * Judges all of a run's regression gates, with Holm's correction over them alone. The p-values are two-sided, so half
 * of the 5% chance of a false alarm falls to a drop in scores, and half to a rise in ignored trials.
 */
export function judgeRegressions(regressions: readonly Regression[]): Map<Regression, Judgement> {
  const drops = holm(regressions.map(({ test }) => test.pValue));
  const rises = holm(regressions.map(({ ignoredPValue }) => ignoredPValue));
  const gates = regressions.length;
  return new Map(
    regressions.map((one, at) => [
      one,
      judge(one, { pValue: drops[at] as number, ignoredPValue: rises[at] as number, gates }),
    ]),
  );
}

function judge(regression: Regression, { pValue, ignoredPValue, gates }: Correction): Judgement {
  const { gate, metric, test, caveats } = regression;
  const { n, bounds, difference } = test;
  if (n < minPairs(gates) && (gate.kind === "noSignificantRegression" || !bounds)) {
    const reason = `on ${count(n, "distinct input")}, no drop could be significant. It takes at least ${minPairs(gates)}.`;
    return { code: "too-few-pairs", reason };
  }
  // With no range, equal differences have no interval, and are all there is to go by.
  const largestDrop = -(bounds?.[0] ?? difference);
  const isWorse = pValue < ALPHA && difference < 0;
  const ignoresMore = ignoredPValue < ALPHA;
  const holds = gate.kind === "noSignificantRegression" ? !isWorse : largestDrop < gate.margin;
  const details = [
    ignoresMore && `significantly more trials are ignored (p = ${rounded(ignoredPValue)})`,
    !holds && isWorse && `significantly worse (p = ${rounded(pValue)})`,
    !holds && !isWorse && gate.kind === "regressionAtMost" && undecided(regression, gate.margin),
    !ignoresMore &&
      (largestDrop > 0
        ? `worse by up to ${inUnitOf(metric.spec, largestDrop)} is not ruled out`
        : "any regression is ruled out"),
    ...caveats,
  ];
  const value = metric.spec.better === "higher" ? difference : 0 - difference;
  return { value, passed: holds && !ignoresMore, detail: details.filter(Boolean).join("; ") };
}

function undecided({ test }: Regression, margin: number): string {
  const needed = samplesToRuleOut(test, margin);
  return `undecided: ${needed === null ? "the drop seen is not within the margin" : `needs about ${count(needed, "sample")}`}`;
}
