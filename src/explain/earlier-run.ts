import { RunTable } from "../analysis/run-table.ts";
import { locateBaseline } from "../baselines/locate-baseline.ts";
import { RefusalError } from "../evaluation/errors.ts";
import { LogReader } from "../runlog/reader.ts";
import type { RunStore } from "../runlog/store.ts";

/** What a run regressed against: the run named, or else the baseline that it was compared with, or else the run before. */
export function earlierRun(log: LogReader, store: RunStore, name: string | undefined): RunTable {
  const { header } = log;
  if (name !== undefined) {
    const [named = log] = store.openTogether([name, log.path]);
    if (named.header.evaluation === header.evaluation) return RunTable.read(named);
    throw noEarlierRun(`Run ${named.header.id} is of "${named.header.evaluation}", not of "${header.evaluation}".`);
  }
  const baselineId = log.summary()?.baseline?.before.id;
  if (baselineId === undefined) {
    const earlier = store
      .readable()
      .find(
        ({ header: other, summary }) =>
          summary &&
          other.evaluation === header.evaluation &&
          other.variant === header.variant &&
          other.startedAt < header.startedAt,
      );
    if (earlier) return RunTable.read(new LogReader(earlier.path));
    throw noEarlierRun(`Run ${header.id} had no baseline, and no run of its evaluation and variant came before it.`);
  }
  const path = locateBaseline(log, baselineId);
  if (path !== undefined) return RunTable.read(new LogReader(path));
  throw noEarlierRun(`Run ${header.id} was compared with the baseline ${baselineId}, which is no longer here.`);
}

function noEarlierRun(why: string): RefusalError {
  return new RefusalError(`${why} Name a run or a baseline's file with --against.`, { code: "no-earlier-run" });
}
