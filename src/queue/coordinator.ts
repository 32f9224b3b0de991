import { setTimeout as sleep } from "node:timers/promises";
import type { TrialRecord } from "../runlog/format.ts";
import type { RunStore } from "../runlog/store.ts";
import { type ActiveRun, type Execution, interleave } from "../runner/execute.ts";
import type { Job } from "../runner/job.ts";
import { type Connection, DEFAULT_WAIT_MS, type QueueOptions } from "./connection.ts";
import { coordinatorsOn, workersOn } from "./heartbeats.ts";
import { finalResult, unknownSpending, writeResult } from "./job-results.ts";
import {
  type Ending,
  jobIdOf,
  MAX_WORKER_DEATHS,
  type QueueSettings,
  type SentEvent,
  type TrialJobData,
  type WorkerStatus,
} from "./protocol.ts";
import { serializeJob } from "./serialize.ts";
import type { TrialQueue } from "./trial-queue.ts";

const POLL_MS = 25;
const CHECK_EVERY_MS = 250;
/** Jobs are added as workers take them, so that Redis's memory doesn't grow with the dataset. */
const MAX_WAITING_JOBS = 128;
/** This many jobs stay in the queue once they are logged, for dashboards. */
const KEPT_JOBS = 100;
const TELL_NO_WORKER_MS = 2000;
/** After Ctrl-C, workers have this long to send what they have. */
const SHUTDOWN_GRACE_MS = 5000;
const UNCOUNTED = "Calls that weren't reported aren't counted, so the run's total tokens and cost are unknown.";

export interface CoordinatorOptions extends QueueOptions {
  readonly connection: Connection;
  readonly store: RunStore;
  readonly queue: TrialQueue;
  readonly settings: QueueSettings;
}

/** A job that has been handed out, and whose result isn't in the log yet. */
interface PendingJob {
  readonly data: TrialJobData;
  /** The trial's code failed after its end, and that news overtook its result. */
  lateFailure?: TrialRecord;
}

/** Adds one evaluation's trials to a queue, and writes their results to the logs. It runs none of the user's code. */
export class Coordinator {
  readonly #execution: Execution;
  readonly #options: CoordinatorOptions;
  /** By job id. This, and not Redis, says what is left to do, so a trial counts once. */
  readonly #pending = new Map<string, PendingJob>();
  readonly #unsent = new Set<string>();
  /** The ids of the logged jobs that are still in the queue, oldest first. */
  readonly #logged: string[] = [];
  readonly #seenEvents = new Set<string>();
  readonly #told = new Set<string>();
  #waitingJobs = 0;
  #dataLosses = 0;
  #nextCheckAt = 0;
  /** Counted in checks, so that an outage of Redis doesn't count. */
  #withoutWorkerMs = 0;

  constructor(execution: Execution, options: CoordinatorOptions) {
    this.#execution = execution;
    this.#options = options;
  }

  async run(): Promise<void> {
    const { runs, session, race } = this.#execution;
    for await (const [run, job] of race?.jobs(this, session) ?? interleave(runs, session)) {
      this.#add(run, job);
      await this.waitWhile(() => this.#run(run).isAhead || !this.#hasRoom());
    }
    await this.waitWhile(() => true);
    if (this.#nextCheckAt > 0) await this.#end();
  }

  /** After Redis has failed for good, notes that the jobs still out may have cost something. */
  abandon(): void {
    for (const { data } of this.#pending.values()) this.#run(data.run).write(unknownSpending(this.#header(data), data));
    this.#pending.clear();
  }

  /** No result is awaited. */
  get isIdle(): boolean {
    for (const { data } of this.#pending.values()) if (!this.#run(data.run).halted) return false;
    return true;
  }

  /** Takes in results until `holds` no longer does, no job is left to change that, or the session stops. */
  async waitWhile(holds: () => boolean): Promise<void> {
    for (let round = 0; holds() && !this.isIdle && !this.#execution.session.stopped; round++) {
      if (round > 0) await sleep(POLL_MS);
      await this.#sendJobs();
      if (performance.now() >= this.#nextCheckAt) await this.#check();
      await this.#takeResults();
    }
  }

  #add(run: number, job: Job): void {
    const sink = this.#run(run);
    const fresh = sink.plan.sampleOf?.(job.sample);
    const data = serializeJob(run, job, fresh);
    // Both sides have the dataset's files, so those needn't travel.
    for (const file of fresh?.live?.files ?? []) sink.storeFile(file);
    this.#pending.set(jobIdOf(run, data), { data });
    this.#unsent.add(jobIdOf(run, data));
  }

  /** The room under a cost cap is for all the workers together. */
  #hasRoom(): boolean {
    const isAffordable = this.#pending.size < this.#execution.session.maxCallsInFlight;
    return isAffordable && this.#waitingJobs + this.#unsent.size < MAX_WAITING_JOBS;
  }

  async #sendJobs(): Promise<void> {
    const { queue, settings } = this.#options;
    // Saved before any job, so that whatever a killed coordinator leaves can be found.
    if (this.#nextCheckAt === 0) await queue.saveSettings(settings);
    const jobs = [...this.#unsent].flatMap((jobId) => {
      const data = this.#pending.get(jobId)?.data;
      return data ? { name: this.#header(data).variant, data, opts: { jobId } } : [];
    });
    this.#unsent.clear();
    if (jobs.length > 0) await queue.jobs.addBulk(jobs);
  }

  async #takeResults(): Promise<void> {
    const { queue } = this.#options;
    const [ended, waiting, hasLostData] = await Promise.all([
      queue.jobs.getRanges(["completed", "failed"], 0, -1, true),
      queue.jobs.getWaitingCount(),
      queue.hasLostData(),
    ]);
    this.#waitingJobs = waiting;
    if (hasLostData) this.#noteDataLoss();
    await this.#logJobs(ended.filter((id) => this.#pending.has(id)));
    for (const event of await queue.takeEvents()) this.#takeEvent(event);
    await Promise.all(this.#logged.splice(0, this.#logged.length - KEPT_JOBS).map((id) => queue.jobs.remove(id)));
  }

  async #logJobs(ids: readonly string[]): Promise<void> {
    const { queue, store, connection } = this.#options;
    for (const job of await Promise.all(ids.map((id) => queue.jobs.getJob(id)))) {
      if (!job?.id) continue;
      const [run, header] = [this.#run(job.data.run), this.#header(job.data)];
      const result = await finalResult(job, header);
      connection.closed.throwIfAborted();
      writeResult(result, run, store.pathOf(header.id));
      const lateFailure = this.#pending.get(job.id)?.lateFailure;
      if (lateFailure) run.write(lateFailure);
      this.#pending.delete(job.id);
      this.#logged.push(job.id);
      if (job.stalledCounter > 0) this.#tellOnce(`A worker has gone, and its trials went to others. ${UNCOUNTED}`);
      if (job.failedReason && !job.returnvalue)
        run.halt({
          code: "workers-died",
          message: `${MAX_WORKER_DEATHS} workers in a row died while they held the sample ${job.data.id}. Try it alone, with --id and without --queue.`,
        });
    }
  }

  #takeEvent(event: SentEvent): void {
    if (this.#seenEvents.has(event.id)) return;
    this.#seenEvents.add(event.id);
    const { session } = this.#execution;
    if (event.type === "spent") session.spend(event.cost, event.model);
    else if (event.type === "stopped") session.stop(event.problem);
    else if (event.type === "halted") this.#run(event.run).halt(event.problem);
    else {
      const { run, record } = event;
      const pending = record.type === "trial" && this.#pending.get(jobIdOf(run, record));
      if (pending) pending.lateFailure = record;
      else this.#run(run).write(record);
    }
  }

  #noteDataLoss(): void {
    this.#dataLosses++;
    for (const run of this.#execution.runs) run.write(unknownSpending(run.plan.header));
    this.#tellOnce(`Redis has lost data, so the trials that it lost are run again. ${UNCOUNTED}`);
  }

  /** Renews the heartbeat, puts back whatever Redis has lost, and sees that a worker is there. */
  async #check(): Promise<void> {
    const { queue, settings } = this.#options;
    const [workers, ids] = await Promise.all([
      this.#sendHeartbeat(),
      queue.jobs.getRanges(["waiting", "active", "completed", "failed"], 0, -1),
      queue.saveSettings(settings),
    ]);
    const present = new Set(ids);
    for (const id of this.#pending.keys()) if (!present.has(id)) this.#unsent.add(id);
    this.#checkWorkers(workers);
    this.#nextCheckAt = performance.now() + CHECK_EVERY_MS;
  }

  async #sendHeartbeat(ending?: Ending): Promise<WorkerStatus[]> {
    const { connection, queue, settings } = this.#options;
    const haltedRuns = this.#execution.runs.flatMap((run, at) => (run.halted ? at : []));
    const status = {
      queue: queue.name,
      createdAt: settings.createdAt,
      haltedRuns,
      dataLosses: this.#dataLosses,
      ending,
    };
    await coordinatorsOn(connection).send(queue.name, status);
    return workersOn(connection).alive();
  }

  #checkWorkers(workers: readonly WorkerStatus[]): void {
    const { connection, queue, tell } = this.#options;
    const refusals = workers.flatMap(({ name, refusals }) =>
      refusals[queue.name] ? `Worker ${name} refused: ${refusals[queue.name]}` : [],
    );
    for (const refusal of refusals) this.#tellOnce(refusal);
    const hasJoined = workers.some((worker) => worker.queue === queue.name);
    const isBusy = workers.some((worker) => worker.queue && !worker.refusals[queue.name]);
    if (isBusy && !hasJoined) this.#tellOnce("The workers are busy with another run, and will join after it.");
    this.#withoutWorkerMs = isBusy ? 0 : this.#withoutWorkerMs + CHECK_EVERY_MS;

    const { waitMs = DEFAULT_WAIT_MS[refusals.length > 0 ? "short" : "long"] } = this.#options;
    const absence = `No worker on ${connection.address.name} is taking this run.`;
    const advice = 'Start one with "plumbline worker --queue URL" in a copy of this project.';
    if (this.#withoutWorkerMs === TELL_NO_WORKER_MS)
      tell(`${absence} Waiting up to ${waitMs / 1000} s.${refusals.length > 0 ? "" : ` ${advice}`}`);
    if (this.#withoutWorkerMs > waitMs)
      this.#execution.session.stop({ code: "no-worker", message: `${absence} ${refusals[0] ?? advice}` });
  }

  /** Waits for the workers' last trials and clean-ups, which may still make a run invalid, and keeps all that is left. */
  async #end(): Promise<void> {
    const { session, signal } = this.#execution;
    const { queue } = this.#options;
    for (let deadline = Number.POSITIVE_INFINITY; performance.now() < deadline; await sleep(POLL_MS)) {
      if (signal.aborted) deadline = Math.min(deadline, performance.now() + SHUTDOWN_GRACE_MS);
      const workers = await this.#sendHeartbeat(signal.aborted ? "abort" : session.stopped ? "stop" : "finish");
      await this.#takeResults();
      if (!workers.some((worker) => worker.queue === queue.name)) break;
    }
    await this.#logJobs([...this.#pending.keys()]);
    this.#pending.clear();
    await queue.remove();
  }

  #run(at: number): ActiveRun {
    return this.#execution.runs[at] as ActiveRun;
  }

  #header({ run }: TrialJobData): ActiveRun["plan"]["header"] {
    return this.#run(run).plan.header;
  }

  #tellOnce(text: string): void {
    if (!this.#told.has(text)) this.#options.tell(text);
    this.#told.add(text);
  }
}
