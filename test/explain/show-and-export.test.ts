import { existsSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { describe, expect, test } from "vitest";
import { parseWhere } from "../../src/analysis/where.ts";
import { exportSamples } from "../../src/explain/export-samples.ts";
import { selectTrials } from "../../src/explain/select-trials.ts";
import { RunStore } from "../../src/runlog/store.ts";
import { logOf, times } from "../analysis/support.ts";
import { project, scratchFolder } from "../support/project.ts";

const books = () =>
  logOf(
    [
      {
        metadata: { genre: "horror", year: 1818, tags: ["old", "short"], by: { name: "Shelley" } },
        measurements: { ok: false },
      },
      { metadata: { genre: "romance", year: 1815, tags: ["old"] }, measurements: { ok: true } },
      { measurements: { ok: false } },
      { metadata: { genre: "horror" }, holdout: true, measurements: { ok: false } },
    ],
    { holdout: 0.25 },
  );

function chosen({ where = [], ...filter }) {
  const { run, rows } = selectTrials(books(), { ...filter, where: parseWhere(where) });
  return rows.map((row) => run.table.id(row)).join();
}

test.each([
  [{}, "s0,s1,s2"],
  [{ failed: true }, "s0,s2"],
  [{ ids: ["s2", "s1"] }, "s1,s2"],
  [{ ids: ["s2", "s1"], failed: true }, "s2"],
  [{ where: ["genre=horror"] }, "s0"],
  [{ where: ["genre=horror", "genre=romance"] }, "s0,s1"],
  [{ where: ["tags=old", "year=1815"] }, "s1"],
  [{ where: ["by.name=Shelley"] }, "s0"],
  [{ where: ["genre=null"] }, "s2"],
  [{ where: ["ok=false"] }, "s0,s2"],
  [{ where: ["ok=pass"] }, "s1"],
  [{ kind: "ok failed" }, "s0,s2"],
])("%j chooses %s", (filter, ids) => {
  expect(chosen(filter)).toBe(ids);
});

test.each([
  [{ ids: ["s3"] }, "held out"],
  [{ ids: ["s9"] }, 'no sample "s9"'],
  [{ where: ["genr=horror"] }, 'Did you mean "genre"?'],
  [{ where: ["genre"] }, "KEY=VALUE"],
  [{ kind: "abcdef" }, "no kind of failure"],
])("%j is refused", (filter, message) => {
  expect(() => chosen(filter)).toThrow(message);
});

describe("export", () => {
  const exported = (trials, out) => {
    const { run, rows } = selectTrials(logOf(trials), {});
    return exportSamples(run.table, rows, out);
  };

  test("skips inputs that the file has, whatever the order of their keys, and gives way on a taken id", async () => {
    const { root } = project({ "hard.jsonl": '\uFEFF{"id":"b","input":{"y":2,"x":1}}\r\n{"id":"c","input":"other"}' });
    const out = join(root, "hard.jsonl");
    const trials = [
      { id: "a", inputHash: "1".repeat(16), input: { x: 1, y: 2 } },
      {
        id: "c",
        inputHash: "2".repeat(16),
        input: "new",
        expected: 4,
        metadata: { at: { $type: "Date", value: "2026-01-02T00:00:00.000Z" } },
      },
      { id: "d", inputHash: "3".repeat(16), input: "newer" },
    ];
    expect(await exported(trials, out)).toEqual({ added: 2, skipped: 1, withoutExpected: 1 });
    expect(readFileSync(out, "utf8").split("\r\n").slice(2)).toEqual([
      '{"input":"new","expected":4,"metadata":{"at":"2026-01-02T00:00:00.000Z"}}',
      '{"id":"d","input":"newer"}',
      "",
    ]);
    expect((await exported(trials, out)).added).toBe(0);
  });

  test("writes nothing if a sample would lose something, or the file holds other rows", async () => {
    const out = join(scratchFolder(), "hard.jsonl");
    await expect(exported([{}, { input: { $type: "Set", value: [1] } }], out)).rejects.toThrow("s1 holds a Set");
    expect(existsSync(out)).toBe(false);
    const other = join(project({ "log.jsonl": '{"question":"?"}\n' }).root, "log.jsonl");
    await expect(exported([{}], other)).rejects.toThrow("input");
    expect(readFileSync(other, "utf8")).toBe('{"question":"?"}\n');
  });
});

test("a run is named previous, or by its branch", () => {
  const runs = [
    ["aa", "x", "main"],
    ["bb", "y", "main"],
    ["cc", "x", "fix"],
    ["dd", "y", "fix"],
    ["ee", "x", "aa1"],
    ["aa1f", "x", "new"],
  ];
  const files = runs.map(([id, evaluation, branch], n) => {
    const { path } = logOf([{}], {
      id,
      evaluation,
      git: { commit: "0", branch },
      startedAt: `2026-01-0${n + 1}T00:00:00.000Z`,
    });
    return [`runs/${id}.jsonl`, readFileSync(path)];
  });
  const store = new RunStore(project(Object.fromEntries(files)).root);
  const ids = (...names) => store.openTogether(names).map(({ header }) => header.id);
  expect(ids("previous", "latest")).toEqual(["ee", "aa1f"]);
  expect(ids("main")).toEqual(["bb"]);
  expect(ids("main", "latest")).toEqual(["aa", "aa1f"]);
  expect(ids("main", "fix")).toEqual(["bb", "dd"]);
  expect(() => store.open("aa1")).toThrow(expect.objectContaining({ code: "ambiguous-run" }));
  expect(() => store.open("gone")).toThrow(expect.objectContaining({ code: "unknown-run" }));
});

test("production logs become samples that a subject runs on, and show prints a whole trial as text", async () => {
  const long = `\x1b[2J${"word ".repeat(20_000)}end`;
  const messages = [
    { role: "user", content: "Find it." },
    {
      role: "assistant",
      tool_calls: [{ id: "1", type: "function", function: { name: "search", arguments: '{"q":"it"}' } }],
    },
    { role: "tool", tool_call_id: "1", content: "Found.\nTwice." },
  ];
  const logs = times(4, (n) => ({ id: `log${n}`, input: n, output: n === 1 ? long : "fine", messages }));
  const app = project({
    "logs.jsonl": logs.map((row) => JSON.stringify(row)).join("\n"),
    "a.eval.ts": `import { defineEvaluation, loadSamples } from "plumbline";
      export default defineEvaluation({ name: "logs", dataset: loadSamples("logs.jsonl") }).evaluators({ short: ({ output }) => output.length < 10 });`,
    "b.eval.ts": `import { defineEvaluation, loadSamples } from "plumbline";
      export default defineEvaluation({ name: "again", dataset: loadSamples("hard.jsonl"), subject: (n) => 10n }).evaluators({ ok: () => true });`,
  });
  await app.cli("run", "a.eval.ts");
  const { stdout } = await app.cli("show", "latest", "--failed");
  expect(stdout.replace(/(word ){20000}/, "… ").replace(/run \w+/, "run")).toMatchInlineSnapshot(`
    "log1
      input     1
      user      Find it.
      calls     search({ q: 'it' })
      result    Found.
                Twice.
      output    \\x1b[2J… end
      ✗ short false

    1 of 4 trials in run
    "
  `);
  expect((await app.json("show", "latest", "log1")).trials).toMatchObject([{ output: long, failed: ["short"] }]);
  expect((await app.json("show", "latest", "--regressed")).error).toContain("--against");
  expect(await app.json("export", "latest", "--failed", "--out", "hard.jsonl")).toMatchObject({ code: 0, added: 1 });
  expect((await app.json("run", "b.eval.ts")).runs[0]).toMatchObject({ status: "passed", samples: 1 });
  expect((await app.json("show", "latest")).trials).toMatchObject([
    { id: "log1", output: { $type: "BigInt", value: "10" } },
  ]);
});
