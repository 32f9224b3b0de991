// What plumbline adds to trivial work, beside a hand-written loop that writes the same JSON Lines.
import { rmSync } from "node:fs";
import { join } from "node:path";
import { cliPath, peakMemory, race, report, runNode, scratchProject } from "./support/measure.ts";

const SAMPLES = 100_000;

const work = (kind: string): string => `
const dataset = Array.from({ length: ${SAMPLES} }, (_, n) => ({ input: "question " + n, expected: "QUESTION " + n }));
const subject = ${kind}(input) => input.toUpperCase();
const evaluators = {
  exact: ({ output, expected }) => output === expected,
  short: ({ output }) => output.length < 14,
  length: ({ output }) => output.length,
};`;

const loop = `
import { hash } from "node:crypto";
import { openSync, writeSync } from "node:fs";
const log = openSync("loop.jsonl", "w");
const short = (value) => hash("sha256", JSON.stringify(value)).slice(0, 16);
const sums = {};
for (const [index, { input, expected }] of dataset.entries()) {
  const start = performance.now();
  const output = await subject(input);
  const durationMs = Math.round((performance.now() - start) * 1000) / 1000;
  const measurements = {};
  for (const name in evaluators) sums[name] = (sums[name] ?? 0) + Number((measurements[name] = evaluators[name]({ output, expected })));
  const trial = { type: "trial", id: short(input), index, repeat: 0, expectedHash: short(expected), input, expected, output, durationMs, measurements };
  writeSync(log, JSON.stringify(trial) + "\\n");
}
console.log(sums);`;

const evaluation = `
import { defineEvaluation } from "plumbline";
export default defineEvaluation({ name: "trivial", dataset, subject }).evaluators(evaluators);`;

for (const [name, kind] of [
  ["synchronous", ""],
  ["async", "async "],
] as const) {
  const root = scratchProject({
    "loop.js": work(kind) + loop,
    "trivial.eval.js": work(kind) + evaluation,
    "library.js": 'import { run } from "plumbline"; import evaluation from "./trivial.eval.js"; await run(evaluation);',
  });
  // The loop overwrites its last log, so plumbline starts without its own too.
  const afresh = (...args: string[]): void => {
    rmSync(join(root, ".plumbline"), { recursive: true, force: true });
    runNode(root, args);
  };
  const times = await race(
    { loop: () => runNode(root, ["loop.js"]), cli: () => afresh(cliPath, "run"), library: () => afresh("library.js") },
    5,
  );
  report(`100,000 samples, ${name} subject: hand-written loop`, times.loop, " ms");
  report("  CLI against the loop", times.cli / times.loop, "x", { atMost: 5 });
  report("  library against the loop", times.library / times.loop, "x", { atMost: 5 });
  report("  CLI peak memory", peakMemory(root, [cliPath, "run"]), " MB", { atMost: 300 });
}
