import type { SliceValue } from "../../evaluation/gate.ts";
import type { MetricSummary, RunSummary, SliceMetric, SliceSummary } from "../../runlog/summary.ts";
import type { RunWithMetrics, ScoredMetric } from "../scored-run.ts";
import { agreementOf, amongRaters, compareWithLabels, worstDisagreements } from "./agreement-of.ts";
import { agreementRemarks } from "./agreement-remarks.ts";
import { MetricLabels } from "./metric-labels.ts";

/** Each kappa's interval takes thousands of draws, so only a key's largest slices get one. A gate may name any. */
const MAX_SLICES = 20;

/** The rows under each value of a slice key. */
type Partition = (key: string) => ReadonlyMap<SliceValue, readonly number[]>;

/** Fills in each labelled metric's agreement, overall and by slice. */
export function addAgreement(run: RunWithMetrics, summary: RunSummary, partition: Partition): void {
  const { table } = run;
  const labelled = [...run.metrics.values()].filter((metric) => MetricLabels.of(table, metric).named);
  if (labelled.length > 0) addToSlices(run, labelled, summary.slices, partition);
  for (const metric of labelled) {
    const figures = summary.metrics[metric.name] as MetricSummary;
    const labels = MetricLabels.of(table, metric);
    const compared = compareWithLabels(run, metric, table.rows());
    figures.agreement = {
      ...agreementOf(table, metric, compared),
      ...amongRaters(labels, compared.pairs),
      disagreements: worstDisagreements(table, metric, compared.pairs),
    };
    const { warnings, notes } = agreementRemarks(metric.name, figures, summary.slices, labels.weights.undrawn);
    summary.warnings.push(...warnings);
    summary.notes.push(...notes);
  }
}

function addToSlices(
  run: RunWithMetrics,
  metrics: readonly ScoredMetric[],
  slices: readonly SliceSummary[],
  partition: Partition,
): void {
  for (const key of new Set(slices.flatMap(({ slice }) => Object.keys(slice)))) {
    const rowsByValue = partition(key);
    for (const summary of slices.filter(({ slice }) => Object.hasOwn(slice, key)).slice(0, MAX_SLICES)) {
      const rows = Uint32Array.from(rowsByValue.get(summary.slice[key] ?? null) ?? []);
      for (const metric of metrics)
        (summary.metrics[metric.name] as SliceMetric).agreement = agreementOf(
          run.table,
          metric,
          compareWithLabels(run, metric, rows),
        );
    }
  }
}
