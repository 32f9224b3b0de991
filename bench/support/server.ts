// A provider on loopback, in a process of its own.
import { fork } from "node:child_process";
import { once } from "node:events";
import { fileURLToPath } from "node:url";
import { seededRandom } from "../../src/stats/random.ts";
import { startProviderServer } from "../../test/support/provider-server.ts";

export interface Provider {
  meanMs: number;
  /** For each model. Past it, a call is refused with `Retry-After: 1`. */
  maxInFlight: number;
}

/**
 * What a model's calls take, in the order that it accepts them, which is the same for every contender. It is the mean
 * ± 20%: at a constant 250 ms, a retry after 1 s meets the same full model every time, which starves clients that obey it.
 */
function latenciesOf(model: string, meanMs: number, samples: number): number[] {
  const random = seededRandom(model);
  return Array.from({ length: samples }, () => meanMs * (0.8 + 0.4 * random()));
}

/** The time of a client that knows the limit, takes no time itself and never leaves a slot idle. */
export function idealMs({ meanMs, maxInFlight }: Provider, samples: number): number {
  function endsOf(model: string, readyAt: number[]): number[] {
    const freeAt = Array<number>(maxInFlight).fill(0);
    const ends = latenciesOf(model, meanMs, samples).map((latency, call) => {
      const earliest = Math.min(...freeAt);
      const end = Math.max(earliest, readyAt[call] ?? 0) + latency;
      freeAt[freeAt.indexOf(earliest)] = end;
      return end;
    });
    return ends.sort((a, b) => a - b);
  }
  return Math.max(...endsOf("judge", endsOf("subject", [])));
}

/** Starts a provider for runs of this many samples, and stops it after `use`. */
export async function withServer<T>(provider: Provider, samples: number, use: (url: string) => T): Promise<T> {
  const server = fork(fileURLToPath(import.meta.url), ["--serve", JSON.stringify([provider, samples])]);
  try {
    const [url] = await once(server, "message");
    return use(url);
  } finally {
    server.kill();
  }
}

async function serve({ meanMs, maxInFlight }: Provider, samples: number): Promise<void> {
  const model = (name: string, reply: string) => {
    const latencies = latenciesOf(name, meanMs, samples);
    let calls = 0;
    return { reply, latencyMs: () => latencies[calls++ % samples] as number };
  };
  const models = { subject: model("subject", "An answer."), judge: model("judge", '{"score":1}') };
  const server = await startProviderServer({ maxInFlight, retryAfter: 1, models });
  // Nothing reads them, and a growing heap would slow the server.
  setInterval(() => server.requests.splice(0), 1000);
  process.on("disconnect", () => process.exit());
  process.send?.(server.url);
}

if (process.argv[2] === "--serve") await serve(...(JSON.parse(process.argv[3] as string) as [Provider, number]));
