import { randomBytes } from "node:crypto";
import { statSync } from "node:fs";
import manifest from "../../package.json" with { type: "json" };
import { describeError } from "../evaluation/errors.ts";
import type { RunStore } from "../runlog/store.ts";
import type { Execute, Execution } from "../runner/execute.ts";
import { Connection, type QueueOptions } from "./connection.ts";
import { Coordinator } from "./coordinator.ts";
import type { QueueSettings } from "./protocol.ts";
import { recoverResults, removeExpiredQueues } from "./recover.ts";
import { removeVerdicts } from "./shared-verdicts.ts";
import { TrialQueue } from "./trial-queue.ts";

const newId = (): string => randomBytes(4).toString("hex");

interface Options extends QueueOptions {
  readonly store: RunStore;
  /** First adds to the logs what workers finished after a coordinator had died. */
  readonly resumes: boolean;
}

/**
 * Gives `use` a way to have workers run its trials. Refuses if Redis can't be reached. If Redis or the workers go
 * away later, the runs end as invalid and can be resumed.
 *
 * @example
 * await withQueue(url, options, (execute) => runPlans(plans, store, {}, { execute }));
 */
export async function withQueue<T>(url: string, options: Options, use: (execute: Execute) => Promise<T>): Promise<T> {
  const connection = await Connection.open(url, options);
  const command = newId();
  const execute: Execute = async (execution) => {
    const name = `{plumbline-${execution.evaluation.definition.name.replace(/[^\w.-]+/g, "-")}-${newId()}}`;
    const queue = new TrialQueue(connection, name);
    const settings = settingsOf(execution, command, options.store);
    const coordinator = new Coordinator(execution, { ...options, connection, queue, settings });
    connection.interruption = execution.signal;
    try {
      await connection.whileOpen(coordinator.run());
    } catch (error) {
      const message = `The queue failed. Finished trials are kept for --resume. ${describeError(error).message}`;
      execution.session.stop({ code: "queue-failed", message });
      coordinator.abandon();
    }
  };
  try {
    if (options.resumes) await connection.whileOpen(recoverResults(connection, options.store, options.tell));
    await connection.whileOpen(removeExpiredQueues(connection));
    return await use(execute);
  } finally {
    // They expire anyway.
    await connection.whileOpen(removeVerdicts(connection, command)).catch(() => {});
    connection.close();
  }
}

function settingsOf(execution: Execution, command: string, store: RunStore): QueueSettings {
  const { runs, session, timeoutMs, concurrency, measuresBaseline = false } = execution;
  const { cacheDir, fresh, prices } = session.options;
  const headers = runs.map((run) => run.plan.header);
  return {
    version: manifest.version,
    command,
    createdAt: Date.now(),
    headers: headers as unknown as QueueSettings["headers"],
    logSizes: headers.map(({ id }) => statSync(store.pathOf(id)).size),
    measuresBaseline,
    timeoutMs,
    concurrency,
    cache: cacheDir !== undefined,
    fresh,
    prices,
    maxCost: session.budget?.limit,
  };
}
