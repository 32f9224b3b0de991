import { spawnSync } from "node:child_process";
import { existsSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { describe, expect, test, vi } from "vitest";
import { evalFile } from "../support/eval-file.ts";
import { cliPath, project } from "../support/project.ts";

const FAULTS = [
  ["throws an error", 'throw new Error("boom")', /boom[\s\S]*a\.eval\.ts:\d+/],
  ["throws a string", 'throw "boom"', /boom/],
  ["throws undefined", "throw undefined", /threw undefined/],
  [
    "throws what can't be read",
    "throw new Proxy({}, { get() { throw 1 }, getPrototypeOf() { throw 1 } })",
    /can't be read/,
  ],
  ["never settles", "await new Promise(() => {})", /never settled/],
  ["never settles, with a timer open", "await new Promise(() => setInterval(() => {}, 50))", /timed out/],
  ["calls process.exit", "process.exit(0)", /called process\.exit\(0\)/],
  ["hides a call of process.exit", "try { process.exit(0) } catch {}", /called process\.exit\(0\)/],
  ["leaks a rejection", 'Promise.reject(new Error("boom"))', /unhandled[\s\S]*boom/],
  ["throws in a timer", 'setTimeout(() => { throw new Error("boom") }); await sleep(50)', /timer[\s\S]*boom/],
  ["returns an unread stream", "return new ReadableStream()", /unread stream|not a\s+measurement/],
  ["returns a generator", "return (async function* () {})()", /unread stream|not a\s+measurement/],
];

describe.each(["subject", "evaluator"])("a %s that", (who) => {
  test.each(FAULTS)("%s makes the run invalid, and the other trials are kept", async (_name, fault, message) => {
    const code =
      who === "subject"
        ? { subject: `async (n) => { if (n === 3) { ${fault} } return n; }` }
        : { evaluators: `correct: async ({ input }) => { if (input === 3) { ${fault} } return true; }` };
    const app = project({ "a.eval.ts": evalFile(code) });
    const { code: status, runs } = await app.json("run", "--timeout", "1s");
    const problems = runs[0].problems.map((problem) => problem.message).join("\n");
    expect(status).toBe(2);
    expect(problems).toMatch(message);
    expect(problems).toContain("s3");
    expect(runs[0]).toMatchObject({ status: "invalid", trials: 6, errored: 1, metrics: { correct: { scored: 5 } } });
  });
});

test.each([
  ["no eval file", {}, /plumbline init/],
  [
    "a file that throws beside one that passes",
    { "a.eval.ts": evalFile(), "b.eval.ts": 'throw new Error("boom")' },
    /b\.eval\.ts[\s\S]*boom/,
  ],
  ["two evaluations with one name", { "a.eval.ts": evalFile(), "b.eval.ts": evalFile() }, /"sums"/],
  [
    "a gate on an unknown metric",
    { "a.eval.ts": evalFile({ rest: ".gates((m) => [m.corect.mean.atLeast(1)])" }) },
    /Did you mean "correct"/,
  ],
  ["an empty dataset", { "a.eval.ts": evalFile({ samples: 0 }) }, /is empty/],
  ["a file that exits", { "a.eval.ts": "process.exit(0)" }, /ended the process|process\.exit/],
  ["a setup that exits", { "a.eval.ts": evalFile({ options: "setup: () => process.exit(0)" }) }, /ended the process/],
  [
    "a setup that never settles",
    { "a.eval.ts": evalFile({ options: "setup: () => new Promise(() => {})" }) },
    /never settle/,
  ],
])("exits 2 on %s", async (_name, files, message) => {
  expect(await project(files).json("run")).toMatchObject({
    code: 2,
    status: "invalid",
    error: expect.stringMatching(message),
  });
});

test("exits 2 on a full disk, with the finished trials readable", async () => {
  const app = project({ "a.eval.ts": evalFile({ samples: 5000 }) });
  const { status, stdout } = spawnSync(
    "sh",
    ["-c", 'trap "" XFSZ; ulimit -f 128; exec "$0" "$1" run --json', process.execPath, cliPath],
    { cwd: app.root, encoding: "utf8" },
  );
  const [run] = JSON.parse(stdout).runs;
  expect(status).toBe(2);
  expect(run.problems[0].message).toMatch(/disk is full/);
  expect(run.trials).toBeGreaterThan(100);
  expect((await app.json("run", "--resume")).runs).toMatchObject([{ id: run.id, status: "passed", trials: 5000 }]);
});

test("leaves a readable log on Ctrl-C, after the clean-ups", async () => {
  const subject =
    'async (n, { defer }) => { if (n === 4) { defer(() => fs.writeFileSync("deferred", "")); console.error("stuck"); await sleep(60_000); } return n; }';
  const options = 'concurrency: 1, setup: ({ defer }) => defer(() => fs.writeFileSync("disposed", ""))';
  const app = project({ "a.eval.ts": evalFile({ subject, options }) });
  const { child, output, done } = app.start(["run", "--json"]);
  await vi.waitUntil(() => output.stderr.includes("stuck"), 30_000);
  child.kill("SIGINT");
  const { code, stdout } = await done;
  expect(code).toBe(2);
  expect(JSON.parse(stdout).runs[0]).toMatchObject({
    status: "invalid",
    trials: 4,
    errored: 0,
    problems: expect.arrayContaining([expect.objectContaining({ code: "interrupted" })]),
  });
  expect(["deferred", "disposed"].map((name) => existsSync(join(app.root, name)))).toEqual([true, true]);
});

test.each([
  ["an endless loop", { subject: "(n) => { while (n === 3); return n; }" }],
  [
    "a runaway pattern",
    {
      subject: "async (n) => n",
      options: "concurrency: 1",
      evaluators: 'correct: ({ input }) => input !== 3 || /^(a+)+$/.test("a".repeat(60) + "!")',
    },
  ],
])("exits 2 on %s, naming the sample and keeping the rest", async (_name, code) => {
  const app = project({ "a.eval.ts": evalFile(code) });
  expect(await app.json("run", "--timeout", "1s")).toMatchObject({
    code: 2,
    error: expect.stringMatching(/timed out on the sample s3/),
  });
  expect(readFileSync(app.logs()[0], "utf8").match(/"type":"trial"/g)).toHaveLength(3);
});

test("lets Ctrl-C end an endless loop", async () => {
  const { child, output, done } = project({
    "a.eval.ts": evalFile({ subject: '() => { console.error("stuck"); for (;;); }' }),
  }).start(["run"]);
  await vi.waitUntil(() => output.stderr.includes("stuck"), 30_000);
  const pressing = setInterval(() => child.kill("SIGINT"), 300);
  expect((await done).signal).toBe("SIGINT");
  clearInterval(pressing);
});
