import { readFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { evalFile } from "../support/eval-file.ts";
import { project } from "../support/project.ts";

const before = `import { judge } from "plumbline";
class Declined { reason = "no"; get text() { return this.reason; } }
const note = (n) => fs.appendFileSync("calls", n + " ");
const outage = () => { if (process.env.OUTAGE) throw new Error("down"); };
const model = async ({ prompt }) => (outage(), JSON.stringify({ rationale: "r", score: prompt.includes("harm") ? "fail" : "pass" }));
const judged = (target) => judge({ model, instructions: "Fine?", scale: { pass: "yes", fail: "no" }, target });`;
const sandbox = {
  options: "setup: () => ({ deleted: new Set() })",
  subject: "(n, { fixture }) => (note(n), fixture.deleted.add(n), n)",
};
const instance = { subject: "(n) => (note(n), new Declined())" };
const cleanedUp = {
  subject: '(n, { defer }) => (note(n), fs.writeFileSync("f" + n, ""), defer(() => fs.rmSync("f" + n)), n)',
};
const fileOf = (parts, evaluator) => ({
  "a.eval.ts": evalFile({ before, samples: 2, ...parts, evaluators: `ok: ${evaluator}` }),
});
const subjectCalls = (app) => readFileSync(join(app.root, "calls"), "utf8").trim().split(" ").length;

test.each([
  ["the fixture", sandbox, "({ input, fixture }) => (outage(), !fixture.deleted.has(input))"],
  [
    "the fixture, as a judge",
    sandbox,
    'judged(({ input, fixture }) => (fixture.deleted.has(input) ? "harm" : "none"))',
  ],
  ["a class instance", instance, "({ output }) => (outage(), !(output instanceof Declined))"],
  ["an instance's getter, as a judge", instance, 'judged(({ output }) => output.text + " harm")'],
  ["what a clean-up removes", cleanedUp, '({ output }) => (outage(), !fs.existsSync("f" + output))'],
])("for an evaluator that reads %s, resume calls the subject and rescore refuses", async (_what, parts, evaluator) => {
  const app = project(fileOf(parts, evaluator));
  await app.start(["run"], { env: { OUTAGE: "1" } }).done;
  expect((await app.json("run", "--resume")).runs[0].metrics.ok).toMatchObject({ scored: 2, mean: 0 });
  expect(subjectCalls(app)).toBe(4);
  expect(await app.json("rescore", "latest")).toMatchObject({ code: 2, error: expect.stringContaining('"ok"') });
  expect(app.logs()).toHaveLength(1);
});

test("a judge that reads only the output is resumed and rescored on it, despite a fixture", async () => {
  const app = project(fileOf(sandbox, "judged(({ output }) => String(output))"));
  await app.start(["run"], { env: { OUTAGE: "1" } }).done;
  expect([(await app.cli("run", "--resume")).code, (await app.cli("rescore", "latest")).code]).toEqual([0, 0]);
  expect(subjectCalls(app)).toBe(2);
});

test.each([
  ["fixture", sandbox],
  ["output", instance],
])("rescore stops at a new evaluator that reads the %s, even if it catches the error", async (field, parts) => {
  const app = project(fileOf(parts, "({ input }) => input > 0"));
  await app.cli("run");
  app.write(fileOf(parts, `(trial) => { try { return Boolean(trial.${field}); } catch { return true; } }`));
  const { code, runs } = await app.json("rescore", "latest");
  expect(code).toBe(2);
  expect(runs[0].problems[0]).toEqual({
    code: "state-gone",
    message: expect.stringContaining(`"ok" reads "${field}"`),
  });
});
