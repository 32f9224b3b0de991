import type { Definition } from "../../evaluation/definition.ts";
import type { RunHeader } from "../../runlog/format.ts";
import { LogReader } from "../../runlog/reader.ts";
import type { ReadableRun } from "../../runlog/store.ts";
import { LogWriter } from "../../runlog/writer.ts";
import { differences } from "../differences.ts";
import { type RunPlan, strayErrors } from "../plan.ts";
import type { CheckedDataset } from "../samples/checked-dataset.ts";
import { cannotResume, RemainingWork } from "./remaining-work.ts";

/**
 * For each of one evaluation's new headers, the stored run to go on with, if any. A variant that had finished
 * beside an unfinished one is taken up too, with nothing to do, so that it isn't paid for twice.
 */
export function runsToResume(
  headers: readonly RunHeader[],
  stored: readonly ReadableRun[],
): (ReadableRun | undefined)[] {
  const latest = headers.map(({ evaluation, variant, selection }) =>
    stored.find(
      ({ header }) =>
        header.evaluation === evaluation &&
        header.variant === variant &&
        !header.rescoredFrom &&
        sameShard(header, selection),
    ),
  );
  const unfinished = new Set(
    latest.flatMap((run) => (run && (run.summary?.status ?? "invalid") === "invalid" ? [run.header.startedAt] : [])),
  );
  return latest.map((run) => (run && unfinished.has(run.header.startedAt) ? run : undefined));
}

function sameShard({ selection: { shard } }: RunHeader, other: RunHeader["selection"]): boolean {
  return shard?.index === other.shard?.index && shard?.count === other.shard?.count;
}

/** The plan that does only what `run` lacks of `fresh`. It holds the log's lock. */
export function resumePlan(
  run: ReadableRun,
  fresh: RunPlan,
  definition: Definition,
  dataset: CheckedDataset,
  indexes: Uint32Array,
): RunPlan {
  const changed = differences(run.header, fresh.header);
  if (changed.length > 0)
    throw cannotResume(run.header, `since it began there has been a change in ${changed.join(", and in ")}`);
  const writer = new LogWriter(run.path);
  try {
    const log = new LogReader(run.path);
    const work = new RemainingWork(log, definition, dataset, indexes);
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
