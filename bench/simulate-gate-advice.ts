// Whether what a gate's line says is true: the samples that it needs, its noise, and its bounds on long tails.

import { percentileInterval } from "../src/stats/index.ts";
import { drawNormal } from "../src/stats/random.ts";
import { changeOf, flaky, gateOf, type RunOptions, runOf } from "./simulate-gates-support.ts";
import { covers, flip, percent, random, times } from "./simulate-support.ts";
import { report } from "./support/measure.ts";

const RUNS = 2000;

// The estimate supposes that the difference seen is the true one, so it is taken from a run that saw none.
const margin: RunOptions = { gate: (x) => x.regressionAtMost(0.05) };
const tied = gateOf(
  runOf(100, (sample) => sample >= 5, margin),
  runOf(100, (sample) => sample < 95),
);
const needed = Number(/needs about (\d+)/.exec(tied.detail ?? "")?.[1]);
const passesThere = percent(5 * RUNS, () => gateOf(runOf(needed, flaky, margin), runOf(needed, flaky)).passed);
report(`"Undecided: needs about ${needed} samples": passes there`, passesThere, "%", { atLeast: 80 });

const promised = () => changeOf(runOf(200, flaky), runOf(200, flaky)).samplesNeeded !== undefined;
report("Pure noise that is given a number of samples needed", percent(RUNS, promised), "%", { atMost: 15 });

for (const n of [100, 500]) {
  const failures = times(RUNS, () => gateOf(runOf(n, flaky, { gate: (x) => x.mean.atLeast(0.78) }))).filter(
    ({ passed }) => !passed,
  );
  report(`A plain gate 2 points under a flaky rate, n = ${n}: fails`, (100 * failures.length) / RUNS, "%");
  const explained = percent(failures.length, (at) => /within noise/.test(failures[at]?.detail ?? ""));
  report("  and says that this is within noise", explained, "%", { atLeast: 95 });
}

const latency = () => Math.exp(0.5 * drawNormal(random));
const trueP95 = Math.exp(0.5 * 1.6448536);
for (const n of [20, 100]) {
  const limit = trueP95 / 1.25;
  const plain = times(RUNS, () => gateOf(runOf(n, latency, { gate: (x) => x.percentile(95).atMost(limit) })));
  report(
    `A p95 that is 25% over its limit, n = ${n}: the plain gate passes`,
    percent(RUNS, (at) => plain[at]?.passed ?? null),
    "%",
  );
  const silent = percent(RUNS, (at) => plain[at]?.passed === true && !plain[at].detail);
  report("  without a doubt on its line", silent, "%", { atMost: 2.5 });
  const bounded = percent(
    RUNS,
    () => gateOf(runOf(n, latency, { gate: (x) => x.percentile(95).upper.atMost(limit) })).passed,
  );
  report("  a gate on its upper bound passes", bounded, "%", { atMost: 2.5 });
}
for (const n of [100, 1000]) {
  const holds = () => {
    const [lower, upper] = percentileInterval(times(n, latency), 95);
    return covers([lower ?? -Infinity, upper ?? Infinity], trueP95);
  };
  report(`Coverage of a p95, n = ${n}`, percent(RUNS, holds), "%", { atLeast: 95 });
}

const cost = () => (flip(0.02) ? 50 : 1) * (0.5 + random());
for (const n of [30, 100, 300, 368]) {
  const gates = times(RUNS, () => gateOf(runOf(n, cost, { gate: (x) => x.mean.upper.atMost(1.98) })));
  report(
    `2% of calls cost 50x, n = ${n}: mean.upper is under the truth`,
    percent(RUNS, (at) => gates[at]?.passed ?? null),
    "%",
    { atMost: 2.5 },
  );
  const ranged: RunOptions = { gate: (x) => x.mean.upper.atMost(1.98), metrics: { x: { range: [0, 75] } } };
  report(
    "  with a declared range",
    percent(RUNS, () => gateOf(runOf(n, cost, ranged)).passed),
    "%",
    { atMost: 2.5 },
  );
}

const perfect = (n: number) => gateOf(runOf(n, () => true, { gate: (x) => x.mean.lower.atLeast(0.98) }));
const stated = Number(/at least (\d+)/.exec(perfect(100).detail ?? "")?.[1]);
report("mean.lower.atLeast(0.98): the samples that it says it takes", stated, "");
report("  the fewest on which a perfect run passes", times(400, (n) => n + 1).find((n) => perfect(n).passed) ?? 0, "");
