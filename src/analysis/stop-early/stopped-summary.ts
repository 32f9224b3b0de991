import { describeGate } from "../../evaluation/gate.ts";
import type { Agreement } from "../../runlog/agreement.ts";
import type { RunHeader } from "../../runlog/format.ts";
import type { GateResult, MetricSummary, Remark, RunSummary, SliceMetric } from "../../runlog/summary.ts";
import type { Interval } from "../../stats/interval.ts";
import { sequentialInterval } from "../../stats/sequential-test.ts";
import { mapEntries } from "../../values/json.ts";
import { count } from "../../values/text.ts";
import { pairedScores, readerOf } from "../compare/pairing.ts";
import type { Baseline } from "../gates/regression-gate.ts";
import type { MeasuredRun } from "../measured-run.ts";
import type { Metric } from "../metric.ts";
import type { Rows } from "../run-table.ts";
import { isSettled, type Settled, type Standing, settleGates } from "./settle-gates.ts";

interface Ending {
  /** It lacks some samples, because it needed no more. */
  readonly hasStopped: boolean;
  /** Each gate's verdict, if those are what stopped it. */
  readonly settled?: Settled[];
  readonly note?: Remark;
}

/** How a run ended. One that was free to stop early has `drawn`: the first rows of its finished samples, in order. */
export function endingOf(
  run: MeasuredRun,
  baseline: Baseline<MeasuredRun>,
  { drawn, isRaceSettled = false }: { drawn?: Rows | undefined; isRaceSettled?: boolean | undefined },
): Ending {
  if (!drawn) return { hasStopped: false };
  const { header, size, isCutShort } = run.table;
  const endsCleanly = isCutShort && drawn.length * header.repeats === size;
  if (header.search) return { hasStopped: endsCleanly && isRaceSettled };
  const standings = settleGates(run, baseline, drawn);
  return endsCleanly && standings.length > 0 && standings.every(isSettled)
    ? { hasStopped: true, settled: standings, note: stoppedEarlyNote(header) }
    : { hasStopped: false, note: ranOnNote(header, standings) };
}

/** The gates with the verdicts of their sequential tests, in place of those that suppose a fixed number of samples. */
export function settledResults(gates: readonly GateResult[], settled: readonly Settled[]): GateResult[] {
  return gates.map(({ description, gate }, at) => {
    const { passed, after, value } = settled[at] as Settled;
    const figure = "bound" in gate ? "; the figure is the mean so far" : "";
    return { description, value, passed, detail: `settled after ${count(after, "sample")}${figure}`, gate };
  });
}

/** Keeps only the intervals that hold though the scores chose where to stop. */
export function withValidIntervals(run: MeasuredRun, drawn: Rows, summary: RunSummary): RunSummary {
  return {
    ...summary,
    metrics: mapEntries(summary.metrics, (figures, name) => ({
      ...withoutIntervals(figures),
      interval: figures.scored === run.table.size ? intervalAtStop(run, run.metrics.get(name) as Metric, drawn) : null,
    })),
    usageMetrics: mapEntries(summary.usageMetrics, withoutIntervals),
    aggregates: mapEntries(summary.aggregates, ({ value }) => ({ value, interval: null })),
    slices: summary.slices.map((slice) => ({ ...slice, metrics: mapEntries(slice.metrics, withoutIntervals) })),
  };
}

function intervalAtStop({ table }: MeasuredRun, metric: Metric, drawn: Rows): Interval | null {
  const { range } = metric.spec;
  if (!range || table.header.stopEarly?.clusters) return null;
  const [values] = pairedScores({ tables: [table] as const, rows: [drawn] }, [readerOf(metric)]).values;
  return sequentialInterval(values, { size: table.header.selection.samples, range });
}

function withoutIntervals<Figures extends SliceMetric & Pick<MetricSummary, "percentileIntervals">>(
  figures: Figures,
): Figures {
  const agreement: Agreement | undefined = figures.agreement && {
    ...figures.agreement,
    interval: null,
    linearInterval: null,
    quadraticInterval: null,
  };
  return { ...figures, interval: null, percentileIntervals: undefined, ...(agreement && { agreement }) };
}

function stoppedEarlyNote({ stopEarly }: RunHeader): Remark {
  return {
    code: "stopped-early",
    message: `Stopped early: every gate was settled, with at most a 1% chance of a wrong verdict. Intervals are for the whole dataset's mean, and those that stopping would spoil are left out. The order came from --seed ${stopEarly?.seed}.`,
  };
}

/** Why a run that was free to stop early went to the end. */
function ranOnNote({ gates }: RunHeader, standings: readonly Standing[]): Remark {
  const reasons = gates.flatMap((gate, at) => {
    const standing = standings[at];
    return standing && "runsOn" in standing ? [`"${describeGate(gate)}" ${standing.runsOn}`] : [];
  });
  const why =
    gates.length === 0
      ? "there is no gate to settle"
      : reasons.join(", and ") || "the gates were too close to call sooner";
  return { code: "ran-on", message: `The run could not stop early: ${why}.` };
}
