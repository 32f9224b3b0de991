import { describe, expect, test } from "vitest";
import { codes, team } from "./support.ts";

const gated = (name) => `.gates((m) => [m.${name}.noSignificantRegression()])`;
const close = {
  samples: 60,
  evaluators: "close: ({ output, expected }) => helper.isClose(output, expected)",
  rest: gated("close"),
};
/** Half of its answers are off by this much. */
const offBy = (error) => `(n) => n + (n % 2) * ${error}`;

describe("a looser helper", () => {
  test.each([
    ["the same outputs", 0.3],
    ["other outputs", 0.4],
  ])("doesn't read as better on %s, and the report says what moved", async (_, error) => {
    const app = await team(close, offBy(0.3)).keep();
    app.setApp(offBy(error));
    app.setHelper({ tolerance: 0.5 });
    const { run } = await app.command("run");
    expect([run.status, run.metrics.close.mean, run.baseline.verdict]).toEqual(["passed", 1, "unchanged"]);
    expect(run.baseline.warnings).toMatchObject([{ code: "measure-moved", message: /close from 50% to 100%/ }]);
    const { comparisons, ...compared } = await app.json("compare", "a.baseline.jsonl", "latest");
    expect((comparisons?.[0] ?? compared).verdict).toBe("unchanged");
  });

  test("doesn't hide a regression", async () => {
    const app = await team(close, offBy(0.3)).keep();
    app.setApp(offBy(2));
    app.setHelper({ tolerance: 0.5 });
    const { run } = await app.command("run");
    expect([run.status, run.baseline.metrics.close.regressed]).toEqual(["failed", 30]);
  });

  test("is seen in merged shards too", async () => {
    const app = await team(close, offBy(0.3)).keep();
    app.setApp(offBy(0.4));
    app.setHelper({ tolerance: 0.5 });
    for (const shard of ["1/2", "2/2"]) await app.cli("run", "--shard", shard);
    expect((await app.command("merge", ".plumbline/runs")).run.baseline.verdict).toBe("unchanged");
  });

  test("keeps an early stop from passing on the stored scores", async () => {
    const rest = ".gates((m) => [m.close.regressionAtMost(0.1)])";
    const app = await team({ ...close, samples: 400, rest }, offBy(0.3)).keep();
    app.setApp(offBy(2));
    app.setHelper({ tolerance: 0.5 });
    expect((await app.command("run", "--stop-early", "--seed", "1")).run.status).toBe("failed");
  });
});

test("an edited evaluator and a new one gate against a baseline in git", async () => {
  const app = await team(close, offBy(0.3)).keep();
  for (const args of [
    ["init", "-qb", "main"],
    ["add", "a.baseline.jsonl"],
    ["commit", "-qm", "Keep"],
  ])
    app.git(...args);
  const evaluators =
    "close: ({ output, expected }) => output - expected < 0.5, whole: ({ output }) => output % 1 === 0";
  app.setEval({ evaluators, rest: gated("close") + gated("whole") });
  app.setApp("(n) => n + 0.2");
  const { run } = await app.command("run", "--baseline", "main");
  expect(run.gates.map(({ passed }) => passed)).toEqual([true, false]);
  expect(run.baseline.changed).toContainEqual({ kind: "evaluator", description: "evaluator: close" });
});

test("an improved judge gates, and each distinct output is judged once", async () => {
  const parts = { samples: 40, evaluators: "quality: quality()", rest: gated("quality") };
  const app = await team(parts, '(n) => "good " + n').keep();
  app.setEval({ evaluators: 'quality: quality({ instructions: "Is it really good?" })' });
  app.setApp('(n) => (n < 10 ? "bad " : "good ") + n');
  const { run, calls } = await app.command("run");
  expect([run.status, run.baseline.metrics.quality.regressed, calls]).toEqual(["failed", 10, 50]);
  expect(run.usage.evaluators.calls).toBe(50);
});

describe("a slow evaluator", () => {
  const evaluators =
    'close: async ({ output, expected }) => paid("slow") ?? (await sleep(25)) ?? helper.isClose(output, expected)';

  test("is run again only on the outputs whose score moved", async () => {
    const app = await team({ ...close, evaluators }, offBy(0.3)).keep();
    expect((await app.command("run")).calls).toBe(60);
    app.setApp("(n) => (n === 1 ? n : n + (n % 2) * 0.4)");
    const { calls, run } = await app.command("run");
    expect([calls, run.baseline.metrics.close.improved]).toEqual([61, 1]);
  });

  test("is run on all the other outputs once one shows that it has changed", async () => {
    const app = await team({ ...close, evaluators }, offBy(0.3)).keep();
    app.setApp(offBy(0.4));
    app.setHelper({ tolerance: 0.5 });
    const { calls, run } = await app.command("run");
    expect([calls, run.baseline.verdict]).toEqual([90, "unchanged"]);
  });
});

describe("where an output can't be measured again", () => {
  const leaves = (share) => `(n, { id }) => { if (n % 10 < ${share}) globalThis.made.add(id + "!"); return id + "!"; }`;

  test.each([
    ["the fixture", "setup: () => (globalThis.made = new Set()),", "({ output, fixture }) => fixture.has(output)"],
    ["state that setup made", "setup: () => void (globalThis.made = new Set()),", "({ output }) => made.has(output)"],
    ["no output", "info: { made: (globalThis.made = new Set()).size },", '({ id }) => made.has(id + "!")'],
  ])("the stored scores of an evaluator that reads %s still gate", async (_, options, code) => {
    const app = await team(
      { samples: 40, options, evaluators: `made: ${code}`, rest: gated("made") },
      leaves(10),
    ).keep();
    app.setApp(leaves(5));
    expect((await app.command("run")).run.gates).toMatchObject([{ passed: false }]);
  });

  test("the changed files that an evaluator of the fixture may use are named", async () => {
    const evaluators = "close: ({ fixture, expected }) => helper.isClose(fixture.get(expected), expected)";
    const subject = '(n, { fixture }) => fixture.set(n, app(n)) && "done"';
    const app = await team({ samples: 20, options: "setup: () => new Map(),", subject, evaluators }, offBy(0.3)).keep();
    const doubts = async () =>
      (await app.command("run")).run.baseline.warnings.filter(({ code }) => code === "measure-unchecked");
    expect(await doubts()).toEqual([]);
    app.setHelper({ tolerance: 0.5 });
    expect(await doubts()).toMatchObject([{ message: expect.stringMatching(/by close.* helper\.ts/) }]);
  });

  test("a file that the baseline's subject wrote isn't taken for missing", async () => {
    const subject =
      '(n) => { const path = "out-" + process.pid + "-" + n; if (app(n)) fs.writeFileSync(path, ""); return path; }';
    const evaluators = 'wrote: ({ output }) => output.startsWith("out-" + process.pid) && fs.existsSync(output)';
    const app = await team({ samples: 40, subject, evaluators, rest: gated("wrote") }, "() => true").keep();
    app.setApp("(n) => n < 20");
    expect((await app.command("run")).run.status).toBe("failed");
  });

  const talking = {
    samples: 40,
    subject: '(n) => record({ messages: [{ role: "assistant", content: String(app(n)) }] }) ?? "done"',
    evaluators: "close: ({ transcript, expected }) => helper.isClose(Number(transcript.messages[0].text), expected)",
    rest: gated("close"),
  };

  test("the stored scores of a transcript stand while the same transcripts score the same", async () => {
    const app = await team(talking, "(n) => n").keep();
    app.setApp(offBy(0.3));
    expect((await app.command("run")).run.status).toBe("failed");
  });

  test("and are refused once they don't", async () => {
    const app = await team(talking, offBy(0.3)).keep();
    app.setApp("(n) => (n < 20 ? n + (n % 2) * 0.3 : n + 0.4)");
    app.setHelper({ tolerance: 0.5 });
    expect(codes((await app.command("run")).run.problems)).toEqual(["stale-baseline"]);
  });

  test("held-out samples stand while the others agree, and are left out once they don't", async () => {
    const app = await team({ ...close, options: "holdout: 0.3," }, offBy(0.3)).keep();
    app.setApp(offBy(0.4));
    expect((await app.command("run")).run.baseline.metrics.close.paired).toBe(60);
    app.setHelper({ tolerance: 0.5 });
    const { baseline } = (await app.command("run")).run;
    expect([baseline.verdict, codes(baseline.warnings)]).toEqual([
      "unchanged",
      expect.arrayContaining(["holdout-not-compared"]),
    ]);
    expect(baseline.metrics.close.paired).toBeLessThan(50);
  });
});

test("a run that is stopped while it measures the baseline is invalid, and its resume pays for the rest alone", async () => {
  const model = (id) => `Object.assign((request) => {
    paid("judge");
    record({ usage: { inputTokens: 1000, outputTokens: 1, cost: 1 } });
    return verdict(request);
  }, { modelId: "${id}" })`;
  const evaluators = (id) => `quality: quality({ model: ${model(id)} })`;
  const app = await team(
    { samples: 20, evaluators: evaluators("old"), rest: gated("quality") },
    '(n) => "good " + n',
  ).keep();
  app.setEval({ evaluators: evaluators("new") });
  app.setApp('(n) => "good " + n + "!"');
  const first = await app.command("run", "--max-cost", "30", "--concurrency", "1");
  expect([first.calls, codes(first.run.problems)]).toEqual([30, ["max-cost"]]);
  const { calls, run } = await app.command("run", "--resume");
  expect([calls, run.status, run.usage.evaluators.cost]).toEqual([10, "passed", 40]);
});
