import { spawnSync } from "node:child_process";
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { evalFile } from "../support/eval-file.ts";
import { cliPath, project } from "../support/project.ts";

const gate = ".gates((m) => [m.correct.mean.atLeast(0.9)])";

test("exits 0 when gates hold, and 1 when one fails", async () => {
  const app = project({
    "good.eval.ts": evalFile({ name: "good", rest: gate }),
    "bad.eval.ts": evalFile({ name: "bad", subject: "() => 0", rest: gate }),
  });
  expect(await app.cli("run", "good.eval.ts")).toMatchObject({ code: 0, stderr: "" });
  expect(await app.json("run")).toMatchObject({
    code: 1,
    status: "failed",
    runs: [
      { evaluation: "bad", status: "failed" },
      { status: "passed", warnings: [] },
    ],
  });
  expect(await app.json("run", "--name", "good")).toMatchObject({ code: 0, runs: [{ evaluation: "good" }] });
});

test("interleaves variants, and takes the selection flags", async () => {
  const subject = '(n, { variant }) => { fs.appendFileSync("calls", variant.mark + n); return n; }';
  const app = project({
    "a.eval.ts": evalFile({ samples: 3, subject, options: 'variants: { a: { mark: "a" }, b: { mark: "b" } }' }),
  });
  await app.cli("run");
  expect(readFileSync(join(app.root, "calls"), "utf8")).toBe("a0b0a1b1a2b2");
  const { runs } = await app.json(
    "run",
    "--variant",
    "b",
    "--id",
    "s0",
    "--id",
    "s2",
    "--info",
    "build=007",
    "--timeout",
    "5s",
    "--concurrency",
    "2",
  );
  expect(runs).toMatchObject([{ variant: "b", samples: 2, info: { build: "007" }, partial: { samples: 2, of: 3 } }]);
  expect((await app.cli("run", "--limit", "1")).stdout).toMatch(/1 of 3/);
  expect((await app.cli("list")).stdout).toMatch(/1 of 3|1\/3/);
  expect((await app.json("list")).runs).toHaveLength(5);
});

test("keeps standard output for the document, whatever the subject prints", async () => {
  const before = 'import { execSync, spawn } from "node:child_process"; console.log("loading");';
  const subject = `async (n) => {
    console.log("noise"); process.stdout.write("noise"); fs.writeSync(1, "noise");
    execSync("echo noise", { stdio: "inherit" });
    await new Promise((done) => spawn("sh", ["-c", "echo noise"], { stdio: "inherit" }).on("close", done));
    return n;
  }`;
  const app = project({ "a.eval.ts": evalFile({ samples: 1, subject, before }) });
  expect((await app.json("run")).status).toBe("passed");
  spawnSync("sh", ["-c", '"$0" "$1" run --json > out.json', process.execPath, cliPath], { cwd: app.root });
  expect(JSON.parse(readFileSync(join(app.root, "out.json"), "utf8")).status).toBe("passed");
});

test("counts the calls of a dry run, and makes none", async () => {
  const app = project({ "a.eval.ts": evalFile({ subject: "() => process.abort()", options: "repeats: 2" }) });
  expect(await app.json("run", "--dry-run")).toMatchObject({
    code: 0,
    dryRun: [{ samples: 6, subjectCalls: 12, evaluatorCalls: 0 }],
  });
  expect((await app.json("list")).runs).toEqual([]);
});

test("prints a report whose length doesn't grow with the dataset", async () => {
  const lines = async (samples) =>
    (await project({ "a.eval.ts": evalFile({ samples, subject: "(n) => n % 2 ? n : -1" }) }).cli("run")).stdout.split(
      "\n",
    ).length;
  expect(await lines(5000)).toBeLessThanOrEqual(await lines(100));
});

test("shows examples in every help page", async () => {
  const app = project();
  const { code, stdout } = await app.cli("--help");
  const commands = [
    ...stdout
      .split("Commands:")[1]
      .split("Examples:")[0]
      .matchAll(/^ {2}(?!help)(\w+)/gm),
  ].map(([, name]) => name);
  expect(code).toBe(0);
  expect(commands).toContain("run");
  for (const name of commands)
    expect((await app.cli(name, "--help")).stdout).toContain(`Examples:\n  plumbline ${name}`);
});

test.each([
  [["rn"], /Did you mean run/],
  [["run", "--limt", "3"], /Did you mean --limit/],
  [["run", "--limit", "0"], /whole number/],
  [["run", "--timeout", "soon"], /30s/],
  [["run", "--info", "build"], /KEY=VALUE/],
  [["run", "--shard", "3/2"], /I\/N/],
  [["run", "--name", "sum"], /Did you mean "sums"/],
  [["run", "--variant", "other"], /no variant "other"/],
  [["rescore", "nope"], /No run is named "nope"/],
])("exits 2 on the misuse %j", async (args, message) => {
  const result = await project({ "a.eval.ts": evalFile() }).json(...args);
  expect(result).toMatchObject({ code: 2, status: "invalid", error: expect.stringMatching(message) });
});

test("--dry-run estimates dollars from the last run that was priced", async () => {
  const subject = "(n) => record({ usage: { inputTokens: 1, outputTokens: 1, cost: 0.5 } }) ?? n";
  const app = project({ "a.eval.ts": evalFile({ subject, before: 'import { record } from "plumbline";' }) });
  expect((await app.json("run", "--dry-run")).dryRun[0].estimate).toBeUndefined();
  const [{ id }] = (await app.json("run", "--limit", "2")).runs;
  expect((await app.cli("run", "--dry-run")).stdout).toContain(`about $3.00 going by run ${id}`);
});
