import { cpSync, readdirSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { loadRun } from "../../src/index.ts";
import { evalFile } from "../support/eval-file.ts";
import { project } from "../support/project.ts";

const source = evalFile({
  samples: 20,
  subject: '(n) => n === 7 ? "x".repeat(100_000) : n % 3 ? n : -1',
  options: "repeats: 2",
  rest: ".aggregates({ longest: (trials) => Math.max(...trials.map((t) => String(t.output).length)) }).gates((m) => [m.correct.mean.atLeast(0.9)])",
});
const figures = ({ status, samples, trials, metrics, aggregates, gates, partial }) => ({
  status,
  samples,
  trials,
  metrics,
  aggregates,
  gates,
  partial,
});
const shard = async (app, which) => (await app.json("run", "--shard", which)).runs[0];

test("merged shards from other machines give the figures and exit status of one run", async () => {
  const home = project({ "a.eval.ts": source });
  for (const index of [1, 2, 3]) {
    const machine = project({ "a.eval.ts": source });
    expect(await machine.json("run", "--shard", `${index}/3`)).toMatchObject({
      code: 0,
      runs: [{ gates: [], partial: { of: 20 } }],
    });
    cpSync(join(machine.root, ".plumbline/runs"), join(home.root, `artifacts/${index}`), { recursive: true });
  }
  const merged = await home.json("merge", "artifacts");
  expect([...(await loadRun(merged.runs[0].path)).trials()][14].output).toHaveLength(100_000);
  const whole = await home.json("run");
  expect(merged.code).toBe(1);
  expect(figures(merged.runs[0])).toEqual(figures(whole.runs[0]));
});

test("takes more shards than samples", async () => {
  const app = project({ "a.eval.ts": evalFile({ samples: 1 }) });
  const parts = [await shard(app, "1/2"), await shard(app, "2/2")];
  expect(parts.map(({ status }) => status)).toEqual(["passed", "passed"]);
  expect(await app.json("merge", ...parts.map(({ id }) => id))).toMatchObject({ code: 0, runs: [{ samples: 1 }] });
});

test("refuses missing, repeated and mismatched shards", async () => {
  const app = project({ "a.eval.ts": evalFile() });
  const [one, again, ofThree] = [await shard(app, "1/2"), await shard(app, "1/2"), await shard(app, "2/3")];
  app.write({ "a.eval.ts": evalFile({ samples: 8 }) });
  const changed = await shard(app, "2/2");
  const refusal = async (...parts) => (await app.json("merge", ...parts.map(({ id }) => id))).error;
  expect(await refusal(one)).toMatch(/shard 2\/2 is missing/);
  expect(await refusal(one, again)).toMatch(/given twice/);
  expect(await refusal(one, ofThree)).toMatch(/one of 2.*one of 3/);
  expect(await refusal(one, changed)).toMatch(/differ in the dataset/);
});

test("refuses a variant that has no shard, unless --variant leaves it out", async () => {
  const app = project({ "a.eval.ts": evalFile({ options: "variants: { a: {}, b: {} }" }) });
  const [a, b] = (await app.json("run", "--shard", "1/1")).runs;
  const refusal = (text) => ({ code: 2, runs: [], error: expect.stringContaining(text) });
  expect(await app.json("merge", a.id)).toMatchObject(refusal('No shard of "sums" (b)'));
  expect(await app.json("merge", a.id, "--variant", "b")).toMatchObject(refusal('No shard of "sums" (b)'));
  expect(await app.json("merge", a.id, "--variant", "c")).toMatchObject(refusal('no variant "c"'));
  for (const ids of [[a.id], [a.id, b.id]])
    expect(await app.json("merge", ...ids, "--variant", "a")).toMatchObject({ code: 0, runs: [{ variant: "a" }] });
});

test("refuses a shard that has gained a line", async () => {
  const app = project({ "a.eval.ts": evalFile() });
  const { path } = await shard(app, "1/1");
  const lines = readFileSync(path, "utf8").split("\n");
  writeFileSync(path, lines.toSpliced(2, 0, lines[1].replace("true", "false")).join("\n"));
  expect(await app.json("merge", path)).toMatchObject({ code: 2, error: expect.stringContaining("lost or gained") });
});

test("prunes old runs with the blobs that only they used", async () => {
  const app = project({
    "a.eval.ts": evalFile({ samples: 2, subject: "(n) => String(n && Math.random()).repeat(100_000)" }),
  });
  const ids = [];
  for (let n = 0; n < 3; n++) ids.unshift((await app.json("run")).runs[0].id);
  expect((await app.json("prune", "--keep", "1", "--older-than", "1")).removed).toEqual([]);
  expect((await app.json("prune", "--keep", "1", "--dry-run")).removed).toEqual(ids.slice(1));
  expect(app.logs()).toHaveLength(3);
  await app.cli("prune", "--keep", "1");
  expect(readdirSync(join(app.root, ".plumbline/runs/blobs"))).toHaveLength(2);
  expect([...(await loadRun(app.logs()[0])).trials()]).toHaveLength(2);
});

test("list shows a shard as one, and the whole store's size whatever it lists", async () => {
  const app = project({ "a.eval.ts": evalFile(), ".plumbline/cache/answer": "x".repeat(3_000_000) });
  await app.cli("run", "--shard", "1/2");
  expect((await app.cli("list")).stdout).toMatch(/sums +shard 1\/2 .*1 run listed · 3\.0 MB on disk/s);
  expect((await app.cli("list", "--name", "other")).stdout).toContain("0 runs listed · 3.0 MB on disk");
});
