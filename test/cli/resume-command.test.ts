import { readFileSync, rmSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { evalFile } from "../support/eval-file.ts";
import { project } from "../support/project.ts";

/** Evaluations of four trials that cost a dollar each. FAIL names the one whose last trial throws. */
function paidProject(...names) {
  const subject = (name) => `(n) => {
    if (process.env.FAIL === "${name}" && n === 3) throw new Error("down");
    fs.appendFileSync("calls", "${name}");
    record({ usage: { inputTokens: 1, outputTokens: 1, cost: 1 } });
    return n;
  }`;
  const before = 'import { record } from "plumbline";';
  const fileOf = (name, samples = 4) =>
    evalFile({ name, samples, before, subject: subject(name), options: "concurrency: 1" });
  const app = project(Object.fromEntries(names.map((name) => [`${name}.eval.ts`, fileOf(name)])));
  /** Its exit code, and a letter for each call that it paid for. */
  const run = async (args, env = {}) => {
    app.write({ calls: "" });
    const { code } = await app.start(["run", ...args], { env }).done;
    return [code, readFileSync(join(app.root, "calls"), "utf8")];
  };
  return { app, run, fileOf };
}

test("a resume spares the evaluations that passed, whatever was run with --id in between", async () => {
  const { run } = paidProject("a", "b");
  expect(await run([], { FAIL: "b" })).toEqual([2, "aaaabbb"]);
  expect(await run(["--id", "s3"], { FAIL: "a" })).toEqual([2, "b"]);
  expect(await run(["--resume"])).toEqual([0, "b"]);
  expect(await run(["--resume"])).toEqual([0, "aaaabbbb"]);
});

test("a capped command is finished over several sittings, with no call paid twice", async () => {
  const { run } = paidProject("a", "b", "c");
  const sittings = [];
  do sittings.push(await run(["--resume", "--max-cost", "2.5"]));
  while (sittings.at(-1)[0] !== 0 && sittings.length < 8);
  expect(sittings.map(([, calls]) => calls).join("")).toBe("aaaabbbbcccc");
});

test("an earlier command's result doesn't stand for an evaluation that this one never reached", async () => {
  const { run } = paidProject("a", "b");
  await run([]);
  const [code, first] = await run(["--max-cost", "0.5"]);
  const [, rest] = await run(["--resume"]);
  expect([code, first + rest]).toEqual([2, "aaaabbbb"]);
});

test("an evaluation that the command never reached is run, and one that has been edited since it passed", async () => {
  const { app, run, fileOf } = paidProject("a", "b", "c");
  rmSync((await app.json("run")).runs[2].path);
  app.write({ "a.eval.ts": fileOf("a", 2) });
  expect(await run(["--resume"])).toEqual([0, "aacccc"]);
});

test("the advice after a time-out leads to a resume that works", async () => {
  const subject = "(n) => sleep(n === 1 ? 1500 : 0, n)";
  const app = project({ "a.eval.ts": evalFile({ samples: 2, subject, options: "timeoutMs: 100" }) });
  const [{ id, problems }] = (await app.json("run")).runs;
  expect(problems[0].message).not.toContain("timeoutMs");
  const [, timeout] = /--resume.*--timeout (\w+)/.exec(problems[0].message);
  expect(await app.json("run", "--resume", "--timeout", timeout)).toMatchObject({ code: 0, runs: [{ id }] });
});

test("prune keeps the latest whole run, and the one that is there to resume", async () => {
  const { app, run } = paidProject("a");
  const [{ id: oldest }] = (await app.json("run")).runs;
  await run([]);
  await run([], { FAIL: "a" });
  const [{ id: partial }] = (await app.json("run", "--id", "s0")).runs;
  await run(["--id", "s1"]);
  expect((await app.json("prune", "--keep", "1")).removed).toEqual([partial, oldest]);
});
