import type { MetricSummary } from "../runlog/summary.ts";
import { extent } from "../stats/describe.ts";
import { passAll, passAny, type RepeatCounts } from "../stats/pass-rates.ts";
import type { MeasuredRun } from "./measured-run.ts";
import type { Scores } from "./scores.ts";

/** Past this, the summary gives only the largest k and those that gates name. */
const EVERY_K_UP_TO = 10;
const FLAKY_IDS = 20;

export interface Tries extends RepeatCounts {
  readonly passes: Uint32Array;
  readonly trials: Uint32Array;
  /** The first row of each sample. */
  readonly rows: Uint32Array;
}

/** For each sample with a scored trial, how many of its trials passed and how many were scored. */
export function countTries(run: MeasuredRun, scores: Scores): Tries {
  const { means, sizes = new Uint32Array(means.length).fill(1), rows } = run.tries.groups(scores);
  return {
    passes: sizes.map((size, at) => Math.round(size * (means[at] as number))),
    trials: sizes,
    rows,
    clusters: run.clusters.joinsSamples ? rows.map((row) => run.clusters.of(row)) : undefined,
  };
}

/** What repeats add to a pass/fail metric's summary. */
export function summarizeRepeats(
  run: MeasuredRun,
  scores: Scores,
  gatedKs: readonly number[],
): Pick<MetricSummary, "passAll" | "passAny" | "flaky"> {
  if (run.tries.isTrivial) return {};
  const tries = countTries(run, scores);
  const most = Math.max(run.table.header.repeats, extent(tries.trials)[1]);
  const ks = [...Array.from({ length: Math.min(most, EVERY_K_UP_TO) }, (_, at) => at + 1), most, ...gatedKs];
  // Clusters bear only on the interval, which the summary doesn't keep.
  const byK = (rate: typeof passAll) =>
    Object.fromEntries([...new Set(ks)].map((k) => [k, rate({ ...tries, clusters: undefined }, k)?.value ?? null]));
  const flaky = tries.rows.filter((_row, at) => tries.passes[at] !== 0 && tries.passes[at] !== tries.trials[at]);
  const shown = flaky.filter((row) => !run.table.heldOut(row)).subarray(0, FLAKY_IDS);
  return {
    passAll: byK(passAll),
    passAny: byK(passAny),
    flaky: { count: flaky.length, ids: Array.from(shown, (row) => run.table.id(row)) },
  };
}
