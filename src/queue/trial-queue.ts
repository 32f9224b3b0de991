import type { Queue } from "bullmq";
import type { Connection } from "./connection.ts";
import { coordinatorsOn } from "./heartbeats.ts";
import { KEEP_MS, type QueueSettings, type SentEvent, type TrialJobData, type TrialJobResult } from "./protocol.ts";

/** A hash of every queue's settings, by its name. */
const SETTINGS = "{plumbline}:queues";
const MAX_EVENTS_AT_ONCE = 10_000;

/**
 * The BullMQ queue of one evaluation's trials, and the little that lies beside it. Its name is a hash tag, so in a
 * cluster all of it is on one node.
 */
export class TrialQueue {
  readonly name: string;
  readonly #connection: Connection;
  #jobs: Queue<TrialJobData, TrialJobResult> | undefined;
  #writes = 0;

  constructor(connection: Connection, name: string) {
    this.#connection = connection;
    this.name = name;
  }

  /** Those of killed coordinators too. */
  static async all(connection: Connection): Promise<[TrialQueue, QueueSettings][]> {
    const all = Object.entries(await connection.redis.hgetall(SETTINGS));
    return all.map(([name, json]) => [new TrialQueue(connection, name), JSON.parse(json)]);
  }

  get jobs(): Queue<TrialJobData, TrialJobResult> {
    // Each event in BullMQ's stream may hold a whole result, so few are kept. The connection reports outages.
    const options = { connection: this.#connection.redis, streams: { events: { maxLen: 500 } } };
    this.#jobs ??= new this.#connection.bullmq.Queue<TrialJobData, TrialJobResult>(this.name, options).on(
      "error",
      () => {},
    );
    return this.#jobs;
  }

  async saveSettings(settings: QueueSettings): Promise<void> {
    const { redis } = this.#connection;
    if (!(await redis.hexists(SETTINGS, this.name))) await redis.hset(SETTINGS, this.name, JSON.stringify(settings));
  }

  async settings(): Promise<QueueSettings | undefined> {
    return JSON.parse((await this.#connection.redis.hget(SETTINGS, this.name)) ?? "null") ?? undefined;
  }

  async sendEvents(events: readonly SentEvent[]): Promise<void> {
    if (events.length === 0) return;
    const { redis } = this.#connection;
    const key = `${this.name}:events`;
    await Promise.all([redis.rpush(key, ...events.map((event) => JSON.stringify(event))), redis.pexpire(key, KEEP_MS)]);
  }

  async takeEvents(): Promise<SentEvent[]> {
    const events = (await this.#connection.redis.lpop(`${this.name}:events`, MAX_EVENTS_AT_ONCE)) ?? [];
    const more = events.length === MAX_EVENTS_AT_ONCE ? await this.takeEvents() : [];
    return [...events.map((json) => JSON.parse(json)), ...more];
  }

  /** Whether Redis has gone back in time since the last call, as after a restart or a failover. */
  async hasLostData(): Promise<boolean> {
    const expected = this.#writes + 1;
    this.#writes = await this.#connection.redis.incr(`${this.name}:writes`);
    return this.#writes < expected;
  }

  async remove(): Promise<void> {
    const { redis } = this.#connection;
    await this.jobs.obliterate({ force: true });
    await this.jobs.close();
    await redis.del(`${this.name}:events`, `${this.name}:writes`);
    await redis.hdel(SETTINGS, this.name);
    await coordinatorsOn(this.#connection).end(this.name);
  }
}
