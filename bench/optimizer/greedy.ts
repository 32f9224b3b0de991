import { seededRandom } from "../../src/stats/random.ts";
import { type Attempt, SEARCH_TICKETS, START, type World } from "./world.ts";

const FAILURES_SHOWN = 8;

/** Keeps a rewrite only if it is truly better, which no real search can know. Where this stalls, edits interact. */
export function climbGreedily(world: World, rewrites: number): Attempt {
  const random = seededRandom(world.seed);
  let prompt = START;
  while (world.rewrites < rewrites) {
    const feedback: string[] = [];
    while (feedback.length < FAILURES_SHOWN) {
      const ticket = Math.floor(random() * SEARCH_TICKETS);
      if (!world.passes(prompt, ticket)) feedback.push(world.feedback(ticket));
    }
    const rewritten = world.rewrite([prompt, ...feedback].join("\n"));
    if (world.accuracy(rewritten) > world.accuracy(prompt)) prompt = rewritten;
  }
  const reportedGain = world.accuracy(prompt) - world.accuracy(START);
  return { leaders: [{ trials: world.trials, prompt }], reportedGain, claimsGain: reportedGain > 0 };
}
