// Time and memory at a million samples, and with very large outputs.
import { appendFileSync, readdirSync, statSync, truncateSync } from "node:fs";
import { join } from "node:path";
import { cliPath, peakMemory, report, scratchProject } from "./support/measure.ts";

const evaluation = `import { defineEvaluation, loadSamples } from "plumbline";
export default defineEvaluation({ name: "large", dataset: loadSamples("samples.jsonl"), sliceBy: ["kind"], subject: (input) => input.toUpperCase() })
  .evaluators({ exact: ({ output, expected }) => output === expected, short: ({ output }) => output.length < 14, length: ({ output }) => output.length });`;

interface Cost {
  ms: number;
  mb: number;
}

function measure(root: string, ...args: string[]): Cost {
  const start = performance.now();
  const mb = peakMemory(root, args);
  return { ms: performance.now() - start, mb };
}

function commandsAt(samples: number): Record<string, Cost> {
  const root = scratchProject({ "large.eval.ts": evaluation });
  const row = (n: number): string =>
    `${JSON.stringify({ input: `question ${n}`, expected: `QUESTION ${n % 7 ? n : 0}`, kind: `k${n % 5}` })}\n`;
  for (let from = 0; from < samples; from += 10_000)
    appendFileSync(join(root, "samples.jsonl"), Array.from({ length: 10_000 }, (_, n) => row(from + n)).join(""));
  const logs = (): string[] =>
    readdirSync(join(root, ".plumbline/runs")).map((name) => join(root, ".plumbline/runs", name));
  const run = measure(root, cliPath, "run");
  const [log = ""] = logs();
  truncateSync(log, statSync(log).size >> 1);
  const resume = measure(root, cliPath, "run", "--resume");
  measure(root, cliPath, "run");
  return {
    run,
    "resume from half way": resume,
    compare: measure(root, cliPath, "compare", ...logs()),
    report: measure(root, cliPath, "report", log),
    "report as CSV": measure(root, cliPath, "report", log, "--format", "csv", "--out", "report.csv"),
    "report as HTML": measure(root, cliPath, "report", log, "--format", "html", "--out", "report.html"),
    baseline: measure(root, cliPath, "baseline"),
    "run with that baseline": measure(root, cliPath, "run"),
  };
}

const small = commandsAt(100_000);
for (const [command, { ms, mb }] of Object.entries(commandsAt(1_000_000))) {
  report(`${command}, 1,000,000 samples from a file`, ms / 1000, " s");
  report("  against 100,000", ms / (small[command] as Cost).ms, "x", { atMost: 11 });
  report("  peak memory", mb, " MB", { atMost: 1000 });
}
report("compare against run, 100,000 samples", (small.compare as Cost).ms / (small.run as Cost).ms, "x", { atMost: 1 });

const large = scratchProject({
  "large.eval.ts": `import { setTimeout as sleep } from "node:timers/promises";
import { defineEvaluation } from "plumbline";
export default defineEvaluation({
  name: "large outputs",
  dataset: Array.from({ length: 1000 }, (_, input) => ({ input })),
  subject: async (n) => (await sleep(5)) ?? Buffer.alloc(2 ** 20, n + " ").toString(),
}).evaluators({ slow: async ({ output }) => (await sleep(100)) ?? output.length > 0 });`,
});
report(
  "1,000 outputs of 1 MB and a slow evaluator, in a 200 MB heap",
  measure(large, "--max-old-space-size=200", cliPath, "run").ms / 1000,
  " s",
);
