import type { Connection } from "./connection.ts";
import { type CoordinatorStatus, LOCK_MS, type WorkerStatus } from "./protocol.ts";

/** The processes of one kind that are alive, each with a status that expires unless it is sent again. */
class Heartbeats<Status> {
  readonly #redis: Connection["redis"];
  readonly #ids: string;

  constructor({ redis }: Connection, kind: string) {
    this.#redis = redis;
    this.#ids = `{plumbline}:${kind}`;
  }

  keyOf(id: string): string {
    return `${this.#ids}:${id}`;
  }

  async send(id: string, status: Status): Promise<void> {
    const json = JSON.stringify(status);
    await Promise.all([this.#redis.set(this.keyOf(id), json, "PX", LOCK_MS), this.#redis.sadd(this.#ids, id)]);
  }

  async end(id: string): Promise<void> {
    await Promise.all([this.#redis.del(this.keyOf(id)), this.#redis.srem(this.#ids, id)]);
  }

  /** Undefined unless that process is alive. */
  async get(id: string): Promise<Status | undefined> {
    const json = await this.#redis.get(this.keyOf(id));
    return json ? JSON.parse(json) : undefined;
  }

  async alive(): Promise<Status[]> {
    const ids = await this.#redis.smembers(this.#ids);
    const statuses = ids.length > 0 ? await this.#redis.mget(ids.map((id) => this.keyOf(id))) : [];
    const dead = ids.filter((_, at) => !statuses[at]);
    if (dead.length > 0) await this.#redis.srem(this.#ids, dead);
    return statuses.flatMap((json) => (json ? (JSON.parse(json) as Status) : []));
  }
}

export const workersOn = (connection: Connection): Heartbeats<WorkerStatus> => new Heartbeats(connection, "workers");

/** By the name of their queue. */
export const coordinatorsOn = (connection: Connection): Heartbeats<CoordinatorStatus> =>
  new Heartbeats(connection, "coordinators");
