// What a baseline keeps of a run: nothing that differs between two runs that gave the same results.

import { evaluatorOf } from "../evaluation/declaration.ts";
import type { ErrorRecord } from "../evaluation/errors.ts";
import { groupKeysOf } from "../evaluation/gate.ts";
import { atOriginalCost, type Usage, unknownUsage } from "../evaluation/usage.ts";
import type { StoredVerdict } from "../evaluation/verdict.ts";
import { isPlainObject, type Json, type JsonObject, mapEntries } from "../values/json.ts";
import { Redactor } from "../values/secrets/redactor.ts";
import { type LogRecord, MEASURED_FIELDS, type RunHeader, type StoredMeasurement, type TrialRecord } from "./format.ts";
import type { LogReader } from "./reader.ts";
import { redactedFields, TrialRedactor } from "./redact-trial.ts";
import { redactSettings } from "./stored-settings.ts";
import { outputHashOf, transcriptHashOf } from "./stored-trial.ts";

const HIDDEN_RATIONALE = "The verdict is the baseline's, which keeps no rationale for a held-out sample.";

export function isTimed({ gates }: RunHeader): boolean {
  return gates.some(({ metric }) => metric === "usage.durationMs");
}

/** `files` are all those that the run read, since a baseline's trials name none. */
export function baselineHeader(header: RunHeader, files: RunHeader["files"]): RunHeader {
  const { stopEarly: _order, commandGates: _gates, rescoredFrom: _origin, baseline: _source, ...rest } = header;
  const { command: _command, datasetFiles: _datasetFiles, files: _files, ...kept } = rest;
  return {
    ...kept,
    ...redactSettings(header),
    metrics: new Redactor().value(header.metrics),
    selection: { samples: header.selection.samples },
    files,
    isBaseline: true,
  };
}

/** Makes the function that turns a run's trial into its baseline's. `metrics` gives the order of the measurements. */
export function baselineTrials(log: LogReader, metrics: readonly string[]) {
  const { header, blobs } = log;
  const groupKeys = groupKeysOf(header);
  const names = [...new Set(metrics.flatMap((name) => [evaluatorOf(name), name]))];
  const timed = isTimed(header);
  const redactor = new TrialRedactor(groupKeys);
  return (logged: TrialRecord): object => {
    const trial = header.secretDigests ? logged : redactOlder(logged, log, redactor);
    const { id, repeat, inputHash, expectedHash, holdout, metadata, labels, measurements } = trial;
    // Reviewers read a baseline's diff, so a held-out sample's texts stay out of it.
    const texts = holdout
      ? { input: null, outputHash: outputHashOf(trial, log) }
      : { input: blobs.json(trial.input), expected: blobs.json(trial.expected), output: blobs.json(trial.output) };
    const readsTranscript = Object.values(trial.reads ?? {}).some((fields) => fields.includes("transcript"));
    const models = trial.evaluatorUsage?.models;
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
      metadata: holdout && metadata ? onlyKeys(metadata, groupKeys) : metadata,
      labels,
      durationMs: timed ? trial.durationMs : undefined,
      usage: keptUsage(trial.usage),
      // What evaluators spent depends on which verdicts were reused.
      evaluatorUsage: models && { ...unknownUsage(0), models },
      deferred: trial.deferred,
      redacted: trial.redacted,
      transcriptHash: readsTranscript ? transcriptHashOf(trial, blobs) : undefined,
      verdicts: trial.verdicts && keptVerdicts(trial.verdicts, holdout),
      simulatorUsage: keptUsage(trial.simulatorUsage),
      conversation: trial.conversation,
      inputHash,
      expectedHash,
    };
  };
}

/** An older version's log may still hold credentials, which must not be committed. */
function redactOlder(trial: TrialRecord, log: LogReader, redactor: TrialRedactor): TrialRecord {
  const inline = Object.fromEntries(MEASURED_FIELDS.map((field) => [field, log.blobs.json(trial[field])]));
  return redactor.redact({ ...trial, ...inline, redacted: redactedFields(trial, log) });
}

function onlyKeys(metadata: JsonObject, keys: readonly string[]): JsonObject {
  return Object.fromEntries(Object.entries(metadata).filter(([key]) => keys.includes(key)));
}

export function keptMeasurements(
  measurements: TrialRecord["measurements"],
  isHidden = false,
): TrialRecord["measurements"] {
  return mapEntries(measurements, (measurement) => keptMeasurement(measurement, isHidden));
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

/** In an order that doesn't depend on which reply came first. */
function keptVerdicts(verdicts: readonly StoredVerdict[], isHidden = false): StoredVerdict[] {
  return verdicts
    .filter(({ quotes }) => !(isHidden && quotes))
    .map(({ evaluator, key, model, served, reply }) => ({
      evaluator,
      key,
      model,
      served,
      reply: isHidden ? withoutRationales(reply) : reply,
    }))
    .sort((a, b) => (`${a.evaluator} ${a.key}` < `${b.evaluator} ${b.key}` ? -1 : 1));
}

function withoutRationales(reply: Json): Json {
  if (Array.isArray(reply)) return reply.map(withoutRationales);
  if (!isPlainObject(reply)) return reply;
  return mapEntries(reply, (part, name) => (name === "rationale" ? HIDDEN_RATIONALE : withoutRationales(part as Json)));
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
    isOfRun
      ? { ...record, id: "", startedAt: "", git: "", usage: undefined, bodyBytes: undefined, bodyHash: undefined }
      : record,
  );
}
