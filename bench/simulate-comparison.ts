// False verdicts, coverage and power of the paired comparison, and false alarms about slices.

import {
  comparePaired,
  detectableChange,
  holm,
  mean,
  type PairedComparison,
  type Range,
  verdictOf,
} from "../src/stats/index.ts";
import { lowerThanRest } from "../src/stats/lower-than-rest.ts";
import { drawNormal } from "../src/stats/random.ts";
import { covers, flip, percent, pick, random, times } from "./simulate-support.ts";
import { report } from "./support/measure.ts";

type Pair = [before: number, after: number];

function compare(n: number, pair: () => Pair, range?: Range): PairedComparison {
  const pairs = times(n, pair);
  return comparePaired(
    pairs.map(([before]) => before),
    pairs.map(([, after]) => after),
    { range },
  ) as PairedComparison;
}

const twice = (draw: () => number): Pair => [draw(), draw()];
const skewedRating = () => 1 + pick([0.05, 0.05, 0.2, 0.7]);
const flips = (lost: number, gained: number) => (): Pair => {
  const kind = pick([lost, gained, 1]);
  return [Number(kind !== 1), Number(kind !== 0)];
};
function repeatedPair(): Pair {
  const rate = random();
  return twice(() => mean(times(5, () => flip(rate))) as number);
}

const SIZES = [10, 30, 100, 1000];
const runsAt = (n: number) => (n < 1000 ? 4000 : 1000);
const unchanged: Record<string, () => Pair> = {
  "pass/fail": flips(0.1, 0.1),
  "1–4 rating": () => twice(skewedRating),
  "5 repeats": repeatedPair,
};
for (const [name, pair] of Object.entries(unchanged)) {
  for (const n of SIZES) {
    report(
      `False verdicts, ${name}, n = ${n}`,
      percent(runsAt(n), () => verdictOf(compare(n, pair)).significant),
      "%",
      { atMost: 5 },
    );
  }
}
// On continuous scores the test spends all of its 5%, so the figure falls either side of it by chance.
for (const [n, runs] of [
  [10, 20_000],
  [30, 2000],
  [1000, 40_000],
] as const) {
  const rate = percent(runs, () => verdictOf(compare(n, () => twice(random))).significant);
  report(`False verdicts, continuous, n = ${n} (chance ±${(196 * Math.sqrt(0.0475 / runs)).toFixed(1)})`, rate, "%", {
    atMost: 5,
  });
}
const anyOfFive = () => holm(times(5, () => compare(100, () => twice(skewedRating)).pValue)).some((p) => p < 0.05);
report("Any false verdict among 5 metrics, n = 100", percent(2000, anyOfFive), "%", { atMost: 5 });

const changes = [
  [0.05, 0.05],
  [0.02, 0.12],
  [0, 0.05],
  [0.3, 0.1],
] as const;
for (const n of SIZES) {
  const coverages = changes.map(([lost, gained]) =>
    percent(runsAt(n), () => covers(verdictOf(compare(n, flips(lost, gained), [0, 1])).interval, gained - lost)),
  );
  report(`Coverage of a difference, n = ${n}: worst of ${changes.length}`, Math.min(...coverages), "%", {
    atLeast: 92,
  });
}

const rareLoss = (): Pair => [0.95, flip(0.05) ? 0 : 1];
const misleads = (unflaggedOnly: boolean) => () => {
  const { significant, moved } = verdictOf(compare(30, rareLoss, [0, 1]));
  return significant && !(unflaggedOnly && moved);
};
report("Small gains cancelled by a rare loss, n = 30: called a change", percent(4000, misleads(false)), "%");
report("  and not flagged as moved", percent(4000, misleads(true)), "%");

for (const n of [100, 1000]) {
  const detectable = mean(
    times(200, () => detectableChange(compare(n, flips(0.05, 0.05), [0, 1])) as number),
  ) as number;
  const power = percent(1000, () => verdictOf(compare(n, flips(0.05, 0.05 + detectable))).significant);
  report(`Power at the smallest detectable change, n = ${n} (aims at 80%)`, power, "%");
}

const sliced = {
  "pass/fail": () => flip(0.9),
  "1–4 rating": skewedRating,
  lognormal: () => -Math.exp(drawNormal(random)),
};
for (const [name, draw] of Object.entries(sliced)) {
  const anyAlarm = () => {
    const slices = [3, 7, 20, 70].map((size) => times(size, draw));
    return holm(lowerThanRest(slices.flat(), slices) as number[]).some((p) => p < 0.05);
  };
  report(`Any false alarm among 4 slices, ${name} (chance ±0.3)`, percent(20_000, anyAlarm), "%", { atMost: 5 });
}
