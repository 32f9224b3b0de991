import type { Comparison, MetricComparison, RunReference, Verdict } from "../../runlog/comparison.ts";
import { verdictOf } from "../../stats/compare-paired.ts";
import { holm } from "../../stats/holm.ts";
import { ALPHA } from "../../stats/interval.ts";
import { mapEntries } from "../../values/json.ts";
import { describeRegressions } from "../failures/regressions.ts";
import { type MeasuredRun, measureRun, metricNamed } from "../measured-run.ts";
import type { RunTable } from "../run-table.ts";
import { changesBetween } from "./changes.ts";
import { hasChosenSamples } from "./chosen-samples.ts";
import { compareJudges, kappaShift } from "./compare-kappa.ts";
import { conclude, shiftOf, type Tested, testMetric, verdictFor } from "./compare-metric.ts";
import { remarksOn } from "./comparison-remarks.ts";
import { isInconsistent } from "./inconsistent-evaluator.ts";
import { type Metrics, type Pairing, pairedScores, pairSamples, readerOf, type Two } from "./pairing.ts";
import { asMeasuredBy, asStored, remeasuredWarnings } from "./same-measure.ts";
import { otherSiblings } from "./sibling-runs.ts";
import { EVALUATOR_EDITED, JUDGE_CHANGED, whyIncomparable } from "./why-incomparable.ts";

/** A comparison whose verdicts wait for Holm's correction. */
interface Draft extends Omit<Comparison, "verdict" | "metrics" | "warnings" | "notes"> {
  readonly tables: Two;
  readonly tested: Record<string, Tested>;
}

/** Two runs, paired by sample. It refuses nothing: `whyNotCompare` says which stored runs shouldn't be given to it. */
export function compareRuns(before: RunTable, after: RunTable): Comparison {
  return compareWithFirst([before, after])[0] as Comparison;
}

/**
 * Each later run against the first. One correction covers them all, so more runs don't bring more false verdicts. It
 * also covers the variants that were run beside them, so a pair reads the same here as in its run's own report.
 */
export function compareWithFirst(tables: readonly RunTable[]): Comparison[] {
  const [before, after] = tables;
  const isPair = tables.length === 2 && before && after;
  const [first, ...others] = (isPair ? [asMeasuredBy(before, after), after] : tables).map(measureRun);
  const drafts = others.map((other) => draft(first as MeasuredRun, other));
  const unshown = siblingDrafts(first as MeasuredRun, others);
  const family = [...drafts, ...unshown]
    .flatMap(({ tested }) => Object.values(tested))
    .filter(({ figures }) => figures.pValue !== null);
  const adjusted = holm(family.map(({ figures }) => figures.pValue as number));
  for (const [at, { figures }] of family.entries()) figures.adjustedPValue = adjusted[at] as number;
  return drafts.map(({ tables: two, tested, ...facts }, at) => {
    const metrics = mapEntries(tested, (metric) => withVerdict(metric, family.length));
    const movedEnds = Object.entries(tested)
      .filter(([, { test, figures }]) => test && verdictOf(test, figures.adjustedPValue as number).moved)
      .map(([name]) => name);
    const comparison = { ...facts, verdict: overallVerdict(Object.values(metrics)), metrics, warnings: [], notes: [] };
    const circumstances = { tables: two, comparisons: drafts.length + unshown.length, tests: family.length, movedEnds };
    const regressions = describeRegressions([first as MeasuredRun, others[at] as MeasuredRun], metrics);
    const remarks = remarksOn(comparison, circumstances);
    const warnings = [...remeasuredWarnings(first as MeasuredRun, two[1]), ...remarks.warnings];
    return { ...comparison, ...(regressions && { regressions }), ...remarks, warnings };
  });
}

/** A run's report holds every variant to the control, whichever way round the two are named here. */
function siblingDrafts(first: MeasuredRun, others: readonly MeasuredRun[]): Draft[] {
  const [second] = others;
  const isReversed = others.length === 1 && second && second.table.header.variants?.[0] === second.table.header.variant;
  const control = isReversed ? second : first;
  return otherSiblings([first, ...others].map(({ table }) => table)).map((table) => draft(control, measureRun(table)));
}

function overallVerdict(metrics: readonly MetricComparison[]): Comparison["verdict"] {
  const has = (wanted: Verdict): boolean => metrics.some(({ verdict }) => verdict === wanted);
  if (has("worse") && has("better")) return "mixed";
  if (metrics.length > 0 && metrics.every(({ unchanged }) => unchanged)) return "unchanged";
  return (["worse", "better", "changed"] as const).find(has) ?? "inconclusive";
}

export function referenceTo({ header: { id, evaluation, variant } }: RunTable): RunReference {
  return { id, evaluation, variant };
}

function draft(before: MeasuredRun, after: MeasuredRun): Draft {
  const pairing = pairSamples([before.table, after.table]);
  const paired = pairing.rows[0].length;
  const counts = {
    paired,
    onlyBefore: before.table.samples - paired - pairing.changed,
    onlyAfter: after.table.samples - paired - pairing.changed,
    changedSamples: pairing.changed,
  };
  const isChosen = hasChosenSamples(before, after);
  const isTestable = !isChosen && !pairing.tables.some((table) => table.isCutShort);
  return {
    tables: pairing.tables,
    before: referenceTo(before.table),
    after: referenceTo(after.table),
    ...counts,
    ...(isChosen && { chosenSamples: true }),
    changed: changesBetween(asStored(before), after, counts),
    ...compareMetrics([before, after], pairing, isTestable),
  };
}

function compareMetrics(
  [before, after]: readonly [MeasuredRun, MeasuredRun],
  pairing: Pairing,
  isTestable: boolean,
): Pick<Draft, "tested" | "usage" | "notCompared"> {
  const gated = new Set(after.table.header.gates.map(({ metric }) => metric));
  const [tested, usage, notCompared] = [new Map<string, Tested>(), new Map(), new Map<string, string>()];
  for (const name of new Set([...after.metrics.keys(), ...before.metrics.keys(), ...after.usage.keys()])) {
    const [from, to] = [metricNamed(before, name), metricNamed(after, name)];
    if (!from || !to) notCompared.set(name, `only the ${from ? "first" : "second"} run has it`);
    else if (after.usage.has(name) && !gated.has(name)) {
      const shift = shiftOf(pairedScores(pairing, [readerOf(from), readerOf(to)]));
      if (shift.difference !== null) usage.set(name, shift);
    } else {
      const { result, reason } = compareMetric(after, pairing, [from, to], isTestable);
      if (result) tested.set(name, result);
      if (reason) notCompared.set(name, reason);
    }
  }
  return {
    tested: Object.fromEntries(tested),
    usage: Object.fromEntries(usage),
    notCompared: Object.fromEntries(notCompared),
  };
}

function compareMetric(
  run: MeasuredRun,
  pairing: Pairing,
  metrics: Metrics,
  isTestable: boolean,
): { result?: Tested; reason?: string } {
  const reason = whyIncomparable(...metrics);
  const isEdited = reason === EVALUATOR_EDITED;
  const isUnsteady = !reason && isInconsistent(pairing, metrics);
  const mark = isEdited ? { evaluatorEdited: isEdited } : isUnsteady && { evaluatorInconsistent: isUnsteady };
  const judged = (mark || reason === JUDGE_CHANGED) && compareJudges(pairing, metrics);
  if (judged) {
    const figures = { ...judged, ...mark, pValue: isTestable ? judged.pValue : null };
    return { result: { figures }, reason: `${reason ?? "its evaluator changed"}, so only its kappa is compared` };
  }
  if (reason && !isEdited) return { reason };
  const result = testMetric(run, pairing, metrics, mark ? "undirected" : isTestable ? "tested" : "untested");
  if (!result) return { reason: "no sample has a score in both runs" };
  const kappa = kappaShift(pairing, metrics);
  return { result: { ...result, figures: { ...result.figures, ...(kappa && { kappa }), ...mark } } };
}

function withVerdict({ figures: found, test }: Tested, tests: number): MetricComparison {
  const isUnchanged = found.improved + found.regressed === 0 && !found.newErrors;
  const figures = { ...found, ...(isUnchanged && { unchanged: isUnchanged }) };
  const { adjustedPValue, better, kappa } = figures;
  if (adjustedPValue === null) return figures;
  if (test) return { ...figures, ...conclude(test, better, adjustedPValue, tests) };
  return adjustedPValue < ALPHA ? { ...figures, verdict: verdictFor(kappa?.difference as number, "higher") } : figures;
}
