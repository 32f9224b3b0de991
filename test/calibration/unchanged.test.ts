import { readFileSync, rmSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { project } from "../support/project.ts";

const evalFile = (instructions) => `import { appendFileSync } from "node:fs";
import { defineEvaluation, judge, loadSamples } from "plumbline";
import { tidy } from "./tidy.ts";
const model = async ({ prompt }) => {
  appendFileSync("calls.txt", "x");
  return JSON.stringify({ rationale: "So it reads.", score: prompt.includes("Thanks") ? "pass" : "fail" });
};
export default defineEvaluation({ name: "polite", dataset: loadSamples("labels.csv") })
  .evaluators({ polite: judge({ model, target: ({ output }) => tidy(output), instructions: "${instructions}", scale: { pass: "Kind.", fail: "Curt." } }) })
  .gates((m) => [m.polite.kappa.atLeast(0.6)]);`;

const tidy = (body) => `export const tidy = (text) => ${body};`;

test("an unchanged calibration makes no calls in a bare run, and keeps its verdict", async () => {
  const labels = "input,output,labels.polite\na,Thanks.,pass\nb,No.,fail";
  const app = project({ "polite.eval.ts": evalFile("Is it polite?"), "labels.csv": labels, "tidy.ts": tidy("text") });
  async function run(...args) {
    // As on a clean checkout, only the committed calibrations file is there to go by.
    rmSync(join(app.root, ".plumbline"), { recursive: true, force: true });
    app.write({ "calls.txt": "" });
    return { ...(await app.cli("run", ...args)), calls: readFileSync(join(app.root, "calls.txt"), "utf8").length };
  }
  expect(await run()).toMatchObject({ code: 0, calls: 2 });
  expect(await run()).toMatchObject({
    code: 0,
    calls: 0,
    stderr: expect.stringMatching(/"polite" made no calls.*passed/),
  });
  for (const args of [["--fresh"], ["polite.eval.ts"], ["--name", "polite"]])
    expect(await run(...args)).toMatchObject({ code: 0, calls: 2 });
  app.write({ "polite.eval.ts": evalFile("Is it courteous?") });
  expect(await run()).toMatchObject({ code: 0, calls: 2 });

  app.write({ "tidy.ts": tidy("text.trim()") });
  expect(await run()).toMatchObject({ code: 0, calls: 0 });
  app.write({ "tidy.ts": tidy("text.toLowerCase()") });
  expect(await run()).toMatchObject({ code: 1, calls: 2 });

  app.write({ "tidy.ts": tidy("text"), "labels.csv": `${labels}\nc,Thanks for nothing.,fail` });
  expect(await run()).toMatchObject({ code: 1, calls: 3 });
  const again = await run("--json");
  expect(again).toMatchObject({ code: 1, calls: 0 });
  expect(JSON.parse(again.stdout)).toMatchObject({
    status: "failed",
    error: expect.stringContaining('"polite"'),
    unchanged: [{ evaluation: "polite", status: "failed" }],
  });
}, 90_000);
