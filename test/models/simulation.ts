import { hash } from "node:crypto";
import { Limiter, type Server } from "../../src/execution/pacing/limiter.ts";
import { Retries } from "../../src/execution/retry.ts";
import { Capacity, type Limits } from "../support/provider-server-capacity.ts";

export interface Provider extends Omit<Limits, "latencyMs"> {
  latencyMs(random: () => number): number;
  /** The network's share of a round trip, which is all that a refusal takes. Default: 4. */
  roundTripMs?: number;
  timeoutMs?: number;
  /** Requests past this many in any stretch of `ms` are refused. */
  sliding?: { requests: number; ms: number };
  /** A bucket that holds a minute's tokens. A call uses one for each millisecond of its latency. */
  tokensPerMinute?: number;
  /** Like a server that batches: past this many in flight, calls slow down in proportion. */
  batch?: number;
  /** Stretches of time, in milliseconds, in which every request is refused. */
  outages?: [from: number, to: number][];
}

const around = (ms: number, spread: number) => (random: () => number) => ms * (1 + spread * (2 * random() - 1));
const logNormal = (median: number, sigma: number) => (random: () => number) =>
  median * Math.exp(sigma * Math.sqrt(-2 * Math.log(1 - random())) * Math.cos(2 * Math.PI * random()));

export const providers = {
  "32 in flight": { maxInFlight: 32, latencyMs: around(250, 0) },
  "50 a second": { perSecond: 50, latencyMs: around(250, 0.2) },
  "local, 2 at a time": { slots: 2, latencyMs: around(4500, 7 / 9), timeoutMs: 60_000 },
  "unlimited, heavy tail": { latencyMs: logNormal(1000, 0.8) },
  "32 in flight, distant": { maxInFlight: 32, latencyMs: logNormal(2000, 0.4), roundTripMs: 100 },
  "32 in flight, Retry-After 1": { maxInFlight: 32, latencyMs: around(250, 0.2), retryAfter: 1 },
  "4 in flight": { maxInFlight: 4, latencyMs: around(500, 0.5) },
  "50 a second, distant": { perSecond: 50, latencyMs: logNormal(1500, 0.4), roundTripMs: 100 },
  "50 a second, no burst": { perSecond: 50, burst: 1, latencyMs: around(250, 0.2) },
  "500 a minute": { perSecond: 500 / 60, burst: 500, latencyMs: logNormal(1500, 0.4), roundTripMs: 100 },
  "60 each minute": { perMinute: 60, latencyMs: logNormal(1000, 0.4), roundTripMs: 100 },
  "200 each minute, Retry-After 20": { perMinute: 200, retryAfter: 20, latencyMs: around(1000, 0.5), roundTripMs: 100 },
  "1 a second": { perSecond: 1, latencyMs: around(250, 0.2) },
  "1% refused at random": { refuseShare: 0.01, latencyMs: around(1000, 0.5) },
  "10% refused at random": { refuseShare: 0.1, latencyMs: around(1000, 0.5) },
  "32 in flight, 10% at random": { maxInFlight: 32, refuseShare: 0.1, latencyMs: around(250, 0.2) },
  "local, 1 at a time, 25 s": { slots: 1, latencyMs: around(25_000, 0.1) },
  "unlimited, 40 s": { latencyMs: around(40_000, 0.3) },
  "100 in any 10 s": { sliding: { requests: 100, ms: 10_000 }, latencyMs: logNormal(800, 0.5), roundTripMs: 60 },
  "20 in any second": { sliding: { requests: 20, ms: 1000 }, latencyMs: logNormal(600, 0.3), roundTripMs: 40 },
  "tokens by the minute": { tokensPerMinute: 600_000, latencyMs: logNormal(2500, 0.7), roundTripMs: 100 },
  "10 a second, Retry-After 2": { perSecond: 10, retryAfter: 2, latencyMs: logNormal(3000, 0.5), roundTripMs: 150 },
  "10 in flight, 20 s": { maxInFlight: 10, latencyMs: logNormal(20_000, 0.3), roundTripMs: 100 },
  "local, slower with load": { batch: 8, latencyMs: around(6000, 0.5) },
  "local, 4 at a time, 30 s": { slots: 4, latencyMs: around(30_000, 0.4) },
  "local, 1 at a time, uneven": { slots: 1, latencyMs: logNormal(3000, 0.6) },
  "local, 1 at a time, a few long": { slots: 1, latencyMs: (random) => (random() < 0.1 ? 25_000 : 300) },
  "local, 1 at a time, heavy tail": { slots: 1, latencyMs: (random) => Math.min(30_000, logNormal(1000, 1.5)(random)) },
  "local, 2 at a time, a few long": { slots: 2, latencyMs: (random) => (random() < 0.2 ? 28_000 : 500) },
  "unlimited, a few long": { latencyMs: (random) => (random() < 0.1 ? 25_000 : 300) },
  "30% refused at random": { refuseShare: 0.3, latencyMs: logNormal(1000, 0.5), roundTripMs: 50 },
  "20% refused at random": { refuseShare: 0.2, latencyMs: logNormal(2000, 0.5), roundTripMs: 80 },
  "55% refused at random": { refuseShare: 0.55, latencyMs: logNormal(4000, 0.3), roundTripMs: 80 },
  "70% refused at random": { refuseShare: 0.7, latencyMs: logNormal(4000, 0.3), roundTripMs: 80 },
  "70% refused at random, 200 ms": { refuseShare: 0.7, latencyMs: around(200, 0) },
  "32 in flight, 50% at random": {
    maxInFlight: 32,
    refuseShare: 0.5,
    latencyMs: logNormal(2000, 0.3),
    roundTripMs: 50,
  },
  "unlimited, 2 s": { latencyMs: around(2000, 0.3), roundTripMs: 50 },
  "unlimited, 4 s": { latencyMs: around(4000, 0), roundTripMs: 50 },
  "15 each minute": { perMinute: 15, latencyMs: logNormal(2000, 0.5), roundTripMs: 80 },
  "300 in any minute": { sliding: { requests: 300, ms: 60_000 }, latencyMs: logNormal(4000, 0.6), roundTripMs: 80 },
  "5 a second, 20 at once": { perSecond: 5, burst: 20, latencyMs: logNormal(700, 0.5), roundTripMs: 200 },
  "1 in flight": { maxInFlight: 1, latencyMs: logNormal(800, 0.4), roundTripMs: 30 },
  "100 in flight": { maxInFlight: 100, latencyMs: logNormal(5000, 0.6), roundTripMs: 60 },
  "16 in flight, two outages": {
    maxInFlight: 16,
    latencyMs: around(1000, 0.5),
    outages: [
      [5000, 20_000],
      [30_000, 50_000],
    ],
  },
} satisfies Record<string, Provider>;

/** Whether it takes every request and makes them wait, which no hosted provider does. */
export const queues = ({ slots, batch }: Provider) => (slots ?? batch) !== undefined;

export function seeded(seed: string): () => number {
  let state = Number.parseInt(hash("sha256", seed).slice(0, 7), 16) + 1;
  return () => {
    state = (state * 48_271) % 2_147_483_647;
    return state / 2_147_483_647;
  };
}

class VirtualClock {
  #now = 0;
  /** Latest first. */
  readonly #events: { at: number; callback?: () => void }[] = [];

  now = () => this.#now;

  after = (ms: number, callback: () => void) => {
    const event: { at: number; callback?: () => void } = { at: this.#now + Math.max(ms, 0.01), callback };
    this.#events.splice(this.#events.findLastIndex(({ at }) => at > event.at) + 1, 0, event);
    return () => {
      event.callback = undefined;
    };
  };

  run(): void {
    for (let event = this.#events.pop(); event; event = this.#events.pop()) {
      this.#now = event.at;
      event.callback?.();
    }
  }
}

/** The time that the calls take for someone who knows the provider's limit, with 128 in flight at most. */
export function idealMs(provider: Provider, latencies: number[]) {
  const { maxInFlight, slots, batch, perSecond, burst = perSecond, perMinute, tokensPerMinute } = provider;
  const { sliding = { requests: perMinute ?? Number.POSITIVE_INFINITY, ms: 60_000 }, roundTripMs = 4 } = provider;
  const free = Array<number>(maxInFlight ?? slots ?? batch ?? 128).fill(0);
  let tokens = 0;
  for (const [index, latency] of latencies.entries()) {
    const earliest = Math.min(...free);
    tokens += latency;
    const start = Math.max(
      earliest,
      perSecond && burst ? ((index + 1 - burst) / perSecond) * 1000 : 0,
      tokensPerMinute ? (tokens / tokensPerMinute - 1) * 60_000 : 0,
      Math.floor(index / sliding.requests) * sliding.ms,
    );
    const outage = provider.outages?.find(([from, to]) => from <= start && start < to);
    free[free.indexOf(earliest)] = (outage?.[1] ?? start) + latency;
  }
  return Math.max(...free) + roundTripMs;
}

/** A `Capacity`, behind the limits that only the simulation has. Calls that it takes get the `latencies` in turn. */
function serverOf(provider: Provider, latencies: number[], clock: VirtualClock, random: () => number) {
  const { sliding, tokensPerMinute = Number.POSITIVE_INFINITY, batch = Number.POSITIVE_INFINITY } = provider;
  const admittedAt: number[] = [];
  let begun = 0;
  let answered = 0;
  let bucketFullAt = 0;
  const latencyMs = () => (latencies[begun++] as number) * Math.max(1, (begun - answered) / batch);
  const capacity = new Capacity({ ...provider, latencyMs }, { ...clock, random });
  return (answer: () => void): boolean => {
    const now = clock.now();
    const fullAt = Math.max(bucketFullAt, now) + ((latencies[admittedAt.length] as number) / tokensPerMinute) * 60_000;
    if (fullAt > now + 60_000 || provider.outages?.some(([from, to]) => from <= now && now < to)) return false;
    if (sliding && (admittedAt.at(-sliding.requests) as number) > now - sliding.ms) return false;
    const admitted = capacity.admit(() => {
      answered++;
      answer();
    });
    if (!admitted) return false;
    bucketFullAt = fullAt;
    admittedAt.push(now);
    return true;
  };
}

/** Makes `calls` calls in virtual time, split among `workers` that each have a limiter and start `staggerMs` apart. `paces` is what they remember. */
export function simulate(
  provider: Provider,
  calls: number,
  {
    seed = 0,
    workers = 1,
    staggerMs = 0,
    sharesLimits = false,
    kind = "maybe-local" as Server["kind"],
    paces = new Map<string, number>(),
  } = {},
) {
  const { roundTripMs = 4, timeoutMs = 120_000 } = provider;
  const random = seeded(String(seed));
  const latencies = Array.from({ length: calls }, () => provider.latencyMs(random));
  const clock = new VirtualClock();
  const admit = serverOf(provider, latencies, clock, random);
  const demand = {
    timeoutMs,
    server: { kind, name: "server" },
    session: { maxCallsInFlight: Number.POSITIVE_INFINITY, stopped: undefined, paces, sharesLimits },
  };
  const retryAfterMs = (provider.retryAfter ?? 0) * 1000;
  const finishedAt = Array<number>(workers).fill(0);
  const counts = { requests: 0, refused: 0, lost: 0 };

  const call = (limiter: Limiter, worker: number, retries: Retries, delayMs?: number) => {
    const send = (turn: number) => {
      const sentAt = clock.now();
      counts.requests++;
      const answered = () => {
        finishedAt[worker] = clock.now();
        if (clock.now() - sentAt > timeoutMs + limiter.queuedAtServerMs(turn)) counts.lost++;
        limiter.succeeded(demand, turn, clock.now() - sentAt);
      };
      const refused = () => {
        counts.refused++;
        limiter.refused(demand, turn, retryAfterMs);
        const wait = limiter.hopeless
          ? undefined
          : retries.after({ kind: "rate-limit", retryAfterMs }, limiter.refusalsByChance, random());
        if (wait === undefined) counts.lost++;
        else call(limiter, worker, retries, wait);
      };
      const oneWay = (then: () => void) => clock.after(roundTripMs * (0.4 + 0.2 * random()), then);
      oneWay(() => admit(() => oneWay(answered)) || oneWay(refused));
    };
    limiter.enqueue(demand, send, { urgent: delayMs !== undefined, delayMs });
  };
  for (let worker = 0; worker < workers; worker++) {
    const limiter = new Limiter({ clock });
    clock.after(worker * staggerMs, () => {
      for (let index = worker; index < calls; index += workers) call(limiter, worker, new Retries(0));
    });
  }
  clock.run();

  const durations = finishedAt.map((at, worker) => at - worker * staggerMs);
  return {
    slowdown: Math.max(...finishedAt) / idealMs(provider, latencies),
    refusedShare: counts.refused / counts.requests,
    lost: counts.lost,
    /** The slowest worker's time over the fastest's, for equal work. */
    unfairness: Math.max(...durations) / Math.min(...durations),
  };
}

/** What a first run of as many calls leaves for the next to remember. */
export function pacesAfter(provider: Provider, calls: number, seed = 0): Map<string, number> {
  const paces = new Map<string, number>();
  simulate(provider, calls, { seed: seed + 1000, paces });
  return paces;
}
