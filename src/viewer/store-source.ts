import { compareRuns } from "../analysis/compare/compare-runs.ts";
import type { MovedSamples } from "../analysis/compare/moved-samples.ts";
import { whyNotCompare } from "../analysis/compare/why-not-compare.ts";
import { RefusalError } from "../evaluation/errors.ts";
import { newestFirst } from "../reporters/run-order.ts";
import type { Comparison } from "../runlog/comparison.ts";
import { contentHash } from "../values/hash.ts";
import type { Catalog } from "./logs/catalog.ts";
import { movesOf, pageOfMoves } from "./logs/moves.ts";
import type { Optimizations } from "./logs/optimizations.ts";
import { Recent } from "./logs/recent.ts";
import { filesIn, type StoredFile } from "./logs/stored-files.ts";
import { type Selected, selectTrials } from "./shared/select-trials.ts";
import type { RunPair, RunSource, TrialView } from "./shared/source.ts";
import { rowOf } from "./shared/trial-text.ts";

/** Answers the page from the logs. `offer` is told of each file in a trial that was shown. */
export function storeSource(
  catalog: Catalog,
  optimizations: Optimizations,
  offer: (file: StoredFile) => void,
): RunSource {
  const selections = new Recent<Promise<Selected<number>>>(2);
  const comparisons = new Recent<Comparison>(4);
  const moves = new Recent<MovedSamples>(2);
  const keyOf = (runs: string[], rest?: unknown) =>
    JSON.stringify([runs, runs.map((id) => catalog.revision(id)), rest]);
  const open = ({ before, after }: RunPair) => [catalog.trials(before), catalog.trials(after)] as const;
  const compare = (pair: RunPair): Comparison =>
    comparisons.get(keyOf([pair.before, pair.after]), () => {
      const reason = whyNotCompare([catalog.log(pair.before), catalog.log(pair.after)]);
      if (reason) throw new RefusalError(reason, { code: "not-comparable" });
      const [before, after] = open(pair);
      return compareRuns(before.table, after.table);
    });

  return {
    revision: async ({ run }) =>
      contentHash(run === undefined ? keyOf(catalog.ids(), optimizations.revision()) : keyOf([catalog.resolve(run)])),

    async runs() {
      const [digests, journals] = [catalog.digests(), optimizations.digests()];
      return {
        runs: digests.flatMap((digest) => ("listing" in digest ? digest.listing : [])).sort(newestFirst),
        unreadable: [...digests, ...journals].filter((digest) => "problem" in digest),
        optimizations: journals
          .filter((digest) => "state" in digest)
          .sort((a, b) => b.startedAt.localeCompare(a.startedAt)),
      };
    },

    history: async ({ evaluation, latest }) =>
      catalog
        .digests()
        .flatMap((digest) => ("point" in digest && digest.point?.run.evaluation === evaluation ? digest.point : []))
        .sort((a, b) => newestFirst(a.run, b.run))
        .slice(0, latest)
        .reverse(),

    run: async ({ run }) => catalog.view(catalog.resolve(run)),

    async trials({ run, query, offset, limit }) {
      const trials = catalog.trials(run);
      const { rows, outcomes } = await selections.get(keyOf([run], query), () => selectTrials(trials, query));
      const items = Array.from(trials.views(rows.slice(offset, offset + limit)), rowOf);
      return { total: rows.length, items, outcomes, heldOut: trials.heldOut, leftOut: 0 };
    },

    async trial({ run, id, repeat }) {
      const trials = catalog.trials(run);
      const row = trials.find(id, repeat);
      if (row === undefined)
        throw new RefusalError(`This run has no trial "${id}" to show.`, {
          code: "unknown-trial",
          data: { run, id, repeat },
        });
      const [trial] = [...trials.views([row])] as [TrialView];
      for (const file of filesIn(trial, trials.table.log.blobs)) offer(file);
      return trial;
    },

    kinds: async ({ run }) => catalog.trials(run).kinds(),

    optimization: async ({ id }) => optimizations.view(id),

    comparison: async (pair) => compare(pair),

    async moves({ before, after, offset, limit, ...query }) {
      const pair = { before, after };
      const moved = moves.get(keyOf([before, after], query), () => movesOf(open(pair), compare(pair), query));
      return pageOfMoves(moved, { offset, limit });
    },
  };
}
