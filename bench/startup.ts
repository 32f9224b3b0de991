// How soon the CLI answers: a cold start, a project of many files, and a rerun under --watch.
import { spawn } from "node:child_process";
import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { peerColdStartMs } from "./peers/cold-start.ts";
import { cliPath, median, race, report, runNode, scratchProject } from "./support/measure.ts";

const MODULES = 300;
/** Long enough for the watcher's spare process to start, as it is between a person's saves. */
const REST_MS = 600;

const evalFile = (imported: string): string => `import { defineEvaluation } from "plumbline";
import { double } from "${imported}";
export default defineEvaluation({ name: "startup", dataset: [{ input: 1, expected: 2 }], subject: (n: number) => double(n) })
  .evaluators({ correct: ({ output, expected }) => output === expected })
  .gates((m) => [m.correct.mean.atLeast(1)]);`;
const APP = "export const double = (n: number): number => n * 2;";

const modules = Array.from({ length: MODULES }, (_, n) => [
  `src/m${n}.ts`,
  `export enum E${n} { a }\nexport const f${n} = (x: number) => x + ${n};`,
]);
const small = scratchProject({ "empty.js": "", "app.ts": APP, "a.eval.ts": evalFile("./app.js") });
const large = scratchProject({
  ...Object.fromEntries(modules),
  "app.ts": `${modules.map(([path]) => `export * from "./${path}";`).join("\n")}\n${APP}`,
  "a.eval.ts": evalFile("./app.js"),
});

const times = await race(
  {
    bare: () => runNode(small, ["empty.js"]),
    named: () => runNode(small, [cliPath, "run", "a.eval.ts"]),
    found: () => runNode(small, [cliPath, "run"]),
    large: () => runNode(large, [cliPath, "run"]),
  },
  11,
);
report("bare Node", times.bare, " ms");
report("one-sample TypeScript eval, against bare Node", times.named / times.bare, "x", { atMost: 4.5 });
report("the same, found by search", times.found / times.bare, "x", { atMost: 4.5 });
report(`the same, importing ${MODULES} TypeScript files`, times.large / times.bare, "x");

const rerun = await timeReruns(small, 7);
report("--watch: from a save to the report", rerun, " ms");
report("the same, against a cold start", rerun / times.found, "x");
report("the same, against a peer's cold start", rerun / (await peerColdStartMs()), "x", { atMost: 0.5 });

async function timeReruns(root: string, rounds: number): Promise<number> {
  const child = spawn(process.execPath, [cliPath, "run", "--watch"], { cwd: root });
  const reported = (): Promise<unknown> => new Promise((resolve) => child.stdout.once("data", resolve));
  const delays: number[] = [];
  await reported();
  for (let round = 0; round < rounds; round++) {
    await sleep(REST_MS);
    const start = performance.now();
    writeFileSync(join(root, "app.ts"), `${APP} // ${round}`);
    await reported();
    delays.push(performance.now() - start);
  }
  child.kill();
  return median(delays);
}
