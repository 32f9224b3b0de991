import { sum } from "../../stats/sum.ts";
import type { Drawn } from "../labels/drawn.ts";
import type { ScoredRun } from "../scored-run.ts";

/** How rated rows stand for the runs that they were drawn from. */
export interface LabelWeights {
  /** By sample, for those drawn by level. Any other weighs 1. */
  readonly bySample: ReadonlyMap<number, number>;
  /** A metric that was drawn by level, and has a level with no rated output. */
  readonly lacksLevelOf: string | undefined;
  /** How many of the rows `plumbline label` didn't draw. */
  readonly undrawn: number;
}

/**
 * In a draw by level, each rated output stands for an equal share of its level in the run. A draw's weights add up to
 * its number of rated rows, so that it counts no more than another draw of that size. `rated` has a row for each sample.
 */
export function labelWeights(table: ScoredRun, rated: readonly number[]): LabelWeights {
  const draws = new Map<string, { drawn: Drawn; levels: Map<unknown, { size: number; samples: number[] }> }>();
  let undrawn = 0;
  for (const row of rated) {
    const drawn = table.drawn(row);
    if (!drawn) undrawn++;
    if (!drawn?.stratum) continue;
    const { level, size } = drawn.stratum;
    const draw = draws.get(drawn.run) ?? { drawn, levels: new Map() };
    draws.set(drawn.run, draw);
    if (!draw.levels.has(level)) draw.levels.set(level, { size, samples: [] });
    draw.levels.get(level)?.samples.push(table.sample(row));
  }
  const bySample = new Map<number, number>();
  let lacksLevelOf: string | undefined;
  for (const { drawn, levels } of draws.values()) {
    const strata = [...levels.values()];
    const ratedRows = sum(strata.map(({ samples }) => samples.length));
    if (sum(strata.map(({ size }) => size)) < drawn.of) lacksLevelOf = drawn.stratum?.metric;
    for (const { size, samples } of strata)
      for (const sample of samples) bySample.set(sample, (size / drawn.of) * (ratedRows / samples.length));
  }
  return { bySample, lacksLevelOf, undrawn };
}
