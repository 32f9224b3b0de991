import { compareWithFirst } from "../analysis/compare/compare-runs.ts";
import { whyNotCompare } from "../analysis/compare/why-not-compare.ts";
import { RunTable } from "../analysis/run-table.ts";
import { checkOptions, rules } from "../evaluation/check-options.ts";
import { RefusalError } from "../evaluation/errors.ts";
import type { Comparison } from "../runlog/comparison.ts";
import { type RunName, RunStore, runNameOf } from "../runlog/store.ts";
import { count } from "../values/text.ts";

/**
 * Tells whether the difference between two runs of one evaluation is real, pairing their samples by id. It returns
 * at once, so `await` is harmless. Throws a `RefusalError` for runs of different evaluations or with no sample in
 * common, and for a run that is unfinished, stopped early, or invalid for more than want of a baseline.
 *
 * @example
 * const { metrics } = compare(await run(evaluation), await run(evaluation, { variant: "candidate" }));
 * metrics.correct?.verdict; // "better"
 */
export function compare(before: RunName, after: RunName, options: { readonly dir?: string } = {}): Comparison {
  checkOptions("compare()", options, { dir: rules.text });
  return compareStored(
    [before, after].map((run) => runNameOf(run, "compare() takes two runs, or their ids or paths")),
    new RunStore(options.dir),
  ).comparisons[0] as Comparison;
}

/** Each later run against the first, with the tables that were read. */
export function compareStored(
  names: readonly string[],
  store: RunStore,
): { tables: RunTable[]; comparisons: Comparison[] } {
  const logs = store.openTogether(names);
  const why = whyNotCompare(logs);
  if (why) throw new RefusalError(why, { code: "cannot-compare" });
  const tables = logs.map((log) => whole(RunTable.read(log)));
  const comparisons = compareWithFirst(tables);
  const unpaired = comparisons.find(({ paired }) => paired === 0);
  if (unpaired) throw noSharedSamples(unpaired);
  return { tables, comparisons };
}

function whole(table: RunTable): RunTable {
  if (table.size === table.header.selection.samples * table.header.repeats) return table;
  throw new RefusalError(`${table.log.path} is damaged: it has lost or gained lines. Restore it from a copy.`, {
    code: "damaged-log",
  });
}

function noSharedSamples({ before, after, changedSamples }: Comparison): RefusalError {
  const cause =
    changedSamples > 0
      ? `they share ${count(changedSamples, "id")}, but under each the input or the expected value differs`
      : "no id is in both. A sample with no id goes by a hash of its input";
  return new RefusalError(`Runs ${before.id} and ${after.id} have no sample in common: ${cause}.`, {
    code: "cannot-compare",
  });
}
