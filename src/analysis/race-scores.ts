import { evaluatorOf } from "../evaluation/declaration.ts";
import type { MetricSpec, Range } from "../evaluation/metric.ts";
import type { RaceResult } from "../runlog/comparison.ts";
import type { RunSummary } from "../runlog/summary.ts";
import { mean } from "../stats/sum.ts";
import { suggest } from "../values/text.ts";
import { inUnitOf } from "./gates/wording.ts";
import { measureRun } from "./measured-run.ts";
import type { Metric } from "./metric.ts";
import type { Rows, RunTable } from "./run-table.ts";

/** How far behind the best a race's winner may be, as a share of the metric's range. */
export const RACE_TOLERANCE = 0.02;

/** Why variants can't be raced on a metric with this spec, if they can't. */
export function whyNotRace(name: string, { kind, range, better }: MetricSpec): string | undefined {
  if (kind === "category")
    return `${name} is a category, so no variant is best on it. Name a score or a pass/fail metric`;
  if (kind !== "score" || (range && better)) return undefined;
  return `${name} needs a range and a direction. Declare them: .metrics({ "${name}": { range: [0, 1], better: "higher" } })`;
}

/** What a race showed. `isSettled` is the test's own word, which an invalid run overrules. */
export function raceResult(
  runs: readonly RunSummary[],
  leader: RunSummary,
  { metric, samples, isSettled }: { metric: string; samples: number; isSettled: boolean },
): RaceResult {
  const { variant } = leader;
  const spec = leader.metrics[metric];
  const problem = runs.find(({ problems }) => problems.length > 0)?.problems[0];
  if (!isSettled || problem || !spec?.range || spec.scored === 0) {
    const why = problem?.message ?? `No trial has a score for ${metric}.`;
    return {
      metric,
      variant,
      settled: false,
      samples,
      message: `The race was not settled, so "${variant}" is only the leader so far. ${why}`,
    };
  }
  const tolerance = inUnitOf(metric, spec, RACE_TOLERANCE * (spec.range[1] - spec.range[0]));
  const message = `With 95% confidence, "${variant}" is the best or within ${tolerance} of it, had every variant run on all of these samples. Its own score is flattered by winning: run it afresh with --variant to judge its gates or keep a baseline.`;
  return { metric, variant, settled: true, samples, message };
}

/** Reads one run's samples for a race, while the run goes on. */
export class RaceScores {
  readonly #table: RunTable;
  readonly #name: string;
  /** Known once a trial has a score, since only values tell pass/fail from a score. */
  #metric: Metric | undefined;

  constructor(table: RunTable, name: string) {
    this.#table = table;
    this.#name = name;
  }

  /**
   * The scores of the samples with these first rows, from 0 for the worst to 1 for the best, or why there can be none.
   * A trial with no score counts as the worst, so that no variant wins by erring or by being ignored.
   */
  of(firstRows: Rows): number[] | { problem: string } {
    const problem = firstRows.length > 0 && !this.#metric && this.#findMetric();
    if (problem) return { problem };
    const repeats = Array.from({ length: this.#table.header.repeats }, (_, repeat) => repeat);
    const scores = Array.from(firstRows, (row) => mean(repeats.map((repeat) => this.#share(row + repeat))) as number);
    if (scores.every((score) => score >= 0 && score <= 1)) return scores;
    return { problem: whyNotRace(this.#name, { kind: "score" }) as string };
  }

  #share(row: number): number {
    const value = this.#metric?.value(row) ?? Number.NaN;
    if (!this.#metric || Number.isNaN(value)) return 0;
    const [min, max] = this.#metric.spec.range as Range;
    return (this.#metric.spec.better === "higher" ? value - min : max - value) / (max - min);
  }

  #findMetric(): string | undefined {
    const { metrics } = measureRun(this.#table);
    const hasScore = (metric: Metric): boolean => this.#table.rows().some((row) => metric.status(row) === "scored");
    const metric = metrics.get(this.#name);
    if (metric && hasScore(metric)) {
      const problem = whyNotRace(this.#name, metric.spec);
      if (!problem) this.#metric = metric;
      return problem;
    }
    const others = [...metrics.values()].filter(
      (one) => evaluatorOf(one.name) === evaluatorOf(this.#name) && hasScore(one),
    );
    if (metric || others.length === 0) return undefined;
    return `no metric is named "${this.#name}". ${suggest(this.#name, [...metrics.keys()])}`.replace(/\.$/, "");
  }
}
