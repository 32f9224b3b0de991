import { execFileSync } from "node:child_process";
import { readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { evalFile } from "../support/eval-file.ts";
import { project } from "../support/project.ts";

const runWith = (app, env, ...args) => app.start(["run", ...args], { env }).done;
const git = (app, ...args) =>
  execFileSync("git", ["-c", "user.name=test", "-c", "user.email=test@example.com", ...args], {
    cwd: app.root,
    stdio: "ignore",
  });
const killAt = 'if (process.env.KILL_AT === String(n)) process.kill(process.pid, "SIGKILL");';

test.each([
  ["as it loads", 'fs.readFileSync("prompt.md");', ""],
  ["in a late trial", "", 'if (n === 2) await fs.promises.readFile("prompt.md");'],
  ["as a stream", "", 'await fs.createReadStream("prompt.md").toArray();'],
])("a killed run won't resume after an edit to a file that it read %s", async (_when, before, read) => {
  const subject = `async (n) => { ${killAt} ${read} return n; }`;
  const app = project({ "a.eval.ts": evalFile({ before, subject, options: "concurrency: 1" }), "prompt.md": "good" });
  await runWith(app, { KILL_AT: "5" });
  app.write({ "prompt.md": "broken" });
  expect(await app.json("run", "--resume")).toMatchObject({ code: 2, error: expect.stringContaining("(prompt.md)") });
  app.write({ "prompt.md": "good" });
  expect(await app.json("run", "--resume")).toMatchObject({ code: 0, runs: [{ path: app.logs()[0] }] });
});

test("a file that the run writes too never blocks its resume", async () => {
  const subject = `(n) => { ${killAt} if (n === 2) fs.writeFileSync("state", "2"); return n; }`;
  const app = project({ "a.eval.ts": evalFile({ before: 'fs.readFileSync("state");', subject }), state: "1" });
  await runWith(app, { KILL_AT: "4" });
  expect((await app.json("run", "--resume")).code).toBe(0);
});

test("a change in the evaluation's info blocks a resume, and one in --info doesn't", async () => {
  const options = "info: { release: process.env.RELEASE }";
  const app = project({ "a.eval.ts": evalFile({ options, subject: `(n) => { ${killAt} return n; }` }) });
  await runWith(app, { KILL_AT: "3", RELEASE: "1" }, "--info", "build=1");
  expect((await runWith(app, { RELEASE: "2" }, "--resume")).stderr).toContain("its info (release)");
  expect((await runWith(app, { RELEASE: "1" }, "--resume", "--info", "build=2")).stderr).toContain("3 of 6 trials");
});

test("Changed shows a file's diff for just the evaluations that may have read it", async () => {
  const app = project({
    "shared.ts": 'import { readFileSync } from "node:fs"; export const tone = readFileSync("tone.md");',
    "a.eval.ts": evalFile({
      name: "a",
      before: 'import "./shared.ts";',
      subject: '(n) => (fs.readFileSync("a.md"), n)',
    }),
    "b.eval.ts": evalFile({ name: "b", before: 'import "./shared.ts";' }),
    "c.eval.ts": `import { defineEvaluation, loadSamples } from "plumbline";
      export default defineEvaluation({ name: "c", dataset: loadSamples("c.jsonl"), subject: (n) => n }).evaluators({ ok: () => true });`,
    ...{ "a.md": "Be brief.\n", "tone.md": "Be kind.\n", "c.jsonl": '{"input":1}\n' },
  });
  git(app, "init");
  git(app, "add", "a.md", "tone.md");
  git(app, "commit", "-m", "Add prompts");
  await app.cli("run");
  expect((await app.cli("baseline")).code).toBe(0);
  app.write({ "a.md": "Be long.\n", "tone.md": "Be curt.\n", "c.jsonl": '{"input":1}\n{"input":2}\n' });
  const [a, b, c] = (await app.json("run")).runs.map(({ baseline }) => baseline.changed);
  expect(a).toMatchObject([{ description: expect.stringMatching(/^source: a\.md.* tone\.md$/) }]);
  expect(a[0].diffs[0]).toMatchObject({ name: "a.md", lines: ["-Be brief.", "+Be long."] });
  expect(b).toMatchObject([{ description: "source: tone.md" }]);
  expect(c).toMatchObject([{ kind: "dataset" }]);
});

test("prompts that were never committed are diffed too, and one that holds a key is not kept", async () => {
  const app = project({ "a.eval.ts": evalFile({ subject: '(n) => (fs.readFileSync("prompt.md"), n)' }) });
  for (const prompt of ["Be brief.\n", "Be long.\n", `Use ghp_${"a1B2c3".repeat(6)}.\n`]) {
    app.write({ "prompt.md": prompt });
    await app.cli("run");
  }
  const [, second, first] = (await app.json("list")).runs.map(({ id }) => id);
  expect((await app.cli("compare", first, second)).stdout).toMatch(/prompt\.md\s+- Be brief\.\s+\+ Be long\./);
  expect(readdirSync(join(app.root, ".plumbline/prompts"))).toHaveLength(2);
});

test("shards that read different versions of a file make no valid run", async () => {
  const app = project({ "a.eval.ts": evalFile({ subject: '(n) => (fs.readFileSync("prompt.md"), n)' }) });
  for (const shard of ["1/2", "2/2"]) {
    app.write({ "prompt.md": shard });
    await app.cli("run", "--shard", shard);
  }
  expect(await app.json("merge", ...app.logs())).toMatchObject({
    code: 2,
    runs: [{ problems: [{ code: "files-differ", message: expect.stringContaining("prompt.md") }] }],
  });
});

test("baseline refuses a latest run that the working tree has left behind, unless it is named", async () => {
  const files = {
    "a.eval.ts": `import { readFileSync } from "node:fs"; import { defineEvaluation, loadSamples } from "plumbline"; import "./app.ts";
      export default defineEvaluation({ name: "a", dataset: loadSamples("a.jsonl"), subject: () => readFileSync("prompt.md", "utf8") }).evaluators({ ok: () => true });`,
    ...{ "app.ts": "export {};", "prompt.md": "good", "a.jsonl": '{"input":1}\n' },
  };
  const app = project(files);
  const [{ id }] = (await app.json("run")).runs;
  app.write({ "app.ts": "export const edited = 1;", "prompt.md": "bad", "a.jsonl": '{"input":2}\n' });
  for (const args of [[], ["latest"]]) {
    const { code, error } = await app.json("baseline", ...args);
    expect({ code, error }).toEqual({ code: 2, error: expect.stringMatching(/app\.ts.*a\.jsonl.*prompt\.md/) });
  }
  expect((await app.json("baseline", id)).code).toBe(0);
  expect(readFileSync(join(app.root, "a.baseline.jsonl"), "utf8")).toContain('"files":{"prompt.md"');
  app.write(files);
  expect((await app.json("baseline")).code).toBe(0);
});
