// Calls that reusing verdicts and stopping early save. Name parts to run only those: judging, stopping, errors.
// Racing variants is in simulate-race.ts, and more cases of stopping early are in simulate-early-stopping.ts.
import { execFile, execFileSync } from "node:child_process";
import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { promisify } from "node:util";
import { defineEvaluation, run } from "../src/index.ts";
import { startProviderServer } from "../test/support/provider-server.ts";
import { cliPath, LIBRARY_AND_VITEST, median, report, runNode, scratchProject } from "./support/measure.ts";

const [SAMPLES, CHANGED] = [200, 20];

const judged = (
  url: string,
  variants: string,
  evaluators = "",
): string => `import { createOpenAI } from "@ai-sdk/openai";
import { defineEvaluation, judge } from "plumbline";
const model = createOpenAI({ baseURL: "${url}", apiKey: "test" }).chat("judge");
export default defineEvaluation({
  name: "judged",
  dataset: Array.from({ length: ${SAMPLES} }, (_, input) => ({ input })),
  variants: ${variants},
  subject: (n, { variant: changed }) => (n < changed ? "Another answer to " : "The answer to ") + n,
}).evaluators({ good: judge({ model, instructions: "A quiz.", scale: { pass: "Right.", fail: "Wrong." } }), ${evaluators} });`;

/** Counts the requests that reach the judge's server. */
async function judging(): Promise<void> {
  const server = await startProviderServer({ reply: '{"rationale":"Fine.","score":"pass"}' });
  const cwd = scratchProject(LIBRARY_AND_VITEST.files, ["@ai-sdk", "vitest"]);
  const edit = (variants: string, evaluators?: string): void =>
    writeFileSync(join(cwd, "a.eval.js"), judged(server.url, variants, evaluators));
  const git = (...args: string[]) =>
    execFileSync("git", ["-c", "user.name=b", "-c", "user.email=b@b", ...args], { cwd });
  async function callsOf(...args: readonly string[]): Promise<number> {
    await promisify(execFile)(process.execPath, args, { cwd });
    return server.requests.splice(0).length;
  }

  edit("{ main: 0 }");
  const whole = await callsOf(cliPath, "run");
  report(`judge calls for ${SAMPLES} outputs, with no baseline`, whole, "");
  await callsOf(cliPath, "baseline");
  git("init", "--quiet", "--initial-branch=main");
  git("add", "*.baseline.jsonl");
  git("commit", "--quiet", "--message=Keep a baseline");

  edit("{ main: 0 }", "short: ({ output }) => output.length < 80");
  report("  to add a code evaluator with rescore", await callsOf(cliPath, "rescore", "latest"), "", { atMost: 0 });
  report("  on a pull request that changes no output", await callsOf(cliPath, "run"), "", { atMost: 0 });

  edit(`{ main: ${CHANGED} }`);
  const interfaces = { CLI: [cliPath, "run", "--baseline", "main"], ...LIBRARY_AND_VITEST.args };
  for (const [name, args] of Object.entries(interfaces)) {
    const calls = await callsOf(...args);
    report(`  on a pull request that changes ${CHANGED}, ${name}: ${calls} calls, fewer by`, whole / calls, "x", {
      atLeast: 10,
    });
  }

  git("rm", "--quiet", "*.baseline.jsonl");
  edit(`{ main: 0, candidate: ${CHANGED} }`);
  report(`  for two variants that differ on ${CHANGED}`, await callsOf(cliPath, "run"), "", {
    atMost: SAMPLES + CHANGED,
  });
  await server.close();
}

/** Counts the subject's own calls, so that those in flight at the stop are included. */
function stopping(rounds = 21): void {
  for (const rate of [0.7, 0.9]) {
    const root = scratchProject({
      "gate.eval.ts": `import { setTimeout as sleep } from "node:timers/promises";
import { defineEvaluation } from "plumbline";
let calls = 0;
process.on("exit", () => console.log("calls=" + calls));
export default defineEvaluation({
  name: "gate",
  dataset: Array.from({ length: 1000 }, (_, input) => ({ input })),
  subject: async (n) => { calls++; await sleep(1 + Math.random() ** 3 * 30); return n < ${rate * 1000}; },
}).evaluators({ right: ({ output }) => output }).gates((m) => [m.right.mean.atLeast(0.8)]);`,
    });
    const spent = Array.from({ length: rounds }, (_, seed) =>
      Number(/calls=(\d+)/.exec(runNode(root, [cliPath, "run", "--stop-early", "--seed", `${seed}`], [0, 1]))?.[1]),
    );
    report(`fewer calls (median of ${rounds}), N = 1,000, gate 0.8, true rate ${rate}`, 1000 / median(spent), "x", {
      atLeast: 5,
    });
  }
}

/** The hardest case for the test: a dataset whose mean misses the gate by one sample. */
async function errors(rounds = 500): Promise<void> {
  const dir = scratchProject();
  const evaluation = defineEvaluation({
    name: "close",
    dataset: Array.from({ length: 200 }, (_, input) => ({ input })),
    subject: (n) => n < 159,
  })
    .evaluators({ right: ({ output }) => output })
    .gates((m) => [m.right.mean.atLeast(0.8)]);
  let wrong = 0;
  for (let seed = 0; seed < rounds; seed++)
    if ((await run(evaluation, { dir, stopEarly: true, seed: `${seed}` })).status === "passed") wrong++;
  report(`wrong verdicts in ${rounds} runs, N = 200, gate 0.8, true rate 0.795`, (100 * wrong) / rounds, "%", {
    atMost: 1,
  });
}

const wanted = process.argv.slice(2);
for (const [name, part] of Object.entries({ judging, stopping, errors }))
  if (wanted.length === 0 || wanted.includes(name)) await part();
