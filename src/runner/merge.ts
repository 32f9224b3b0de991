import type { FinishedRun } from "../analysis/compare/compare-variants.ts";
import type { Baseline } from "../analysis/gates/regression-gate.ts";
import type { Definition } from "../evaluation/definition.ts";
import type { RunHeader } from "../runlog/format.ts";
import type { RunStore } from "../runlog/store.ts";
import type { RunSummary } from "../runlog/summary.ts";
import type { Shards } from "./group-shards.ts";
import { OpenRun } from "./open-run.ts";
import { joinOutcomes, type Outcome, outcomeOf } from "./outcome.ts";

/** Problems that no trial's line shows, and that the whole must therefore inherit from a part. */
const INHERITED = /^(stray-error|setup-failed|cleanup-failed|unknown-metric)$/;

/** The shards of one run, with what judging the whole takes. */
export interface Merge {
  readonly shards: Shards;
  readonly aggregates: Definition["aggregates"];
  readonly baseline: Baseline;
  /** Where the baseline was looked for, if not beside the eval file. */
  readonly baselineFrom: string | undefined;
}

/** Makes each run whole, and compares the variants of each evaluation. */
export function mergeRuns(merges: readonly Merge[], store: RunStore): Outcome {
  const headerOf = ({ shards }: Merge): RunHeader => shards[0].header;
  const place = (merge: Merge): number => headerOf(merge).variants?.indexOf(headerOf(merge).variant) ?? 0;
  const evaluations = new Set(merges.map((merge) => headerOf(merge).evaluation));
  // Variants that are compared with each other are known by their common start.
  const startedAt = new Date().toISOString();
  return joinOutcomes(
    [...evaluations].map((evaluation) => {
      const variants = merges.filter((merge) => headerOf(merge).evaluation === evaluation);
      return outcomeOf(
        variants.sort((a, b) => place(a) - place(b)).map((merge) => mergeShards(merge, store, startedAt)),
      );
    }),
  );
}

/** Writes the shards' trials into one new run, whose gates are then judged. */
function mergeShards(
  { shards, aggregates, baseline, baselineFrom }: Merge,
  store: RunStore,
  startedAt: string,
): FinishedRun {
  const { shard: _shard, ...selection } = shards[0].header.selection;
  const summaries = shards.map((part) => part.summary() as RunSummary);
  const samples = shards.reduce((sum, part) => sum + part.header.selection.samples, 0);
  const header: RunHeader = {
    ...shards[0].header,
    id: store.newId(),
    startedAt,
    selection: { ...selection, samples },
    ...(baselineFrom !== undefined && { baseline: baselineFrom }),
  };
  const run = new OpenRun(
    {
      header,
      baseline,
      jobCount: 0,
      subjectCalls: 0,
      earlierMs: Math.max(...summaries.map(({ durationMs }) => durationMs)),
      jobs: () => [],
    },
    store.pathOf(header.id),
  );
  try {
    for (const part of shards) for (const entry of part.entries()) run.adopt(entry, part);
    for (const problem of summaries.flatMap(({ problems }) => problems))
      if (INHERITED.test(problem.code)) run.halt(problem);
    return { table: run.table, summary: run.close(aggregates, undefined) };
  } finally {
    run.release();
  }
}
