// The run that most teams make: 100 samples, each with a subject call and a judge call of seconds.

import { idealMs, type Provider } from "../support/server.ts";
import { braintrustScript, evalite, evaliteBeta, inspect, loop, plumbline, promptfoo } from "./contenders.ts";
import { best, measureAll, type Plan, type Row, TUNED_RETRIES } from "./figures.ts";

const SAMPLES = 100;
/** One limit that the run meets, and one that it doesn't. */
const LIMITS = [32, 500];

/** vitest-evals is left out: at its default time-out of 5 s, it finishes no such sample. */
const DEFAULTS: Plan[] = [
  { contender: inspect },
  { contender: braintrustScript },
  { contender: evaliteBeta },
  // These hold to 5 and 4 at once, so one round of each is enough.
  { contender: evalite, timedOn: 5 },
  { contender: promptfoo, timedOn: 4 },
];

const tunedPlans = (limit: number): Plan[] => [
  { contender: inspect, tuning: { concurrency: limit } },
  // It has one number for both models, and is the quickest peer to start.
  { contender: braintrustScript, tuning: { concurrency: 2 * limit, retries: TUNED_RETRIES } },
];

async function against(provider: Provider): Promise<Row[]> {
  const { meanMs, maxInFlight } = provider;
  const ideal = idealMs(provider, SAMPLES);
  const setting = `${meanMs} ms ± 20% a call, ${maxInFlight} in flight per model, ideal ${(ideal / 1000).toFixed(1)} s`;
  console.log(`\nA typical run: ${SAMPLES} samples, ${setting}`);
  const measured = (...plans: Plan[]) => measureAll(plans, "model", SAMPLES, provider);
  const [first, seenBefore] = await measured({ contender: plumbline }, { contender: plumbline, seenBefore: true });
  await measured({ contender: loop });
  const defaults = await measured(...DEFAULTS);
  const tuned = best(await measured(...tunedPlans(maxInFlight)));
  const inspected = best(defaults.filter(({ contender }) => contender === inspect));
  const other = best(defaults.filter(({ contender }) => contender !== inspect));
  return [first, seenBefore].flatMap((figure): Row[] => {
    const { ms, seenBefore } = best(figure ? [figure] : []);
    const what = `typical, limit ${maxInFlight}, ${seenBefore ? "seen before" : "first run"}`;
    return [
      [`${what}: ours over the ideal`, ms / ideal, { atMost: 1.25 }],
      ["  Inspect at its defaults over ours", inspected.ms / ms, { atLeast: 3 }],
      [`  ${other.label} at its defaults over ours`, other.ms / ms, { atLeast: 2 }],
      [`  ${tuned.label} over ours`, tuned.ms / ms],
    ];
  });
}

export async function typical(quick: boolean): Promise<Row[]> {
  const rows: Row[] = [];
  for (const maxInFlight of LIMITS) rows.push(...(await against({ meanMs: quick ? 500 : 4000, maxInFlight })));
  return rows;
}
