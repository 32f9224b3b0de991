import type { GateResult, MetricSummary, WorstTrial } from "../runlog/summary.ts";
import { type Concern, concernsOf, FAILED_GATE_WEIGHT } from "./concerns.ts";
import { describeTrial } from "./failures/describe-trial.ts";
import { Failures } from "./failures/failures.ts";
import { groupFailures } from "./failures/group-failures.ts";
import { sampleOf } from "./failures/kinds.ts";
import type { MeasuredRun } from "./measured-run.ts";
import type { Metric } from "./metric.ts";
import type { Rows } from "./run-table.ts";

const MAX_TRIALS = 5;
/** Every run is summarised, so a large one's kinds are counted on a sample of its failures. */
const MAX_FAILURES_READ = 2000;
/** An error outranks any scores. */
const ERROR_WEIGHT = 1e8;

interface Choice {
  readonly row: number;
  readonly kind?: WorstTrial["kind"];
}

/**
 * The few trials most worth reading: the worst of each of the largest kinds of failure, those behind a failed gate
 * first. With fewer than two kinds they are the worst of all, one for a sample. A trial that fell short in nothing is
 * never among them.
 */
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
  for (const { rows, shortfall } of concerns) for (const row of rows) (badness[row] as number) += shortfall(row) || 0;
  const of = (row: number | undefined): number => (row === undefined ? 0 : (badness[row] ?? 0));

  const failures = new Failures(run);
  const worstOfAll = highest(run, of);
  // The confusion matrix already groups disagreements with labels.
  const kinds = failures.hasLabels ? [] : worstOfEachKind(run, failures, of);
  const chosen: Choice[] = kinds.length > 1 ? kinds.slice(0, MAX_TRIALS) : worstOfAll.map((row) => ({ row }));
  // An error or a failed gate always has an example, however rare its kind.
  const [top] = worstOfAll;
  if (top !== undefined && !chosen.some(({ row }) => rankOf(of(row)) === rankOf(of(top))))
    chosen.splice(MAX_TRIALS - 1, 1, kinds.find(({ row }) => rankOf(of(row)) === rankOf(of(top))) ?? { row: top });
  return chosen.map(({ row, kind }) => {
    const failed = failures.metricsOf(row);
    const metrics = new Set([...byShortfall(run, row, concerns), ...failed]);
    // An example of a kind gives only the reasons that make it one.
    const told = [...metrics].filter((metric) => !kind || failed.includes(metric));
    return { ...describeTrial(run, row, told), ...(kind && { kind }) };
  });
}

/** 2 for an error, 1 for a shortfall behind a failed gate, and otherwise 0. */
function rankOf(badness: number): number {
  return badness >= ERROR_WEIGHT ? 2 : Number(badness >= FAILED_GATE_WEIGHT / 100);
}

function worstOfEachKind(run: MeasuredRun, failures: Failures, badness: (row: number) => number): Choice[] {
  const all = failures.shownRows();
  const read = sampleOf(all, MAX_FAILURES_READ);
  const isUrgent = ({ row }: Choice): number => Number(rankOf(badness(row)) > 0);
  const choices = groupFailures(run, failures, read).map(({ rows }) => ({
    row: rows.reduce((worst, row) => (badness(row) > badness(worst) ? row : worst)),
    kind: { count: rows.length, read: read.length, failures: all.length },
  }));
  const hasFailedGate = choices.some(({ row }) => rankOf(badness(row)) === 1);
  return hasFailedGate ? choices.sort((a, b) => isUrgent(b) - isUrgent(a)) : choices;
}

/** The rows with the highest badness. Of equals, the first in the dataset wins. */
function highest({ table }: MeasuredRun, of: (row: number | undefined) => number): number[] {
  let kept: number[] = [];
  for (const row of table.rows()) {
    if (of(row) <= of(kept[MAX_TRIALS - 1]) || table.heldOut(row)) continue;
    const sibling = kept.find((other) => table.sample(other) === table.sample(row));
    if (of(row) <= of(sibling)) continue;
    kept = [...kept.filter((other) => other !== sibling), row].sort((a, b) => of(b) - of(a)).slice(0, MAX_TRIALS);
  }
  return kept;
}

/** The metrics that errored in a row, then those in which it fell short, furthest first. */
function byShortfall(run: MeasuredRun, row: number, concerns: readonly Concern[]): Metric[] {
  const shortfallOf = ({ rows, shortfall }: Concern): number =>
    rows === run.table.rows() || rows.includes(row) ? shortfall(row) || 0 : 0;
  const errored = [...run.metrics.values()].filter((metric) => metric.status(row) === "errored");
  const short = concerns.filter((concern) => shortfallOf(concern) > 0).sort((a, b) => shortfallOf(b) - shortfallOf(a));
  return [...errored, ...short.map(({ metric }) => metric)];
}
