import { readFileSync, writeFileSync } from "node:fs";
import { expect, test } from "vitest";
import { compare, defineEvaluation, loadRun } from "../../src/index.ts";
import { LogReader } from "../../src/runlog/reader.ts";
import { LogWriter } from "../../src/runlog/writer.ts";
import { evalFile } from "../support/eval-file.ts";
import { project } from "../support/project.ts";
import { numbered, runHere } from "../support/run.ts";

const evaluation = defineEvaluation({ name: "edited", dataset: numbered(200), subject: (n) => n }).evaluators({
  correct: ({ output, expected }) => output === expected,
});

async function editedRun(edit) {
  const run = await runHere(evaluation);
  writeFileSync(run.path, edit(readFileSync(run.path, "utf8")));
  return run;
}

test.each([
  ["no final newline", (text) => text.trimEnd()],
  ["blank lines", (text) => `\n${text.replace("\n", "\n \n")}\n\n`],
  ["a byte order mark and CRLF", (text) => `\ufeff${text.replaceAll("\n", "\r\n")}\r\n`],
])("a log saved with %s opens, serves as a baseline and can be added to", async (_name, edit) => {
  const { path, metrics } = await editedRun(edit);
  const loaded = await loadRun(path);
  expect(loaded).toMatchObject({ status: "passed", metrics });
  expect([...loaded.trials()]).toHaveLength(200);
  expect((await runHere(evaluation, { baseline: path })).baseline.paired).toBe(200);

  const writer = new LogWriter(path);
  const { offset } = writer.append({ type: "metric", name: "added", spec: {} });
  writer.close();
  const [summary, added] = [...new LogReader(path).entries()].slice(-2);
  expect([summary.record.type, added.offset]).toEqual(["summary", offset]);
});

test("a log whose summary is torn is interrupted", async () => {
  const { path } = await editedRun((text) => text.slice(0, -2));
  const { run } = await loadRun(path).catch((error) => error);
  expect([run.status, run.problems[0].code]).toEqual(["invalid", "interrupted"]);
});

const onLines = (edit) => (text) => edit(text.split("\n")).join("\n");
const lose = onLines((lines) => lines.toSpliced(3, 1));
const gain = onLines((lines) => lines.toSpliced(3, 0, lines[3].replace('"s2"', '"other"')));
const withoutSize = (text) => text.replace(/,"bodyBytes":\d+/, "");

test.each([
  ["lost a line", lose, 199],
  ["gained a line", gain, 201],
  ["gained an attempt", onLines((lines) => lines.toSpliced(4, 0, lines[3].replace("true", "false"))), 200],
  ["had a result edited", (text) => text.replace('"correct":true', '"correct":false'), 200],
  ["lost a line, and has CRLF", (text) => lose(text).replaceAll("\n", "\r\n"), 199],
  ["lost a line, and has no size in its summary", (text) => withoutSize(lose(text)), 199],
  ["gained a line, and has no size in its summary", (text) => withoutSize(gain(text)), 201],
])("a log that %s gives no figures", async (_name, edit, trials) => {
  const { path } = await editedRun(edit);
  const { run } = await loadRun(path).catch((error) => error);
  expect(run).toMatchObject({ status: "invalid", trialCount: trials, problems: [{ code: "lost-lines" }] });
  expect(run.metrics).toEqual({});
  expect(() => compare(path, path)).toThrow("lost or gained lines");
});

test("a comparison refuses a log that has lost a trial but kept its size", async () => {
  const { path } = await editedRun((text) => text.replace('"id":"s2"', '"id":"s3"'));
  expect(() => compare(path, path)).toThrow("lost or gained lines");
  await expect(runHere(evaluation, { baseline: path })).rejects.toThrow("lost or gained lines");
});

test("no command shows the figures of a log that lost a line, and a resume makes it whole", async () => {
  const app = project({ "a.eval.ts": evalFile({ rest: ".gates((m) => [m.correct.mean.atLeast(1)])" }) });
  const [{ id, path }] = (await app.json("run")).runs;
  writeFileSync(path, lose(readFileSync(path, "utf8")));
  expect((await app.json("list")).runs).toMatchObject([{ status: "invalid", samples: 5, gates: [] }]);
  const reports = ["terminal", "markdown", "junit", "html"].map((format) => ["report", id, "--format", format]);
  const results = await Promise.all([...reports, ["baseline"], ["compare", id, id]].map((args) => app.cli(...args)));
  for (const result of results)
    expect(result).toMatchObject({ code: 2, text: expect.stringContaining("lost or gained") });
  expect((await app.json("run", "--resume")).runs).toMatchObject([{ id, status: "passed", samples: 6 }]);
  expect((await app.json("list")).runs).toMatchObject([{ status: "passed", samples: 6 }]);
});
