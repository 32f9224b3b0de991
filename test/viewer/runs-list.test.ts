import { cpSync, existsSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { startViewer } from "../../src/viewer/server.ts";
import { evalFile } from "../support/eval-file.ts";
import { project } from "../support/project.ts";
import { shop } from "./evaluations.ts";
import { commitAll, git, view } from "./served.ts";
import { ask, describeInBrowser, expectText, open, section, workspace } from "./support.ts";

const RECORD = 'import { record } from "plumbline";';
const served = (model) => `record({ usage: { inputTokens: 1000, outputTokens: 0, model: "${model}" } })`;

/** Starts a run of 120 samples, and signals it once the first 40 are in its log and the rest are waiting. */
async function stoppedAt40(signal) {
  const app = project({ "a.eval.ts": evalFile({ samples: 120, subject: "(n) => n < 40 ? n : sleep(600_000)" }) });
  const { child, done } = app.start(["run"]);
  const trials = () => readFileSync(app.logs()[0] as string, "utf8").match(/"type":"trial"/g)?.length;
  await expect.poll(trials, { timeout: 60_000 }).toBe(40);
  child.kill(signal);
  return { app, ...(await done) };
}

test("after Ctrl-C, the command says how to go on", async () => {
  const { app, stderr } = await stoppedAt40("SIGINT");
  expect(stderr).toContain("run the same command with --resume");
  expect((await app.cli("list")).stdout).toContain("40 of 120");
});

test("after a second Ctrl-C, which skips a clean-up that hangs, it says so too", async () => {
  const subject = `(n, { defer }) => (defer(() => sleep(600_000)), fs.writeFileSync("begun", ""), sleep(600_000))`;
  const app = project({ "a.eval.ts": evalFile({ subject }) });
  const { child, done } = app.start(["run"]);
  await expect.poll(() => existsSync(join(app.root, "begun")), { timeout: 60_000 }).toBe(true);
  const pressing = setInterval(() => child.kill("SIGINT"), 200);
  const { stderr } = await done.finally(() => clearInterval(pressing));
  expect(stderr).toMatch(/before the clean-ups had ended.*--resume/s);
});

test("view opens the logs at any depth of a folder, and refuses a folder with none", async () => {
  const app = project({ "a.eval.ts": evalFile(), "ci/samples.jsonl": '{"input":1}\n', "empty/note.txt": "" });
  const ids: string[] = [];
  for (const place of ["ci/job 1/renamed.jsonl", "ci/job 2/.plumbline/runs/log.jsonl"]) {
    const [{ id, path }] = (await app.json("run")).runs;
    cpSync(path, join(app.root, place));
    ids.unshift(id);
  }
  await app.cli("run");
  app.write({ "ci/newer.jsonl": '{"type":"header","format":99}\n' });
  const { url } = await view(app, "ci");
  const { runs, unreadable } = await ask(url, "runs", {});
  expect(runs.map(({ id }) => id)).toEqual(ids);
  expect(unreadable).toMatchObject([{ problem: expect.stringContaining("format version 99") }]);
  expect((await ask(url, "comparison", { before: ids[1], after: ids[0] })).paired).toBe(6);
  expect(await app.cli("view", "empty")).toMatchObject({
    code: 2,
    stderr: expect.stringContaining("no run log in empty"),
  });
});

describeInBrowser("lists of runs", () => {
  test("a killed run counts the samples that it reached", async () => {
    const { app } = await stoppedAt40("SIGKILL");
    expect((await app.cli("list")).stdout).toMatch(/interrupted +40 of 120/);
    await expectText(section(await open((await view(app)).url), "Runs")).toContain("interrupted 40 of 120");
  });

  test("both show gated metrics, errors, cost, the branch, uncommitted changes and info", async () => {
    const file = (right) =>
      evalFile({
        samples: 10,
        before: RECORD,
        subject: `(n) => { ${served("m")}; if (n === 9) throw new Error("down"); return n < ${right} ? n : -1; }`,
        options: `maxErrorRate: 0.2, info: { prompt: "v${right}" },`,
        evaluators: "size: ({ input }) => input, correct: ({ output, expected }) => output === expected",
        rest: ".gates((m) => [m.correct.mean.atLeast(0.8)])",
      });
    const app = project({ "a.eval.ts": file(9), "prices.json": '{ "m": { "input": 20, "output": 0 } }' });
    commitAll(app);
    await app.cli("run", "--prices", "prices.json");
    git(app, "checkout", "-b", "shorter");
    app.write({ "a.eval.ts": file(3) });
    await app.cli("run", "--prices", "prices.json");
    expect((await app.cli("list")).stdout.replace(/\s+/g, " ")).toMatch(
      /failed .* correct 33\.3% · 1 errored · \$0\.20 · shorter \w{7} \+ uncommitted changes (· )?prompt=v3 .*passed .* correct 100% · 1 errored · \$0\.20 · main \w{7} · prompt=v9/,
    );
    await expectText(section(await open((await view(app)).url), "Runs")).toMatch(
      /Samples correct size Cost .*shorter \w{7} \+ uncommitted changes · prompt=v3 failed correct mean ≥ 0\.8 10 33\.3% 1 errored .*\$0\.20 .*main \w{7} · prompt=v9 passed/,
    );
  });

  test("history marks an edited evaluator, and no change of model around a rescored run", async () => {
    const file = (check) =>
      evalFile({
        before: RECORD,
        subject: `(n) => ${served("m")} ?? n`,
        evaluators: `correct: ({ output }) => ${check}, size: ({ input }) => input`,
      });
    const app = project({ "a.eval.ts": file("output > 1") });
    await app.cli("run");
    app.write({ "a.eval.ts": file("output > 2") });
    await app.cli("rescore", "latest");
    await app.cli("run");
    const page = await open((await view(app)).url);
    const changes = (name) => page.getByLabel(`${name} over time`).locator(".change title").allTextContents();
    await expect.poll(() => changes("correct"), { timeout: 20_000 }).toEqual(["Changed: evaluator"]);
    expect(await changes("size")).toEqual([]);
  });

  test("a page that loses its server stops saying that the run is going", async () => {
    const space = workspace();
    let finish;
    const held = new Promise((resolve) => {
      finish = resolve;
    });
    const done = space.add(shop({ samples: 6, subject: async ({ n }) => (n < 4 ? "" : held.then(() => "")) }));
    const viewer = await startViewer({ store: space.store });
    const list = await open(viewer.url);
    await expectText(section(list, "Runs")).toContain("running 6 planned");
    const page = await open(`${viewer.url}#/run/${space.store.ids()[0]}`);
    await expectText(section(page, "Verdict")).toContain("Running 4 of 6");
    await viewer.close();
    await expectText(page.locator("main")).toMatch(/server has stopped.*Unknown It had reached 4 of 6 trials/);
    await expectText(list.locator("main")).toMatch(/server has stopped.*unknown 6 planned/);
    finish();
    await done;
  });

  test("an open trial that errored shows its result once it is resumed", async () => {
    const subject = '(n) => { if (n === 1 && !fs.existsSync("mended")) throw new Error("down"); return n; }';
    const app = project({ "a.eval.ts": evalFile({ subject }) });
    await app.cli("run");
    const page = await open(`${(await view(app, "latest")).url}?trial=s1`);
    await expectText(page.getByRole("dialog")).toMatch(/^s1 errored/);
    app.write({ mended: "" });
    await app.cli("run", "--resume");
    await expectText(page.getByRole("dialog")).toMatch(/^s1 passed .*Earlier attempts down/);
  });
});
