// `explain` and `show` at 100,000 trials, beside two ways to read the log: the library's `run.trials()`, and a script
// that only parses each line.
import { spawnSync } from "node:child_process";
import { readdirSync } from "node:fs";
import { join } from "node:path";
import { cliPath, race, report, runNode, scratchProject } from "./support/measure.ts";

const TRIALS = 100_000;

/** One trial in `every` fails, for one of four causes. */
const evaluation = (every: number): string => `import { defineEvaluation, fail } from "plumbline";
const reasons = [
  (n) => "is " + n + " characters long",
  (n) => 'lacks the key "k' + n + '"',
  (n, output) => "answered " + output,
  () => "gives no date",
];
export default defineEvaluation({
  name: "large",
  dataset: Array.from({ length: ${TRIALS} }, (_, n) => ({
    id: n,
    input: { n, question: "When does the refund for order " + n + " arrive?" },
    expected: "In " + (n % 9) + " days.",
    metadata: { shop: "s" + (n % 50) },
  })),
  subject: ({ n }) => "Order " + n + " is refunded within " + (n % 7) + " working days of its return.",
}).evaluators({
  correct: ({ input: { n }, output }) => n % ${every} > 0 || fail(reasons[(n / ${every}) % 4](n, output)),
  length: ({ output }) => output.length,
});`;

const READ_LOG = `import { createReadStream } from "node:fs";
import { createInterface } from "node:readline";
for await (const line of createInterface({ input: createReadStream(process.argv[2]) })) JSON.parse(line);`;

const READ_TRIALS = `import { loadRun } from "plumbline";
for (const trial of (await loadRun("latest")).trials());`;

const COMMANDS = [
  "explain latest",
  "show latest 77777",
  "show latest --failed --where shop=s0",
  "show latest --failed",
  `show latest --failed --limit ${TRIALS}`,
  "show latest --failed --json",
];

for (const every of [5, 1]) {
  const root = scratchProject({ "large.eval.ts": evaluation(every), "parse.js": READ_LOG, "trials.js": READ_TRIALS });
  runNode(root, [cliPath, "run"]);
  const log = join(".plumbline/runs", readdirSync(join(root, ".plumbline/runs"))[0] ?? "");
  const start = (args: readonly string[]) => (): void => {
    const { status } = spawnSync(process.execPath, args, { cwd: root, stdio: "ignore" });
    if (status !== 0) throw new Error(`${args.join(" ")} exited ${status}`);
  };
  const commands = COMMANDS.map((command) => [command, start([cliPath, ...command.split(" ")])] as const);
  const readers = { "run.trials()": start(["trials.js"]), "parsing each line": start(["parse.js", log]) };
  const times = await race<string>({ ...readers, ...Object.fromEntries(commands) }, 3);
  for (const reader of Object.keys(readers)) {
    const reading = times[reader] ?? Number.NaN;
    report(`${100 / every}% of ${TRIALS.toLocaleString("en")} trials fail: ${reader}`, reading, " ms");
    for (const command of COMMANDS)
      report(`  ${command}`, (times[command] ?? Number.NaN) / reading, "x", { atMost: 2 });
  }
}
