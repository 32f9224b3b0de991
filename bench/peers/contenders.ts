import { execFileSync } from "node:child_process";
import { readdirSync, readFileSync, statSync } from "node:fs";
import { createRequire } from "node:module";
import { join } from "node:path";
import { peersRoot, python } from "./install.ts";

export type WorkName = "trivial" | "model";

/** What a person can set by hand. Any tuning also turns off the contender's cache and its table of every row. */
export interface Tuning {
  concurrency: number;
  /** The client library's. Its default is 2. */
  retries?: number;
}

export interface Contender {
  name: string;
  /** The folder here that has its packages. */
  folder: string;
  /** Where its results are once it has exited. */
  store: string | undefined;
  /** A name in the project, and the file here that is copied to it. */
  files(tuning?: Tuning): Record<string, string>;
  /** Default: Node. */
  program?: string;
  args(tuning?: Tuning): string[];
  /** How many samples of the latest run have full marks from every scorer, by its own store or output. */
  scored(project: string, scorers: number, output: string): number;
}

const read = (...path: string[]) => readFileSync(join(...path), "utf8");

function countInDatabase(path: string, query: string): number {
  // Not imported, so that this file still loads on Node 20.
  const { DatabaseSync } = createRequire(import.meta.url)("node:sqlite");
  const database = new DatabaseSync(path, { readOnly: true });
  const { count } = database.prepare(`SELECT count(*) AS count FROM (${query})`).get();
  database.close();
  return count;
}

function countInLog(path: string, scorers: number): number {
  const marks = (line: string) => Object.values(JSON.parse(line).measurements ?? {}).filter((value) => value === 1);
  const lines = read(path).trim().split("\n");
  return lines.filter((line) => marks(line).length === scorers).length;
}

export const loop: Contender = {
  name: "hand-written loop",
  folder: "loop",
  store: "JSON Lines",
  files: () => ({ "main.ts": "loop/main.ts" }),
  args: () => ["main.ts"],
  scored: (project, scorers) => countInLog(join(project, "results.jsonl"), scorers),
};

export const plumbline: Contender = {
  name: "plumbline",
  folder: "plumbline",
  store: "JSON Lines",
  files: () => ({ "bench.eval.ts": "plumbline/main.ts" }),
  args: () => ["node_modules/plumbline/dist/cli.js", "run"],
  scored(project, scorers) {
    const runs = join(project, ".plumbline/runs");
    const logs = readdirSync(runs).filter((name) => name.endsWith(".jsonl"));
    const changedAt = (name: string) => statSync(join(runs, name)).mtimeMs;
    return countInLog(join(runs, logs.sort((a, b) => changedAt(b) - changedAt(a))[0] as string), scorers);
  },
};

export const evalite: Contender = {
  name: "Evalite",
  folder: "evalite",
  store: "SQLite",
  files: (tuning) => ({
    "bench.eval.ts": "evalite/main.ts",
    ...(tuning && { "evalite.config.ts": "evalite/config.ts" }),
  }),
  args: () => ["node_modules/evalite/dist/bin.js", "run"],
  scored: (project, scorers) =>
    countInDatabase(
      join(project, "node_modules/.evalite/cache.sqlite"),
      `SELECT 1 FROM results JOIN scores ON result_id = results.id WHERE eval_id = (SELECT max(id) FROM evals)
       GROUP BY results.id HAVING sum(score) = ${scorers}`,
    ),
};

export const evaliteBeta: Contender = {
  ...evalite,
  name: "Evalite beta",
  folder: "evalite-beta",
  store: undefined,
  scored(_project, _scorers, output) {
    const [, failed = 0] = /Score +(?:100%|✖ \((\d+) failed\))/.exec(output) ?? [undefined, Number.NaN];
    return Number(/Evals +(\d+)/.exec(output)?.[1]) - Number(failed);
  },
};

export const vitestEvals: Contender = {
  name: "vitest-evals",
  folder: "vitest-evals",
  store: "JSON, at the end",
  files: () => ({ "bench.test.ts": "vitest-evals/main.ts" }),
  args: (tuning) => [
    "node_modules/vitest/vitest.mjs",
    "run",
    "--reporter=json",
    "--outputFile.json=results.json",
    ...(tuning
      ? [`--maxConcurrency=${tuning.concurrency}`, "--testTimeout=600000", "--pool=threads", "--no-isolate"]
      : ["--reporter=vitest-evals/reporter"]),
  ],
  scored(project, scorers) {
    const tests: { meta: { eval?: { scores: { score: number }[] } } }[] = JSON.parse(read(project, "results.json"))
      .testResults[0].assertionResults;
    return tests.filter(({ meta }) => meta.eval?.scores.filter(({ score }) => score === 1).length === scorers).length;
  },
};

export const braintrustCli: Contender = {
  name: "Braintrust CLI",
  folder: "braintrust",
  store: undefined,
  files: () => ({ "bench.eval.ts": "braintrust/main.ts" }),
  args: (tuning) => [
    "node_modules/braintrust/dist/cli.js",
    "eval",
    "--no-send-logs",
    ...(tuning ? ["--no-progress-bars"] : []),
    "bench.eval.ts",
  ],
  scored: (project, scorers, output) =>
    output.match(/100\.00%/g)?.length === scorers
      ? Math.min(...Object.values<number>(JSON.parse(read(project, "totals.json"))))
      : 0,
};

export const braintrustScript: Contender = {
  ...braintrustCli,
  name: "Braintrust script",
  args: () => ["bench.eval.ts"],
};

export const promptfoo: Contender = {
  name: "promptfoo",
  folder: "promptfoo",
  store: "SQLite",
  files: () => ({ "promptfooconfig.ts": "promptfoo/main.ts" }),
  args: (tuning) => [
    "node_modules/promptfoo/dist/src/entrypoint.js",
    "eval",
    ...(tuning ? [`--max-concurrency=${tuning.concurrency}`, "--no-cache", "--no-table", "--no-progress-bar"] : []),
  ],
  scored: (project, scorers) =>
    countInDatabase(
      join(project, "../.promptfoo/promptfoo.db"),
      `SELECT 1 FROM eval_results WHERE eval_id = (SELECT id FROM evals ORDER BY created_at DESC LIMIT 1)
       AND (SELECT sum(value) FROM json_each(named_scores)) = ${scorers}`,
    ),
};

export const inspect: Contender = {
  name: "Inspect",
  folder: "inspect",
  store: "a zip of JSON",
  files: () => ({ "main.py": "inspect/main.py", "launch.py": "inspect/launch.py" }),
  program: python,
  args: (tuning) => [
    "launch.py",
    "eval",
    "main.py",
    // Its limit on connections is for each model, so twice as many samples keep both busy.
    ...(tuning ? [`--max-connections=${tuning.concurrency}`, `--max-samples=${2 * tuning.concurrency}`] : []),
    ...(tuning ? ["--display=none", "--no-log-realtime", "--log-buffer=1000"] : []),
  ],
  scored: (project, scorers) =>
    Number(execFileSync(python, [join(peersRoot, "inspect/count.py"), join(project, "logs"), String(scorers)])),
};

export const peers = [evalite, evaliteBeta, vitestEvals, braintrustCli, braintrustScript, promptfoo, inspect];
