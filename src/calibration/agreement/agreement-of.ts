import type { Agreement } from "../../runlog/agreement.ts";
import { agreement } from "../../stats/agreement.ts";
import type { Level } from "../../stats/scale.ts";
import { mean, sum } from "../../stats/sum.ts";
import type { ScoredMetric, ScoredRun } from "../scored-run.ts";
import { MetricLabels } from "./metric-labels.ts";
import { isFirstScore } from "./pairs.ts";

const CONTINUOUS =
  "the scores are continuous, so exact agreement means nothing. Use quadraticKappa, or score on a few levels";

/** Some rows' labels beside their scores, one pair for a sample. */
export interface Pairs {
  readonly rows: number[];
  readonly labels: Level[];
  readonly scores: Level[];
  readonly unrated: number;
  /** A row of each labelled sample that has no score. */
  readonly unscored: number[];
}

/** A gate and the summary both ask for the whole run's. */
const overall = new WeakMap<ScoredMetric, Compared>();

type Compared = { readonly pairs: Pairs; readonly kappas: ReturnType<typeof kappasOf> };

/** A metric's scores in these rows, set against their labels. */
export function compareWithLabels(table: ScoredRun, metric: ScoredMetric, rows: Uint32Array): Compared {
  const isWhole = rows === table.rows();
  if (isWhole && overall.has(metric)) return overall.get(metric) as Compared;
  const pairs = pairsIn(table, metric, rows);
  const compared = { pairs, kappas: kappasOf(table, metric, pairs) };
  if (isWhole) overall.set(metric, compared);
  return compared;
}

function pairsIn(table: ScoredRun, metric: ScoredMetric, rows: Uint32Array): Pairs {
  const all = MetricLabels.of(table, metric);
  const { place } = all.scale;
  const pairs = { rows: [] as number[], labels: [] as Level[], scores: [] as Level[], unscored: [] as number[] };
  let unrated = 0;
  let last = -1;
  for (let at = 0; at < rows.length; at++) {
    const row = rows[at] as number;
    const label = all.label(row);
    const isNew = table.sample(row) !== last;
    last = table.sample(row);
    if (label === undefined) unrated += Number(isNew);
    else if (isFirstScore(table, metric, row)) {
      // The sample's earlier repeats had no score, and listed it as having none.
      if (!isNew) pairs.unscored.pop();
      pairs.rows.push(row);
      pairs.labels.push(place(label));
      pairs.scores.push(place(metric.reading(row) as Level));
    } else if (isNew) pairs.unscored.push(row);
  }
  return { ...pairs, unrated };
}

/** The kappas and the confusion matrix. Of continuous scores, only what doesn't count exact matches. */
export function kappasOf(table: ScoredRun, metric: ScoredMetric, { labels, scores }: Pick<Pairs, "labels" | "scores">) {
  const { levels, continuous } = MetricLabels.of(table, metric).scale;
  const figures = { ...agreement(labels, scores, levels), levels };
  if (!continuous || figures.n === 0) return figures;
  return {
    ...figures,
    kappa: null,
    undefinedBecause: CONTINUOUS,
    accuracy: null,
    chance: null,
    levels: [],
    confusion: [],
  };
}

/** A metric's agreement with its labels, but for its raters and its disagreements. */
export function agreementOf(table: ScoredRun, metric: ScoredMetric, { pairs, kappas }: Compared): Agreement {
  const { n, kappa, linearKappa, quadraticKappa, undefinedBecause, accuracy, chance, levels, confusion } = kappas;
  const labels = MetricLabels.of(table, metric);
  return {
    n,
    unrated: pairs.unrated,
    ...(pairs.unscored.length > 0 && { unscored: pairs.unscored.length }),
    kappa: kappa?.value ?? null,
    interval: kappa?.interval ?? null,
    linearKappa: linearKappa?.value ?? null,
    linearInterval: linearKappa?.interval ?? null,
    quadraticKappa: quadraticKappa?.value ?? null,
    quadraticInterval: quadraticKappa?.interval ?? null,
    ...(undefinedBecause && { undefinedBecause }),
    accuracy,
    chance,
    bias: metric.spec.kind === "category" ? null : biasOf(metric, labels, pairs.rows),
    levels,
    confusion,
    ...(metric.spec.kind === "passFail" && { sensitivity: recall(confusion, 1), specificity: recall(confusion, 0) }),
    disagreements: [],
  };
}

function biasOf(metric: ScoredMetric, labels: MetricLabels, rows: readonly number[]): number | null {
  const gaps = new Float64Array(rows.length);
  for (let at = 0; at < rows.length; at++) {
    const row = rows[at] as number;
    gaps[at] = metric.value(row) - (labels.consensus(row).mean as number);
  }
  return mean(gaps);
}

function recall(confusion: readonly number[][], level: number): number | null {
  const scores = confusion[level] as number[];
  return sum(scores) === 0 ? null : (scores[level] as number) / sum(scores);
}
