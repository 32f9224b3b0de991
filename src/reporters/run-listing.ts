// What a list of runs says of each: in `plumbline list`, and in the viewer.

import { RunTable } from "../analysis/run-table.ts";
import { isThresholdGate } from "../evaluation/gate.ts";
import { addUsage } from "../evaluation/usage.ts";
import type { RunHeader } from "../runlog/format.ts";
import { LogReader } from "../runlog/reader.ts";
import type { ReadableRun } from "../runlog/store.ts";
import type { GateResult, RunStatus, RunSummary } from "../runlog/summary.ts";
import { formatGateValue, formatMean } from "./format.ts";

const MAX_FIGURES = 12;

export interface ListedFigure {
  /** A metric's name for its mean, or else with its statistic: "relevance kappa". */
  name: string;
  text: string;
  isGated: boolean;
  /** The trials that errored, and so are not in the figure. */
  errored: number;
}

export interface RunListing extends Pick<RunHeader, "id" | "evaluation" | "variant" | "startedAt" | "git" | "info"> {
  /** Its variant's place among the evaluation's, as written. */
  variantIndex: number;
  state: RunStatus | "running" | "interrupted";
  /** The samples that have a trial. Null while the run goes on. */
  samples: number | null;
  plannedSamples: number;
  datasetSamples: number;
  partial?: RunSummary["partial"];
  /** The descriptions of the gates that failed. */
  failedGates: string[];
  /** What the gates hold, as written, and then the other metrics' means. */
  figures: ListedFigure[];
  errored: number;
  /** Of the subject and the judges together. Left out when no model was called, and null when it is unknown. */
  cost?: number | null;
}

export type LogEnds = Omit<ReadableRun, "bytes">;

/** Only an interrupted run's log is read whole, since nothing else says how far it got. */
export function listingOf({ id, path, header, summary, running }: LogEnds): RunListing {
  const { evaluation, variant, startedAt, git, info } = header;
  const usage = summary && addUsage(summary.usage.subject, summary.usage.evaluators);
  return {
    id,
    evaluation,
    variant,
    startedAt,
    git,
    info,
    variantIndex: header.variants?.indexOf(variant) ?? 0,
    state: stateOf({ summary, running }),
    samples: summary?.samples ?? (running ? null : RunTable.read(new LogReader(path)).samples),
    plannedSamples: header.selection.samples,
    datasetSamples: header.dataset.samples,
    partial: summary?.partial,
    failedGates: summary?.status === "failed" ? summary.gates.flatMap((it) => (it.passed ? [] : it.description)) : [],
    figures: summary ? figuresOf(summary) : [],
    errored: summary?.errored ?? 0,
    ...(usage && usage.calls > 0 && { cost: usage.cost }),
  };
}

export function stateOf({ summary, running }: Pick<LogEnds, "summary" | "running">): RunListing["state"] {
  return summary?.status ?? (running ? "running" : "interrupted");
}

function figuresOf({ gates, metrics }: RunSummary): ListedFigure[] {
  const named = (name: string) => (Object.hasOwn(metrics, name) ? metrics[name] : undefined);
  const meanOf = (name: string, isGated: boolean): ListedFigure[] => {
    const metric = named(name);
    if (!metric || metric.mean === null) return [];
    return [{ name, text: formatMean(metric, metric.mean), isGated, errored: metric.errored }];
  };
  const heldBy = (result: GateResult): ListedFigure[] => {
    const { gate } = result;
    const metric = named(gate.metric);
    if (!isThresholdGate(gate) || gate.slice || gate.bound || (metric && gate.statistic === "mean"))
      return meanOf(gate.metric, true);
    const statistic = gate.statistic + (gate.argument === undefined ? "" : `(${gate.argument})`);
    const name = gate.statistic === "value" ? gate.metric : `${gate.metric} ${statistic}`;
    return [{ name, text: formatGateValue(result), isGated: true, errored: metric?.errored ?? 0 }];
  };
  const all = [...gates.flatMap(heldBy), ...Object.keys(metrics).flatMap((name) => meanOf(name, false))];
  return all.filter(({ name }, at) => all.findIndex((other) => other.name === name) === at).slice(0, MAX_FIGURES);
}
