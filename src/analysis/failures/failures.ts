// The one meaning of "this trial failed", for reports, explain, show, export, the viewer and reruns.

import { distance } from "../../calibration/agreement/common-scale.ts";
import { MetricLabels } from "../../calibration/agreement/metric-labels.ts";
import { labelledPair } from "../../calibration/agreement/pairs.ts";
import { type MeasuredRun, rowsIn } from "../measured-run.ts";
import type { Metric } from "../metric.ts";
import type { Rows } from "../run-table.ts";
import { fallsShort, pastGates } from "./falls-short.ts";

/** A metric that can count against a trial. */
interface Check {
  readonly metric: Metric;
  /** Undefined when the metric draws no line, so that only its errors count. */
  readonly fails: ((row: number) => boolean) | undefined;
}

/**
 * Tells which trials of a run failed. One fails when its subject or an evaluator errored, or a value falls short
 * (see `fallsShort`). In a run with labels, which measures the evaluators, one fails when a score differs from its label.
 */
export class Failures {
  /** The run has labels, so its failures are disagreements with them. */
  readonly hasLabels: boolean;
  readonly #run: MeasuredRun;
  readonly #checks: readonly Check[];
  #rows: Rows | undefined;

  constructor(run: MeasuredRun) {
    this.#run = run;
    const metrics = [...run.metrics.values()];
    this.hasLabels = metrics.some((metric) => MetricLabels.of(run.table, metric).isRated);
    const all = [...metrics, ...run.usage.values()];
    const specs = Object.fromEntries(all.map(({ name, spec }) => [name, spec]));
    this.#checks = all
      .map((metric) => ({
        metric,
        fails: this.hasLabels ? differsFromLabel(run, metric) : isPastLine(run, metric, specs),
      }))
      .filter(({ metric, fails }) => fails || run.metrics.has(metric.name));
  }

  has(row: number): boolean {
    return this.#run.table.subjectFailed(row) || this.#checks.some((check) => countsAgainst(check, row));
  }

  /** The metrics that errored or fell short in this row. None when the subject failed. */
  metricsOf(row: number): Metric[] {
    if (this.#run.table.subjectFailed(row)) return [];
    return this.#checks.filter((check) => countsAgainst(check, row)).map(({ metric }) => metric);
  }

  /** Every failed trial in dataset order, held-out ones included. */
  rows(): Rows {
    this.#rows ??= this.#run.table.rows().filter((row) => this.has(row));
    return this.#rows;
  }

  /** The failed trials that aren't held out. */
  shownRows(): Rows {
    return this.rows().filter((row) => !this.#run.table.heldOut(row));
  }

  /** The samples with a failed trial, in dataset order. Never a held-out one: choosing it would show its result. */
  sampleIds(): string[] {
    return [...new Set(Array.from(this.shownRows(), (row) => this.#run.table.id(row)))];
  }

  /** The metrics of which no value counts as a failure. */
  withoutLine(): Metric[] {
    return this.#checks.filter(({ fails }) => !fails).map(({ metric }) => metric);
  }
}

function countsAgainst({ metric, fails }: Check, row: number): boolean {
  const status = metric.status(row);
  return status === "errored" || (status === "scored" && fails?.(row) === true);
}

function isPastLine({ table }: MeasuredRun, metric: Metric, specs: Record<string, Metric["spec"]>): Check["fails"] {
  const { gates } = table.header;
  const everywhere = fallsShort(metric.name, specs, gates);
  const inSlices = gates.flatMap((gate) => {
    const isShort = gate.slice && metric.spec.kind !== "passFail" && pastGates(metric.name, [gate]);
    return isShort ? { isShort, rows: new Set(rowsIn(table, gate.slice)) } : [];
  });
  if (!everywhere && inSlices.length === 0) return undefined;
  return (row) => {
    const value = metric.reading(row);
    return (
      value !== null && (everywhere?.(value) || inSlices.some(({ isShort, rows }) => rows.has(row) && isShort(value)))
    );
  };
}

function differsFromLabel({ table }: MeasuredRun, metric: Metric): Check["fails"] {
  if (!MetricLabels.of(table, metric).isRated) return undefined;
  return (row) => {
    const pair = labelledPair(table, metric, row);
    return pair !== undefined && distance(pair.label, pair.score) > 0;
  };
}
