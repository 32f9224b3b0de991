import { compareWithFirst } from "../analysis/compare/compare-runs.ts";
import { whyNotCompare } from "../analysis/compare/why-not-compare.ts";
import { RunTable } from "../analysis/run-table.ts";
import { checkOptions, rules } from "../evaluation/check-options.ts";
import { RefusalError } from "../evaluation/errors.ts";
import type { Comparison } from "../runlog/comparison.ts";
import { RunStore } from "../runlog/store.ts";
import { isPromiseLike } from "../values/json.ts";
import { count, preview } from "../values/text.ts";

/** What `run` or `loadRun` gave, or a run's id, id prefix or path. */
type RunName = string | { readonly path: string };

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
  return compareStored([before, after].map(nameOf), new RunStore(options.dir)).comparisons[0] as Comparison;
}

function nameOf(run: RunName): string {
  const name: unknown = typeof run === "string" ? run : (run as { path?: unknown } | null)?.path;
  if (typeof name === "string") return name;
  const given = isPromiseLike(run) ? "a promise: await it first" : preview(run);
  throw new RefusalError(`compare() takes two runs, or their ids or paths, and was given ${given}.`);
}

/** Each later run against the first, with the tables that were read. */
export function compareStored(
  names: readonly string[],
  store: RunStore,
): { tables: RunTable[]; comparisons: Comparison[] } {
  const logs = names.map((name) => store.open(name));
  const why = whyNotCompare(logs);
  if (why) throw new RefusalError(why);
  const tables = logs.map((log) => whole(RunTable.read(log)));
  const comparisons = compareWithFirst(tables);
  const unpaired = comparisons.find(({ paired }) => paired === 0);
  if (unpaired) throw noSharedSamples(unpaired);
  return { tables, comparisons };
}

function whole(table: RunTable): RunTable {
  if (table.size === table.header.selection.samples * table.header.repeats) return table;
  throw new RefusalError(`${table.log.path} is damaged: it has lost or gained lines. Restore it from a copy.`);
}

function noSharedSamples({ before, after, changedSamples }: Comparison): RefusalError {
  const cause =
    changedSamples > 0
      ? `they share ${count(changedSamples, "id")}, but under each the input or the expected value differs`
      : "no id is in both. A sample with no id goes by a hash of its input";
  return new RefusalError(`Runs ${before.id} and ${after.id} have no sample in common: ${cause}.`);
}
