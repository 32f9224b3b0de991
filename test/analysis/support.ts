import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { RunTable } from "../../src/analysis/run-table.ts";
import { summarize } from "../../src/analysis/summarize.ts";
import { buildGates } from "../../src/evaluation/gate-builder.ts";
import { LogReader } from "../../src/runlog/reader.ts";
import { scratchFolder } from "../support/project.ts";

export const errored = (message = "boom", at = "app.ts:3:9") => ({
  value: null,
  error: { name: "Error", message, at },
});
export const ignored = (rationale = "no reference") => ({ value: null, rationale });
export const times = (n, make) => Array.from({ length: n }, (_, i) => make(i));
/** One trial for each value of the metric "x". */
export const valuesOf = (values) => values.map((x) => ({ measurements: { x } }));
/** A sample for each list of tries. */
export const repeated = (samples) =>
  samples.flatMap((tries, i) => tries.map((x, repeat) => ({ id: `s${i}`, repeat, measurements: { x } })));
export const codes = (remarks) => remarks.map(({ code }) => code);

/** Writes a real log. Each trial is its own sample unless it names an id. */
export function logOf(trials, { gates = () => [], ...header }: any = {}) {
  const indexes = new Map();
  const records = trials.map((trial, i) => {
    const id = trial.id ?? `s${i}`;
    if (!indexes.has(id)) indexes.set(id, indexes.size);
    const defaults = { index: indexes.get(id), repeat: 0, input: `input ${id}`, output: `output ${id}` };
    return { type: "trial", id, ...defaults, measurements: {}, ...trial };
  });
  const inputs = new Set(records.map((record) => record.inputHash ?? record.id));
  const names = records.flatMap((record) => Object.keys(record.measurements).map((name) => name.split(".")[0]));
  const first = {
    type: "header",
    format: 1,
    id: "0123456789ab",
    evaluation: "test",
    variant: "default",
    settings: null,
    info: {},
    startedAt: "2026-01-01T00:00:00.000Z",
    recorded: false,
    repeats: 1,
    sliceBy: [],
    maxErrorRate: 0,
    maxIgnoredRate: 0.5,
    evaluators: [...new Set(names)],
    metrics: {},
    gates: buildGates(gates),
    dataset: { fingerprint: "f", samples: indexes.size, repeatedInputs: indexes.size - inputs.size },
    selection: { samples: indexes.size },
    ...header,
  };
  const path = join(scratchFolder(), "run.jsonl");
  writeFileSync(path, [first, ...records].map((record) => `${JSON.stringify(record)}\n`).join(""));
  return new LogReader(path);
}

export function summaryFor(trials, { aggregates, problems, ...header }: any = {}) {
  return summarize(RunTable.read(logOf(trials, header)), { aggregates, problems, durationMs: 1200 });
}

/** A run to compare. Other scores come with other outputs, as they do from a sound evaluator. */
export function tableOf(trials, header = {}) {
  const withOutputs = trials.map((trial) => ({ output: JSON.stringify(trial.measurements ?? null), ...trial }));
  return RunTable.read(logOf(withOutputs, header));
}
