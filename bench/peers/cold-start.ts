import {
  braintrustCli,
  braintrustScript,
  type Contender,
  evaliteBeta,
  loop,
  peers,
  plumbline,
  vitestEvals,
} from "./contenders.ts";
import { best, type Figure, type Plan, printFigure, type Row, summarize } from "./figures.ts";
import { installPackages } from "./install.ts";
import { createProject, type Outcome } from "./project.ts";

/** They take turns, so that a busy spell hits all alike. The first turn warms their caches and isn't counted. */
function coldStarts(plans: Plan[], rounds: number): Figure[] {
  const runs = plans.map(({ contender, tuning }) => createProject(contender, "trivial", tuning));
  const turns = Array.from({ length: rounds + 1 }, () => runs.map((run) => run(1))).slice(1);
  return plans.map((plan, index) =>
    summarize(
      plan,
      turns.map((turn) => turn[index] as Outcome),
    ),
  );
}

const atDefaults = (contender: Contender): Plan => ({ contender });
// Only vitest-evals has settings that shorten its start.
const tunedStart: Plan = { contender: vitestEvals, tuning: { concurrency: 1 } };

export function coldStart(quick: boolean): Row[] {
  console.log("\nCold start: one sample, from a TypeScript file");
  const figures = coldStarts([...[plumbline, loop, ...peers].map(atDefaults), tunedStart], quick ? 1 : 5);
  figures.forEach(printFigure);
  const [ours, , ...theirs] = figures as [Figure, ...Figure[]];
  const fastest = best(theirs.filter(({ contender }) => contender !== braintrustScript));
  return [[`cold start: ${fastest.label}, the fastest CLI, over ours`, fastest.ms / ours.ms, { atLeast: 2 }]];
}

/** The shortest cold start among the peers' CLIs that need neither a new Node nor a compiler. It installs them. */
export function peerColdStartMs(): number {
  const plans = [...[braintrustCli, evaliteBeta].map(atDefaults), tunedStart];
  for (const folder of ["", ...plans.map(({ contender }) => contender.folder)]) installPackages(folder);
  return best(coldStarts(plans, 3)).ms;
}
