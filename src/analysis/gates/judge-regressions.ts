import { holm } from "../../stats/holm.ts";
import { ALPHA } from "../../stats/interval.ts";
import { minPairs, samplesToRuleOut } from "../../stats/sample-size.ts";
import { formatCount } from "../../values/format-count.ts";
import { count } from "../../values/text.ts";
import { isUnjudged, type Judgement } from "./judgement.ts";
import type { Regression } from "./regression-gate.ts";
import { inUnitOf, rounded } from "./wording.ts";

const NO_RANGE = "with no range, that holds only if these samples missed no rare, extreme value";

/** A gate's p-values after the correction. */
interface Corrected {
  readonly pValue: number;
  readonly ignoredPValue: number;
}

interface JudgedRegressions {
  readonly judgements: Map<Regression, Judgement>;
  /** The gates that pass only thanks to the correction. */
  readonly excused: Regression[];
}

/**
 * Judges a run's regression gates, with Holm's correction over them alone. Each run of a command has a share of the
 * 5% chance of a false alarm, by its number of such gates (Bonferroni). The p-values are two-sided, so half of that
 * chance falls to a drop in scores, and half to a rise in ignored trials.
 */
export function judgeRegressions(regressions: readonly Regression[], commandGates = 0): JudgedRegressions {
  const drops = holm(regressions.map(({ test }) => test.pValue));
  const rises = holm(regressions.map(({ ignoredPValue }) => ignoredPValue));
  const gates = regressions.length;
  const judgements = new Map<Regression, Judgement>();
  const excused: Regression[] = [];
  for (const [at, regression] of regressions.entries()) {
    // A dataset too small to fail under the command's correction is spared it, or its gate would be no check.
    const factor = commandGates > gates && regression.test.n >= minPairs(commandGates) ? commandGates / gates : 1;
    const corrected = { pValue: factor * (drops[at] as number), ignoredPValue: factor * (rises[at] as number) };
    const judgement = judge(regression, corrected, gates);
    const alone = judge(regression, { pValue: regression.test.pValue, ignoredPValue: regression.ignoredPValue }, gates);
    if (isUnjudged(judgement) || isUnjudged(alone) || judgement.passed === alone.passed)
      judgements.set(regression, judgement);
    else {
      const detail = `passes only as one of ${formatCount(Math.max(gates, commandGates))} regression gates. Alone: ${alone.detail}`;
      judgements.set(regression, { ...judgement, detail });
      excused.push(regression);
    }
  }
  return { judgements, excused };
}

function judge(regression: Regression, { pValue, ignoredPValue }: Corrected, gates: number): Judgement {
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
        ? `worse by up to ${inUnitOf(metric.name, metric.spec, largestDrop)} is not ruled out`
        : "any regression is ruled out"),
    holds && gate.kind === "regressionAtMost" && !metric.spec.range && NO_RANGE,
    ...caveats,
  ];
  const value = metric.spec.better === "higher" ? difference : 0 - difference;
  return { value, passed: holds && !ignoresMore, detail: details.filter(Boolean).join("; ") };
}

function undecided({ test }: Regression, margin: number): string {
  const needed = samplesToRuleOut(test, margin);
  return `undecided: ${needed === null ? "the drop seen is not within the margin" : `needs about ${count(needed, "sample")}`}`;
}
