import type { AggregatedTrial } from "../evaluation/aggregate.ts";
import { PlumblineError } from "../evaluation/errors.ts";
import { isStored } from "../runlog/blobs.ts";
import type { TrialRecord } from "../runlog/format.ts";
import { redactedFields } from "../runlog/redact-trial.ts";
import { lostParts, makeUnreadable } from "../values/lost-parts.ts";
import { REDACTED } from "../values/secrets/credentials.ts";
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
    metadata: undefined as unknown,
    values,
    durationMs: record.durationMs,
  };
  const redacted = redactedFields(record, table.log);
  for (const name of ["input", "output", "expected", "metadata"] as const) {
    const field = name === "metadata" ? (record.metadata ?? {}) : record[name];
    const read = (): unknown => {
      const json = redacted.includes(name) ? structuredClone(blobs.json(field)) : blobs.json(field);
      const holder = { [name]: blobs.value(json) };
      const lost = redacted.includes(name) ? lostParts(json, (text) => text.includes(REDACTED), [name]) : [];
      for (const path of lost) makeUnreadable(holder, path, () => refuseRedacted(path.join(".")));
      return holder[name];
    };
    // A large value is read anew each time, so that a run of them never has to fit in memory.
    if (isStored(field) || redacted.includes(name)) Object.defineProperty(trial, name, { get: read });
    else trial[name] = read();
  }
  return trial;
}

function refuseRedacted(part: string): never {
  throw new PlumblineError(
    `${part} held a credential, which is never stored, so an aggregate can't read it. Measure it in an evaluator, and aggregate that value.`,
    { code: "redacted-value", data: { part } },
  );
}
