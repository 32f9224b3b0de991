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
import { best, measureAll, type Plan, type Row } from "./figures.ts";

const withTunings = (plan: Plan, ...concurrencies: number[]): Plan[] => [
  plan,
  ...concurrencies.map((concurrency) => ({ ...plan, tuning: { concurrency } })),
];

export async function stored(quick: boolean): Promise<Row[]> {
  const [samples, timedOn, rounds] = quick ? [10_000, 500, 1] : [100_000, 1000, 3];
  const count = samples.toLocaleString("en");
  console.log(`\n${count} samples: a trivial subject and three code scorers`);
  const measured = (...plans: Plan[]) => measureAll(plans, "trivial", samples);
  const ours = best(await measured({ contender: plumbline, rounds }));
  await measured({ contender: loop, rounds });
  const theirs = await measured(
    ...withTunings({ contender: braintrustCli, rounds }, 1, 32),
    ...withTunings({ contender: braintrustScript, rounds }, 1, 32),
    ...withTunings({ contender: vitestEvals }, 32),
    ...withTunings({ contender: evalite, timedOn }, 32),
    ...withTunings({ contender: evaliteBeta, timedOn: 2 * timedOn }, 32),
    ...withTunings({ contender: promptfoo, timedOn }, 32),
    ...withTunings({ contender: inspect, timedOn }, 32),
  );
  const storing = best(theirs.filter(({ contender }) => contender.store));
  const fastest = best(theirs);
  const leanest = best(
    theirs.filter((figure) => !figure.timedOn),
    "mb",
  );
  return [
    [`${count} stored: ${storing.label} over ours`, storing.ms / ours.ms, { atLeast: 2 }],
    [`${count}, stored or not: ${fastest.label} over ours`, fastest.ms / ours.ms, { atLeast: 2 }],
    [`peak memory at ${count}: ${leanest.label} over ours`, leanest.mb / ours.mb, { atLeast: 2 }],
  ];
}
