import { MetricLabels } from "../calibration/agreement/metric-labels.ts";
import { levelName } from "../calibration/labels/ratings.ts";
import { type ErrorRecord, errorText } from "../evaluation/errors.ts";
import { isTrueBad } from "../evaluation/metric.ts";
import type { TrialRecord } from "../runlog/format.ts";
import type { GateResult, MetricSummary, WorstTrial } from "../runlog/summary.ts";
import { clip } from "../values/text.ts";
import { type Concern, concernsOf } from "./concerns.ts";
import { excerpt, pathOf } from "./excerpt.ts";
import type { MeasuredRun } from "./measured-run.ts";
import { measurementOf } from "./measurement-result.ts";
import type { Metric } from "./metric.ts";
import type { Rows } from "./run-table.ts";

const TRIALS_SHOWN = 5;
const REASONS_SHOWN = 4;
const LONGEST_REASON = 400;
/** An error outranks any scores. */
const ERROR_WEIGHT = 1e8;

/** The few trials most worth reading, one for a sample. A trial that fell short in nothing is never among them. */
export function worstTrials(
  run: MeasuredRun,
  summaries: Record<string, MetricSummary>,
  gates: readonly GateResult[],
  errored: Rows,
): WorstTrial[] {
  const { table } = run;
  const concerns = concernsOf(run, summaries, gates);
  const badness = new Float64Array(table.samples * table.header.repeats);
  for (const row of errored) badness[row] = ERROR_WEIGHT;
  for (const { rows, shortfall } of concerns) {
    for (let at = 0; at < rows.length; at++) {
      const row = rows[at] as number;
      (badness[row] as number) += shortfall(row) || 0;
    }
  }
  const worst = highest(run, badness);
  return [...table.records(worst)].map((record, at) => describeTrial(run, record, worst[at] as number, concerns));
}

/** The rows with the highest badness. Of equals, the first in the dataset wins. */
function highest({ table }: MeasuredRun, badness: Float64Array): number[] {
  const of = (row: number | undefined): number => (row === undefined ? 0 : (badness[row] as number));
  let kept: number[] = [];
  for (const row of table.rows()) {
    if (of(row) <= of(kept[TRIALS_SHOWN - 1]) || table.heldOut(row)) continue;
    const sibling = kept.find((other) => table.sample(other) === table.sample(row));
    if (of(row) <= of(sibling)) continue;
    kept = [...kept.filter((other) => other !== sibling), row].sort((a, b) => of(b) - of(a)).slice(0, TRIALS_SHOWN);
  }
  return kept;
}

function describeTrial(run: MeasuredRun, record: TrialRecord, row: number, concerns: readonly Concern[]): WorstTrial {
  const { blobs } = run.table.log;
  const path = pathOf(blobs, record.messages);
  return {
    id: record.id,
    repeat: record.repeat,
    input: excerpt(blobs, record.input),
    ...(record.output !== undefined && { output: excerpt(blobs, record.output) }),
    ...(record.expected !== undefined && { expected: excerpt(blobs, record.expected) }),
    reasons: record.error ? [errorReason(record.error)] : reasonsFor(run, record, row, concerns),
    ...(path.length > 0 && { path }),
  };
}

function errorReason(error: ErrorRecord): WorstTrial["reasons"][number] {
  return { text: errorText({ ...error, message: clip(error.message, LONGEST_REASON) }), errored: true };
}

function reasonsFor(run: MeasuredRun, record: TrialRecord, row: number, concerns: readonly Concern[]) {
  const shortfallOf = ({ rows, shortfall }: Concern): number =>
    rows === run.table.rows() || rows.includes(row) ? shortfall(row) || 0 : 0;
  const errored = [...run.metrics.values()].filter((metric) => metric.status(row) === "errored");
  const short = concerns.filter((concern) => shortfallOf(concern) > 0).sort((a, b) => shortfallOf(b) - shortfallOf(a));
  const told = new Set<unknown>();
  const reasons = [...new Set([...errored, ...short.map(({ metric }) => metric)])].flatMap((metric) => {
    const { error, rationale } = measurementOf(record, metric, row);
    // One evaluator's error or rationale often stands for several of its metrics.
    const evidence = error ?? rationale;
    if (evidence && told.has(evidence)) return [];
    told.add(evidence);
    if (error) return [{ metric: metric.name, ...errorReason(error) }];
    const text = [verdictOf(metric, row) + againstLabel(run, metric, row), rationale && clip(rationale, LONGEST_REASON)]
      .filter(Boolean)
      .join(": ");
    return [{ metric: metric.name, text, errored: false }];
  });
  return reasons.slice(0, REASONS_SHOWN);
}

function verdictOf(metric: Metric, row: number): string {
  const reading = metric.reading(row);
  if (typeof reading !== "number") return `is ${clip(String(reading), 60)}`;
  if (metric.spec.kind === "passFail" && isTrueBad(metric.spec)) return `is ${reading === 1}`;
  if (metric.spec.kind === "passFail") return reading === 1 ? "passed" : "failed";
  return `scored ${Number.isInteger(reading) ? reading : Number(reading.toPrecision(4))}`;
}

function againstLabel({ table }: MeasuredRun, metric: Metric, row: number): string {
  const label = MetricLabels.of(table, metric).label(row);
  return label === undefined ? "" : `, labelled ${clip(levelName(metric.spec, label), 60)}`;
}
