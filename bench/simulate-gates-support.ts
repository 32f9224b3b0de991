// Runs in memory, for simulations that go through the real gates and comparisons.

import { CustomAggregates } from "../src/analysis/aggregates.ts";
import { conclude, testMetric } from "../src/analysis/compare/compare-metric.ts";
import { pairSamples } from "../src/analysis/compare/pairing.ts";
import { judgeGates } from "../src/analysis/gates/judge-gates.ts";
import { measureBaseline } from "../src/analysis/gates/regression-gate.ts";
import { measureRun } from "../src/analysis/measured-run.ts";
import type { Metric } from "../src/analysis/metric.ts";
import { RunTable } from "../src/analysis/run-table.ts";
import type { Gate } from "../src/evaluation/gate.ts";
import { buildGates } from "../src/evaluation/gate-builder.ts";
import type { NumberHandle } from "../src/evaluation/gate-handles.ts";
import type { MetricComparison } from "../src/runlog/comparison.ts";
import type { RunHeader } from "../src/runlog/format.ts";
import type { LogReader } from "../src/runlog/reader.ts";
import type { GateResult } from "../src/runlog/summary.ts";
import type { PairedComparison } from "../src/stats/index.ts";
import { flip } from "./simulate-support.ts";

export interface RunOptions extends Partial<RunHeader> {
  gate?: (x: NumberHandle) => Gate;
  cluster?: (sample: number) => number;
}

/** A run of one metric, "x". */
export function runOf(
  samples: number,
  score: (sample: number) => boolean | number,
  options: RunOptions = {},
): RunTable {
  const { gate, cluster, ...rest } = options;
  const header = {
    ...{ evaluation: "simulated", variant: "default", startedAt: "", info: {}, repeats: 1, sliceBy: [], metrics: {} },
    ...{ evaluators: ["x"], maxErrorRate: 0, maxIgnoredRate: 0.5, selection: { samples } },
    dataset: { fingerprint: "", samples, repeatedInputs: 0 },
    gates: buildGates((m: { x: NumberHandle }) => (gate ? [gate(m.x)] : [])),
    ...(cluster && { clusterBy: "cluster" }),
    ...rest,
  };
  const table = new RunTable({ header } as LogReader);
  for (let index = 0; index < samples; index++) {
    const metadata = cluster && { cluster: cluster(index) };
    for (let repeat = 0; repeat < header.repeats; repeat++)
      table.add(
        { id: String(index), index, repeat, metadata, measurements: { x: score(index) } },
        { offset: 0, length: 0 },
      );
  }
  return table;
}

export function gateOf(table: RunTable, baseline?: RunTable): GateResult {
  const run = measureRun(table);
  return judgeGates(run, new CustomAggregates(run), measureBaseline(baseline)).gates[0] as GateResult;
}

/** What a comparison concludes. It has a `verdict` only if the change is significant. */
export function changeOf(...tables: [before: RunTable, after: RunTable]): Partial<MetricComparison> {
  const [before, after] = [measureRun(tables[0]), measureRun(tables[1])];
  const metrics = [before.metrics.get("x") as Metric, after.metrics.get("x") as Metric] as const;
  const test = testMetric(after, pairSamples(tables), metrics, "tested")?.test as PairedComparison;
  return conclude(test, "higher", test.pValue, 1);
}

/** Passes 80% of the time: a fifth of the samples are coin flips, and the rest are fixed. */
export const flaky = (sample: number): boolean => (sample % 10 < 2 ? flip(0.5) === 1 : sample % 10 < 9);
