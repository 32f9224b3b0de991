import type { SliceValue } from "../evaluation/gate.ts";
import type { SliceSummary } from "../runlog/summary.ts";
import type { MeasuredRun } from "./measured-run.ts";
import type { Rows, RunTable } from "./run-table.ts";
import { scoresOf } from "./scores.ts";
import { headline } from "./summarize-metric.ts";

/** A key with more values than this names samples, not groups of them, so only its largest slices are kept. */
export const MAX_SLICES = 10_000;

/** The figures of each value of each `sliceBy` key, largest first, then of the held-out part and of the other. */
export function summarizeSlices(run: MeasuredRun): SliceSummary[] {
  const { sliceBy, holdout } = run.table.header;
  const keys = new Set([...sliceBy, ...(holdout === undefined ? [] : ["holdout"])]);
  return [...keys].flatMap((key) =>
    [...partition(run.table, key)]
      .sort(([, a], [, b]) => b.length - a.length)
      .slice(0, MAX_SLICES)
      .map(([value, rows]) => summarizeSlice(run, key, value, Uint32Array.from(rows))),
  );
}

/** The rows under each value of `key`, in dataset order. */
export function partition(table: RunTable, key: string): Map<SliceValue, number[]> {
  const slices = new Map<SliceValue, number[]>();
  for (const row of table.rows()) {
    for (const value of table.sliceValues(row, key)) {
      const rows = slices.get(value);
      if (rows) rows.push(row);
      else slices.set(value, [row]);
    }
  }
  return slices;
}

function summarizeSlice(run: MeasuredRun, key: string, value: SliceValue, rows: Rows): SliceSummary {
  const { table } = run;
  const metrics: SliceSummary["metrics"] = {};
  for (const [name, metric] of run.metrics) metrics[name] = headline(run, metric, scoresOf(metric, rows));
  const firstRows = rows.filter((row, at) => at === 0 || table.sample(row) !== table.sample(rows[at - 1] as number));
  return { slice: { [key]: value }, samples: firstRows.length, trials: rows.length, metrics };
}
