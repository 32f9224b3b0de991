import { expect, test } from "vitest";
import { evalFile } from "../support/eval-file.ts";
import { project } from "../support/project.ts";

test("list says that an evaluation has no runs, and which has some", async () => {
  const app = project({ "a.eval.ts": evalFile() });
  await app.cli("run");
  expect((await app.cli("list", "--name", "sum")).stdout).toContain('There are no runs of "sum". Did you mean "sums"?');
});

test("prune keeps a whole number of runs", async () => {
  const app = project();
  expect(await app.json("prune", "--keep", "1.5")).toMatchObject({ code: 2, error: expect.stringContaining("whole") });
  expect((await app.json("prune", "--keep", "0")).code).toBe(0);
});

test.each(["report", "compare", "rescore"])("the help of %s says how to name the latest run", async (command) => {
  expect((await project().cli(command, "--help")).stdout).toMatch(/or\s+"latest"/);
});

test("the help of generate speaks of no subject or evaluator", async () => {
  const { stdout } = await project().cli("generate", "--help");
  expect(stdout).toContain("--timeout");
  expect(stdout).not.toMatch(/subject|evaluator/);
});

test.each([["run"], ["generate", "a.eval.ts", "--add", "1", "--out", "a.jsonl"]])(
  "%s refuses a missing --dotenv file",
  async (...args) => {
    const result = await project({ "a.eval.ts": evalFile() }).json(...args, "--dotenv", "gone.env");
    expect(result).toMatchObject({ code: 2, error: expect.stringContaining("gone.env") });
  },
);
