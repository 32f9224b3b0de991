// What early stopping saves on 1,000 samples, and how often it errs.

import { measureRun } from "../src/analysis/measured-run.ts";
import { isSettled, settleGates } from "../src/analysis/stop-early/settle-gates.ts";
import { leadAfter } from "../src/runner/early-stop.ts";
import { mean, median, type Range, SequentialTest, sequentialInterval, sum } from "../src/stats/index.ts";
import { shuffle } from "../src/stats/random.ts";
import { flaky, type RunOptions, runOf } from "./simulate-gates-support.ts";
import { covers, flip, percent, times } from "./simulate-support.ts";
import { report } from "./support/measure.ts";

const SIZE = 1000;
const RUNS = 2000;

function simulate(name: string, values: number[], threshold: number, range: Range, mustSave = false): void {
  const truth = mean(values) as number;
  const runs = times(RUNS, (seed) => {
    const test = new SequentialTest({ size: SIZE, range, threshold });
    const order = shuffle(values, `${name} ${seed}`);
    const used = order.findIndex((value) => test.add(value)) + 1 || SIZE;
    return { verdict: test.verdict, drawn: order.slice(0, used) };
  });
  const saving = SIZE / (median(runs.map(({ drawn }) => drawn.length)) as number);
  report(`${name}: fewer calls (median)`, saving, "x", mustSave ? { atLeast: 5 } : undefined);
  // As for the gate atLeast(threshold), which a mean on the threshold passes.
  const wrongSide = truth >= threshold ? "below" : "above";
  report(
    "  wrong verdicts",
    percent(RUNS, (run) => runs[run]?.verdict === wrongSide),
    "%",
    { atMost: 1 },
  );
  const holds = (run: number) => covers(sequentialInterval(runs[run]?.drawn ?? [], { size: SIZE, range }), truth);
  report("  coverage of the interval at the stop", percent(400, holds), "%", { atLeast: 95 });
}

/** `counts[i]` copies of `first + i`. */
const population = (first: number, counts: number[]) => counts.flatMap((count, i) => times(count, () => first + i));

for (const passes of [500, 700, 750, 799, 800, 850, 900, 1000]) {
  simulate(
    `Pass rate ${passes / SIZE}, gate 0.8`,
    population(0, [SIZE - passes, passes]),
    0.8,
    [0, 1],
    Math.abs(passes - 800) >= 100,
  );
}
simulate("1–4 rating with mean 3.3, gate 3", population(1, [50, 100, 350, 500]), 3, [1, 4]);
simulate("Paired differences with mean 0, margin 0.1", population(-1, [60, 880, 60]), -0.1, [-1, 1]);

/** `regressionAtMost(0.05)` on one trial of each sample, against a baseline with this many repeats. */
function check(subject: typeof flaky, repeats: number, seed: number) {
  const options: RunOptions = { gate: (x) => x.regressionAtMost(0.05) };
  const [today, baseline] = [runOf(SIZE, subject, options), runOf(SIZE, flaky, { repeats })].map(measureRun);
  const [standing] =
    today && baseline ? settleGates(today, baseline, Uint32Array.from(shuffle(today.table.rows(), seed))) : [];
  return isSettled(standing) ? standing : { passed: false, after: SIZE };
}

const [withOne, withThree] = [1, 3].map((repeats) => times(RUNS, (seed) => check(flaky, repeats, seed).after)) as [
  number[],
  number[],
];
const saving = (calls: (samples: number) => number) => sum(withOne.map(calls)) / sum(withThree.map(calls));
report("An unchanged flaky subject, margin 0.05: samples against one repeat", sum(withOne) / RUNS, "");
report("  against a baseline of three repeats", sum(withThree) / RUNS, "");
report(
  "  fewer calls",
  saving((samples) => samples),
  "x",
  { atLeast: 1.5 },
);
report(
  "  with as many calls in flight as the runner allows",
  saving((samples) => Math.min(SIZE, samples + leadAfter(samples))),
  "x",
  { atLeast: 1.5 },
);
const fivePointsWorse = (sample: number): boolean => flaky(sample) && !flip(0.05 / 0.8);
for (const repeats of [1, 3]) {
  const passes = percent(RUNS, (seed) => check(fivePointsWorse, repeats, seed).passed);
  report(`  early passes of a true 5-point drop, against ${repeats} (chance ±0.4)`, passes, "%", { atMost: 1 });
}
