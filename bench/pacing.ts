// The pacing law in virtual time, on more kinds of provider than a real clock has time for.
// With `targets`, it leaves out the tables, which take minutes.
import { type Provider, pacesAfter, providers, queues, simulate } from "../test/models/simulation.ts";
import { report } from "./support/measure.ts";

const SEEDS = [...Array(20).keys()];
const WITH_TARGETS = ["32 in flight", "50 a second", "local, 2 at a time", "unlimited, heavy tail"];

const STARTS = {
  "A vendor": () => ({ kind: "vendor" }) as const,
  "Another public address": () => ({ kind: "public" }) as const,
  "An address that may be local, seen before": (provider: Provider, calls: number, seed: number) => ({
    paces: pacesAfter(provider, calls, seed),
  }),
  "An address that may be local, the first time": () => ({}),
};
type Start = (...run: [Provider, calls: number, seed: number]) => Parameters<typeof simulate>[2];

function meanOf(provider: Provider, calls: number, start?: Start) {
  const runs = SEEDS.map((seed) => simulate(provider, calls, { ...start?.(provider, calls, seed), seed }));
  const mean = (field: keyof (typeof runs)[number]) => runs.reduce((sum, run) => sum + run[field], 0) / runs.length;
  return {
    slowdown: mean("slowdown"),
    refused: 100 * mean("refusedShare"),
    lost: mean("lost"),
    unfairness: mean("unfairness"),
  };
}

const cell = ({ slowdown, refused, lost }: ReturnType<typeof meanOf>) =>
  `${slowdown.toFixed(2)}x, ${refused.toFixed(0)}%${lost > 0 ? `, ${lost} lost` : ""}`;

for (const [where, start] of process.argv.includes("targets") ? [] : Object.entries(STARTS)) {
  console.log(`${where}: time over the ideal, and requests refused, by number of calls (${SEEDS.length} seeds)`);
  const rows = Object.entries(providers)
    .filter(([, provider]) => !(where === "A vendor" && queues(provider)))
    .map(([name, provider]) => [
      name,
      Object.fromEntries([30, 100, 300, 2000].map((calls) => [calls, cell(meanOf(provider, calls, start))])),
    ]);
  console.table(Object.fromEntries(rows));
}

for (const [name, provider] of Object.entries(providers).filter(([name]) => WITH_TARGETS.includes(name))) {
  const { slowdown, refused, lost } = meanOf(provider, 2000);
  report(`${name}: time over the ideal`, slowdown, "x", { atMost: 1.25 });
  report(`${name}: refused`, refused, "%", { atMost: 12 });
  report(`${name}: lost`, lost, "", { atMost: 0 });
}

const worstOfShortRuns = (provider: Provider, start: Start) =>
  Math.max(...[30, 100, 300].map((calls) => meanOf(provider, calls, start).slowdown));

for (const [where, start] of Object.entries(STARTS)) {
  const isQuick = !where.endsWith("the first time");
  for (const name of ["unlimited, 2 s", "unlimited, 4 s", "unlimited, 40 s"] as const)
    report(
      `${where}, ${name}: worst of 30 to 300 calls`,
      worstOfShortRuns(providers[name], start),
      "x",
      isQuick ? { atMost: 1.25 } : undefined,
    );
  for (const name of ["55% refused at random", "70% refused at random"] as const)
    report(`${where}, ${name}: worst of 30 to 300 calls`, worstOfShortRuns(providers[name], start), "x", { atMost: 3 });
}

for (const name of ["32 in flight", "50 a second"] as const)
  for (const [start, staggerMs] of [
    ["together", 0],
    ["2 s apart", 2000],
  ] as const) {
    const { slowdown, unfairness } = meanOf(providers[name], 4000, () => ({ workers: 4, staggerMs }));
    report(`${name}, 4 processes starting ${start}: time over the ideal`, slowdown, "x");
    report(`${name}, 4 processes starting ${start}: slowest over fastest`, unfairness, "x");
  }
