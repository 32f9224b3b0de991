// Kills runs at random moments, resumes included, and checks that nothing is lost or done twice. Then it does the same
// to the workers, the coordinator and the Redis of a run on a queue, which needs redis-server.
import { type ChildProcess, spawn } from "node:child_process";
import { once } from "node:events";
import { existsSync, readdirSync, readFileSync, rmSync } from "node:fs";
import { join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { isDeepStrictEqual } from "node:util";
import { startRedis } from "../test/support/redis.ts";
import { cliPath, report, runNode, scratchProject } from "./support/measure.ts";

const KILLS = 200;
const QUEUE_KILLS = 45;
const MAX_CALLS_BETWEEN_QUEUE_KILLS = 300;

const root = scratchProject(
  {
    "kills.eval.ts": `import { appendFileSync } from "node:fs";
import { setTimeout as sleep } from "node:timers/promises";
import { defineEvaluation } from "plumbline";
export default defineEvaluation({
  name: "kills",
  dataset: Array.from({ length: 1500 }, (_, n) => ({ id: n, input: n })),
  concurrency: 16,
  subject: async (n) => {
    appendFileSync("calls", n + "\\n");
    return sleep(n % 9, n % 100 ? (n * 7919) % 101 : "x".repeat(70_000 + n));
  },
}).evaluators({ even: async ({ input, output }) => sleep(input % 3, output % 2 === 0), size: ({ output }) => String(output).length });`,
  },
  ["bullmq", "ioredis"],
);
const runs = join(root, ".plumbline/runs");
const wholeLines = (path: string): string[] =>
  existsSync(path) ? readFileSync(path, "utf8").split("\n").slice(0, -1) : [];
const records = (): { type: string; id: string; metrics?: unknown }[] =>
  (existsSync(runs) ? readdirSync(runs) : [])
    .filter((name) => name.endsWith(".jsonl"))
    .flatMap((name) => wholeLines(join(runs, name)).map((line) => JSON.parse(line)));

const start = performance.now();
const uninterrupted: unknown = JSON.parse(runNode(root, [cliPath, "run", "--json"])).runs[0].metrics;
const longestMs = (performance.now() - start) * 0.7;

let [kills, finished, wrong, repeated] = [0, 0, 0, 0];
while (kills < KILLS) {
  rmSync(runs, { recursive: true });
  while (records().at(-1)?.type !== "summary") {
    const logged = new Set(records().flatMap(({ type, id }) => (type === "header" ? [] : id)));
    rmSync(join(root, "calls"), { force: true });
    const child = spawn(process.execPath, [cliPath, "run", "--resume"], { cwd: root, stdio: "ignore" });
    const timer = setTimeout(() => child.kill("SIGKILL"), Math.random() * longestMs);
    const [code, signal] = await once(child, "exit");
    clearTimeout(timer);
    if (code) throw new Error(`a resume exited with ${code}`);
    if (signal) kills++;
    repeated += wholeLines(join(root, "calls")).filter((id) => logged.has(id)).length;
  }
  finished++;
  if (!isDeepStrictEqual(records().at(-1)?.metrics, uninterrupted)) wrong++;
}
report(`${kills} kills over ${finished} runs: runs whose figures differ from an uninterrupted one's`, wrong, "", {
  atMost: 0,
});
report("  logged trials that ran again", repeated, "", { atMost: 0 });

const redis = await startRedis();
const onQueue = (...args: string[]): ChildProcess =>
  spawn(process.execPath, [cliPath, ...args, "--queue", redis.url], { cwd: root, stdio: "ignore" });
const workers = [onQueue("worker"), onQueue("worker")];
let coordinator: ChildProcess | undefined;
const KILLERS = [
  async function killWorker(): Promise<void> {
    workers.shift()?.kill("SIGKILL");
    workers.push(onQueue("worker"));
  },
  async function killCoordinator(): Promise<void> {
    if (coordinator?.kill("SIGKILL")) await once(coordinator, "exit");
  },
  /** It comes back with nothing, or with a snapshot that may be of an earlier run. */
  async function killRedis(): Promise<void> {
    if (Math.random() < 0.5) await redis.call("save").then(() => sleep(200));
    await redis.kill();
    await redis.start();
  },
];

/** Counted in calls, so that kills meet trials on a slow machine too. One in four follows the last kill at once. */
async function isRunningAtNextKill(child: ChildProcess): Promise<boolean> {
  const calls = (): number => wholeLines(join(root, "calls")).length;
  const isRunning = (): boolean => child.exitCode === null && child.signalCode === null;
  const next = calls() + (Math.random() < 0.25 ? 0 : Math.random() * MAX_CALLS_BETWEEN_QUEUE_KILLS);
  while (isRunning() && calls() < next) await sleep(20);
  return isRunning();
}

[kills, finished, wrong, repeated] = [0, 0, 0, 0];
try {
  for (; kills < QUEUE_KILLS; finished++) {
    rmSync(runs, { recursive: true });
    while (records().at(-1)?.type !== "summary") {
      coordinator = onQueue("run", "--resume");
      const exited = once(coordinator, "exit");
      while (kills < QUEUE_KILLS && (await isRunningAtNextKill(coordinator)))
        await KILLERS[kills++ % KILLERS.length]?.();
      const [code] = await exited;
      if (code) throw new Error(`a coordinator exited with ${code}`);
    }
    const trials = records().filter(({ type }) => type === "trial");
    repeated += trials.length - new Set(trials.map(({ id }) => id)).size;
    if (!isDeepStrictEqual(records().at(-1)?.metrics, uninterrupted)) wrong++;
  }
} finally {
  for (const child of [...workers, coordinator]) child?.kill("SIGKILL");
  await redis.close();
}
const killed = `${kills} kills of a worker, the coordinator or Redis over ${finished} runs`;
report(`${killed}: runs whose figures differ from one process's`, wrong, "", { atMost: 0 });
report("  trials logged twice", repeated, "", { atMost: 0 });
