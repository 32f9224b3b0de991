import { RunTable } from "../../analysis/run-table.ts";
import type { Definition } from "../../evaluation/definition.ts";
import type { RunHeader } from "../../runlog/format.ts";
import { LogReader } from "../../runlog/reader.ts";
import type { ReadableRun } from "../../runlog/store.ts";
import { LogWriter } from "../../runlog/writer.ts";
import { changesSince, differences } from "../differences.ts";
import { type RunPlan, strayErrors } from "../plan.ts";
import type { CheckedDataset } from "../samples/checked-dataset.ts";
import { cannotResume, RemainingWork } from "./remaining-work.ts";
import { isUnfinished } from "./runs-to-resume.ts";

/** Today's side of a resume. `indexes` are the selected samples, in the order to run them. */
interface Today {
  readonly fresh: RunPlan;
  readonly definition: Definition;
  readonly dataset: CheckedDataset;
  readonly indexes: Uint32Array;
  readonly infoKeys: readonly string[];
}

/** A finished run that no longer holds is run afresh, since nothing of it would be mixed with new trials. */
export function isOutdated(run: ReadableRun, today: RunHeader, infoKeys: readonly string[]): boolean {
  if (isUnfinished(run) || run.header.search) return false;
  return changesSince(RunTable.read(new LogReader(run.path)), today, infoKeys).length > 0;
}

/** The plan that does only what `run` lacks of `fresh`. It holds the log's lock. */
export function resumePlan(run: ReadableRun, { fresh, definition, dataset, indexes, infoKeys }: Today): RunPlan {
  const refuse = (changed: readonly string[]): void => {
    if (changed.length > 0)
      throw cannotResume(run.header, `since it began there has been a change in ${changed.join(", and in ")}`);
  };
  // The dataset must be the same before trials are matched to it, and only the trials name every file.
  refuse(differences({ ...run.header, files: undefined }, fresh.header));
  const writer = new LogWriter(run.path);
  try {
    const log = new LogReader(run.path);
    const work = new RemainingWork(log, definition, dataset, indexes);
    refuse(changesSince(work.table, fresh.header, infoKeys));
    const jobCount = fresh.jobCount - work.done;
    return {
      header: log.header,
      resumes: { writer, table: work.table },
      earlierMs: work.durationMs,
      inherited: jobCount === 0 ? strayErrors(run.summary) : [],
      jobCount,
      subjectCalls: log.header.recorded ? 0 : jobCount - work.withOutput,
      jobs: () => work.jobs(),
      sampleOf: fresh.sampleOf,
    };
  } catch (error) {
    writer.close();
    throw error;
  }
}
