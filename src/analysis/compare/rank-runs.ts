import type { Ranking } from "../../runlog/comparison.ts";
import { holm } from "../../stats/holm.ts";
import { ALPHA } from "../../stats/interval.ts";
import { mean } from "../../stats/sum.ts";
import { type MeasuredRun, measureRun, metricNamed } from "../measured-run.ts";
import type { Metric } from "../metric.ts";
import type { Rows, RunTable } from "../run-table.ts";
import { hasChosenSamples } from "./chosen-samples.ts";
import { referenceTo } from "./compare-runs.ts";
import { readersWithErrors } from "./compared-scores.ts";
import { isInconsistent } from "./inconsistent-evaluator.ts";
import { pairedTest } from "./paired-test.ts";
import { type Metrics, type Pairing, pairedScores, pairSamples } from "./pairing.ts";
import { whyIncomparable } from "./why-incomparable.ts";

/** Ranks the runs on each metric that has a direction and means the same in all of them. */
export function rankRuns(tables: readonly RunTable[]): Ranking[] {
  const runs = tables.map(measureRun);
  const last = runs.at(-1) as MeasuredRun;
  if (runs.some((run) => run !== last && hasChosenSamples(run, last))) return [];
  const pairing = pairSamples(tables);
  const gatedUsage = [...last.usage.values()].filter(({ name }) =>
    last.table.header.gates.some(({ metric }) => metric === name),
  );
  return [...last.metrics.values(), ...gatedUsage].flatMap((metric) => {
    const versions = runs.flatMap((run) => metricNamed(run, metric.name) ?? []);
    const isShared =
      versions.length === runs.length &&
      !versions.some((other, at) => isMeasuredOtherwise([runs[at] as MeasuredRun, last], [other, metric]));
    return isShared && metric.spec.better ? (rank(last, pairing, versions) ?? []) : [];
  });
}

function isMeasuredOtherwise([before, after]: readonly [MeasuredRun, MeasuredRun], metrics: Metrics): boolean {
  if (before === after) return false;
  return whyIncomparable(...metrics) !== undefined || isInconsistent(pairSamples([before.table, after.table]), metrics);
}

function rank(
  last: MeasuredRun,
  pairing: Pairing<readonly RunTable[]>,
  versions: readonly Metric[],
): Ranking | undefined {
  const { name, spec } = versions.at(-1) as Metric;
  const scores = pairedScores(pairing, readersWithErrors(pairing.tables, versions));
  const rows = scores.rows.at(-1) as Rows;
  const ranked = scores.values
    .map((values, at) => ({ values, table: pairing.tables[at] as RunTable, mean: mean(values) as number }))
    .sort((a, b) => (spec.better === "higher" ? b.mean - a.mean : a.mean - b.mean));
  const [best, ...others] = ranked;
  if (!best || rows.length === 0) return undefined;
  const pValues = others.map(({ values }) => pairedTest(last, rows, [best.values, values], spec.range)?.pValue ?? 1);
  // The scores chose the best, so any pair of runs might have been among these tests.
  const untested = Array<number>((others.length * (others.length - 1)) / 2).fill(1);
  const adjusted = [1, ...holm([...pValues, ...untested])];
  return {
    metric: name,
    kind: spec.kind,
    paired: rows.length,
    runs: ranked.map((run, at) => ({
      ...referenceTo(run.table),
      mean: run.mean,
      tiedWithBest: (adjusted[at] as number) >= ALPHA,
    })),
  };
}
