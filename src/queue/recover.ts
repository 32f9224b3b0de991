// What a killed coordinator leaves in Redis.

import { setTimeout as sleep } from "node:timers/promises";
import { RunTable } from "../analysis/run-table.ts";
import { LogReader } from "../runlog/reader.ts";
import type { ReadableRun, RunStore } from "../runlog/store.ts";
import { LogWriter } from "../runlog/writer.ts";
import { OpenRun } from "../runner/open-run.ts";
import { isUnfinished } from "../runner/resume/runs-to-resume.ts";
import { count } from "../values/text.ts";
import type { Connection, QueueOptions } from "./connection.ts";
import { coordinatorsOn, workersOn } from "./heartbeats.ts";
import { finalResult, unknownSpending, writeResult } from "./job-results.ts";
import { jobIdOf, KEEP_MS, type QueueSettings, type SentEvent, type TrialJob } from "./protocol.ts";
import { removeVerdicts } from "./shared-verdicts.ts";
import { TrialQueue } from "./trial-queue.ts";

const POLL_MS = 100;

/** BullMQ's keys don't expire, so each coordinator removes the queues that nobody came back for. */
export async function removeExpiredQueues(connection: Connection): Promise<void> {
  for (const [queue, { createdAt }] of await TrialQueue.all(connection))
    if (Date.now() - createdAt > KEEP_MS && !(await coordinatorsOn(connection).get(queue.name))) await queue.remove();
}

/** Adds to the store's logs what workers finished after their coordinator had died, so that it isn't paid for again. */
export async function recoverResults(
  connection: Connection,
  store: RunStore,
  tell: QueueOptions["tell"],
): Promise<void> {
  const unfinished = store.readable().filter((run) => !run.running && isUnfinished(run));
  for (const [queue, settings] of await TrialQueue.all(connection)) {
    const runs = settings.headers.map(({ id }) => unfinished.find((run) => run.id === id));
    if (!runs.some(Boolean)) continue;
    await waitForWorkers(connection, queue, tell);
    const jobs = await queue.jobs.getJobs(["completed", "failed", "active", "waiting"], 0, -1, true);
    const events = await queue.takeEvents();
    let trials = 0;
    for (const [at, run] of runs.entries()) if (run) trials += await recoverRun(run, at, { settings, jobs, events });
    await queue.remove();
    await removeVerdicts(connection, settings.command);
    if (trials > 0) tell(`Recovered ${count(trials, "trial")} that workers had finished meanwhile.`);
  }
}

async function waitForWorkers(connection: Connection, { name }: TrialQueue, tell: QueueOptions["tell"]): Promise<void> {
  const status = { queue: name, createdAt: 0, haltedRuns: [], dataLosses: 0, ending: "finish" } as const;
  for (let round = 0; ; round++) {
    await coordinatorsOn(connection).send(name, status);
    if (!(await workersOn(connection).alive()).some(({ queue }) => queue === name)) return;
    if (round === 0) tell("Waiting for the workers to finish the trials that they had begun.");
    await sleep(POLL_MS);
  }
}

interface Remains {
  readonly settings: QueueSettings;
  readonly jobs: readonly TrialJob[];
  readonly events: readonly SentEvent[];
}

/** Writes only what the log has not gained since the queue was made. Says how many trials that was. */
async function recoverRun(
  { header, path }: ReadableRun,
  at: number,
  { settings, jobs, events }: Remains,
): Promise<number> {
  // The log is opened only to add to it. The resume that follows reads it whole.
  const resumes = { writer: new LogWriter(path), table: new RunTable(new LogReader(path)) };
  const run = new OpenRun({ header, resumes, jobCount: 0, subjectCalls: 0, jobs: () => [] }, path);
  try {
    if (settings.measuresBaseline) {
      run.write(unknownSpending({ ...header, recorded: true }));
      return 0;
    }
    const loggedTrials = new Set<string>();
    const loggedUsage: string[] = [];
    for (const { record } of run.table.log.entries(settings.logSizes[at])) {
      if (record.type === "trial") loggedTrials.add(jobIdOf(at, record));
      if (record.type === "usage") loggedUsage.push(JSON.stringify(record));
    }
    for (const job of jobs)
      if (job.data.run === at && !loggedTrials.has(job.id as string))
        writeResult(await finalResult(job, header), run, path);
    const trials = run.table.size;
    for (const event of new Map(events.map((sent) => [sent.id, sent])).values()) {
      if (event.type !== "record" || event.run !== at) continue;
      const logged = loggedUsage.indexOf(JSON.stringify(event.record));
      if (logged >= 0) loggedUsage.splice(logged, 1);
      else run.write(event.record);
    }
    return trials;
  } finally {
    run.release();
  }
}
