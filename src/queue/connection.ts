import { createRequire } from "node:module";
import { join } from "node:path";
import type { Cluster, Redis } from "ioredis";
import { RefusalError } from "../evaluation/errors.ts";
import { untilAborted } from "../execution/abort.ts";
import { type Address, readAddress } from "./address.ts";

export interface QueueOptions {
  /** How long to wait for Redis, or for a worker. */
  readonly waitMs?: number | undefined;
  /** Hears what the user should know while waiting. */
  tell(text: string): void;
}

/** How long to wait, by default, for what was there or is expected, and for what looks misconfigured. */
export const DEFAULT_WAIT_MS = { long: 60_000, short: 10_000 };
const RETRY_MS = 250;
const TELL_AFTER_MS = 1000;
/** A socket that has been silent this long is replaced. */
const RECONNECT_AFTER_MS = 5000;
const DENIED = /^(WRONGPASS|NOAUTH|NOPERM|DENIED|ERR (invalid password|DB index|SELECT))/;

/** BullMQ and ioredis are optional peers, so they are the user's. */
export function loadPeers(): { bullmq: typeof import("bullmq"); ioredis: typeof import("ioredis") } {
  const load = createRequire(join(process.cwd(), "package.json"));
  try {
    return { bullmq: load("bullmq"), ioredis: load("ioredis") };
  } catch (cause) {
    if ((cause as NodeJS.ErrnoException).code !== "MODULE_NOT_FOUND") throw cause;
    throw new RefusalError(
      '--queue needs the packages bullmq and ioredis in this project. Install them with "npm install --save-dev bullmq ioredis".',
      { cause, code: "missing-package" },
    );
  }
}

/** A client whose commands wait through an outage or a failover. */
export function createClient(url: string, isCluster: boolean): Redis | Cluster {
  const { Redis, Cluster } = loadPeers().ioredis;
  const retry = (): number => RETRY_MS;
  if (!isCluster) return new Redis(url, { maxRetriesPerRequest: null, retryStrategy: retry });
  const { host, port, username, password, tls } = new Redis(url, { lazyConnect: true }).options;
  return new Cluster([{ host, port }], {
    redisOptions: { username, password, tls, maxRetriesPerRequest: null },
    // A certificate names the host, not its address.
    dnsLookup: (hostname, found) => found(null, hostname),
    clusterRetryStrategy: retry,
    retryDelayOnFailover: RETRY_MS,
    retryDelayOnClusterDown: RETRY_MS,
    maxRedirections: Number.MAX_SAFE_INTEGER,
  });
}

/** A connection to one Redis or to a Redis Cluster, which closes itself if that denies access or stays away. */
export class Connection {
  readonly bullmq = loadPeers().bullmq;
  readonly address: Address;
  redis: Redis | Cluster;
  /** Once this has aborted, a Redis that is away isn't waited for. */
  interruption: AbortSignal | undefined;
  readonly #options: QueueOptions;
  readonly #closed = new AbortController();
  readonly #timer: NodeJS.Timeout;
  #hasAnswered = false;
  #isPinging = false;
  /** Counted in ticks, since time that synchronous code took gave the connection no chance. */
  #silentMs = 0;
  #cause = "no answer";

  /** Any node of a cluster leads to the others. */
  static async open(url: string, options: QueueOptions, interruption?: AbortSignal): Promise<Connection> {
    const connection = new Connection(readAddress(url), options);
    connection.interruption = interruption;
    const info = await connection.whileOpen(connection.redis.info());
    connection.#hasAnswered = true;
    if (/^cluster_enabled:1/m.test(info)) {
      connection.redis.disconnect();
      connection.redis = connection.#connect(true);
      connection.#isPinging = false;
    }
    return connection;
  }

  private constructor(address: Address, options: QueueOptions) {
    this.address = address;
    this.#options = options;
    this.redis = this.#connect(false);
    this.#timer = setInterval(() => this.#check(), RETRY_MS);
  }

  /** Aborts with the refusal that says why. */
  get closed(): AbortSignal {
    return this.#closed.signal;
  }

  /** Rejects, without waiting for `work`, once the connection closes. */
  whileOpen<T>(work: Promise<T>): Promise<T> {
    return untilAborted(this.closed, work);
  }

  close(reason?: RefusalError): void {
    clearInterval(this.#timer);
    this.#closed.abort(reason);
    this.redis.disconnect();
  }

  #connect(isCluster: boolean): Redis | Cluster {
    const client = createClient(this.address.url, isCluster);
    client.on("error", (error: NodeJS.ErrnoException) => {
      this.#cause = error.code ?? "no answer";
      const [denial] = DENIED.exec(error.message) ?? [];
      const message = `${this.address.name} denied access (${denial}). Check the user, password and database.`;
      if (denial) this.close(new RefusalError(message, { code: "redis-denied" }));
    });
    return client;
  }

  #check(): void {
    if (!this.#isPinging) return void this.#ping();
    const { name } = this.address;
    const { waitMs = DEFAULT_WAIT_MS[this.#hasAnswered ? "long" : "short"], tell } = this.#options;
    this.#silentMs += RETRY_MS;
    if (this.#silentMs === TELL_AFTER_MS) tell(`Can't reach ${name} (${this.#cause}). Trying for ${waitMs / 1000} s.`);
    if (this.#silentMs % RECONNECT_AFTER_MS === 0 && this.redis.status === "ready") this.redis.disconnect(true);
    if (this.#silentMs <= (this.interruption?.aborted ? RETRY_MS : waitMs)) return;
    const message = `Could not reach ${name} (${this.#cause}). Check that it is running, and its address.`;
    this.close(new RefusalError(message, { code: "redis-unreachable" }));
  }

  /** It reads a key, since a cluster that has lost a node still answers PING. */
  async #ping(): Promise<void> {
    this.#isPinging = true;
    await this.redis.exists("{plumbline}:queues").catch(() => {});
    if (this.#silentMs >= TELL_AFTER_MS && !this.closed.aborted)
      this.#options.tell(`Connected to ${this.address.name}.`);
    [this.#isPinging, this.#silentMs] = [false, 0];
  }
}
