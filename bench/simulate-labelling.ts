// Kappa and the corrected mean when labels aren't a plain random sample: rows are skipped, drawn by level, or in clusters.
// Takes the number of runs, 1,000 by default.
import { agreement, correctedMean, type Interval, median } from "../src/stats/index.ts";
import { covers, flip, percent, times } from "./simulate-support.ts";
import { report } from "./support/measure.ts";

const [runs = 1000] = process.argv.slice(2).map(Number);
const TARGET = { atLeast: 93 };
const PASS_FAIL = [0, 1] as const;

/** The share of outputs that people pass, and how often the judge agrees on those and on the others. */
interface Setting {
  readonly prevalence: number;
  readonly sensitivity: number;
  readonly specificity: number;
}

interface Output {
  readonly label: number;
  readonly score: number;
  readonly weight?: number;
}

function output({ prevalence, sensitivity, specificity }: Setting): Output {
  const label = flip(prevalence);
  return { label, score: flip(label ? sensitivity : 1 - specificity) };
}

function trueKappa({ prevalence, sensitivity, specificity }: Setting): number {
  const passed = prevalence * sensitivity + (1 - prevalence) * (1 - specificity);
  const chance = prevalence * passed + (1 - prevalence) * (1 - passed);
  return (prevalence * sensitivity + (1 - prevalence) * specificity - chance) / (1 - chance);
}

const labelsOf = (rows: readonly Output[]) => rows.map(({ label }) => label);
const scoresOf = (rows: readonly Output[]) => rows.map(({ score }) => score);
const coverage = (intervals: readonly (Interval | undefined)[], truth: number): number =>
  percent(runs, (run) => (intervals[run] ? covers(intervals[run], truth) : null));
const medianOf = (values: readonly (number | undefined)[]): number =>
  median(values.filter((value) => value !== undefined)) as number;

// Raters skip half of the judge's false passes. The interval is compared with one that drops those rows.
for (const [labels, specificity] of [
  [100, 0.7],
  [300, 0.7],
  [300, 0.9],
] as const) {
  const setting = { prevalence: 0.7, sensitivity: 0.95, specificity };
  const results = times(runs, () => {
    const all = times(2000, () => output(setting));
    const drawn = all.slice(0, labels);
    const given = drawn.map(({ label, score }) => (score > label && flip(0.5) ? null : label));
    const rated = drawn.filter((_, at) => given[at] !== null);
    const allScores = scoresOf(all);
    return {
      allowed: correctedMean({ labels: given, scores: scoresOf(drawn), allScores }, PASS_FAIL)?.interval,
      dropped: correctedMean({ labels: labelsOf(rated), scores: scoresOf(rated), allScores }, PASS_FAIL)?.interval,
    };
  });
  const covered = (way: "allowed" | "dropped") =>
    coverage(
      results.map((result) => result[way]),
      setting.prevalence,
    );
  report(`Skipped rows, ${labels} drawn, specificity ${specificity}: corrected mean`, covered("allowed"), "%", TARGET);
  report("  if they were dropped", covered("dropped"), "%");
}

// As many labels of each score, as `plumbline label --by-level` draws.
for (const setting of [
  { prevalence: 0.95, sensitivity: 0.95, specificity: 0.7 },
  { prevalence: 0.95, sensitivity: 0.99, specificity: 0.9 },
  { prevalence: 0.8, sensitivity: 0.9, specificity: 0.8 },
]) {
  for (const labels of [50, 200]) {
    const results = times(runs, () => {
      const all = times(3000, () => output(setting));
      const drawn = PASS_FAIL.flatMap((level) => {
        const stratum = all.filter(({ score }) => score === level);
        return stratum.slice(0, labels / 2).map((row, _, some) => ({ ...row, weight: stratum.length / some.length }));
      });
      const rows = { labels: labelsOf(drawn), scores: scoresOf(drawn), weights: drawn.map(({ weight }) => weight) };
      return {
        kappa: agreement(rows.labels, rows.scores, PASS_FAIL, rows).kappa,
        unweighted: agreement(rows.labels, rows.scores, PASS_FAIL).kappa,
        mean: correctedMean({ ...rows, allScores: scoresOf(all) }, PASS_FAIL),
      };
    });
    const truth = trueKappa(setting);
    const intervals = (of: "kappa" | "mean") => results.map((result) => result[of]?.interval);
    const name = `By level, ${labels} labels, prevalence ${setting.prevalence}, kappa ${truth.toFixed(2)}`;
    report(`${name}: kappa`, coverage(intervals("kappa"), truth), "%", TARGET);
    report("  median kappa, times 100", 100 * medianOf(results.map(({ kappa }) => kappa?.value)), "");
    report("  if not weighted back", 100 * medianOf(results.map(({ unweighted }) => unweighted?.value)), "");
    report("  corrected mean", coverage(intervals("mean"), setting.prevalence), "%", TARGET);
  }
}

// Each output is a copy of its document's first with this chance, which gives a correlation of 0.24.
const COPIED = 0.49;
for (const [documents, labels] of [
  [20, 200],
  [20, 50],
  [10, 100],
] as const) {
  const setting = { prevalence: 0.7, sensitivity: 0.9, specificity: 0.75 };
  const results = times(runs, () => {
    const typical = times(documents, () => output(setting));
    const clusters = times(documents * 10, (row) => row % documents);
    const all = clusters.map((document) => (flip(COPIED) ? (typical[document] as Output) : output(setting)));
    const rows = { labels: labelsOf(all.slice(0, labels)), scores: scoresOf(all.slice(0, labels)) };
    return {
      kappa: agreement(rows.labels, rows.scores, PASS_FAIL, { clusters: clusters.slice(0, labels) }).kappa,
      unclustered: agreement(rows.labels, rows.scores, PASS_FAIL).kappa,
      mean: correctedMean({ ...rows, allScores: scoresOf(all), clusters }, PASS_FAIL),
    };
  });
  const intervals = (of: "kappa" | "unclustered" | "mean") => results.map((result) => result[of]?.interval);
  const name = `${documents} documents of 10, ${labels} labels`;
  report(`${name}: kappa`, coverage(intervals("kappa"), trueKappa(setting)), "%", TARGET);
  report("  if taken as independent", coverage(intervals("unclustered"), trueKappa(setting)), "%");
  report("  corrected mean", coverage(intervals("mean"), setting.prevalence), "%", TARGET);
}
