import { execFileSync } from "node:child_process";
import { existsSync, readFileSync, rmSync } from "node:fs";
import { join } from "node:path";
import { expect, onTestFinished, test, vi } from "vitest";
import { loadRun } from "../../src/index.ts";
import { baselinePath } from "../../src/runlog/baseline-path.ts";
import { evalFile } from "../support/eval-file.ts";
import { cliPath, project } from "../support/project.ts";

const PATH = "evals/sums.baseline.jsonl";
const gated = (right, more = {}) => ({
  "evals/a.eval.ts": evalFile({
    samples: 20,
    subject: `async (n) => { fs.writeFileSync("called", ""); await sleep(Math.random() * 5); return n < ${right} ? n : -1; }`,
    rest: ".gates((m) => [m.correct.mean.atLeast(0.2), m.correct.noSignificantRegression()])",
    ...more,
  }),
});
const read = (app, path = PATH) => readFileSync(join(app.root, path), "utf8");
const git = (app, ...args) =>
  execFileSync("git", ["-c", "user.name=test", "-c", "user.email=test@example.com", ...args], {
    cwd: app.root,
    stdio: "pipe",
  });

async function withBaseline(files) {
  const app = project(files);
  await app.cli("run");
  expect((await app.cli("baseline")).code).toBe(0);
  return app;
}

test("the first run lacks a baseline and becomes one, whose file changes only where results do", async () => {
  const app = project(gated(18));
  expect(await app.json("run")).toMatchObject({
    code: 2,
    runs: [{ problems: [{ code: "no-baseline", message: expect.stringContaining(PATH) }] }],
  });
  expect(await app.json("baseline")).toMatchObject({ code: 0, baselines: [{ path: PATH, changed: true }] });
  const first = read(app);
  expect(await loadRun(join(app.root, PATH))).toMatchObject({ status: "passed", metrics: { correct: { mean: 0.9 } } });

  rmSync(join(app.root, ".plumbline"), { recursive: true });
  app.write({ [PATH]: first.replaceAll("\n", "\r\n") });
  expect(await app.json("run")).toMatchObject({
    code: 0,
    runs: [{ warnings: [], baseline: { paired: 20, changed: [], warnings: [] } }],
  });
  expect((await app.json("baseline")).baselines[0].changed).toBe(false);

  app.write(gated(17));
  await app.cli("run");
  await app.cli("baseline");
  const differing = read(app)
    .split("\n")
    .filter((line) => !first.split("\n").includes(line));
  expect(differing.map((line) => JSON.parse(line)).map(({ type, id }) => (type === "trial" ? id : type))).toEqual([
    "header",
    "s17",
    "summary",
  ]);
});

test("a regression gate on a slice pairs that slice's samples", async () => {
  const sliced = (right) => ({
    "evals/a.eval.ts": gated(right, {
      rest: ".gates((m) => [true, false].map((late) => m.correct.slice({ late }).noSignificantRegression()))",
    })["evals/a.eval.ts"].replace("expected: n", "expected: n, late: n >= 10"),
  });
  const app = await withBaseline(sliced(20));
  app.write(sliced(12));
  expect((await app.json("run")).runs[0].gates).toMatchObject([
    { value: -0.8, passed: false },
    { value: 0, passed: true },
  ]);
});

test("every way of running finds it", async () => {
  const app = await withBaseline(gated(18));
  app.write({
    ...gated(8),
    "script.ts":
      'import { run } from "plumbline"; import e from "./evals/a.eval.ts"; console.log((await run(e)).status);',
  });
  const { code, stdout } = await app.cli("run");
  expect([code, stdout]).toEqual([1, expect.stringMatching(/-50.0 pts.*significantly worse.*Against the baseline/s)]);
  expect((await app.cli("rescore", "latest")).code).toBe(1);
  const shards = [await app.json("run", "--shard", "1/2"), await app.json("run", "--shard", "2/2")];
  expect((await app.cli("merge", ...shards.map(({ runs }) => runs[0].id))).code).toBe(1);
  expect((await app.node(["--import", import.meta.resolve("@oxc-node/core/register"), "script.ts"]).done).stdout).toBe(
    "failed\n",
  );
  expect((await app.json("baseline")).code).toBe(0);
});

test("a git ref keeps a pull request from judging itself", async () => {
  const app = project({ ...gated(18), ".gitignore": "node_modules\n.plumbline\n" });
  for (const args of [["init"], ["add", "."], ["commit", "-m", "one"], ["tag", "bare"]]) git(app, ...args);
  await app.cli("run");
  await app.cli("baseline");
  for (const args of [
    ["add", "."],
    ["commit", "-m", "two"],
  ])
    git(app, ...args);
  app.write(gated(8));
  await app.cli("run");
  await app.cli("baseline");
  expect((await app.cli("run")).code).toBe(0);
  expect((await app.cli("run", "--baseline", "HEAD")).code).toBe(1);
  const shards = [
    await app.json("run", "--shard", "1/2", "--baseline", "HEAD"),
    await app.json("run", "--shard", "2/2", "--baseline", "HEAD"),
  ];
  expect((await app.cli("merge", ...shards.map(({ runs }) => runs[0].id))).code).toBe(1);
  expect(await app.cli("run", "--baseline", "bare")).toMatchObject({
    code: 2,
    text: expect.stringMatching(/no\s+baseline\s+at\s+\S+\s+in\s+bare/),
  });
  const merged = await app.json("merge", "--baseline", "bare", ...shards.map(({ runs }) => runs[0].id));
  expect(merged.runs[0].problems[0].message).toContain("run without --baseline until that file has reached bare.");
});

test("a damaged baseline or an unknown ref is refused before any call", async () => {
  const app = await withBaseline(gated(18));
  const lines = read(app).split("\n");
  rmSync(join(app.root, "called"));
  expect((await app.json("run", "--baseline", "origin/gone")).error).toMatch(/no file, folder, git ref or run id/);
  for (const [damaged, why] of [
    [lines.toSpliced(3, 0, "<<<<<<< HEAD"), /sums.baseline.jsonl can't be used: line 4 is damaged/],
    [lines.toSpliced(0, 0, "<<<<<<< HEAD"), /line 1 is damaged: a merge left a conflict there\. Restore it from git/],
    [lines.toSpliced(3, 1), /lost or gained lines.* edited\)\. Restore it from git, or delete it/],
    [lines.slice(0, 9), /cut off/],
  ]) {
    app.write({ [PATH]: damaged.join("\n") });
    expect(await app.json("run")).toMatchObject({ code: 2, error: expect.stringMatching(why) });
  }
  expect(existsSync(join(app.root, "called"))).toBe(false);
});

test("a baseline that a tool has reformatted is refused, and replaced though its results are the same", async () => {
  const app = await withBaseline(gated(18));
  app.write({ [PATH]: read(app).replaceAll('"repeat":', '"repeat": ') });
  expect(await app.json("run")).toMatchObject({ code: 2, error: expect.stringContaining("edited") });
  expect((await app.json("baseline")).baselines).toMatchObject([{ changed: true }]);
  expect((await app.json("run")).code).toBe(0);
});

test("an edit that keeps a baseline's size is refused, and other line ends are no edit", async () => {
  const app = await withBaseline(gated(18));
  const kept = read(app);
  app.write({ [PATH]: kept.replaceAll("\n", "\r\n") });
  expect((await app.json("run")).code).toBe(0);
  app.write({ [PATH]: kept.replace(/"output":1\b/, '"output":7') });
  expect(read(app)).not.toBe(kept);
  expect(await app.json("run")).toMatchObject({ code: 2, error: expect.stringContaining("edited") });
});

test("a partial or otherwise invalid run can't replace a baseline", async () => {
  const app = await withBaseline(gated(18));
  const kept = read(app);
  await app.cli("run", "--limit", "10");
  expect(await app.json("baseline")).toMatchObject({ code: 2, error: expect.stringMatching(/only 10 of 20/) });
  app.write(gated(18, { subject: '() => { throw new Error("down") }' }));
  await app.cli("run");
  expect(await app.json("baseline")).toMatchObject({ code: 2, error: expect.stringMatching(/invalid/) });
  expect(read(app)).toBe(kept);
});

test("a new variant is held to the first one's baseline, which hides held-out texts and holds large ones", async () => {
  const more = { subject: '(n) => "answer".repeat(12_000)', evaluators: "correct: ({ variant }) => variant.good" };
  const variants = (others) =>
    gated(20, { ...more, options: `holdout: 0.5, variants: { control: { good: true }, ${others} }` });
  const app = await withBaseline(variants(""));
  const trials = [...(await loadRun(join(app.root, "evals/sums.control.baseline.jsonl"))).trials()];
  expect(new Set(trials.map(({ holdout, output }) => `${holdout} ${output?.length}`))).toEqual(
    new Set(["true undefined", "false 72000"]),
  );
  app.write(variants("bad: { good: false }"));
  expect((await app.json("run", "--variant", "bad")).runs).toMatchObject([
    { status: "failed", baseline: { before: { variant: "control" } } },
  ]);
});

test("any names give files that are safe and apart", () => {
  const names = ["a", "A", "../a", "a.b", "a/b", "a b", "con", "日本", "中文", "x".repeat(300), ".", "-a"];
  const paths = names.flatMap((evaluation) =>
    [...names, "b", "default"].map((variant) => baselinePath({ file: "evals/a.eval.ts", evaluation }, variant)),
  );
  expect(new Set(paths.map((path) => path.toLowerCase())).size).toBe(paths.length);
  for (const path of paths) expect(path).toMatch(/^evals\/(?!con\.)[a-z0-9][a-z0-9+._-]{1,200}$/);
});

test("watch mode shows the change against the run before, and gates on the baseline", async () => {
  const app = await withBaseline(gated(18));
  app.write(gated(6));
  const { child, output } = app.start(["run", "--watch"]);
  onTestFinished(() => void child.kill());
  await vi.waitFor(() => expect(output.stderr).toContain("Watching"), { timeout: 30_000 });
  output.stdout = "";
  app.write(gated(8));
  await vi.waitFor(() => expect(output.stdout).toMatch(/FAILED.*-50.0 pts.*the run before.*\+10.0 pts/s), {
    timeout: 30_000,
  });
});

test("says on the metric, and on its gate, that its evaluator was edited, and not when it was only reformatted", async () => {
  const app = project(gated(10));
  await app.cli("run");
  await app.cli("baseline");
  app.write(gated(10, { evaluators: "correct: ({ output: got, expected }) => (got === expected) /* same */" }));
  expect((await app.json("run")).runs[0].baseline.metrics.correct.evaluatorEdited).toBeUndefined();
  app.write(gated(10, { evaluators: "correct: () => true" }));
  const [{ baseline, gates }] = (await app.json("run", "--report", "a.md", "--report", "a.txt")).runs;
  expect(baseline).toMatchObject({
    metrics: { correct: { evaluatorEdited: true } },
    warnings: [{ code: "edited-evaluator" }],
  });
  expect(gates[1].detail).toContain("its evaluator was edited since the baseline");
  expect(read(app, "a.md")).toContain("(its evaluator was edited)");
  expect(read(app, "a.txt")).toContain("· its evaluator was edited");
});

test("a run from a subfolder has the same source as a baseline from the root", async () => {
  const app = project(gated(10));
  await app.cli("run");
  await app.cli("baseline");
  const json = execFileSync(process.execPath, [cliPath, "run", "--json"], { cwd: join(app.root, "evals") });
  expect(JSON.parse(String(json)).runs[0].baseline).toMatchObject({ paired: 20, changed: [] });
});

test("a rescored run doesn't pass for one that today's subject made", async () => {
  const app = project(gated(10));
  await app.cli("run");
  app.write(gated(20));
  expect((await app.json("rescore", "latest")).runs[0].notes).toContainEqual(
    expect.objectContaining({ code: "rescored" }),
  );
  await app.cli("baseline");
  expect((await app.json("run")).runs[0].baseline).toMatchObject({ changed: [{ kind: "source" }], warnings: [] });
});

test("says that the run it keeps had failed", async () => {
  const app = project(gated(1, { rest: ".gates((m) => [m.correct.mean.atLeast(0.9)])" }));
  await app.cli("run");
  expect((await app.cli("baseline")).stdout).toContain("which failed a gate");
});

test.each([
  ["ends the chain", "base.gates(steady)"],
  ["has a helper end it", "finished()"],
])("the library finds the CLI's baseline when a base is shared, and the eval file %s", async (_how, exported) => {
  const app = project({
    "shared/base.js": `import { defineEvaluation } from "plumbline";
const dataset = Array.from({ length: 10 }, (_, input) => ({ input }));
export const base = defineEvaluation({ name: "sums", dataset, subject: (n) => n }).evaluators({ ok: () => true });
export const steady = (m) => [m.ok.noSignificantRegression()];
export const finished = () => base.gates(steady);`,
    "evals/a.eval.js": `import { base, finished, steady } from "../shared/base.js";\nexport default ${exported};`,
    "main.js": `import { run } from "plumbline";
import sums from "./evals/a.eval.js";
console.log((await run(sums.gates((m) => [m.ok.mean.atLeast(1)]))).baseline.paired);`,
  });
  await app.cli("run");
  await app.cli("baseline");
  expect((await app.node(["main.js"]).done).text).toBe("10\n");
});

test("a regression gate says how many trials it ignores that the baseline scored", async () => {
  const more = {
    before: 'import { ignore } from "plumbline";',
    evaluators: 'correct: ({ output }) => output >= 0 || ignore("no answer")',
  };
  const app = project(gated(18, more));
  await app.cli("run");
  await app.cli("baseline");
  app.write(gated(12, more));
  expect((await app.json("run")).runs[0].gates[1].detail).toContain("ignores 6 trials that the baseline scored");
});

test("after an edit of an evaluator, the baseline still gates, and the rescored run agrees with it", async () => {
  const app = await withBaseline(gated(18));
  const [earlier] = (await app.json("list")).runs;
  app.write(gated(8, { evaluators: "correct: ({ output }) => output >= 0" }));
  const [today] = (await app.json("run")).runs;
  const [rescored] = (await app.json("rescore", earlier.id)).runs;
  expect([today.status, rescored.status]).toEqual(["failed", "passed"]);
  expect(today.baseline.metrics.correct.difference).toBe(-0.5);
  expect(await app.json("compare", rescored.id, today.id)).toMatchObject({
    code: 0,
    metrics: { correct: { difference: -0.5, verdict: "worse" } },
  });
});

test("gates that lack the same baseline make one problem", async () => {
  const rest = ".gates((m) => [m.correct.noSignificantRegression(), m.correct.regressionAtMost(0.5)])";
  const [{ problems }] = (await project(gated(18, { rest })).json("run")).runs;
  expect(problems).toEqual([{ code: "no-baseline", message: expect.stringContaining("and 1 other can't be judged") }]);
});

test("names edited samples as the cause of a stale baseline", async () => {
  const app = await withBaseline(gated(18));
  app.write({ "evals/a.eval.ts": gated(18)["evals/a.eval.ts"].replace("input: n", "input: n < 15 ? n + 0.5 : n") });
  expect((await app.json("run")).runs[0].problems[0].message).toContain(
    "only 5 of the 20 samples scored today, and had another input or expected value for 15.",
  );
});

test("doesn't call a sample gone because a partial run left it out", async () => {
  const app = await withBaseline(gated(18));
  app.write(gated(18, { samples: 25 }));
  const datasetChange = async (...flags) =>
    (await app.json("run", ...flags)).runs[0].baseline.changed.find(({ kind }) => kind === "dataset").description;
  expect(await datasetChange("--limit", "10")).toBe("dataset: 20 → 25 samples");
  expect(await datasetChange()).toBe("dataset: 5 samples added");
});
