import type { Range } from "../../evaluation/metric.ts";
import type { MetricComparison, Shift, Verdict } from "../../runlog/comparison.ts";
import { differenceOf, type PairedComparison, verdictOf } from "../../stats/compare-paired.ts";
import { detectableChange, samplesNeeded } from "../../stats/sample-size.ts";
import { mean } from "../../stats/sum.ts";
import type { MeasuredRun } from "../measured-run.ts";
import type { Metric } from "../metric.ts";
import { categoryCounts, scoresOf } from "../scores.ts";
import { comparedScores } from "./compared-scores.ts";
import { pairedTest } from "./paired-test.ts";
import { isHeldOut, type Metrics, type PairedScores, type Pairing, pairedScores, type Read } from "./pairing.ts";

const MAX_IDS = 20;
const MAX_CATEGORIES = 10;
/** A weaker sign of a change is mostly noise, which no number of samples would turn into a verdict. */
const MAX_PROMISING_P_VALUE = 0.2;

type Direction = MetricComparison["better"];

/** What a test needs to know of a metric. */
interface Measure {
  readonly kind: MetricComparison["kind"];
  readonly better?: Direction | undefined;
  readonly range?: Range | undefined;
}

/** A metric's change, whose verdict waits for the correction over everything tested with it. */
export interface Tested {
  readonly figures: MetricComparison;
  readonly test?: PairedComparison | undefined;
}

/** What may be said of a change: all, only its figures and direction, or, where the measure may have moved, not even that. */
export type Claim = "tested" | "untested" | "undirected";

/** The change in one metric. Undefined if no sample has a score in both runs. */
export function testMetric(run: MeasuredRun, pairing: Pairing, metrics: Metrics, claim: Claim): Tested | undefined {
  const { kind, range } = metrics[1].spec;
  const better = claim === "undirected" ? undefined : metrics[1].spec.better;
  const scores = comparedScores(pairing, metrics, better);
  const isTested = claim === "tested";
  const result =
    kind === "category"
      ? surestCategory(pairing, metrics, (shares) => testScores(run, shares, { kind, range: [0, 1] }, isTested))
      : testScores(run, scores, { kind, range, better }, isTested);
  const { newErrors } = scores;
  return result && { ...result, figures: { ...result.figures, ...(newErrors > 0 && { newErrors }) } };
}

/** The means alone, for what gets no verdict. */
export function shiftOf({ values }: Pick<PairedScores, "values">): Shift {
  const [before = null, after = null] = values.map((side) => mean(side));
  return { before, after, difference: before === null || after === null ? null : after - before, interval: null };
}

export function untested({ kind, better }: Measure, paired: number): MetricComparison {
  return {
    kind,
    ...(better && { better }),
    before: null,
    after: null,
    difference: null,
    interval: null,
    pValue: null,
    adjustedPValue: null,
    improved: 0,
    regressed: 0,
    verdict: "inconclusive",
    paired,
    improvedIds: [],
    regressedIds: [],
  };
}

function testScores(run: MeasuredRun, scores: PairedScores, measure: Measure, isTestable: boolean): Tested | undefined {
  const paired = scores.rows[1].length;
  if (paired === 0) return undefined;
  const figures = { ...untested(measure, paired), ...shiftOf(scores), ...movers(scores, measure.better) };
  if (!isTestable) return { figures };
  const test = pairedTest(run, scores.rows[1], scores.values, measure.range) as PairedComparison;
  const { difference, pValue } = test;
  return { figures: { ...figures, difference, pValue, ...onHeldOut(run, scores, measure.range) }, test };
}

/** Tests the share of each common category, and gives the surest change, with its p-value raised for the choice. */
function surestCategory(
  pairing: Pairing,
  metrics: Metrics,
  test: (shares: PairedScores) => Tested | undefined,
): Tested | undefined {
  const commonest = metrics.flatMap((metric, at) =>
    categoryCounts(metric, scoresOf(metric, pairing.tables[at]?.rows() as Uint32Array))
      .sort(([nameA, a], [nameB, b]) => b - a || (nameA < nameB ? -1 : 1))
      .slice(0, MAX_CATEGORIES),
  );
  const names = [...new Set(commonest.map(([name]) => name))].sort();
  const [surest] = names
    .flatMap((category) => {
      const tested = test(pairedScores(pairing, [shareOf(metrics[0], category), shareOf(metrics[1], category)]));
      return tested ? [{ ...tested, figures: { ...tested.figures, category } }] : [];
    })
    .sort(({ figures: a }, { figures: b }) => (a.pValue ?? 1) - (b.pValue ?? 1) || moves(b) - moves(a));
  // Of two categories, one's gain is the other's loss, so there is one test.
  if (surest?.figures.pValue && names.length > 2)
    surest.figures.pValue = Math.min(1, surest.figures.pValue * names.length);
  return surest;
}

const moves = ({ improved, regressed }: MetricComparison): number => improved + regressed;

function shareOf(metric: Metric, category: string): Read {
  const code = metric.categories.indexOf(category);
  return (row) => {
    const value = metric.value(row);
    return Number.isNaN(value) ? value : Number(value === code);
  };
}

/** How far the sample at this place moved in the good direction. With none declared, that is up. */
export function gainAt({ values }: PairedScores, at: number, better: Direction): number {
  return differenceOf(values[0][at] as number, values[1][at] as number) * (better === "lower" ? -1 : 1);
}

export function movers(scores: PairedScores, better: Direction): Partial<MetricComparison> {
  const [up, down] = [new Movers(), new Movers()];
  for (let at = 0; at < scores.rows[1].length; at++) {
    const gain = gainAt(scores, at, better);
    if (gain !== 0) (gain > 0 ? up : down).add(at, Math.abs(gain), isHeldOut(scores, at));
  }
  const ids = ({ largest }: Movers) => largest.map(({ at }) => scores.tables[1].id(scores.rows[1][at] as number));
  return { improved: up.count, regressed: down.count, improvedIds: ids(up), regressedIds: ids(down) };
}

/** Counts the samples that moved one way, and keeps the few that moved most. */
class Movers {
  count = 0;
  readonly largest: { at: number; size: number }[] = [];

  add(at: number, size: number, isHidden: boolean): void {
    this.count++;
    if (isHidden || size <= (this.largest[MAX_IDS - 1]?.size ?? 0)) return;
    this.largest.splice(this.largest.findLastIndex((other) => other.size >= size) + 1, 0, { at, size });
    this.largest.splice(MAX_IDS);
  }
}

function onHeldOut(run: MeasuredRun, { rows, values }: PairedScores, range: Range | undefined): { holdout?: Shift } {
  if (run.table.header.holdout === undefined) return {};
  const isKept = (_value: number, at: number): boolean => run.table.heldOut(rows[1][at] as number);
  const kept = [values[0].filter(isKept), values[1].filter(isKept)] as const;
  const test = pairedTest(run, rows[1].filter(isKept), kept, range);
  return test ? { holdout: { ...shiftOf({ values: kept }), interval: test.bounds } } : {};
}

export function verdictFor(difference: number, better: Direction): Verdict {
  if (!better) return "changed";
  return difference > 0 === (better === "higher") ? "better" : "worse";
}

/** What follows from a test's adjusted p-value, as one of `tests` made together. */
export function conclude(
  test: PairedComparison,
  better: Direction,
  adjustedPValue: number,
  tests: number,
): Partial<MetricComparison> {
  const { significant, interval } = verdictOf(test, adjustedPValue);
  if (significant) return { interval, verdict: verdictFor(test.difference, better) };
  const detectable = detectableChange(test, tests);
  const needed = adjustedPValue < MAX_PROMISING_P_VALUE ? samplesNeeded(test, tests) : null;
  return { interval, ...(detectable !== null && { detectable }), ...(needed !== null && { samplesNeeded: needed }) };
}
