import type { RegressionGate } from "../../evaluation/gate.ts";
import type { PairedComparison } from "../../stats/compare-paired.ts";
import { holm } from "../../stats/holm.ts";
import { ALPHA } from "../../stats/interval.ts";
import { leastPairs, samplesToRuleOut } from "../../stats/sample-size.ts";
import { formatCount } from "../../values/format-count.ts";
import { count } from "../../values/text.ts";
import { pairedTest } from "../compare/paired-test.ts";
import { type PairedScores, pairedScores, pairSamples, type Read, readerOf } from "../compare/pairing.ts";
import { EVALUATOR_EDITED, whyIncomparable } from "../compare/why-incomparable.ts";
import { Grouping } from "../grouping.ts";
import { type MeasuredRun, measureRun, metricNamed } from "../measured-run.ts";
import type { Metric } from "../metric.ts";
import { errorsDetail } from "../remarks/wording.ts";
import type { Rows, RunTable } from "../run-table.ts";
import { scoresOf } from "../scores.ts";
import { isUnjudged, type Judgement, type Unjudged } from "./judgement.ts";

/** What regression gates are judged against, or where it was looked for in vain. */
export type Baseline<Found = RunTable> = Found | { readonly missingFrom: string };

export function measureBaseline(baseline: Baseline = { missingFrom: "for this run" }): Baseline<MeasuredRun> {
  return "missingFrom" in baseline ? baseline : measureRun(baseline);
}

/** A gate on fewer of today's samples than this share would pass on the strength of a different dataset. */
const LEAST_PAIRED = 0.5;

/** A regression gate's test, whose verdict waits for the correction over all such gates. */
export interface Regression {
  readonly gate: RegressionGate;
  /** Oriented so that a negative difference is a drop, whichever way is better. */
  readonly test: PairedComparison;
  /** This run's mean less the baseline's. */
  readonly change: number;
  readonly caveats: readonly string[];
}

/** The scores of `rows` beside the baseline's. Where the metric has a range, an error today counts as its worst end. */
export function againstBaseline(
  { table }: MeasuredRun,
  baseline: Baseline<MeasuredRun>,
  metric: Metric,
  rows: Rows,
): PairedScores | Unjudged {
  const { name, spec } = metric;
  if (spec.kind === "category")
    return { code: "wrong-kind", reason: `${name} is a category, which can't get worse. Gate on share(name).` };
  if (!spec.better)
    return {
      code: "no-direction",
      reason: `${name} has no direction. Declare better: "higher" or "lower" in .metrics().`,
    };
  if ("missingFrom" in baseline)
    return { code: "no-baseline", reason: `there is no baseline ${baseline.missingFrom}. ${howToReplace(table)}` };
  const earlier = metricNamed(baseline, name);
  if (!earlier) return stale(table, `the baseline has no ${name}`);
  const change = whyIncomparable(earlier, metric);
  if (change) {
    const detail = change === EVALUATOR_EDITED ? `${change} since the baseline` : change;
    return { ...stale(table, `${name} is not what the baseline measured: ${change}`), detail };
  }
  const worst = spec.range?.[spec.better === "higher" ? 0 : 1] ?? Number.NaN;
  const today: Read = (row) => (table.has(row) && metric.status(row) === "errored" ? worst : metric.value(row));
  return pairedScores(pairSamples([baseline.table, table], rows), [readerOf(earlier), today]);
}

function stale(table: RunTable, why: string): Unjudged {
  return { code: "stale-baseline", reason: `${why}. ${howToReplace(table)}` };
}

/** A run that was told where to look doesn't read the file that `plumbline baseline` writes. */
function howToReplace({ header: { baseline } }: RunTable): string {
  const keep = 'If nothing else is wrong with this run, keep it as the baseline with "plumbline baseline"';
  return baseline === undefined
    ? `${keep}.`
    : `${keep}, and run without --baseline until that file has reached ${baseline}.`;
}

/** An edited sample keeps its id, so it is easily taken for one that the baseline has. */
function editedSamples({ tables }: PairedScores, rows: Rows): string {
  const { changed } = pairSamples(tables, rows);
  return changed > 0 ? `, and had another input or expected value for ${formatCount(changed)}` : "";
}

export function testRegression(
  run: MeasuredRun,
  baseline: Baseline<MeasuredRun>,
  gate: RegressionGate,
  metric: Metric,
  rows: Rows,
): Regression | Unjudged {
  const scores = againstBaseline(run, baseline, metric, rows);
  if (isUnjudged(scores)) return scores;
  const own = scoresOf(metric, rows);
  const [paired, scored] = [scores.rows[1].length, Grouping.bySample(run.table).groups(own).rows.length];
  const coverage = `${formatCount(paired)} of the ${count(scored, "sample")} scored today`;
  const { better, range } = metric.spec;
  const [before, after] = scores.values;
  const test = pairedTest(run, scores.rows[1], better === "higher" ? [before, after] : [after, before], range);
  if (!test || paired < scored * LEAST_PAIRED)
    return stale(run.table, `the baseline scored ${metric.name} on only ${coverage}${editedSamples(scores, rows)}`);
  const dropped = newlyIgnored(scores, metric, metricNamed(baseline as MeasuredRun, metric.name) as Metric, rows);
  const caveats = [
    dropped > 0 && `ignores ${count(dropped, "trial")} that the baseline scored`,
    paired < scored && `the baseline has ${coverage}`,
    errorsDetail(own.errored, range !== undefined),
  ];
  const change = better === "higher" ? test.difference : 0 - test.difference;
  return { gate, test, change, caveats: caveats.filter((caveat) => typeof caveat === "string") };
}

/** A subject that got worse may show it only by giving its evaluator less to measure. */
function newlyIgnored({ tables: [before, after] }: PairedScores, metric: Metric, earlier: Metric, rows: Rows): number {
  return rows.filter((row) => {
    const then = metric.status(row) === "ignored" ? before.find(after.id(row), after.repeat(row)) : undefined;
    return then !== undefined && earlier.status(then) === "scored";
  }).length;
}

/** Judges all of a run's regression gates, with Holm's correction over them alone. */
export function judgeRegressions(regressions: readonly Regression[]): Map<Regression, Judgement> {
  const adjusted = holm(regressions.map(({ test }) => test.pValue));
  return new Map(regressions.map((one, at) => [one, judge(one, adjusted[at] as number, regressions.length)]));
}

const rounded = (figure: number): number => Number(figure.toPrecision(2));

function judge({ gate, test, change, caveats }: Regression, pValue: number, gates: number): Judgement {
  const { n, bounds, difference } = test;
  if (n < leastPairs(gates) && (gate.kind === "noSignificantRegression" || !bounds)) {
    const reason = `on ${count(n, "distinct input")}, no drop could be significant. It takes at least ${leastPairs(gates)}.`;
    return { code: "too-few-pairs", reason };
  }
  // With no range, equal differences have no interval, and are all there is to go by.
  const largestDrop = -(bounds?.[0] ?? difference);
  const isWorse = pValue < ALPHA && difference < 0;
  const passed = gate.kind === "noSignificantRegression" ? !isWorse : largestDrop < gate.margin;
  const details = [
    !passed && isWorse && `significantly worse (p = ${rounded(pValue)})`,
    !passed && !isWorse && gate.kind === "regressionAtMost" && undecided(test, gate.margin),
    largestDrop > 0 ? `worse by up to ${rounded(largestDrop)} is not ruled out` : "any regression is ruled out",
    ...caveats,
  ];
  return { value: change, passed, detail: details.filter(Boolean).join("; ") };
}

function undecided(test: PairedComparison, margin: number): string {
  const needed = samplesToRuleOut(test, margin);
  return `undecided: ${needed === null ? "the drop seen is not within the margin" : `needs about ${count(needed, "sample")}`}`;
}
