// What is worked out from many attempts at one scenario. Gains are in points of true accuracy.
import { mean, stdDev } from "../../src/stats/index.ts";
import { type Attempt, START, type World } from "./world.ts";

/** An attempt, with its prompts replaced by their true gains. */
export interface Scored extends Omit<Attempt, "leaders"> {
  readonly climb: readonly { trials: number; gain: number }[];
  readonly gain: number;
  readonly rewrites: number;
}

const TRIALS_STEP = 10;

export const meanOf = <T>(items: readonly T[], figure: (item: T) => number): number =>
  mean(items.map(figure)) as number;

export function scored(world: World, { leaders, reportedGain, claimsGain }: Attempt): Scored {
  const climb = leaders.map(({ trials, prompt }) => ({
    trials,
    gain: 100 * (world.accuracy(prompt) - world.accuracy(START)),
  }));
  return {
    climb,
    gain: climb.at(-1)?.gain ?? 0,
    reportedGain: 100 * reportedGain,
    claimsGain,
    rewrites: world.rewrites,
  };
}

/** The trials after which the attempts' mean gain first reaches `gain`. Undefined if it doesn't within the budget. */
export function trialsToReach(attempts: readonly Scored[], gain: number, budget: number): number | undefined {
  for (let spent = TRIALS_STEP; spent <= budget; spent += TRIALS_STEP)
    if (meanOf(attempts, ({ climb }) => climb.findLast(({ trials }) => trials <= spent)?.gain ?? 0) >= gain)
      return spent;
  return undefined;
}

/** "2.7 ± 0.4": a mean and its standard error. */
export function withError(values: readonly number[]): string {
  return `${mean(values)?.toFixed(1)} ± ${(Number(stdDev(values)) / Math.sqrt(values.length)).toFixed(1)}`;
}
