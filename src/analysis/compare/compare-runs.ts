import type { Comparison, MetricComparison, RunReference } from "../../runlog/comparison.ts";
import { verdictOf } from "../../stats/compare-paired.ts";
import { holm } from "../../stats/holm.ts";
import { ALPHA } from "../../stats/interval.ts";
import { mapEntries } from "../../values/json.ts";
import { type MeasuredRun, measureRun, metricNamed } from "../measured-run.ts";
import type { RunTable } from "../run-table.ts";
import { changesBetween } from "./changes.ts";
import { compareJudges, kappaShift } from "./compare-kappa.ts";
import { conclude, type Metrics, shiftOf, type Tested, testMetric, verdictFor } from "./compare-metric.ts";
import { remarksOn } from "./comparison-remarks.ts";
import { type Pairing, pairedScores, pairSamples, readerOf, type Two } from "./pairing.ts";
import { EVALUATOR_EDITED, JUDGE_CHANGED, whyIncomparable } from "./why-incomparable.ts";

/** A comparison whose verdicts wait for Holm's correction. */
interface Draft extends Omit<Comparison, "metrics" | "warnings" | "notes"> {
  readonly tables: Two;
  readonly tested: Record<string, Tested>;
}

/** Two runs, paired by sample. It refuses nothing: `whyNotCompare` says which stored runs shouldn't be given to it. */
export function compareRuns(before: RunTable, after: RunTable): Comparison {
  return compareWithFirst([before, after])[0] as Comparison;
}

/** Each later run against the first. One correction covers them all, so more runs don't bring more false verdicts. */
export function compareWithFirst(tables: readonly RunTable[]): Comparison[] {
  const [first, ...others] = tables.map(measureRun);
  const drafts = others.map((other) => draft(first as MeasuredRun, other));
  const family = drafts.flatMap(({ tested }) => Object.values(tested)).filter(({ figures }) => figures.pValue !== null);
  const adjusted = holm(family.map(({ figures }) => figures.pValue as number));
  for (const [at, { figures }] of family.entries()) figures.adjustedPValue = adjusted[at] as number;
  return drafts.map(({ tables: two, tested, ...facts }) => {
    const metrics = mapEntries(tested, (metric) => withVerdict(metric, family.length));
    const movedEnds = Object.entries(tested)
      .filter(([, { test, figures }]) => test && verdictOf(test, figures.adjustedPValue as number).moved)
      .map(([name]) => name);
    const comparison = { ...facts, metrics, warnings: [], notes: [] };
    const circumstances = { tables: two, comparisons: drafts.length, tests: family.length, movedEnds };
    return { ...comparison, ...remarksOn(comparison, circumstances) };
  });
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
  const gated = new Set(after.table.header.gates.map(({ metric }) => metric));
  const [tested, usage, notCompared] = [new Map<string, Tested>(), new Map(), new Map<string, string>()];
  for (const name of new Set([...after.metrics.keys(), ...before.metrics.keys(), ...after.usage.keys()])) {
    const [from, to] = [metricNamed(before, name), metricNamed(after, name)];
    if (!from || !to) notCompared.set(name, `only the ${from ? "first" : "second"} run has it`);
    else if (after.usage.has(name) && !gated.has(name)) {
      const shift = shiftOf(pairedScores(pairing, [readerOf(from), readerOf(to)]));
      if (shift.difference !== null) usage.set(name, shift);
    } else {
      const { result, reason } = compareMetric(after, pairing, [from, to]);
      if (result) tested.set(name, result);
      if (reason) notCompared.set(name, reason);
    }
  }
  return {
    tables: pairing.tables,
    before: referenceTo(before.table),
    after: referenceTo(after.table),
    ...counts,
    changed: changesBetween(before, after, counts),
    tested: Object.fromEntries(tested),
    usage: Object.fromEntries(usage),
    notCompared: Object.fromEntries(notCompared),
  };
}

function compareMetric(run: MeasuredRun, pairing: Pairing, metrics: Metrics): { result?: Tested; reason?: string } {
  const reason = whyIncomparable(...metrics);
  const isEdited = reason === EVALUATOR_EDITED;
  const mark = isEdited && { evaluatorEdited: isEdited };
  const judged = (isEdited || reason === JUDGE_CHANGED) && compareJudges(pairing, metrics);
  if (judged)
    return { result: { figures: { ...judged, ...mark } }, reason: `${reason}, so only its kappa is compared` };
  if (reason && !isEdited) return { reason };
  const result = testMetric(run, pairing, metrics, isEdited);
  if (!result) return { reason: "no sample has a score in both runs" };
  const kappa = kappaShift(pairing, metrics);
  return { result: { ...result, figures: { ...result.figures, ...(kappa && { kappa }), ...mark } } };
}

function withVerdict({ figures, test }: Tested, tests: number): MetricComparison {
  const { adjustedPValue, better, kappa } = figures;
  if (adjustedPValue === null) return figures;
  if (test) return { ...figures, ...conclude(test, better, adjustedPValue, tests) };
  return adjustedPValue < ALPHA ? { ...figures, verdict: verdictFor(kappa?.difference as number, "higher") } : figures;
}
