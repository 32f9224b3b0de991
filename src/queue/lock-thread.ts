// Renews a worker's heartbeat and its jobs' locks. On the main thread, a subject that blocks it (with `execSync`, say)
// would look like a dead worker, and its trials would be paid for twice.

import { parentPort, workerData } from "node:worker_threads";
import type { Queue } from "bullmq";
import { createClient, loadPeers } from "./connection.ts";
import { LOCK_MS } from "./protocol.ts";

export interface LockThreadData {
  readonly url: string;
  readonly isCluster: boolean;
  readonly heartbeatKey: string;
}

export interface LockMessage {
  readonly queue: string;
  readonly jobId: string;
  readonly token: string;
  readonly isHeld: boolean;
}

const { url, isCluster, heartbeatKey } = workerData as LockThreadData;
const { Job, Queue: BullQueue } = loadPeers().bullmq;
// The main thread reports an outage, and finds out about a lost lock when it ends the job.
const ignore = (): void => {};
const redis = createClient(url, isCluster);
const locks = new Map<string, LockMessage>();
let queue: Queue | undefined;

redis.on("error", ignore);
parentPort?.on("message", (lock: LockMessage) =>
  lock.isHeld ? locks.set(lock.token, lock) : locks.delete(lock.token),
);

async function renew(): Promise<void> {
  await redis.pexpire(heartbeatKey, LOCK_MS);
  const renewals = [...locks.values()].map(({ queue: name, jobId, token }) => {
    if (queue?.name !== name) {
      queue?.close().catch(ignore);
      queue = new BullQueue(name, { connection: redis, skipMetasUpdate: true }).on("error", ignore);
    }
    return new Job(queue, "", {}, {}, jobId).extendLock(token, LOCK_MS);
  });
  await Promise.allSettled(renewals);
}

const timer = setTimeout(
  () =>
    renew()
      .catch(ignore)
      .then(() => timer.refresh()),
  LOCK_MS / 8,
);
parentPort?.postMessage("ready");
