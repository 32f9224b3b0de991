import { randomUUID } from "node:crypto";
import { setImmediate as nextTurn } from "node:timers/promises";
import type { Worker } from "bullmq";
import { describeError } from "../evaluation/errors.ts";
import { onAbort } from "../execution/abort.ts";
import { inContext } from "../execution/context.ts";
import type { StopReason } from "../execution/fault.ts";
import { guardProcess } from "../execution/process-guard.ts";
import { Session } from "../execution/session.ts";
import type { RunHeader } from "../runlog/format.ts";
import type { Target } from "../runner/plan.ts";
import { redactMessage } from "../values/secrets/redactor.ts";
import { checkWorkerMatches } from "./check-worker-matches.ts";
import type { Connection } from "./connection.ts";
import { savedResult } from "./job-results.ts";
import { JobRunner } from "./job-runner.ts";
import type { LockMessage } from "./lock-thread.ts";
import {
  type CoordinatorStatus,
  type Ending,
  LOCK_MS,
  MAX_WORKER_DEATHS,
  type QueueSettings,
  type SentEvent,
  type TrialJob,
  type TrialJobData,
  type TrialJobResult,
  type WorkerEvent,
} from "./protocol.ts";
import { sharedVerdicts } from "./shared-verdicts.ts";
import type { TrialQueue } from "./trial-queue.ts";

const STALLED_CHECK_MS = 1000;
/** How long one wait for a job lasts, and so how soon an idle worker can leave. */
const WAIT_FOR_JOB_SECONDS = 0.05;
/** A worker's death counts against all of its trials. After this many, each runs alone, so that the right one is blamed. */
const DEATHS_BEFORE_RUNNING_ALONE = MAX_WORKER_DEATHS - 2;
const ENDED: StopReason = { code: "interrupted", message: "The run was stopped." };

/** What the sessions of one worker process share. */
export interface WorkerContext {
  readonly connection: Connection;
  readonly id: string;
  readonly name: string;
  readonly targets: readonly Target[];
  readonly cacheDir: string;
  /** Overrides the run's. */
  readonly concurrency: number | undefined;
  /** A job taken before this could lose its lock while a busy machine loads the thread. */
  readonly lockThreadStarted: Promise<unknown>;
  renewLock(lock: LockMessage): void;
  tell(text: string): void;
}

/** One worker's part in one queue: it takes jobs until it is told to end, and then cleans up. */
export class WorkerSession {
  readonly queue: TrialQueue;
  readonly #settings: QueueSettings;
  readonly #context: WorkerContext;
  readonly #session: Session;
  readonly #aborted = new AbortController();
  readonly #haltedRuns = new Set<number>();
  /** Those that bear on the result. They are sent again at the end, in case Redis has lost them. */
  readonly #events: SentEvent[] = [];
  #runner: JobRunner | undefined;
  #isTakingJobs = false;
  #isEnding = false;
  #dataLosses = 0;

  constructor(queue: TrialQueue, settings: QueueSettings, context: WorkerContext) {
    const { cache, fresh, prices, maxCost } = settings;
    this.queue = queue;
    this.#settings = { ...settings, concurrency: context.concurrency ?? settings.concurrency };
    this.#context = context;
    this.#session = new Session({
      cacheDir: cache ? context.cacheDir : undefined,
      fresh,
      prices,
      maxCost,
      sharesLimits: true,
      sharedVerdicts: sharedVerdicts(context.connection, settings, context.id),
      // The coordinator keeps the budget of the whole run.
      onSpend: maxCost === undefined ? undefined : (cost, model) => this.#send({ type: "spent", cost, model }),
    });
    onAbort(this.#session.stopSignal, () => {
      const reason = this.#session.stopped as StopReason;
      if (reason !== ENDED) this.#send({ type: "stopped", problem: this.#located(reason) });
    });
  }

  obey({ haltedRuns, dataLosses, ending }: CoordinatorStatus): void {
    for (const run of haltedRuns) this.#haltedRuns.add(run);
    if (dataLosses > this.#dataLosses) this.#runner?.reportFilesReadAgain();
    this.#dataLosses = dataLosses;
    if (ending) this.end(ending);
  }

  end(how: Ending): void {
    this.#isEnding = true;
    if (how !== "finish") this.#session.stop(ENDED, { abort: how === "abort" });
    if (how === "abort") this.#aborted.abort();
  }

  /** Rejects if this worker can't run the queue's trials. Resolves to the first problem that it met, if any. */
  async run(): Promise<string | undefined> {
    const [session, settings] = [this.#session, this.#settings];
    const matched = await checkWorkerMatches(settings, this.#context.targets, this.#aborted.signal);
    const runner = new JobRunner({
      ...matched,
      settings,
      session,
      send: (event) => this.#send(event),
      halt: (run, problem) => this.#halt(run, problem),
    });
    this.#runner = runner;
    const lift = guardProcess({
      session,
      ownsProcess: true,
      report: (problem) => {
        for (const run of settings.headers.keys()) this.#halt(run, problem);
      },
    });
    try {
      if (!this.#isEnding) await inContext({ session }, () => runner.open(this.#aborted.signal));
      await this.#context.connection.whileOpen(this.#takeJobs(runner));
    } finally {
      await inContext({ session }, () => runner.close());
      // A rejection that the last trial leaked is reported on the next turn.
      await nextTurn();
      lift();
      matched.dataset.close();
      await this.#context.connection.whileOpen(this.queue.sendEvents(this.#events));
    }
    return this.#events.find((event) => "problem" in event)?.problem.message;
  }

  /** Jobs are fetched by hand, since how many can run at once is found while running. */
  async #takeJobs(runner: JobRunner): Promise<void> {
    const { connection, name, lockThreadStarted, renewLock } = this.#context;
    await lockThreadStarted;
    const worker: Worker<TrialJobData, TrialJobResult> = new connection.bullmq.Worker(this.queue.name, null, {
      connection: connection.redis,
      name: name.replace(/[^\w.-]/g, "-"),
      lockDuration: LOCK_MS,
      stalledInterval: STALLED_CHECK_MS,
      maxStalledCount: MAX_WORKER_DEATHS - 1,
      drainDelay: WAIT_FOR_JOB_SECONDS,
    });
    // The connection reports an outage.
    worker.on("error", () => {});
    const stopListening = onAbort(connection.closed, () => void worker.close(true));
    const running = new Set<Promise<void>>();
    this.#isTakingJobs = true;
    try {
      await worker.startStalledCheckTimer();
      while (!this.#isEnding && !this.#session.stopped) {
        const token = randomUUID();
        const job = await worker.getNextJob(token);
        if (!job) continue;
        const lock = { queue: this.queue.name, jobId: job.id as string, token };
        renewLock({ ...lock, isHeld: true });
        const runsAlone = job.stalledCounter >= DEATHS_BEFORE_RUNNING_ALONE;
        if (runsAlone) await Promise.all(running);
        const processing = this.#process(job, token, runner).then(() => {
          renewLock({ ...lock, isHeld: false });
          running.delete(processing);
        });
        running.add(processing);
        await (runsAlone ? processing : runner.room());
      }
    } finally {
      await Promise.all(running);
      stopListening();
      await worker.close(true);
    }
  }

  /** Never rejects. A job that can't be ended has stalled or been lost, and BullMQ or the coordinator adds it again. */
  async #process(job: TrialJob, token: string, runner: JobRunner): Promise<void> {
    const save = (saved: TrialJobResult) => job.updateData({ ...job.data, saved, stalls: job.stalledCounter });
    try {
      // BullMQ has marked it as stalled too often.
      if (job.deferredFailure) return void (await job.moveToFailed(new Error(job.deferredFailure), token));
      const result =
        this.#isEnding || this.#haltedRuns.has(job.data.run)
          ? savedResult(job, this.#settings.headers[job.data.run] as RunHeader)
          : await inContext({ session: this.#session }, () =>
              runner.run(job, (saved) => void save(saved).catch(() => {})),
            );
      const isFinished = result.records.some(({ type }) => type === "trial");
      if (isFinished || !(this.#isEnding || this.#session.stopped)) await job.moveToCompleted(result, token, false);
      else await save(result).then(() => job.moveToWait(token));
    } catch (error) {
      runner.reportFilesReadAgain();
      this.#context.tell(`Could not end the job ${job.id}, so it will be run again: ${describeError(error).message}`);
    }
  }

  #halt(run: number, problem: StopReason): void {
    // A setup() that this worker's Ctrl-C cut short is no fault of the run, which other workers can finish.
    if (problem.code === "setup-failed" && this.#aborted.signal.aborted) return;
    // No trial may start without its fixture. Whether a later problem ends the run is the coordinator's to say.
    if (!this.#isTakingJobs) this.#haltedRuns.add(run);
    const isKnown = (event: SentEvent): boolean =>
      event.type === "halted" && event.run === run && event.problem.code === problem.code;
    if (!this.#events.some(isKnown)) this.#send({ type: "halted", run, problem: this.#located(problem) });
  }

  #located({ code, message }: StopReason): StopReason {
    return { code, message: `On worker ${this.#context.name}: ${redactMessage(message)}` };
  }

  #send(event: WorkerEvent): void {
    const sent = { ...event, id: randomUUID() };
    if (event.type !== "spent") this.#events.push(sent);
    this.queue.sendEvents([sent]).catch(() => {});
  }
}
