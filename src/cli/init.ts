import { appendFileSync, existsSync, mkdirSync, readFileSync, writeFileSync } from "node:fs";
import { dirname, resolve } from "node:path";
import type { Command } from "commander";
import { isEsmToNode } from "../project/file-kinds.ts";
import { newCommand } from "./command.ts";
import { EXIT_STATUS } from "./exit-status.ts";
import { print } from "./output.ts";

const EVAL_FILE = "evals/starter.eval.ts";
const DATASET = "evals/starter.csv";

const starter = (dataset: string): string => `import { defineEvaluation, loadSamples } from "plumbline";

// A stand-in. Import your application's real function here instead.
function routeTicket(text: string): string {
  if (/invoice|refund|charge|pay/i.test(text)) return "billing";
  if (/password|log ?in|sign ?in|account/i.test(text)) return "account";
  return "technical";
}

export default defineEvaluation({
  name: "starter",
  dataset: loadSamples(${dataset}),
  subject: (text) => routeTicket(text),
})
  .evaluators({
    correct: ({ output, expected }) => output === expected,
  })
  .gates((m) => [m.correct.mean.atLeast(0.8)]);
`;

const SAMPLES = `id,input,expected
double-charge,I was charged twice this month.,billing
invoice-copy,Could you send me last quarter's invoice?,billing
refund,"I cancelled on Monday, so I would like a refund.",billing
price-rise,Why did my plan get more expensive?,billing
reset-link,The link to reset my password has expired.,account
new-phone,I can't sign in on my new phone.,account
close-account,Please close my account.,account
export-crash,The app crashes when I export a report.,technical
slow-search,Search has been very slow since the update.,technical
blank-chart,"The chart is blank in Safari, but fine in Firefox.",technical
`;

export function define(): Command {
  return newCommand("init", "write a starter evaluation and dataset, overwriting nothing", [
    "plumbline init && plumbline run",
  ]);
}

export function execute(): number {
  // TypeScript rejects `import.meta` in a CommonJS project.
  const dataset = isEsmToNode(resolve(EVAL_FILE))
    ? 'new URL("./starter.csv", import.meta.url)'
    : '__dirname + "/starter.csv"';
  const steps = [create(EVAL_FILE, starter(dataset)), create(DATASET, SAMPLES), ignoreRunLogs()];
  print(`${steps.join("\n")}\n\nRun it with: npx plumbline run ${EVAL_FILE}`);
  return EXIT_STATUS.passed;
}

function create(path: string, content: string): string {
  if (existsSync(path)) return `Kept ${path}, which was already there.`;
  mkdirSync(dirname(path), { recursive: true });
  writeFileSync(path, content, { flag: "wx" });
  return `Wrote ${path}.`;
}

function ignoreRunLogs(): string {
  const rules = existsSync(".gitignore") ? readFileSync(".gitignore", "utf8") : "";
  if (/^\uFEFF?(?:\/|\*\*\/)?\.plumbline(?:\/\**)?\s*$/m.test(rules)) return ".gitignore already lists .plumbline/.";
  const newline = rules.includes("\r\n") ? "\r\n" : "\n";
  appendFileSync(".gitignore", `${rules === "" || rules.endsWith("\n") ? "" : newline}.plumbline/${newline}`);
  return "Added .plumbline/ to .gitignore.";
}
