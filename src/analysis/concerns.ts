import { distance } from "../calibration/agreement/common-scale.ts";
import { MetricLabels } from "../calibration/agreement/metric-labels.ts";
import { labelledPair } from "../calibration/agreement/pairs.ts";
import { isThresholdGate } from "../evaluation/gate.ts";
import type { GateResult, MetricSummary } from "../runlog/summary.ts";
import { type MeasuredRun, metricNamed, rowsIn } from "./measured-run.ts";
import type { Metric } from "./metric.ts";
import type { Rows, RunTable } from "./run-table.ts";

/** A shortfall behind a failed gate outranks any other. */
export const FAILED_GATE_WEIGHT = 1e4;

/** How far a row falls short, from 0 (not at all) to 1. NaN where it has no score. */
type Shortfall = (row: number) => number;

/** A reason to look at some rows. */
export interface Concern {
  readonly metric: Metric;
  readonly rows: Rows;
  readonly shortfall: Shortfall;
}

type Summaries = Record<string, MetricSummary>;

/** What makes a trial worth reading: a failed gate, then a poor score or, in a calibration, one far from its label. */
export function concernsOf(run: MeasuredRun, summaries: Summaries, gates: readonly GateResult[]): Concern[] {
  return [...gates.flatMap((gate) => gateConcern(run, summaries, gate) ?? []), ...metricConcerns(run, summaries)];
}

function metricConcerns({ table, metrics }: MeasuredRun, summaries: Summaries): Concern[] {
  const rows = table.rows();
  const labelled = [...metrics.values()].filter((metric) => MetricLabels.of(table, metric).isRated);
  if (labelled.length > 0) return labelled.map((metric) => ({ metric, rows, shortfall: fromLabel(table, metric) }));
  return [...metrics.values()].flatMap((metric) => {
    const { better } = metric.spec;
    return better ? { metric, rows, shortfall: fromBest(metric, summaries, better) } : [];
  });
}

function gateConcern(run: MeasuredRun, summaries: Summaries, result: GateResult): Concern | undefined {
  const { gate, passed, value } = result;
  const metric = metricNamed(run, gate.metric);
  if (passed || value === null || !metric) return undefined;
  const shortfall = behind(gate, run.table, metric, summaries);
  return (
    shortfall && {
      metric,
      rows: rowsIn(run.table, gate.slice),
      shortfall: (row) => FAILED_GATE_WEIGHT * shortfall(row),
    }
  );
}

/** A gate says which way is bad, even for a metric that declares no direction. No one row is behind a spread. */
function behind(
  gate: GateResult["gate"],
  table: RunTable,
  metric: Metric,
  summaries: Summaries,
): Shortfall | undefined {
  if (!isThresholdGate(gate)) return fromBest(metric, summaries, metric.spec.better ?? "higher");
  if (/stdDev|variance|scored/.test(gate.statistic)) return undefined;
  if (/kappa/i.test(gate.statistic)) return fromLabel(table, metric);
  const wantsMore = gate.kind === "atLeast";
  if (gate.statistic !== "share") return fromBest(metric, summaries, wantsMore ? "higher" : "lower");
  return (row) => {
    const category = metric.reading(row);
    return Number(category !== null && (category === gate.argument) !== wantsMore);
  };
}

function fromBest(metric: Metric, summaries: Summaries, better: "higher" | "lower"): Shortfall {
  const summary = summaries[metric.name] as MetricSummary;
  const [min, max] = summary.range ?? [summary.min ?? 0, summary.max ?? 0];
  const best = better === "higher" ? max : min;
  return (row) => Math.abs(metric.value(row) - best) / (max - min);
}

function fromLabel(table: RunTable, metric: Metric): Shortfall {
  const { levels } = MetricLabels.of(table, metric).scale;
  const widest = distance(levels[0] ?? 0, levels.at(-1) ?? 0);
  return (row) => {
    const pair = labelledPair(table, metric, row);
    return pair ? distance(pair.label, pair.score) / widest : 0;
  };
}
