import { statSync } from "node:fs";
import { addAgreement } from "../calibration/agreement/add-agreement.ts";
import { labelProblems } from "../calibration/agreement/label-problems.ts";
import type { Aggregate } from "../evaluation/aggregate.ts";
import type { LogReader } from "../runlog/reader.ts";
import { selectionFlags } from "../runlog/selection.ts";
import type { GateResult, MetricSummary, Remark, RunStatus, RunSummary } from "../runlog/summary.ts";
import { formatCount } from "../values/format-count.ts";
import { count } from "../values/text.ts";
import { CustomAggregates } from "./aggregates.ts";
import { compareRuns } from "./compare/compare-runs.ts";
import { isAboutBaseline } from "./compare/why-not-compare.ts";
import { conversationWarnings, summarizeConversations } from "./conversations.ts";
import { ALL_ERRORED, judgeGates } from "./gates/judge-gates.ts";
import { type Baseline, measureBaseline } from "./gates/regression-gate.ts";
import { erroredRows, type MeasuredRun, measureRun } from "./measured-run.ts";
import type { Metric } from "./metric.ts";
import { errorProblems } from "./remarks/error-problems.ts";
import { addJudgeNotes } from "./remarks/judge-notes.ts";
import { missedNameProblems } from "./remarks/missed-names.ts";
import { notesOn } from "./remarks/notes.ts";
import { unattributedCalls } from "./remarks/unattributed-calls.ts";
import { metricWarnings, sliceWarnings } from "./remarks/warnings.ts";
import { type Rows, RunTable } from "./run-table.ts";
import { partition, summarizeSlices } from "./slices.ts";
import { endingOf, settledResults, withValidIntervals } from "./stop-early/stopped-summary.ts";
import { summarizeMetric } from "./summarize-metric.ts";
import { findWorseSlices } from "./worse-slices.ts";
import { worstTrials } from "./worst-trials.ts";

export interface SummarizeOptions {
  readonly aggregates?: Readonly<Record<string, Aggregate>> | undefined;
  /** The runner's own causes for an invalid run, such as Ctrl-C or a full disk. They are listed first. */
  readonly problems?: readonly Remark[] | undefined;
  readonly durationMs: number;
  readonly baseline?: Baseline | undefined;
  /** The run before, in watch mode. */
  readonly previous?: RunTable | undefined;
  /** For a run that was free to stop early, the first rows of its finished samples in the order drawn. */
  readonly drawn?: Rows | undefined;
  /** The run is of a race that needs no more of its samples. */
  readonly isRaceSettled?: boolean | undefined;
}

const INTERRUPTED: Remark = {
  code: "interrupted",
  message: "The run has no closing summary: it was interrupted, or is still going. Finish it with --resume.",
};

/** A run's figures and its verdict. The order in which its trials arrived makes no difference. */
export function summarize(table: RunTable, options: SummarizeOptions): RunSummary {
  const { id, evaluation, variant, info, startedAt, selection, search } = table.header;
  const run = measureRun(table);
  const [metrics, usage] = [summarizeEach(run, run.metrics), summarizeEach(run, run.usage)];
  const withErrors = [...run.metrics.values()].filter(({ name }) => metrics[name]?.errored);
  const errored = erroredRows(run, table.rows(), withErrors);
  const baseline = measureBaseline(options.baseline);
  const { settled, hasStopped, note } = endingOf(run, baseline, options);
  // A shard or a raced run is only a part of something else, so it has no verdict of its own.
  const isPart = Boolean(selection.shard) || search?.kind === "race";
  const stops = [...(options.problems ?? []), ...(hasStopped ? [] : missingTrials(table))];
  // Whoever pressed Ctrl-C shouldn't wait for a bootstrap of figures that can't be used.
  const custom = new CustomAggregates(run, stops.length > 0 ? {} : options.aggregates);
  // A shard is too small a part to hold an aggregate to: it may lack a whole class.
  const outcomes = selection.shard ? [] : custom.overall();
  const judged = isPart ? { gates: [], problems: [], warnings: [], notes: [] } : judgeGates(run, custom, baseline);
  const gates = settled ? settledResults(judged.gates, settled) : judged.gates;
  const slices = summarizeSlices(run);
  const worse = table.isCutShort ? [] : findWorseSlices(run, slices, metrics);
  for (const { slice, metric } of worse) slice.worse = [...(slice.worse ?? []), metric];

  const unattributed = unattributedCalls(table);
  const errors = errorProblems(run, errored);
  // What an unfinished run lacks, or what errors took away, says nothing more about its gates.
  const consequences = [
    ...run.problems,
    ...outcomes.flatMap(({ problem }) => problem ?? []),
    ...judged.problems,
  ].filter(
    ({ code }) => stops.length + unattributed.problems.length === 0 && !(code === ALL_ERRORED && errors.length > 0),
  );
  const problems = [
    ...stops,
    ...unattributed.problems,
    ...missedNameProblems(table),
    ...table.files.problems(),
    ...errors,
    ...consequences,
    ...labelProblems(run, metrics),
  ];
  const tables = Object.assign({}, ...outcomes.map((outcome) => outcome.tables));
  const conversations = summarizeConversations(table);
  const summary: RunSummary = {
    id,
    path: table.log.path,
    evaluation,
    variant,
    status: statusOf(problems, gates),
    samples: table.samples,
    trials: table.size,
    errored: errored.length,
    info,
    startedAt,
    durationMs: options.durationMs,
    ...partOfDataset(table, hasStopped ? "stopped early" : "unfinished"),
    ...(search && { search: search.kind }),
    metrics,
    usageMetrics: Object.fromEntries(
      Object.entries(usage).map(([name, figures]) => [name.slice("usage.".length), figures]),
    ),
    aggregates: Object.assign({}, ...outcomes.map((outcome) => outcome.figures)),
    ...(Object.keys(tables).length > 0 && { tables }),
    slices,
    gates: problems.length > 0 ? gates.map((gate) => ({ ...gate, passed: false })) : gates,
    usage: table.usage.totals(),
    ...(conversations && { conversations }),
    problems,
    warnings: [
      ...unattributed.warnings,
      ...conversationWarnings(conversations),
      ...judged.warnings,
      ...metricWarnings(run, metrics),
      ...sliceWarnings(slices, worse, metrics, table.size),
    ],
    notes: [],
    worst: worstTrials(run, { ...metrics, ...usage }, gates, errored),
  };
  summary.notes = [...judged.notes, ...notesOn(run, summary)];
  addJudgeNotes(summary);
  if (note && stops.length === 0) summary.notes.unshift(note);
  addAgreement(run, summary, (key) => partition(table, key));
  if (!isPart && problems.every(isAboutBaseline)) Object.assign(summary, changesSince(table, options));
  return hasStopped ? withValidIntervals(run, options.drawn as Rows, summary) : summary;
}

function changesSince(
  table: RunTable,
  { baseline, previous }: SummarizeOptions,
): Pick<RunSummary, "baseline" | "previous"> {
  return {
    ...(baseline instanceof RunTable && { baseline: compareRuns(baseline, table) }),
    ...(previous && { previous: compareRuns(previous, table) }),
  };
}

/** A log's closing summary. For a log that has none, the figures of what is there, marked invalid. */
export function summaryOf(log: LogReader): RunSummary {
  const closing = log.summary();
  if (closing) return closing;
  const durationMs = Math.max(0, Math.round(statSync(log.path).mtimeMs - Date.parse(log.header.startedAt)));
  return summarize(RunTable.read(log), { problems: [INTERRUPTED], durationMs });
}

function summarizeEach(run: MeasuredRun, metrics: Map<string, Metric>): Record<string, MetricSummary> {
  return Object.fromEntries([...metrics].map(([name, metric]) => [name, summarizeMetric(run, metric)]));
}

function statusOf(problems: readonly Remark[], gates: readonly GateResult[]): RunStatus {
  if (problems.length > 0) return "invalid";
  return gates.every((gate) => gate.passed) ? "passed" : "failed";
}

function missingTrials({ header, size }: RunTable): Remark[] {
  const planned = header.selection.samples * header.repeats;
  if (size >= planned) return [];
  const message = `Only ${formatCount(size)} of ${count(planned, "trial")} finished. The figures cover those alone.`;
  return [{ code: "incomplete", message }];
}

function partOfDataset(
  { header: { selection, dataset }, samples }: RunTable,
  whyShort: string,
): Pick<RunSummary, "partial"> {
  if (samples >= dataset.samples) return {};
  const { shard } = selection;
  const reasons = [
    shard && `--shard ${shard.index}/${shard.count}`,
    ...selectionFlags(selection),
    samples < selection.samples && whyShort,
  ];
  return { partial: { samples, of: dataset.samples, reason: reasons.filter(Boolean).join(", ") } };
}
