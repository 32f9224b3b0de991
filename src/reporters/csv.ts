import { types } from "node:util";
import { measurementOf } from "../analysis/measurement-result.ts";
import type { Metric } from "../analysis/metric.ts";
import { metricsOf } from "../analysis/metrics.ts";
import { RunTable } from "../analysis/run-table.ts";
import { errorText } from "../evaluation/errors.ts";
import type { TrialRecord } from "../runlog/format.ts";
import { LogReader } from "../runlog/reader.ts";
import type { RunSummary } from "../runlog/summary.ts";
import { csvCell, startsFormula } from "../values/csv-cell.ts";
import { isFileRef } from "../values/file-ref.ts";
import { clip, count } from "../values/text.ts";
import { formatRunName } from "./format.ts";
import type { Report } from "./report.ts";

/** Without it, Excel reads UTF-8 as the system's own code page. */
const BYTE_ORDER_MARK = "\uFEFF";
/** Excel spills a longer cell into the rows below. One character is kept for the apostrophe. */
const MAX_CELL_LENGTH = 32_766;
const CHUNK_LENGTH = 1 << 16;
const NEGATIVE_NUMBER = /^-\d+(?:\.\d+)?$/;

const RUN_COLUMNS = ["evaluation", "variant", "run", "runStatus"];
const TRIAL_COLUMNS = ["error", "id", "repeat", "input", "output", "expected", "metadata"];
const USAGE_COLUMNS = ["durationMs", "inputTokens", "outputTokens", "cost"];
const METRIC_COLUMNS = ["value", "status", "rationale"];

/** The columns that depend on the runs. */
interface Layout {
  readonly sliceKeys: readonly string[];
  readonly metrics: readonly string[];
  readonly hasHoldout: boolean;
}

/** One row for each trial of each run, in pieces, read from the logs as it goes. `say` hears what was left out. */
export function* renderCsv({ runs, error }: Report, say: (note: string) => void): Generator<string> {
  const logs = runs.map(({ path }) => new LogReader(path));
  const layout: Layout = {
    sliceKeys: [...new Set(logs.flatMap(({ header }) => header.sliceBy))],
    metrics: [...new Set(runs.flatMap(({ metrics }) => Object.keys(metrics)))],
    hasHoldout: logs.some(({ header }) => header.holdout !== undefined),
  };
  const titles = titlesOf(layout);
  let chunk = BYTE_ORDER_MARK + line(titles);
  for (const [at, run] of runs.entries()) {
    for (const cells of rowsOf(run, logs[at] as LogReader, layout, say)) {
      chunk += line(cells);
      if (chunk.length < CHUNK_LENGTH) continue;
      yield chunk;
      chunk = "";
    }
  }
  const failure: Record<string, unknown> = { runStatus: "invalid", error };
  yield error ? chunk + line(titles.map((title) => failure[title])) : chunk;
}

function titlesOf({ sliceKeys, metrics, hasHoldout }: Layout): string[] {
  return [
    ...RUN_COLUMNS,
    ...TRIAL_COLUMNS,
    ...sliceKeys.map((key) => `metadata.${key}`),
    ...metrics.flatMap((name) => METRIC_COLUMNS.map((column) => `${name}.${column}`)),
    ...USAGE_COLUMNS,
    ...(hasHoldout ? ["heldOutRowsLeftOut"] : []),
  ];
}

function* rowsOf(run: RunSummary, log: LogReader, layout: Layout, say: (note: string) => void): Generator<unknown[]> {
  const table = RunTable.read(log);
  const { metrics } = metricsOf(table);
  const rows = table.rows().filter((row) => !table.heldOut(row));
  const heldOut = table.size - rows.length;
  if (heldOut > 0) say(`The CSV leaves out ${count(heldOut, "held-out trial")} of ${formatRunName(run)}.`);
  let at = 0;
  for (const trial of table.records(rows)) {
    const row = rows[at++] as number;
    const { id, repeat, error, usage } = trial;
    const metadata = log.blobs.value(trial.metadata) as Record<string, unknown> | undefined;
    const cells: unknown[] = [run.evaluation, run.variant, run.id, run.status, error && errorText(error), id, repeat];
    cells.push(log.blobs.value(trial.input), log.blobs.value(trial.output), log.blobs.value(trial.expected), metadata);
    for (const key of layout.sliceKeys) cells.push(metadata?.[key]);
    for (const name of layout.metrics) cells.push(...metricCells(trial, metrics.get(name), row));
    cells.push(trial.durationMs, usage?.inputTokens ?? "", usage?.outputTokens ?? "", usage?.cost ?? "");
    if (layout.hasHoldout) cells.push(heldOut);
    yield cells;
  }
}

/** Pass is 1 and fail 0, and a trial with no score is blank, so that a column's average is the metric's mean. */
function metricCells(trial: TrialRecord, metric: Metric | undefined, row: number): unknown[] {
  if (!metric) return ["", "", ""];
  const { status, rationale, error } = measurementOf(trial, metric, row);
  return [metric.reading(row) ?? "", status, error ? errorText(error) : rationale];
}

function line(cells: readonly unknown[]): string {
  return `${cells.map(cell).join(",")}\r\n`;
}

function cell(value: unknown): string {
  if (value === undefined || value === "") return "";
  if (typeof value === "bigint" || Number.isFinite(value)) return String(value);
  return csvCell(clip(textOf(value), MAX_CELL_LENGTH), (text) => startsFormula(text) && !NEGATIVE_NUMBER.test(text));
}

function textOf(value: unknown): string {
  if (typeof value === "string") return value;
  const shown = types.isDate(value) ? value.toJSON() : showable(value);
  return typeof shown === "string" ? shown : JSON.stringify(shown, (_key, part) => showable(part));
}

/** Stands in for what JSON would drop or refuse. */
function showable(value: unknown): unknown {
  if (typeof value === "bigint" || (typeof value === "number" && !Number.isFinite(value))) return String(value);
  if (typeof value !== "object" || value === null) return value;
  if (types.isMap(value) || types.isSet(value)) return [...value];
  if (types.isRegExp(value) || types.isNativeError(value)) return String(value);
  if (isFileRef(value)) return `[${value.mediaType} file ${value.hash}]`;
  return ArrayBuffer.isView(value) || types.isArrayBuffer(value) ? `[${count(value.byteLength, "byte")}]` : value;
}
