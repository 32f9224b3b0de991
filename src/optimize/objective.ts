// Turns a trial into the score that the search climbs.

import { changeOfEvaluator } from "../analysis/compare/why-incomparable.ts";
import { type MeasuredRun, metricNamed } from "../analysis/measured-run.ts";
import type { Metric } from "../analysis/metric.ts";
import { distance } from "../calibration/agreement/common-scale.ts";
import { MetricLabels } from "../calibration/agreement/metric-labels.ts";
import { onScale, ratingsIn } from "../calibration/labels/ratings.ts";
import { evaluatorOf } from "../evaluation/declaration.ts";
import { RefusalError } from "../evaluation/errors.ts";
import type { MetricSpec } from "../evaluation/metric.ts";
import type { Labels } from "../evaluation/sample.ts";
import type { Level } from "../stats/scale.ts";
import { mean } from "../stats/sum.ts";
import { suggest } from "../values/text.ts";
import type { Score } from "./lead.ts";
import type { ClimbPoint } from "./optimization.ts";

/** Kappa's slope depends on kappa. It is taken here, in the middle of where judges are tuned. */
const TYPICAL_KAPPA = 0.5;

export function refuseUnfitMetric(name: string, { kind, better }: MetricSpec): void {
  if (better) return;
  const message =
    kind === "category"
      ? `${name} is a category, which can't get better. Name a score or a pass/fail metric.`
      : `${name} has no direction. Declare one: .metrics({ "${name}": { better: "higher" } }).`;
  throw new RefusalError(message, { code: "no-direction", data: { name } });
}

export class Objective {
  readonly #name: string;
  readonly #labels: readonly Labels[string][] | undefined;
  /** The metric of the first run that scored it. */
  #first: Metric | undefined;
  #ratings: Level[] | undefined;

  /** With the search samples' `labels`, the score is agreement with them. */
  constructor(name: string, labels: readonly Labels[string][] | undefined) {
    this.#name = name;
    this.#labels = labels;
  }

  /** Throws a `RefusalError` as soon as the values show that the metric can't be optimised. */
  scoreOf(run: MeasuredRun, row: number): Score {
    const metric = this.#metricOf(run, row);
    if (metric?.status(row) !== "scored") {
      // An ignored trial has nothing to teach.
      return { value: null, failed: metric?.status(row) !== "ignored" };
    }
    this.#first ??= metric;
    return this.#labels ? this.#agreement(run, metric, row) : this.#level(metric, row);
  }

  /** In the metric's own unit. With labels, the share of scores that agree. */
  summarize(scores: readonly Score[]): Pick<ClimbPoint, "score" | "isShare"> {
    const scored = scores.filter(({ value }) => value !== null);
    if (this.#labels) return { score: mean(scored.map(({ failed }) => Number(!failed))), isShare: true };
    const { better, kind } = this.#first?.spec ?? {};
    const values = scored.map(({ value }) => Number(value) * (better === "lower" ? -1 : 1));
    return { score: mean(values), isShare: kind === "passFail" };
  }

  #metricOf(run: MeasuredRun, row: number): Metric | undefined {
    const metric = metricNamed(run, this.#name);
    if (metric || this.#first) return metric;
    const siblings = [...run.metrics.values()].filter(({ name }) => evaluatorOf(name) === evaluatorOf(this.#name));
    if (!siblings.some((sibling) => sibling.status(row) === "scored")) return undefined;
    throw new RefusalError(`No metric is named "${this.#name}". ${suggest(this.#name, [...run.metrics.keys()])}`, {
      code: "unknown-metric",
      data: { name: this.#name },
    });
  }

  #level(metric: Metric, row: number): Score {
    const { better, range } = metric.spec;
    refuseUnfitMetric(this.#name, metric.spec);
    if (this.#first && changeOfEvaluator(this.#first, metric))
      throw new RefusalError(
        `The tuned settings change the judge of ${this.#name}, so the search would only find a more lenient one. Tune a judge on labelled outputs, with no subject.`,
        { code: "judge-changed", data: { name: this.#name } },
      );
    const value = metric.value(row);
    return better === "lower"
      ? { value: -value, failed: value !== range?.[0] }
      : { value, failed: value !== range?.[1] };
  }

  /**
   * One sample's part in kappa, to first order. A score earns more the less likely it was to agree by chance, so a judge
   * that always gives the commonest label gains nothing.
   */
  #agreement({ table }: MeasuredRun, metric: Metric, row: number): Score {
    const [label, score] = [MetricLabels.of(table, metric).label(row), metric.reading(row)];
    if (label === undefined || score === null) return { value: null, failed: false };
    this.#ratings ??= (this.#labels ?? [])
      .flatMap(ratingsIn)
      .flatMap((rating) => (rating === null ? [] : (onScale(metric.spec, rating) ?? [])));
    const byChance = mean(this.#ratings.map((rating) => distance(folded(rating), folded(score)))) ?? 0;
    const miss = distance(label, score);
    return { value: (1 - TYPICAL_KAPPA) * byChance - miss, failed: miss > 0 };
  }
}

const folded = (level: Level): Level => (typeof level === "string" ? level.toLowerCase() : level);
