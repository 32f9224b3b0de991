// From a job, in whatever state, to the lines of a log.

import { unknownUsage } from "../evaluation/usage.ts";
import { Blobs } from "../runlog/blobs.ts";
import type { RunHeader, UsageRecord } from "../runlog/format.ts";
import type { TrialSink } from "../runner/job.ts";
import type { TrialJob, TrialJobData, TrialJobResult } from "./protocol.ts";
import { deserializeFile } from "./serialize.ts";

const NOTHING: TrialJobResult = { records: [], files: [], metrics: {} };

/** Stands for calls that a worker may have made and never reported. The run's total tokens and cost are then unknown. */
export function unknownSpending(header: RunHeader, data?: TrialJobData): UsageRecord {
  const hasOutput = header.recorded || data?.stored || (data && savedOutput(data));
  return {
    type: "usage",
    usage: hasOutput ? undefined : unknownUsage(0),
    evaluatorUsage: unknownUsage(0),
    simulatorUsage: hasOutput || !header.simulator ? undefined : unknownUsage(0),
  };
}

/** The subject's output, if the job's last attempt got that far. */
export function savedOutput({ saved }: TrialJobData) {
  const last = saved?.records.findLast((record) => record.type !== "usage");
  return last?.error ? undefined : last;
}

/** What a job's attempts have left in its data. One that stalled, or `isCutOff` now, may have spent more. */
export function savedResult({ data, stalledCounter }: TrialJob, header: RunHeader, isCutOff = false): TrialJobResult {
  const { saved = NOTHING, stalls = 0 } = data;
  const isWhole = !isCutOff && stalledCounter === stalls;
  return isWhole ? saved : { ...saved, records: [...saved.records, unknownSpending(header, data)] };
}

/** For a job that no worker will touch again. */
export async function finalResult(job: TrialJob, header: RunHeader): Promise<TrialJobResult> {
  return job.returnvalue ?? savedResult(job, header, await job.isActive());
}

/** `logPath` is the log's own, since its files lie beside it. */
export function writeResult({ records, files, metrics }: TrialJobResult, sink: TrialSink, logPath: string): void {
  for (const file of files) deserializeFile(file, new Blobs(logPath));
  for (const [name, spec] of Object.entries(metrics)) sink.declare(name, spec);
  for (const record of records) sink.write(record);
}
