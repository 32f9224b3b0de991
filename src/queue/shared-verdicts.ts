import { setTimeout as sleep } from "node:timers/promises";
import type { SharedVerdicts, Verdict } from "../evaluation/verdict.ts";
import { holdsSecret } from "../values/secrets/redactor.ts";
import type { Connection } from "./connection.ts";
import { workersOn } from "./heartbeats.ts";
import { KEEP_MS, type QueueSettings } from "./protocol.ts";

const POLL_MS = 50;

type Entry = { readonly askedBy: string } | Verdict;

const keyOf = (command: string): string => `plumbline:verdicts:${command}`;

/** Lets one worker ask a judge for all of them, so that variants with the same output get the same score. */
export function sharedVerdicts(connection: Connection, settings: QueueSettings, workerId: string): SharedVerdicts {
  const { redis } = connection;
  const key = keyOf(settings.command);
  const fieldOf = (request: string): string => `${settings.headers[0].evaluation} ${request}`;
  return {
    async claim(request, signal, waitMs) {
      const [field, claim] = [fieldOf(request), JSON.stringify({ askedBy: workerId })];
      // A claim that Redis has brought back from a snapshot would never be settled.
      for (const deadline = performance.now() + waitMs; !signal.aborted && performance.now() < deadline; ) {
        const [, json] = await Promise.all([
          redis.hsetnx(key, field, claim),
          redis.hget(key, field),
          redis.pexpire(key, KEEP_MS),
        ]);
        const entry = JSON.parse(json ?? claim) as Entry;
        if ("reply" in entry) return entry;
        if (entry.askedBy === workerId) break;
        if (await workersOn(connection).get(entry.askedBy)) await sleep(POLL_MS);
        else await redis.hdel(key, field);
      }
      return undefined;
    },
    settle(request, verdict) {
      const field = fieldOf(request);
      const isShared = verdict && !holdsSecret(verdict.reply);
      // The connection reports a Redis that has failed.
      (isShared ? redis.hset(key, field, JSON.stringify(verdict)) : redis.hdel(key, field)).catch(() => {});
    },
  };
}

export async function removeVerdicts({ redis }: Connection, command: string): Promise<void> {
  await redis.del(keyOf(command));
}
