// A long run of quick calls to a server with a limit, where a framework's own work and its pacing both show.

import { idealMs } from "../support/server.ts";
import {
  braintrustCli,
  braintrustScript,
  evalite,
  evaliteBeta,
  inspect,
  loop,
  plumbline,
  promptfoo,
  vitestEvals,
} from "./contenders.ts";
import { best, measureAll, type Plan, type Row, TUNED_RETRIES } from "./figures.ts";

const LATENCY_MS = 250;
const IN_FLIGHT = 32;
const PROVIDER = { meanMs: LATENCY_MS, maxInFlight: IN_FLIGHT };

/** A peer that holds to a fixed number at once takes time in proportion, so a few rounds of it are enough. */
function defaultPlans(rounds: number): Plan[] {
  return [
    { contender: evalite, timedOn: 5 * rounds },
    // It sends everything at once, and then takes minutes to print the failures of a full run.
    { contender: evaliteBeta, timedOn: 4 * IN_FLIGHT },
    { contender: vitestEvals, timedOn: rounds },
    { contender: braintrustCli },
    { contender: braintrustScript },
    { contender: promptfoo, timedOn: 4 * rounds },
    { contender: inspect },
  ];
}

/**
 * 32 at once is never refused. With more, both models can be busy together, at the price of refusals, whose cost
 * doesn't scale, so those run in full. Braintrust's CLI is its script with a slower start.
 */
function tunedPlans(rounds: number, concurrencies: number[]): Plan[] {
  const plans = [evalite, evaliteBeta, vitestEvals, braintrustScript, promptfoo].flatMap((contender) =>
    concurrencies.map((concurrency) => ({
      contender,
      tuning: { concurrency, retries: TUNED_RETRIES },
      timedOn: concurrency <= IN_FLIGHT ? concurrency * rounds : undefined,
    })),
  );
  // Inspect has a limit for each model, so the server's own is the best.
  return [...plans, { contender: inspect, tuning: { concurrency: IN_FLIGHT } }];
}

export async function modelBound(quick: boolean): Promise<Row[]> {
  const [samples, rounds, concurrencies] = quick ? [192, 4, [32, 64]] : [2000, 12, [32, 64, 128]];
  console.log(
    `\nSubject and judge: ${samples} samples, ${LATENCY_MS} ms ± 20% a call, ${IN_FLIGHT} in flight per model`,
  );
  const measured = (plans: Plan[]) => measureAll(plans, "model", samples, PROVIDER);
  const ours = await measured([{ contender: plumbline }]);
  await measured([{ contender: loop }]);
  const defaults = await measured(defaultPlans(rounds));
  const tunings = await measured(tunedPlans(rounds, concurrencies));
  const [{ ms }, atDefaults, tuned] = [best(ours), best(defaults), best([...defaults, ...tunings])];
  const unrefused = best(tunings.filter(({ tuning }) => tuning?.concurrency === IN_FLIGHT));
  const ideal = idealMs(PROVIDER, samples);
  return [
    [`subject and judge, defaults: ${atDefaults.label} over ours`, atDefaults.ms / ms, { atLeast: 2 }],
    [`subject and judge, defaults: ours over the ideal ${(ideal / 1000).toFixed(1)} s`, ms / ideal, { atMost: 1.25 }],
    [`subject and judge: ${tuned.label} over ours`, tuned.ms / ms, { atLeast: 2 }],
    [`  with no refusal to retry: ${unrefused.label} over ours`, unrefused.ms / ms],
  ];
}
