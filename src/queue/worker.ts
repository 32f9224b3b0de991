import { randomUUID } from "node:crypto";
import { once } from "node:events";
import { hostname } from "node:os";
import { setTimeout as sleep } from "node:timers/promises";
import { Worker as Thread } from "node:worker_threads";
import { describeError } from "../evaluation/errors.ts";
import { onAbort } from "../execution/abort.ts";
import { guardProcess } from "../execution/process-guard.ts";
import { Session } from "../execution/session.ts";
import { redactMessage } from "../values/secrets/redactor.ts";
import { count } from "../values/text.ts";
import { Connection, type QueueOptions } from "./connection.ts";
import { coordinatorsOn, workersOn } from "./heartbeats.ts";
import type { LockThreadData } from "./lock-thread.ts";
import type { CoordinatorStatus } from "./protocol.ts";
import { TrialQueue } from "./trial-queue.ts";
import { type WorkerContext, WorkerSession } from "./worker-session.ts";

const POLL_MS = 50;
/** After a restart of Redis, a coordinator has this many polls to come back before it is taken for dead. */
const MAX_MISSED_POLLS = 30;

export interface WorkerOptions extends QueueOptions, Pick<WorkerContext, "targets" | "cacheDir" | "concurrency"> {
  /** Ends the worker. Its unfinished trials go back to their queue. */
  readonly signal: AbortSignal;
}

/**
 * Runs trials for the coordinators on the Redis at `url`, until `signal` aborts. Rejects with a refusal if Redis
 * stays away.
 *
 * @example
 * await serveQueue(url, { targets, cacheDir, concurrency: undefined, signal, tell: console.error });
 */
export async function serveQueue(url: string, options: WorkerOptions): Promise<void> {
  const { signal, tell } = options;
  // Code that a finished run left behind mustn't end the worker.
  const lift = guardProcess({ session: new Session(), ownsProcess: true, report: ({ message }) => tell(message) });
  try {
    await new QueueWorker(await Connection.open(url, options, signal), options).serve();
  } catch (error) {
    if (!signal.aborted) throw error;
  } finally {
    lift();
  }
}

/** Joins one queue at a time, oldest first, so that `concurrency` and `setup` keep their meaning. */
class QueueWorker {
  readonly #options: WorkerOptions;
  readonly #context: WorkerContext;
  readonly #lockThread: Thread;
  readonly #refusals = new Map<string, string>();
  #current: { readonly session: WorkerSession; done?: Promise<void>; missedPolls: number } | undefined;

  constructor(connection: Connection, options: WorkerOptions) {
    const id = randomUUID();
    const heartbeatKey = workersOn(connection).keyOf(id);
    const workerData: LockThreadData = {
      url: connection.address.url,
      isCluster: connection.redis.isCluster,
      heartbeatKey,
    };
    this.#options = options;
    this.#lockThread = new Thread(new URL("./lock-thread.js", import.meta.url), { workerData, execArgv: [] });
    const name = `${hostname()}:${process.pid}`;
    this.#context = {
      ...options,
      connection,
      id,
      name,
      lockThreadStarted: once(this.#lockThread, "message"),
      renewLock: (lock) => this.#lockThread.postMessage(lock),
    };
  }

  async serve(): Promise<void> {
    const { signal, targets, tell } = this.#options;
    const { connection, id, name } = this.#context;
    onAbort(signal, () => this.#current?.session.end("abort"));
    tell(`Worker ${name} is ready on ${connection.address.name}, with ${count(targets.length, "evaluation")}.`);
    try {
      for (; !signal.aborted || this.#current; await sleep(POLL_MS)) await connection.whileOpen(this.#poll());
      await connection.whileOpen(workersOn(connection).end(id));
    } finally {
      this.#current?.session.end("abort");
      connection.close();
      await this.#current?.done;
      await this.#lockThread.terminate();
    }
  }

  async #poll(): Promise<void> {
    await this.#sendHeartbeat();
    const coordinators = await coordinatorsOn(this.#context.connection).alive();
    const statusOf = (name: string) => coordinators.find(({ queue }) => queue === name);
    for (const name of this.#refusals.keys()) if (!statusOf(name)) this.#refusals.delete(name);
    if (this.#current) return this.#follow(this.#current, statusOf(this.#current.session.queue.name));
    const open = coordinators.filter(({ queue, ending }) => !ending && !this.#refusals.has(queue));
    const [oldest] = open.sort((a, b) => a.createdAt - b.createdAt);
    if (oldest) await this.#join(oldest.queue);
  }

  #sendHeartbeat(queue = this.#current?.session.queue.name): Promise<void> {
    const { connection, id, name } = this.#context;
    return workersOn(connection).send(id, { name, queue, refusals: Object.fromEntries(this.#refusals) });
  }

  #follow(
    current: { readonly session: WorkerSession; missedPolls: number },
    status: CoordinatorStatus | undefined,
  ): void {
    current.missedPolls = status ? 0 : current.missedPolls + 1;
    if (status) current.session.obey(status);
    if (current.missedPolls !== MAX_MISSED_POLLS) return;
    current.session.end("finish");
    this.#options.tell("The coordinator has gone. Finishing the trials that have begun, for --resume to recover.");
  }

  async #join(queueName: string): Promise<void> {
    const { signal, tell } = this.#options;
    const { connection } = this.#context;
    const queue = new TrialQueue(connection, queueName);
    // In this order, either the coordinator sees this worker and waits for it, or this worker sees that the run is ending.
    await this.#sendHeartbeat(queueName);
    const [status, settings] = await Promise.all([coordinatorsOn(connection).get(queueName), queue.settings()]);
    if (!status || status.ending || !settings || signal.aborted) return;
    const what = `"${settings.headers[0].evaluation}" (run ${settings.headers.map(({ id }) => id).join(", ")})`;
    const session = new WorkerSession(queue, settings, this.#context);
    tell(`Joining ${what}, on the queue ${queue.name}.`);
    session.obey(status);
    const done = session.run().then(
      (problem) => tell(`Left ${what}.${problem ? ` ${problem}` : ""}`),
      (error) => {
        if (signal.aborted || connection.closed.aborted) return;
        const refusal = redactMessage(describeError(error).message);
        this.#refusals.set(queue.name, refusal);
        tell(`This worker refused ${what}: ${refusal}`);
      },
    );
    const leave = (): void => {
      this.#current = undefined;
    };
    this.#current = { session, done: done.then(leave), missedPolls: 0 };
  }
}
