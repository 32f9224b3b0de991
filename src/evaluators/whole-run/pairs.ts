import type { AggregatedTrial, Estimate } from "../../evaluation/aggregate.ts";
import type { Untyped } from "../../evaluation/sample.ts";
import type { Range } from "../../stats/interval.ts";
import { meanInterval } from "../../stats/mean-interval.ts";
import { mean } from "../../stats/sum.ts";
import { expectedOf, outputOf, type Where } from "../code/comparison.ts";

export type AnyAggregatedTrial = AggregatedTrial<Untyped, Untyped, Untyped, Untyped, Untyped>;

export const NO_ESTIMATE: Estimate = { value: null, interval: null };

/** Reads each trial's output and expected value, and names the sample in any error. */
export function readPairs<T, Pair>(
  trials: readonly T[],
  where: Where<T>,
  read: (output: unknown, expected: unknown) => Pair,
): Pair[] {
  return trials.map((trial) => {
    try {
      const expected = expectedOf(trial, where) ?? "";
      if (typeof expected === "string" && expected.trim() === "")
        throw new TypeError("It has no expected value. Give it one, or leave it out of the dataset.");
      return read(outputOf(trial, where), expected);
    } catch (cause) {
      throw new TypeError(`Sample "${(trial as AggregatedTrial).id}": ${(cause as Error).message}`, { cause });
    }
  });
}

/** Each trial's cluster, since the trials of one aren't independent. Undefined when no two share one. */
export function clustersOf(trials: readonly unknown[]): string[] | undefined {
  const clusters = (trials as readonly AggregatedTrial[]).map(({ cluster }) => cluster);
  return new Set(clusters).size < clusters.length ? clusters : undefined;
}

export function meanEstimate(values: readonly number[], clusters?: readonly string[], range?: Range): Estimate {
  return { value: mean(values), interval: meanInterval(values, { clusters, range }) };
}

/** The estimate of an increasing function of a figure. */
export function transformed({ value, interval }: Estimate, rising: (value: number) => number): Estimate {
  return {
    value: value === null ? null : rising(value),
    interval: interval && [rising(interval[0]), rising(interval[1])],
  };
}
