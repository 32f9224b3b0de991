// The flags by which `show` and `export` choose a run's trials.

import type { Command } from "commander";
import { compareRuns } from "../analysis/compare/compare-runs.ts";
import { asMeasuredBy } from "../analysis/compare/same-measure.ts";
import { regressedSamples } from "../analysis/failures/regressions.ts";
import { type MeasuredRun, measureRun } from "../analysis/measured-run.ts";
import type { RunTable } from "../analysis/run-table.ts";
import { parseWhere } from "../analysis/where.ts";
import { RefusalError } from "../evaluation/errors.ts";
import { earlierRun } from "../explain/earlier-run.ts";
import { type SelectedTrials, selectTrials } from "../explain/select-trials.ts";
import { RunStore } from "../runlog/store.ts";
import { RUN_NAME, repeated, wholeNumber } from "./arguments.ts";

interface TrialFlags {
  failed?: boolean;
  regressed?: boolean;
  against?: string;
  where?: string[];
  kind?: string;
  limit?: number;
}

export interface ChosenTrials extends SelectedTrials {
  /** How many trials met the conditions, before `--limit`. */
  readonly matched: number;
  /** With `--regressed`, the run that they regressed against, and its row for each of theirs. */
  readonly earlier: { readonly table: RunTable; readonly rows: ReadonlyMap<number, number> } | undefined;
}

export function addTrialFlags(command: Command): Command {
  return command
    .argument("<run>", RUN_NAME)
    .argument("[ids...]", "only these samples")
    .option("--failed", "only trials that errored, failed a check or are on the wrong side of a gate")
    .option("--regressed", "only samples that got worse since the baseline or, with none, the run before")
    .option("--against <run>", "the run that --regressed compares with")
    .option(
      "--where <key=value>",
      "only samples with this in their metadata, or this value of a metric (repeatable)",
      repeated,
    )
    .option("--kind <kind>", "only failures of this kind, by the key or name that plumbline explain gives")
    .option("--limit <n>", "only the first n trials", wholeNumber);
}

export function chooseTrials(command: Command, defaultLimit?: number): ChosenTrials {
  const { failed, regressed, against, where = [], kind, limit = defaultLimit } = command.opts<TrialFlags>();
  if (against !== undefined && !regressed)
    throw new RefusalError("--against goes with --regressed.", { code: "bad-flags" });
  const [name = "", ...ids] = command.args;
  const store = new RunStore();
  const log = store.open(name);
  const selected = selectTrials(log, { ids, failed, kind, where: parseWhere(where) });
  const earlier = regressed ? asMeasuredBy(earlierRun(log, store, against), selected.run.table) : undefined;
  const regressions = earlier && { table: earlier, rows: regressedRows(earlier, selected.run) };
  const rows = regressions ? selected.rows.filter((row) => regressions.rows.has(row)) : selected.rows;
  return { ...selected, rows: rows.slice(0, limit), matched: rows.length, earlier: regressions };
}

/** For each regressed sample, the row of the repeat that shows it best, and the row to set beside that. */
function regressedRows(earlier: RunTable, run: MeasuredRun): Map<number, number> {
  const { total, page } = regressedSamples([measureRun(earlier), run], compareRuns(earlier, run.table).metrics);
  return new Map(page(0, total).map(({ before, after }) => [after.row, before.row]));
}
