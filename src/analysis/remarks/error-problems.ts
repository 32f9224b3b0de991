import { culpritOf } from "../../evaluation/culprit.ts";
import { evaluatorOf } from "../../evaluation/declaration.ts";
import { type ErrorRecord, errorText } from "../../evaluation/errors.ts";
import type { TrialRecord } from "../../runlog/format.ts";
import type { Remark } from "../../runlog/summary.ts";
import { formatCount } from "../../values/format-count.ts";
import { clip, count } from "../../values/text.ts";
import { patternOf, splitParticulars } from "../failures/mask.ts";
import { erroredRows, type MeasuredRun } from "../measured-run.ts";
import { measurementOf } from "../measurement-result.ts";
import type { Metric } from "../metric.ts";
import type { Rows, RunTable } from "../run-table.ts";

const CAUSES_SHOWN = 3;
const EVALUATORS_SHOWN = 5;
/** Messages that all differ would otherwise fill memory. */
const CAUSES_KEPT = 1000;

// A resume refuses an edited eval file, so advice says which of its parts is for later runs.
const SUBJECT_ADVICE =
  'If the cause lay outside your code, fix it and add --resume. For later runs, "retries" retries network errors and 5xx, and "maxErrorRate" allows some.';
const CLI_TIMEOUT_ADVICE =
  "If they need longer, run them again with --resume and a higher --timeout, such as --timeout 10m. Leave the eval file as it is until then.";
const LIBRARY_TIMEOUT_ADVICE = 'If they need longer, raise "timeoutMs".';

type ErrorOf = (record: TrialRecord, row: number) => ErrorRecord;

/** One problem for the subject and for each evaluator that errored more often than `maxErrorRate` allows. */
export function errorProblems(run: MeasuredRun, errored: Rows): Remark[] {
  const { table } = run;
  const isTooMany = (rows: Rows): boolean => rows.length / table.size > table.header.maxErrorRate;
  if (!isTooMany(errored)) return [];
  const failed = errored.filter((row) => table.subjectFailed(row));
  // Once the subject has its own problem, its failures aren't held against each evaluator again.
  const unexplained = isTooMany(failed) ? errored.filter((row) => !table.subjectFailed(row)) : errored;
  const faulty = table.header.evaluators
    .map((name) => ({ name, metrics: [...run.metrics.values()].filter((metric) => evaluatorOf(metric.name) === name) }))
    .filter(({ metrics }) => metrics.some((metric) => isTooMany(erroredRows(run, unexplained, [metric]))));

  const problems = faulty.slice(0, EVALUATORS_SHOWN).map(({ name, metrics }) => ({
    code: "evaluator-errors",
    message: explain(
      table,
      `The evaluator "${name}" errored`,
      commonestCauses(table, erroredRows(run, unexplained, metrics), firstError(metrics)),
    ),
  }));
  if (isTooMany(failed)) {
    const causes = commonestCauses(table, failed, (record) => record.error as ErrorRecord);
    const message = explain(table, `${culprit(causes)} failed`, causes, SUBJECT_ADVICE);
    problems.unshift({ code: "subject-errors", message });
  }
  const others = faulty.slice(EVALUATORS_SHOWN).map(({ name }) => name);
  if (others.length > 0)
    problems.push({ code: "evaluator-errors", message: `These errored too: ${clip(others.join(", "), 300)}.` });
  return problems;
}

function firstError(metrics: readonly Metric[]): ErrorOf {
  return (record, row) => {
    const metric = metrics.find((other) => other.status(row) === "errored") as Metric;
    const error = measurementOf(record, metric, row).error as ErrorRecord;
    return record.error ? { ...error, name: `the subject's ${error.name}` } : error;
  };
}

function culprit({ commonest }: Causes): string {
  const culprits = [...new Set(commonest.map((cause) => cause.culprit))].sort().reverse();
  const named = culprits.map((one) => `${one === "clean-up" ? "a" : "the"} ${one}`).join(" or ");
  return named.replace(/^./, (initial) => initial.toUpperCase());
}

function explain(table: RunTable, what: string, { trials, commonest }: Causes, advice?: string): string {
  const { maxErrorRate, source } = table.header;
  const timeoutAdvice = source ? CLI_TIMEOUT_ADVICE : LIBRARY_TIMEOUT_ADVICE;
  const causes = commonest.slice(0, CAUSES_SHOWN);
  const rest = trials - causes.reduce((total, cause) => total + cause.times, 0);
  const allowance = maxErrorRate > 0 ? `, and maxErrorRate is ${maxErrorRate}` : "";
  return [
    `${what} in ${formatCount(trials)} of ${count(table.size, "trial")}${allowance}:`,
    ...causes.map(({ times, text }) => `  ${formatCount(times)}× ${text}`),
    ...(rest > 0 ? [`  and ${count(rest, "other")}`] : []),
    ...(advice && commonest.some(({ isTimeout }) => !isTimeout) ? [advice] : []),
    ...(commonest.some(({ isTimeout }) => isTimeout) ? [timeoutAdvice] : []),
  ].join("\n");
}

interface Cause {
  times: number;
  readonly text: string;
  readonly culprit: string;
  readonly isTimeout: boolean;
}

interface Causes {
  readonly trials: number;
  readonly commonest: readonly Cause[];
}

function commonestCauses(table: RunTable, rows: Rows, errorOf: ErrorOf): Causes {
  const causes = new Map<string, Cause>();
  let at = 0;
  for (const record of table.records(rows)) {
    const error = errorOf(record, rows[at++] as number);
    // A message may quote its row, so a held-out row gives only the error's name and place.
    const message = record.holdout ? "in a held-out sample" : clip(error.message.replace(/\s+/g, " "), 300);
    const key = `${error.name} ${error.at} ${patternOf(splitParticulars(message))}`;
    const known = causes.get(key);
    if (known) known.times++;
    else if (causes.size < CAUSES_KEPT) {
      const sample = record.holdout ? "" : ` [sample ${clip(record.id, 60)}]`;
      const text = errorText({ ...error, message }) + sample;
      causes.set(key, { times: 1, text, culprit: culpritOf(error), isTimeout: error.code === "timeout" });
    }
  }
  return { trials: rows.length, commonest: [...causes.values()].sort((a, b) => b.times - a.times) };
}
