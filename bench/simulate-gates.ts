// Gates and comparisons as a team uses them: on clustered samples, many at once, and on flaky subjects.

import { measureBaseline } from "../src/analysis/gates/regression-gate.ts";
import { estimateMean, measureRun } from "../src/analysis/measured-run.ts";
import type { Metric } from "../src/analysis/metric.ts";
import type { RunTable } from "../src/analysis/run-table.ts";
import { scoresOf } from "../src/analysis/scores.ts";
import { isSettled, settleGates } from "../src/analysis/stop-early/settle-gates.ts";
import { normalTail } from "../src/stats/distributions.ts";
import { drawNormal, shuffle } from "../src/stats/random.ts";
import { changeOf, flaky, gateOf, type RunOptions, runOf } from "./simulate-gates-support.ts";
import { covers, percent, random, times } from "./simulate-support.ts";
import { report } from "./support/measure.ts";

const RUNS = 2000;

function meanOf(table: RunTable) {
  const run = measureRun(table);
  return estimateMean(run, scoresOf(run.metrics.get("x") as Metric, table.rows()), [0, 1]);
}

/** 80% pass, and two samples of one document correlate at 0.24. Each run finds other documents hard. */
function onDocuments(sizes: readonly number[], isDeclared: boolean, options: RunOptions = {}): RunTable {
  const documentOf = sizes.flatMap((size, document) => times(size, () => document));
  const ease = sizes.map(() => drawNormal(random));
  const passes = (sample: number): boolean =>
    normalTail(
      Math.sqrt(0.42) * (ease[documentOf[sample] as number] as number) + Math.sqrt(0.58) * drawNormal(random),
    ) < 0.8;
  const cluster = isDeclared ? (sample: number) => documentOf[sample] as number : undefined;
  return runOf(documentOf.length, passes, { ...options, cluster });
}

for (const [name, sizes, isDeclared] of [
  ["20 documents of 10 samples, without clusterBy", times(20, () => 10), false],
  ["20 documents of 10 samples", times(20, () => 10), true],
  ["20 documents of 1 to 20 samples", times(20, (document) => document + 1), true],
] as const) {
  const run = () => onDocuments(sizes, isDeclared);
  const coverage = percent(RUNS, () => covers(meanOf(run()).interval, 0.8));
  report(`${name}: coverage`, coverage, "%", isDeclared ? { atLeast: 93 } : undefined);
  // The test spends nearly all of its 5% here, so it takes many runs to see which side it is on.
  const falseVerdicts = percent(isDeclared ? 10 * RUNS : RUNS, () => changeOf(run(), run()).verdict !== undefined);
  report("  false verdicts", falseVerdicts, "%", isDeclared ? { atMost: 5 } : undefined);
}

// The true rate is on the threshold, so every early pass is wrong.
for (const isDeclared of [false, true]) {
  const stopEarly = { seed: "", ...(isDeclared && { clusters: { count: 100, largest: 10 } }) };
  const passesEarly = () => {
    const table = onDocuments(
      times(100, () => 10),
      isDeclared,
      { stopEarly, gate: (x) => x.mean.lower.atLeast(0.8) },
    );
    const drawn = isDeclared ? table.rows() : Uint32Array.from(shuffle(table.rows(), random()));
    const [standing] = settleGates(measureRun(table), measureBaseline(), drawn);
    return isSettled(standing) && standing.passed;
  };
  const name = `100 documents of 10 samples${isDeclared ? "" : ", without clusterBy"}: wrong early passes`;
  report(name, percent(RUNS, passesEarly), "%", isDeclared ? { atMost: 1 } : undefined);
}

const noRegression: RunOptions = { gate: (x) => x.noSignificantRegression() };
for (const commandGates of [undefined, 10]) {
  const isRed = () => !gateOf(runOf(200, flaky, { ...noRegression, commandGates }), runOf(200, flaky)).passed;
  const name = `Ten unchanged flaky evaluations, ${commandGates ? "in one command" : "each judged alone"}: red builds`;
  report(
    name,
    percent(1000, () => times(10, isRed).includes(true)),
    "%",
    commandGates ? { atMost: 5 } : undefined,
  );
}

for (const [name, candidates] of [
  ["the best of five equal variants", 5],
  ["a fresh run", 1],
] as const) {
  const baseline = () =>
    times(candidates, () => runOf(200, flaky)).sort((a, b) => (meanOf(b).value ?? 0) - (meanOf(a).value ?? 0))[0];
  const red = percent(RUNS, () => !gateOf(runOf(200, flaky, noRegression), baseline()).passed);
  report(`An unchanged flaky evaluation against ${name}: red`, red, "%", candidates === 1 ? { atMost: 5 } : undefined);
}
