// A trial in a few words, for reports.

import { MetricLabels } from "../../calibration/agreement/metric-labels.ts";
import { levelName } from "../../calibration/labels/ratings.ts";
import { culpritOf } from "../../evaluation/culprit.ts";
import { type ErrorRecord, errorText } from "../../evaluation/errors.ts";
import { isTrueBad } from "../../evaluation/metric.ts";
import type { TrialRecord } from "../../runlog/format.ts";
import { unitFormatOf } from "../../runlog/format-figures.ts";
import type { Reason, WorstTrial } from "../../runlog/summary.ts";
import { clip } from "../../values/text.ts";
import { excerpt, pathOf } from "../excerpt.ts";
import type { MeasuredRun } from "../measured-run.ts";
import { measurementOf } from "../measurement-result.ts";
import type { Metric } from "../metric.ts";

const MAX_REASONS = 4;
export const MAX_REASON_LENGTH = 400;

/** The trial in `row`, shortened, with what each of `metrics` said of it. */
export function describeTrial(run: MeasuredRun, row: number, metrics: readonly Metric[]): WorstTrial {
  const { blobs } = run.table.log;
  const record = run.table.records([row]).next().value as TrialRecord;
  const path = pathOf(blobs, record.messages);
  return {
    id: record.id,
    repeat: record.repeat,
    input: excerpt(blobs, record.input),
    ...(record.output !== undefined && { output: excerpt(blobs, record.output) }),
    ...(record.expected !== undefined && { expected: excerpt(blobs, record.expected) }),
    reasons: reasonsOf(run, record, row, metrics).slice(0, MAX_REASONS),
    ...(path.length > 0 && { path }),
  };
}

/** The subject's error, or else each metric's verdict with its rationale. */
export function reasonsOf(run: MeasuredRun, record: TrialRecord, row: number, metrics: readonly Metric[]): Reason[] {
  if (record.error) return [errorReason(record.error)];
  return distinctEvidence(record, row, metrics).map(({ metric, error, rationale }) => {
    if (error) return { metric: metric.name, ...errorReason(error) };
    const text = verdictOf(run, metric, row) + (rationale ? `: ${clip(rationale, MAX_REASON_LENGTH)}` : "");
    return { metric: metric.name, text, errored: false };
  });
}

interface Evidence {
  readonly metric: Metric;
  readonly error: ErrorRecord | undefined;
  readonly rationale: string | undefined;
}

/** One evaluator's error or rationale often stands for several of its metrics, and is given for the first alone. */
export function distinctEvidence(record: TrialRecord, row: number, metrics: readonly Metric[]): Evidence[] {
  const found: Evidence[] = [];
  for (const metric of metrics) {
    const { error, rationale } = measurementOf(record, metric, row);
    const evidence = error ?? rationale;
    if (!evidence || !found.some((other) => (other.error ?? other.rationale) === evidence))
      found.push({ metric, error, rationale });
  }
  return found;
}

export function errorReason(error: ErrorRecord): Reason {
  const text = errorText({ ...error, message: clip(error.message, MAX_REASON_LENGTH) });
  const culprit = culpritOf(error);
  return { ...(culprit !== "subject" && { culprit }), text, errored: true };
}

/** What follows the metric's name: "failed", "is vague", "scored 2, labelled 4". */
export function verdictOf({ table }: MeasuredRun, metric: Metric, row: number): string {
  const label = MetricLabels.of(table, metric).label(row);
  return (
    readingText(metric, row) + (label === undefined ? "" : `, labelled ${clip(levelName(metric.spec, label), 60)}`)
  );
}

function readingText(metric: Metric, row: number): string {
  const reading = metric.reading(row);
  if (reading === null) return "was ignored";
  if (typeof reading === "string") return `is ${clip(reading, 60)}`;
  if (metric.spec.kind === "passFail" && isTrueBad(metric.spec)) return `is ${reading === 1}`;
  if (metric.spec.kind === "passFail") return reading === 1 ? "passed" : "failed";
  return `scored ${scoreText(metric.name, reading)}`;
}

/** One trial's score, in its metric's unit if it has one. */
export function scoreText(metric: string, score: number): string {
  return unitFormatOf(metric)?.(score) ?? String(Number.isInteger(score) ? score : Number(score.toPrecision(4)));
}
