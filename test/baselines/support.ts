import { execFileSync } from "node:child_process";
import { existsSync, readFileSync, rmSync } from "node:fs";
import { join } from "node:path";
import { project } from "../support/project.ts";

/** Eval files get `paid(name)`, which notes a call, and `judgeModel`, which passes an output that holds "good". */
const PRELUDE = `import fs from "node:fs";
import { setTimeout as sleep } from "node:timers/promises";
import { defineEvaluation, judge, record } from "plumbline";
import { app } from "./app.ts";
import * as helper from "./helper.ts";
const paid = (name) => fs.appendFileSync("paid.log", name + "\\n");
const verdict = ({ prompt }) => JSON.stringify({ rationale: "It says " + /(good|bad) \\d+/.exec(prompt)?.[0], score: /good \\d/.test(prompt) !== helper.isContrary ? "pass" : "fail" });
const judgeModel = {
  specificationVersion: "v3", provider: "own", modelId: "judge",
  async doGenerate({ prompt }) {
    paid("judge");
    await sleep(2);
    const text = verdict({ prompt: prompt[1].content[0].text });
    return { content: [{ type: "text", text }], finishReason: "stop", response: { modelId: helper.served } };
  },
};
const quality = (options) => judge({ model: judgeModel, instructions: "Is it good?", scale: { pass: "yes", fail: "no" }, ...options });
`;

const helper = ({ tolerance = 0, served = "judge-1", isContrary = false } = {}) =>
  `export const served = "${served}", isContrary = ${isContrary};
export const isClose = (a, b) => Math.abs(a - b) <= ${tolerance};`;

const evalFile = ({ samples = 200, options = "", subject = "app", evaluators, rest = "" }) => `${PRELUDE}
export default defineEvaluation({
  name: "a",
  dataset: Array.from({ length: ${samples} }, (_, n) => ({ id: "s" + n, input: n, expected: n })),
  subject: ${subject},
  ${options}
}).evaluators({ ${evaluators} })${rest};`;

export function team(parts, app) {
  const files = project({ "helper.ts": helper() });
  const log = join(files.root, "paid.log");
  const self = {
    ...files,
    setEval: (changes = {}) => files.write({ "a.eval.ts": evalFile({ ...parts, ...changes }) }),
    setApp: (code) => files.write({ "app.ts": `export const app = ${code};` }),
    setHelper: (options) => files.write({ "helper.ts": helper(options) }),
    /** Runs a command, and gives its first run with the number of calls that it paid for. */
    async command(...args) {
      rmSync(log, { force: true });
      const result = await files.json(...args);
      const calls = existsSync(log) ? readFileSync(log, "utf8").split("\n").length - 1 : 0;
      return { ...result, run: result.runs?.[0], calls };
    },
    /** Keeps a baseline, and forgets the run that it came from, as a fresh checkout would. */
    async keep() {
      await files.cli("run");
      const { code, text } = await files.cli("baseline");
      if (code !== 0) throw new Error(text);
      rmSync(join(files.root, ".plumbline"), { recursive: true });
      return self;
    },
    git: (...args) =>
      execFileSync("git", ["-c", "user.name=t", "-c", "user.email=t@example.com", ...args], { cwd: files.root }),
    baselineText: () => readFileSync(join(files.root, "a.baseline.jsonl"), "utf8"),
  };
  self.setEval();
  self.setApp(app);
  return self;
}

export const codes = (remarks) => remarks.map(({ code }) => code);
