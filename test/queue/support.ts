import { existsSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { Queue } from "bullmq";
import { Cluster, Redis } from "ioredis";
import { describe, expect, onTestFinished, vi } from "vitest";
import { evalFile } from "../support/eval-file.ts";
import { project, scratchFolder } from "../support/project.ts";
import { hasRedis, startRedis, startRedisCluster } from "../support/redis.ts";

export function describeWithRedis(name, suite) {
  if (process.env.CI || hasRedis()) return describe(name, suite);
  console.warn(`Skipped "${name}": redis-server is not on the PATH.`);
  return describe.skip(`${name} [needs redis-server]`, suite);
}

export const until = (holds) => vi.waitUntil(holds, { timeout: 100_000, interval: 50 });

/** Lets an eval file note what it does with `note(text)`, and wait for the test with `await gate(name)`. */
export const NOTES = `import * as files from "node:fs";
const note = (text) => files.appendFileSync(process.env.NOTES + "/notes", text + "\\n");
const gate = async (name) => {
  while (!files.existsSync(process.env.NOTES + "/" + name)) await new Promise((done) => setTimeout(done, 20));
};`;

const linesOf = (path) => (existsSync(path) ? readFileSync(path, "utf8").split("\n").slice(0, -1) : []);
export const trialsIn = (path) =>
  linesOf(path)
    .map((line) => JSON.parse(line))
    .filter(({ type }) => type === "trial");

/** A Redis, a coordinator's project, and workers that each have their own copy of it. */
export async function machines(files, { packages = [] as string[], password = "", isCluster = false } = {}) {
  const redis = await (isCluster ? startRedisCluster : startRedis)({ password });
  onTestFinished(redis.close);
  const shared = project({}, { root: scratchFolder() });
  const machine = (changed = {}) => project({ ...files, ...changed }, { packages: ["bullmq", "ioredis", ...packages] });
  const home = machine();

  const start = (app, args, env = {}) => {
    const started = app.start([...args, "--queue", redis.url], { env: { NOTES: shared.root, ...env } });
    onTestFinished(async () => {
      started.child.kill("SIGKILL");
      await started.done;
    });
    return { ...started, app, said: (pattern) => until(() => pattern.test(started.output.stderr)) };
  };
  const worker = async ({ changed = {}, env = {}, args = [] as string[] } = {}) => {
    const started = start(machine(changed), ["worker", ...args], env);
    await started.said(/is ready/);
    return started;
  };
  const coordinator = (...args) => {
    const started = start(home, ["run", "--json", ...args]);
    return { ...started, result: () => started.done.then((end) => ({ ...end, ...JSON.parse(end.stdout) })) };
  };

  /** The queue that a worker has joined, as a dashboard would open it. */
  const queueOf = async ({ said, output }) => {
    await said(/on the queue/);
    const connection = isCluster
      ? new Cluster([{ host: "127.0.0.1", port: redis.port }], { redisOptions: { password } })
      : new Redis(redis.url);
    const queue = new Queue(output.stderr.match(/(?<=on the queue )\{.*\}/g).at(-1), { connection });
    onTestFinished(() => queue.close().then(() => connection.disconnect()));
    return queue;
  };

  return {
    redis,
    queueOf,
    home,
    worker,
    workers: (count) => Promise.all(Array.from({ length: count }, () => worker())),
    coordinator,
    run: (...args) => coordinator(...args).result(),
    notes: (prefix = "") => linesOf(join(shared.root, "notes")).filter((note) => note.startsWith(prefix)),
    open: (gate) => shared.write({ [gate]: "" }),
  };
}

export const figures = ({ variant, status, samples, trials, errored, metrics, aggregates, slices, gates }) => ({
  variant,
  status,
  samples,
  trials,
  errored,
  metrics,
  aggregates,
  slices,
  gates,
});

/** Twelve trials, two at a time. From the fifth on, they wait for the gate "go". */
export const GATED = {
  "a.eval.ts": evalFile({
    samples: 12,
    before: NOTES,
    subject: 'async (n) => { note("call " + n); if (n >= 4) await gate("go"); return n; }',
    options: 'concurrency: 2, setup: ({ defer }) => defer(() => note("cleaned"))',
  }),
};

/** A run of `GATED` with four trials logged, and two held by its only worker. */
export async function stuckRun(options = {}) {
  const all = await machines(GATED, options);
  const first = await all.worker();
  const running = all.coordinator();
  await until(() => all.notes("call").length === 6 && trialsIn(all.home.logs()[0]).length === 4);
  return { ...all, first, running };
}

export function expectEachOnce({ code, runs, text }) {
  expect({ code, mean: runs[0].metrics.correct?.mean }, text).toEqual({ code: 0, mean: 1 });
  const indexes = trialsIn(runs[0].path).map(({ index }) => index);
  expect(indexes.sort((a, b) => a - b)).toEqual([...Array(12).keys()]);
}

export const repeatedIn = (notes) => notes.filter((note, at) => notes.indexOf(note) !== at).sort();
