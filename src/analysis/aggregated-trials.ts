import type { AggregatedTrial } from "../evaluation/aggregate.ts";
import { isStored } from "../runlog/blobs.ts";
import type { TrialRecord } from "../runlog/format.ts";
import { redactedFields } from "../runlog/redact-trial.ts";
import { guardRedacted, makeUnreadable } from "../values/secrets/unreadable.ts";
import type { MeasuredRun } from "./measured-run.ts";

/** What custom aggregates see of each trial whose subject succeeded, by row. */
export function readAggregatedTrials(run: MeasuredRun): Map<number, AggregatedTrial> {
  const rows = run.table.rows().filter((row) => !run.table.subjectFailed(row));
  const trials = new Map<number, AggregatedTrial>();
  for (const record of run.table.records(rows)) {
    const row = rows[trials.size] as number;
    trials.set(row, aggregatedTrial(run, record, row));
  }
  return trials;
}

function aggregatedTrial({ table, metrics, clusters }: MeasuredRun, record: TrialRecord, row: number): AggregatedTrial {
  const { blobs } = table.log;
  const values: Record<string, number | string | null> = {};
  for (const [name, metric] of metrics) values[name] = metric.reading(row);
  const trial = {
    id: record.id,
    repeat: record.repeat,
    cluster: String(clusters.of(row)),
    input: undefined as unknown,
    output: undefined as unknown,
    expected: undefined as unknown,
    metadata: blobs.value(record.metadata ?? {}),
    values,
    durationMs: record.durationMs,
  };
  const redacted = redactedFields(record, table.log);
  if (redacted.includes("metadata")) guardRedacted(trial, "metadata");
  for (const name of ["input", "output", "expected"] as const) {
    const field = record[name];
    if (!isStored(field)) {
      trial[name] = blobs.value(field);
      if (redacted.includes(name)) guardRedacted(trial, name);
    } else if (redacted.includes(name)) makeUnreadable(trial, name);
    // A large value is read anew each time, so that a run of them never has to fit in memory.
    else Object.defineProperty(trial, name, { get: () => blobs.value(field) });
  }
  return trial;
}
