import type { Agreement } from "../../runlog/agreement.ts";
import { agreement } from "../../stats/agreement.ts";
import { moments } from "../../stats/mean-interval.ts";
import { raterAgreement } from "../../stats/rater-agreement.ts";
import type { Level } from "../../stats/scale.ts";
import { sum } from "../../stats/sum.ts";
import { clip } from "../../values/text.ts";
import type { RunWithMetrics, ScoredMetric, ScoredRun } from "../scored-run.ts";
import { distance } from "./common-scale.ts";
import { MetricLabels } from "./metric-labels.ts";
import { type Pair, type Pairs, pairsIn } from "./pairs.ts";

const MAX_DISAGREEMENTS = 10;
const MAX_RATIONALE_LENGTH = 600;
const CONTINUOUS =
  "the scores are continuous, so exact agreement means nothing. Use quadraticKappa, or score on a few levels";

type Compared = Pairs & { readonly kappas: ReturnType<typeof kappasOf> };

/** A gate and the summary both ask for the whole run's, whose intervals take thousands of draws. */
const overall = new WeakMap<ScoredMetric, Compared>();

/** A metric's scores in these rows, set against their labels. */
export function compareWithLabels(run: RunWithMetrics, metric: ScoredMetric, rows: Uint32Array): Compared {
  const isWhole = rows === run.table.rows();
  const known = isWhole && overall.get(metric);
  if (known) return known;
  const found = pairsIn(run.table, metric, rows);
  const compared = { ...found, kappas: kappasOf(run, metric, found.pairs) };
  if (isWhole) overall.set(metric, compared);
  return compared;
}

/** The kappas and the confusion matrix. Of continuous scores, only what doesn't count exact matches. */
export function kappasOf({ table, clusters }: RunWithMetrics, metric: ScoredMetric, pairs: readonly Pair[]) {
  const labels = MetricLabels.of(table, metric);
  const { levels, continuous } = labels.scale;
  const rows = pairs.map(({ row }) => row);
  const design = { weights: labels.weightsOf(rows), clusters: rows.map((row) => clusters.of(row)) };
  const column = (name: "label" | "score"): Level[] => pairs.map((pair) => pair[name]);
  const figures = { ...agreement(column("label"), column("score"), levels, design), levels };
  const inexact = { kappa: null, accuracy: null, chance: null };
  if (continuous && figures.n > 0)
    Object.assign(figures, inexact, { undefinedBecause: CONTINUOUS, levels: [], confusion: [] });
  const { lacksLevelOf } = labels.weights;
  if (lacksLevelOf === undefined) return figures;
  const undefinedBecause = `the outputs were drawn by the levels of ${lacksLevelOf}, and some level has none that is rated. Rate more of them`;
  return { ...figures, ...inexact, linearKappa: null, quadraticKappa: null, undefinedBecause };
}

/** A metric's agreement with its labels, without its raters and its disagreements. */
export function agreementOf(table: ScoredRun, metric: ScoredMetric, compared: Compared): Agreement {
  const { pairs, unrated, unscored, kappas } = compared;
  const { n, kappa, linearKappa, quadraticKappa, undefinedBecause, accuracy, chance, levels, confusion } = kappas;
  const labels = MetricLabels.of(table, metric);
  const hasFigures = n > 0 && labels.weights.lacksLevelOf === undefined;
  const recall = (level: number): number | null => {
    const scores = (kappas.weightedConfusion ?? confusion)[level] ?? [];
    return hasFigures && sum(scores) > 0 ? (scores[level] as number) / sum(scores) : null;
  };
  return {
    n,
    unrated,
    ...(unscored.length > 0 && { unscored: unscored.length }),
    ...(kappas.weightedConfusion && { weighted: true }),
    kappa: kappa?.value ?? null,
    interval: kappa?.interval ?? null,
    linearKappa: linearKappa?.value ?? null,
    linearInterval: linearKappa?.interval ?? null,
    quadraticKappa: quadraticKappa?.value ?? null,
    quadraticInterval: quadraticKappa?.interval ?? null,
    ...(undefinedBecause && { undefinedBecause }),
    accuracy,
    chance,
    bias: hasFigures && metric.spec.kind !== "category" ? biasOf(metric, labels, pairs) : null,
    levels,
    confusion,
    ...(metric.spec.kind === "passFail" && { sensitivity: recall(1), specificity: recall(0) }),
    disagreements: [],
  };
}

function biasOf(metric: ScoredMetric, labels: MetricLabels, pairs: readonly Pair[]): number {
  const rows = pairs.map(({ row }) => row);
  const gaps = rows.map((row) => metric.value(row) - (labels.consensus(row)?.mean as number));
  return moments(gaps, labels.weightsOf(rows)).mean;
}

/** How well the raters agree with each other, on those of the pairs that several rated. */
export function amongRaters(labels: MetricLabels, pairs: readonly Pair[]): Pick<Agreement, "raters"> {
  const rows = pairs.map(({ row }) => row).filter((row) => (labels.consensus(row)?.ratings.size ?? 0) > 1);
  if (rows.length === 0) return {};
  const shared = rows.flatMap((row) => labels.consensus(row) ?? []);
  const { levels, continuous, place } = labels.scale;
  const names = [...new Set(shared.flatMap(({ ratings }) => [...ratings.keys()]))].sort();
  const placed = (rating: Level | undefined) => (rating === undefined ? null : place(rating));
  const lists = names.map((name) => shared.map(({ ratings }) => placed(ratings.get(name))));
  const kappa = raterAgreement(lists, levels, continuous ? "quadratic" : "plain", labels.weightsOf(rows));
  const split = shared.filter(({ isSplit }) => isSplit).length;
  return { raters: { names, ...(continuous ? { kappa: null, quadraticKappa: kappa } : { kappa }), split } };
}

/** The samples whose score is furthest from their label, with the judge's rationale. Never a held-out one. */
export function worstDisagreements(
  table: ScoredRun,
  metric: ScoredMetric,
  pairs: readonly Pair[],
): Agreement["disagreements"] {
  const gap = ({ label, score }: Pair): number => distance(label, score);
  const worst = pairs
    .filter((pair) => gap(pair) > 0 && !table.heldOut(pair.row))
    .sort((a, b) => gap(b) - gap(a))
    .slice(0, MAX_DISAGREEMENTS);
  return worst.map(({ row, label, score }) => {
    const [record] = table.records([row]);
    const stored = record?.measurements[metric.name];
    const rationale = typeof stored === "object" && stored.rationale && clip(stored.rationale, MAX_RATIONALE_LENGTH);
    return { id: table.id(row), label, score, ...(rationale && { rationale }) };
  });
}
