// What a baseline keeps of a run: nothing that differs between two runs that gave the same results.

import { evaluatorOf } from "../evaluation/declaration.ts";
import type { ErrorRecord } from "../evaluation/errors.ts";
import { atOriginalCost, type Usage } from "../evaluation/usage.ts";
import type { Blobs } from "./blobs.ts";
import type { LogRecord, RunHeader, StoredMeasurement, TrialRecord } from "./format.ts";

export function isTimed({ gates }: RunHeader): boolean {
  return gates.some(({ metric }) => metric === "usage.durationMs");
}

export function baselineHeader(header: RunHeader): RunHeader {
  const { stopEarly: _order, commandGates: _gates, rescoredFrom: _origin, baseline: _source, ...kept } = header;
  return { ...kept, selection: { samples: header.selection.samples }, isBaseline: true };
}

/** Makes the function that turns a run's trial into its baseline's. `metrics` gives the order of the measurements. */
export function baselineTrials(header: RunHeader, metrics: readonly string[], blobs: Blobs) {
  const names = [...new Set(metrics.flatMap((name) => [evaluatorOf(name), name]))];
  const timed = isTimed(header);
  return (trial: TrialRecord): object => {
    const { id, repeat, inputHash, expectedHash, holdout, metadata, labels, measurements } = trial;
    // Reviewers read a baseline's diff, so a held-out sample's texts stay out of it.
    const texts = holdout
      ? { input: null }
      : { input: blobs.json(trial.input), expected: blobs.json(trial.expected), output: blobs.json(trial.output) };
    const measured = names.filter((name) => Object.hasOwn(measurements, name));
    return {
      type: "trial",
      id,
      index: 0,
      repeat,
      measurements: Object.fromEntries(
        measured.map((name) => [name, keptMeasurement(measurements[name] as StoredMeasurement, holdout)]),
      ),
      error: trial.error && keptError(trial.error, holdout),
      holdout,
      ...texts,
      metadata,
      labels,
      durationMs: timed ? trial.durationMs : undefined,
      usage: keptUsage(trial.usage),
      evaluatorUsage: keptUsage(trial.evaluatorUsage),
      simulatorUsage: keptUsage(trial.simulatorUsage),
      conversation: trial.conversation,
      inputHash,
      expectedHash,
    };
  };
}

function keptMeasurement(measurement: StoredMeasurement, isHidden = false): StoredMeasurement {
  if (typeof measurement !== "object") return measurement;
  const { value, rationale, error } = measurement;
  return {
    value,
    ...(rationale !== undefined && !isHidden && { rationale }),
    ...(error && { error: keptError(error, isHidden) }),
  };
}

function keptError({ name, message }: ErrorRecord, isHidden = false): ErrorRecord {
  return { name, message: isHidden ? "in a held-out sample" : message };
}

function keptUsage(usage: Usage | undefined): Usage | undefined {
  if (!usage) return undefined;
  const { cachedCalls: _cached, ...kept } = atOriginalCost(usage);
  return kept;
}

/** A baseline's line without what only says which run it came from. */
export function substanceOf(record: LogRecord): string {
  const isOfRun = record.type === "header" || record.type === "summary";
  return JSON.stringify(
    isOfRun ? { ...record, id: "", startedAt: "", git: "", bodyBytes: undefined, bodyHash: undefined } : record,
  );
}
