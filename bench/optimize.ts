// `optimize` beside the gepa package, on a task whose true accuracy is known. docs/performance.md gives the method.
// It needs python3. Its arguments, both optional, are the number of seeds and the first.
import { meanOf, type Scored, scored, trialsToReach, withError } from "./optimizer/figures.ts";
import { GEPA_DEFAULT, GEPA_TUNED, GEPA_VERSION, Gepa } from "./optimizer/gepa.ts";
import { climbGreedily } from "./optimizer/greedy.ts";
import { optimizeWithPlumbline } from "./optimizer/plumbline.ts";
import { type Attempt, SCENARIOS, type ScenarioName, START, World } from "./optimizer/world.ts";
import { times } from "./simulate-support.ts";
import { report } from "./support/measure.ts";

/** The search was tuned on seeds below 10,000. */
const [seeds = 40, firstSeed = 80_000] = process.argv.slice(2).map(Number);
const BUDGET = 2000;
const CALL_MS = 200;
const TIMED: readonly ScenarioName[] = ["few", "noisy", "many"];
/** By scenario, the shares of the possible gain that the optimisers are timed to. */
const SHARES: Partial<Record<ScenarioName, number[]>> = {
  few: [0.5, 0.75],
  noisy: [0.5, 0.75],
  many: [0.25],
  trap: [0.25, 0.5],
};

async function attempts(scenario: ScenarioName, optimizer: (world: World) => Promise<Attempt>): Promise<Scored[]> {
  const all: Scored[] = [];
  for (const world of times(seeds, (at) => new World(scenario, firstSeed + at)))
    all.push(scored(world, await optimizer(world)));
  return all;
}

const overstatement = ({ reportedGain, gain }: Scored): number => reportedGain - gain;

async function compareOn(scenario: ScenarioName, gepa: Gepa): Promise<void> {
  const world = new World(scenario, firstSeed);
  const possible = 100 * (world.bestAccuracy() - world.accuracy(START));
  const shares = SHARES[scenario] ?? [];
  const ours = await attempts(scenario, (one) => optimizeWithPlumbline(one, BUDGET));
  const plain = await attempts(scenario, (one) => gepa.optimize(one, BUDGET, GEPA_DEFAULT));
  const tuned = await attempts(scenario, (one) => gepa.optimize(one, BUDGET, GEPA_TUNED));
  const reach = (all: readonly Scored[], share: number) => trialsToReach(all, share * possible, BUDGET);
  const row = (all: readonly Scored[]) => ({
    "true gain": withError(all.map(({ gain }) => gain)),
    "if claimed": withError(all.map(({ gain, claimsGain }) => (claimsGain ? gain : 0))),
    "reported less true": withError(all.map(overstatement)),
    "under half": all.filter(({ gain }) => gain < possible / 2).length,
    claims: all.filter(({ claimsGain }) => claimsGain).length,
    rewrites: Math.round(meanOf(all, ({ rewrites }) => rewrites)),
    ...Object.fromEntries(shares.map((share) => [`trials to ${100 * share}%`, reach(all, share) ?? "never"])),
  });
  console.log(`\n${scenario}: ${possible.toFixed(1)} points to gain`);
  console.table({ plumbline: row(ours), "GEPA, default": row(plain), "GEPA, tuned": row(tuned) });
  if (scenario === "trap") {
    const greedy = await attempts(scenario, async (one) =>
      climbGreedily(one, Math.round(meanOf(ours, ({ rewrites }) => rewrites))),
    );
    const stuck = 100 * meanOf(greedy, ({ gain }) => Number(gain < possible / 2));
    report("A greedy search that knows true accuracy ends under half the gain in", stuck, "%");
  }
  for (const share of shares) {
    // Where GEPA never gets there, the ratio is a lower bound.
    const ratio = (reach(plain, share) ?? BUDGET) / (reach(ours, share) ?? Number.POSITIVE_INFINITY);
    report(`Fewer trials than default GEPA, to ${100 * share}% of the gain`, ratio, "x", { atLeast: 2 });
  }
  const leads = ours.map(({ gain }, at) => gain - Number(tuned[at]?.gain));
  if (shares.length > 0)
    report(`True gain over tuned GEPA's (${withError(leads)})`, meanOf(leads, Number), " points", { atLeast: 0 });
  else report('Runs called "better"', 100 * meanOf(ours, ({ claimsGain }) => Number(claimsGain)), "%", { atMost: 5 });
  report("Reported less true gain, in size", Math.abs(meanOf(ours, overstatement)), " points", { atMost: 1.5 });
}

/** The three mostly wait, so they run side by side. */
async function timeSlowCalls(): Promise<void> {
  console.log(`\nCalls of ${CALL_MS} ms`);
  await Promise.all(
    TIMED.map(async (scenario) => {
      const [world, start] = [new World(scenario, firstSeed), performance.now()];
      await optimizeWithPlumbline(world, BUDGET, CALL_MS);
      const [ms, calls] = [performance.now() - start, world.trials + world.rewrites];
      const what = `${scenario}: ${calls} calls in ${Math.round(ms / 1000)} s; faster than one at a time`;
      report(what, (calls * CALL_MS) / ms, "x", { atLeast: 5 });
    }),
  );
}

console.log(`gepa ${GEPA_VERSION}, ${seeds} seeds from ${firstSeed}, ${BUDGET} trials each. ± is one standard error.`);
const gepa = new Gepa();
for (const scenario of Object.keys(SCENARIOS) as ScenarioName[]) await compareOn(scenario, gepa);
gepa.close();
await timeSlowCalls();
