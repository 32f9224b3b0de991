// How a run scales over workers, and what each trial costs the coordinator and Redis. Needs redis-server.
// Four workers can show 3.5x on CPU work only with four cores. With fewer, trials that block the thread stand in for it:
// they show that the queue spreads the work and adds little time, but not what competing for memory or a core costs.
import { type ChildProcess, execFile, spawn } from "node:child_process";
import { once } from "node:events";
import { readFileSync } from "node:fs";
import { availableParallelism } from "node:os";
import { join } from "node:path";
import { promisify } from "node:util";
import { startProviderServer } from "../test/support/provider-server.ts";
import { startRedis } from "../test/support/redis.ts";
import { cliPath, report, scratchProject } from "./support/measure.ts";

const evaluation = (name: string, samples: number, subject: string): string => `
import { pbkdf2Sync } from "node:crypto";
import { defineEvaluation } from "plumbline";
export default defineEvaluation({
  name: "${name}",
  dataset: () => Array.from({ length: ${samples} }, (_, n) => ({ input: "question " + n })),
  subject: ${subject},
}).evaluators({ answered: ({ output }) => output.length > 0 });`;

const TRIALS = { model: 1280, blocking: 160, cpu: 160, instant: 5000, large: 500, limited: 1000 };
const LIMIT = { latencyMs: 200, maxInFlight: 24 };
const provider = await startProviderServer({ models: { limited: LIMIT, slow: { latencyMs: 500 } } });

const callModel = (model: string): string => `async (input) => {
  const body = JSON.stringify({ model: "${model}", messages: [{ role: "user", content: input }] });
  const response = await fetch("${provider.url}/chat/completions", { method: "POST", body });
  const text = await response.text();
  if (!response.ok) throw Object.assign(new Error(text), { status: response.status });
  return text;
}`;

const root = scratchProject(
  {
    "model.eval.js": evaluation("model", TRIALS.model, callModel("slow")),
    // It holds the thread as CPU work does, so it shows how workers scale when each has a core of its own.
    "blocking.eval.js": evaluation(
      "blocking",
      TRIALS.blocking,
      "() => Atomics.wait(new Int32Array(new SharedArrayBuffer(4)), 0, 0, 250)",
    ),
    "cpu.eval.js": evaluation(
      "cpu",
      TRIALS.cpu,
      '(input) => pbkdf2Sync(input, "salt", 400_000, 8, "sha512").toString("hex")',
    ),
    "instant.eval.js": evaluation("instant", TRIALS.instant, '(input) => input.padEnd(4000, "x")'),
    "large.eval.js": evaluation("large", TRIALS.large, '(input) => input.padEnd(200_000, "x")'),
    "limited.eval.js": evaluation("limited", TRIALS.limited, callModel("limited")),
    "usage.cjs": `if (require("worker_threads").isMainThread) process.on("exit", () =>
    require("fs").writeFileSync("usage.json", JSON.stringify(process.resourceUsage())));`,
  },
  ["bullmq", "ioredis"],
);

const redis = await startRedis();
const workers: ChildProcess[] = [];

async function addWorker(): Promise<void> {
  const worker = spawn(process.execPath, [cliPath, "worker", "--queue", redis.url], { cwd: root });
  workers.push(worker);
  await once(worker.stderr, "data");
}

async function redisCpuMs(): Promise<number> {
  const seconds = (await redis.call("info", "cpu")).match(/(?<=^used_cpu_(sys|user):)[\d.]+/gm) as string[];
  return seconds.reduce((sum, part) => sum + Number(part) * 1000, 0);
}

interface Cost {
  wallMs: number;
  coordinatorMs: number;
  redisMs: number;
  peakMb: number;
}

/** Of the whole command, start-up and summary included. */
async function costOf(name: keyof typeof TRIALS, ...flags: string[]): Promise<Cost> {
  const redisBefore = await redisCpuMs();
  const start = performance.now();
  const args = ["--require", "./usage.cjs", cliPath, "run", `${name}.eval.js`, ...flags];
  await promisify(execFile)(process.execPath, args, { cwd: root });
  const wallMs = performance.now() - start;
  const { userCPUTime, systemCPUTime, maxRSS } = JSON.parse(readFileSync(join(root, "usage.json"), "utf8"));
  const coordinatorMs = (userCPUTime + systemCPUTime) / 1000;
  return { wallMs, coordinatorMs, redisMs: (await redisCpuMs()) - redisBefore, peakMb: maxRSS / 1024 };
}

const onQueue = (name: keyof typeof TRIALS, ...flags: string[]): Promise<Cost> =>
  costOf(name, "--queue", redis.url, ...flags);

function reportPerTrial(cost: Cost, startUp: Cost, trials: number): void {
  const microseconds = (part: "coordinatorMs" | "redisMs"): number => ((cost[part] - startUp[part]) * 1000) / trials;
  report("  coordinator CPU a trial", microseconds("coordinatorMs"), " µs");
  report("  Redis CPU a trial", microseconds("redisMs"), " µs");
  report("  coordinator peak memory", cost.peakMb, " MB");
}

const SCALING = [
  ["model", "1,280 calls of 500 ms to a model, 16 at once on each worker", "--concurrency", "16"],
  ["blocking", "160 trials that block the thread for 250 ms"],
  ["cpu", `160 trials of CPU work, on ${availableParallelism()} cores`],
] as const;

try {
  await addWorker();
  const withOne: Cost[] = [];
  for (const [name, , ...flags] of SCALING) withOne.push(await onQueue(name, ...flags));
  await addWorker();
  const cpuWithTwo = await onQueue("cpu");
  await Promise.all([addWorker(), addWorker()]);
  for (const [at, [name, what, ...flags]] of SCALING.entries()) {
    const [one, four] = [withOne[at] as Cost, await onQueue(name, ...flags)];
    report(`${what}: one worker`, one.wallMs / 1000, " s");
    report("  four workers", four.wallMs / 1000, " s");
    if (name === "cpu") report("  two against one", one.wallMs / cpuWithTwo.wallMs, "x");
    if (name === "cpu" && availableParallelism() < 4)
      report("  four against one (NOT TESTED against 3.5x, which needs four cores)", one.wallMs / four.wallMs, "x");
    else report("  four against one", one.wallMs / four.wallMs, "x", { atLeast: 3.5 });
    // Waiting needs no second machine, so this gain comes from the limit on each worker.
    if (name === "model")
      report("  one process, 64 at once", (await costOf(name, "--concurrency", "64")).wallMs / 1000, " s");
  }
  const startUp = await onQueue("instant", "--limit", "1");
  report("One trial on a queue, the whole command", startUp.wallMs, " ms");
  const limited = await onQueue("limited");
  const { requests, refused } = provider.stats("limited");
  const idealMs = (TRIALS.limited * LIMIT.latencyMs) / LIMIT.maxInFlight;
  report(
    "Four workers on a provider that takes 24 calls at once: capacity used",
    (100 * idealMs) / limited.wallMs,
    "%",
  );
  report("  requests refused", (100 * refused) / requests, "%");
  for (const [name, what] of [
    ["instant", "5,000 instant trials with 4 kB outputs"],
    ["large", "500 instant trials with 200 kB outputs"],
  ] as const) {
    const cost = await onQueue(name);
    report(`${what}, four workers`, TRIALS[name] / cost.wallMs, " k/s");
    reportPerTrial(cost, startUp, TRIALS[name]);
  }
} finally {
  for (const worker of workers) worker.kill("SIGKILL");
  await Promise.all([redis.close(), provider.close()]);
}
