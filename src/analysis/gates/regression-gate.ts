import type { RegressionGate } from "../../evaluation/gate.ts";
import type { PairedComparison } from "../../stats/compare-paired.ts";
import { formatCount } from "../../values/format-count.ts";
import { count } from "../../values/text.ts";
import { hasChosenSamples } from "../compare/chosen-samples.ts";
import { type ComparedScores, comparedScores } from "../compare/compared-scores.ts";
import { pairedTest } from "../compare/paired-test.ts";
import { type PairedScores, pairedScores, pairSamples, type Read, type Repeats } from "../compare/pairing.ts";
import { EVALUATOR_EDITED, whyIncomparable } from "../compare/why-incomparable.ts";
import { Grouping } from "../grouping.ts";
import { type MeasuredRun, measureRun, metricNamed } from "../measured-run.ts";
import type { Metric } from "../metric.ts";
import { errorsDetail } from "../remarks/wording.ts";
import type { Rows, RunTable } from "../run-table.ts";
import { scoresOf } from "../scores.ts";
import { isUnjudged, type Unjudged } from "./judgement.ts";

/** What regression gates are judged against, or where it was looked for in vain. */
export type Baseline<Found = RunTable> = Found | { readonly missingFrom: string };

export function measureBaseline(baseline: Baseline = { missingFrom: "for this run" }): Baseline<MeasuredRun> {
  return "missingFrom" in baseline ? baseline : measureRun(baseline);
}

/** A gate on fewer of today's samples than this share would pass on the strength of a different dataset. */
const MIN_PAIRED_SHARE = 0.5;

interface BaselineScores extends ComparedScores {
  /** The same samples and those that either run ignored, with the share of each one's trials that were ignored. */
  ignored(): PairedScores;
}

/** A regression gate's tests, whose verdict waits for the correction over all such gates. */
export interface Regression {
  readonly gate: RegressionGate;
  readonly metric: Metric;
  /** Oriented so that a negative difference is a drop, whichever way is better. */
  readonly test: PairedComparison;
  /** The p-value of a rise in ignored trials. It is 1 if they didn't rise. */
  readonly ignoredPValue: number;
  readonly caveats: readonly string[];
}

/** The scores of `rows` beside the baseline's, or why there are none. */
export function againstBaseline(
  { table }: MeasuredRun,
  baseline: Baseline<MeasuredRun>,
  metric: Metric,
  rows: Rows,
  repeats: Repeats,
): BaselineScores | Unjudged {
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
  const pairing = pairSamples([baseline.table, table], rows);
  return {
    ...comparedScores(pairing, [earlier, metric], spec.better, repeats),
    ignored: () => pairedScores(pairing, [isIgnored(earlier), isIgnored(metric)]),
  };
}

function isIgnored(metric: Metric): Read {
  return (row) => ({ ignored: 1, scored: 0, errored: Number.NaN })[metric.status(row)];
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

/** Undefined for a gate that has no verdict and needs none. */
export function testRegression(
  run: MeasuredRun,
  baseline: Baseline<MeasuredRun>,
  gate: RegressionGate,
  metric: Metric,
  rows: Rows,
): Regression | Unjudged | undefined {
  const scores = againstBaseline(run, baseline, metric, rows, "equal");
  if (isUnjudged(scores)) return scores;
  const own = scoresOf(metric, rows);
  const [paired, scored] = [scores.rows[1].length, Grouping.bySample(run.table).count(own.rows)];
  const coverage = `${formatCount(paired)} of the ${count(scored, "sample")} scored today`;
  const equal = orientedTest(run, scores, metric);
  if (!equal || paired < scored * MIN_PAIRED_SHARE)
    return stale(run.table, `the baseline scored ${metric.name} on only ${coverage}${editedSamples(scores, rows)}`);
  if (hasChosenSamples(baseline as MeasuredRun, run)) return equal.difference < 0 ? CHOSEN_SAMPLES : undefined;

  // A margin is judged on the interval, which gains from every repeat. The p-value needs equally many from each run.
  const usesAll = gate.kind === "regressionAtMost" && scores.tables[0].header.repeats !== run.table.header.repeats;
  const all = usesAll && orientedTest(run, againstBaseline(run, baseline, metric, rows, "all") as PairedScores, metric);
  const ignored = own.ignored > 0 ? scores.ignored() : undefined;
  const rise = ignored && pairedTest(run, ignored.rows[1], ignored.values, [0, 1]);
  const dropped = newlyIgnored(scores, metric, metricNamed(baseline as MeasuredRun, metric.name) as Metric, rows);
  const caveats = [
    dropped > 0 && `ignores ${count(dropped, "trial")} that the baseline scored`,
    paired < scored && `the baseline has ${coverage}`,
    scores.countsErrors ? errorsDetail(scores.newErrors, true) : errorsDetail(own.errored, false),
  ];
  return {
    gate,
    metric,
    test: all ? { ...all, pValue: equal.pValue } : equal,
    ignoredPValue: rise && rise.difference > 0 ? rise.pValue : 1,
    caveats: caveats.filter((caveat) => typeof caveat === "string"),
  };
}

const CHOSEN_SAMPLES: Unjudged = {
  code: "chosen-samples",
  reason:
    "these samples scored worse than in the baseline, but were chosen by id or by their results, so no test holds for them. Run the whole dataset.",
};

function orientedTest(run: MeasuredRun, { rows, values }: PairedScores, { spec }: Metric): PairedComparison | null {
  return pairedTest(run, rows[1], spec.better === "higher" ? values : [values[1], values[0]], spec.range);
}

/** A subject that got worse may show it only by giving its evaluator less to measure. */
function newlyIgnored({ tables: [before, after] }: PairedScores, metric: Metric, earlier: Metric, rows: Rows): number {
  return rows.filter((row) => {
    const then = metric.status(row) === "ignored" ? before.find(after.id(row), after.repeat(row)) : undefined;
    return then !== undefined && earlier.status(then) === "scored";
  }).length;
}
