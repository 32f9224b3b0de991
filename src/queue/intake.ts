import { existsSync } from "node:fs";
import type { OutputRecord, TrialRecord, UsageRecord } from "../runlog/format.ts";
import type { OpenRun } from "../runner/open-run.ts";
import { Depot } from "./parcel.ts";
import { type Report, trialKey } from "./protocol.ts";

/** Knows which trials still lack a result. */
export interface Tally {
  wants(key: string): boolean;
  kept(key: string, record: TrialRecord | OutputRecord): void;
}

/** Writes what a report holds into the logs. A trial may have been run twice, and its first result stands. */
export function takeIn(report: Report, runs: readonly (OpenRun | undefined)[], tally: Tally): void {
  for (const [at, name, spec] of report.metrics) if (!runs[at]?.table.revealed.has(name)) runs[at]?.declare(name, spec);
  const depot = new Depot();
  try {
    for (const [at, parcel] of report.files) runs[at]?.storeFile(depot.unpack(parcel));
  } finally {
    depot.clear();
  }
  for (const [at, line] of report.lines) if (runs[at]) takeLine(line, at, runs[at], tally);
}

function takeLine(sent: string, at: number, run: OpenRun, tally: Tally): void {
  const record = JSON.parse(sent) as TrialRecord | OutputRecord | UsageRecord;
  if (record.type === "usage") {
    run.write(record);
    return;
  }
  const key = trialKey(at, record);
  const failedAfterItsEnd = record.error && record.reused;
  if (!(tally.wants(key) || failedAfterItsEnd) || (sent.includes('"File"') && lacksFile(record, run))) return;
  run.write(record);
  tally.kept(key, record);
}

/** Redis may have lost the report that carried a file. The trial is then run again. */
function lacksFile({ output, messages }: TrialRecord | OutputRecord, run: OpenRun): boolean {
  const { blobs } = run.table.log;
  return [...blobs.referencedBy(JSON.stringify([output, messages]))].some((hash) => !existsSync(blobs.locate(hash)));
}
