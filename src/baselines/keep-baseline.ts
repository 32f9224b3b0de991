import { createHash } from "node:crypto";
import { appendFileSync, existsSync, writeFileSync } from "node:fs";
import { isAboutBaseline } from "../analysis/compare/why-not-compare.ts";
import { againstThreshold } from "../analysis/gates/judgement.ts";
import { RunTable } from "../analysis/run-table.ts";
import { PlumblineError, RefusalError } from "../evaluation/errors.ts";
import { isThresholdGate } from "../evaluation/gate.ts";
import { baselinePath } from "../runlog/baseline-path.ts";
import { baselineHeader, baselineTrials, isTimed, substanceOf } from "../runlog/baseline-records.ts";
import type { RunHeader, SummaryRecord } from "../runlog/format.ts";
import { LogReader } from "../runlog/reader.ts";
import type { RunSummary } from "../runlog/summary.ts";
import { formatCount } from "../values/format-count.ts";
import { replaceFile } from "../values/replace-file.ts";

const CHUNK = 1 << 20;

export interface KeptBaseline {
  readonly id: string;
  readonly evaluation: string;
  readonly variant: string;
  readonly path: string;
  /** The run's own, so that nobody lowers the bar unawares. */
  readonly status: RunSummary["status"];
  /** False when the baseline already held these results, and was left as it was. */
  readonly changed: boolean;
}

/** Why a run with this closing summary can't serve as a baseline, if it can't. */
export function whyNotBaseline(summary: RunSummary | undefined): string | undefined {
  if (!summary) return "it has no closing summary, so it is unfinished or was cut off";
  if (summary.search)
    return `it took part in ${summary.search === "race" ? "a race" : "an optimisation"}, whose winner scores high partly by luck, so later runs would seem to regress. Run the winner afresh, and keep that run`;
  const problem = summary.problems.find((other) => !isAboutBaseline(other));
  if (problem) return `it is invalid (${problem.message})`;
  const { partial } = summary;
  return (
    partial &&
    `it covers only ${formatCount(partial.samples)} of ${formatCount(partial.of)} samples (${partial.reason})`
  );
}

/** Keeps a run beside its eval file. The baseline that was there is replaced in one step, or not at all. */
export function keepBaseline(log: LogReader): KeptBaseline {
  const { id, evaluation, variant, file } = log.header;
  const summary = log.summary();
  const isLost = !file || !existsSync(file);
  const why =
    whyNotBaseline(summary) ?? (isLost && `its eval file, ${file ?? "which is unknown"}, is not in this folder`);
  if (why)
    throw new RefusalError(`Run ${id} of "${evaluation}" (${variant}) can't be a baseline: ${why}.`, {
      code: "not-a-baseline",
      data: { id },
    });
  const path = baselinePath(log.header, variant);
  try {
    const changed = replaceFile(path, (draft) => {
      writeBaseline(draft, log, summary as RunSummary);
      return !existsSync(path) || digestOf(draft) !== digestOf(path);
    });
    return { id, evaluation, variant, path, status: (summary as RunSummary).status, changed };
  } catch (error) {
    if (PlumblineError.is(error)) throw error;
    throw new PlumblineError(`Could not write ${path}: ${(error as Error).message}.`, {
      cause: error,
      code: "write-failed",
      data: { path },
    });
  }
}

function writeBaseline(path: string, log: LogReader, summary: RunSummary): void {
  const table = RunTable.read(log);
  writeFileSync(path, lineOf(baselineHeader(log.header, table.files.hashes())));
  appendRecords(path, baselineBody(table, summary));
  appendRecords(path, [{ ...baselineSummary(summary, log.header), bodyHash: new LogReader(path).bodyHash() }]);
}

function* baselineBody(table: RunTable, summary: RunSummary): Generator<object> {
  const { log } = table;
  const keptTrial = baselineTrials(log, Object.keys(summary.metrics));
  for (const name of [...table.revealed.keys()].sort()) yield { type: "metric", name, spec: table.revealed.get(name) };
  for (const trial of table.records(rowsById(table))) yield keptTrial(trial);
}

function rowsById(table: RunTable): number[] {
  const ids = Array.from({ length: table.samples }, (_, sample) => table.id(sample * table.header.repeats));
  const idOf = (row: number): string => ids[table.sample(row)] as string;
  return Array.from(table.rows()).sort((a, b) => (idOf(a) === idOf(b) ? a - b : idOf(a) < idOf(b) ? -1 : 1));
}

/** The run's figures and its threshold gates. How it stood against the baseline before it no longer applies. */
function baselineSummary(summary: RunSummary, header: RunHeader): SummaryRecord {
  const { path: _path, baseline: _baseline, previous: _previous, ...kept } = summary;
  const { durationMs: _timings, ...untimed } = summary.usageMetrics;
  // No gate passes in a run that lacked a baseline, whatever its figure.
  const gates = summary.gates.flatMap(({ gate, value, ...rest }) =>
    isThresholdGate(gate) ? [{ gate, ...rest, ...againstThreshold(gate, value as number) }] : [],
  ) as RunSummary["gates"];
  return {
    type: "summary",
    ...kept,
    status: gates.every(({ passed }) => passed) ? "passed" : "failed",
    durationMs: 0,
    usageMetrics: isTimed(header) ? summary.usageMetrics : untimed,
    gates,
    problems: [],
    warnings: [],
    notes: [],
    worst: [],
  };
}

const lineOf = (record: object): string => `${JSON.stringify(record)}\n`;

function appendRecords(path: string, records: Iterable<object>): void {
  let text = "";
  for (const record of records) {
    text += lineOf(record);
    if (text.length < CHUNK) continue;
    appendFileSync(path, text);
    text = "";
  }
  appendFileSync(path, text);
}

/** Undefined for a missing or damaged file, which is there to be replaced. */
function digestOf(path: string): string | undefined {
  const hash = createHash("sha256");
  try {
    const log = new LogReader(path);
    if (whyNotBaseline(log.summary())) return undefined;
    for (const { record } of log.entries()) hash.update(substanceOf(record));
    return hash.digest("hex");
  } catch {
    return undefined;
  }
}
