import { describe, expect, test } from "vitest";
import { defineEvaluation, pickBest } from "../../src/index.ts";
import { gsm8kEvalFile } from "../support/gsm8k.ts";
import { project, scratchFolder } from "../support/project.ts";
import { numbered } from "../support/run.ts";
import { describeWithSharedData } from "../support/shared-data.ts";

/** A variant is the share of samples that it passes. Each call costs a cent. */
const evalFile = (variants, { chain = "", options = "", subject = "", evaluator = "output" } = {}) => ({
  "race.eval.ts": `import { defineEvaluation, ignore, record } from "plumbline";
    export default defineEvaluation({
      name: "race",
      dataset: Array.from({ length: 1000 }, (_, i) => ({ id: i, input: i })),
      variants: ${JSON.stringify(variants)},
      ${options}
      async subject(i, { variant }) {
        record({ usage: { inputTokens: 1, outputTokens: 1, cost: 0.01 } });
        for (let turn = 0; turn < i % 7; turn++) await new Promise(setImmediate);
        ${subject}
        return i < variant * 1000;
      },
    }).evaluators({ ok: ({ output }) => ${evaluator} })${chain};`,
});
const FIELD = { poor: 0.5, fair: 0.7, good: 0.9, close: 0.85 };
const race = (app, ...flags) => app.json("run", "--pick-best", "ok", ...flags);
const trials = ({ runs }) => runs.reduce((sum, run) => sum + run.trials, 0);

test("a program can race the variants that it names", async () => {
  const evaluation = defineEvaluation({
    name: "race",
    dataset: numbered(1000),
    variants: FIELD,
    subject: (n, { variant }) => n < variant * 1000,
  }).evaluators({ ok: ({ output }) => output });
  const options = { metric: "ok", seed: "1", dir: scratchFolder() };
  const result = await pickBest(evaluation, { ...options, variants: ["poor", "fair"] });
  expect([result.variant, result.settled, result.runs.length]).toEqual(["fair", true, 2]);
  expect(trials(result)).toBeLessThan(800);
  const stop = new AbortController();
  const stopped = await pickBest(evaluation, { ...options, signal: stop.signal, onProgress: () => stop.abort() });
  expect(stopped.settled).toBe(false);
  await expect(pickBest(evaluation, { ...options, metric: "okk" })).rejects.toMatchObject({ code: "cannot-race" });
  await expect(pickBest(evaluation, { dir: options.dir })).rejects.toMatchObject({ code: "bad-option" });
});

describe("--pick-best", () => {
  test("names the best on a fraction of the calls, judges no gate, and gives no baseline", async () => {
    const app = project(
      evalFile(FIELD, { chain: ".gates((m) => [m.ok.mean.atLeast(0.8), m.ok.noSignificantRegression()])" }),
    );
    const result = await race(app, "--seed", "1");
    expect(result).toMatchObject({ code: 0, best: { variant: "good", settled: true }, comparisons: [] });
    expect(trials(result)).toBeLessThan(800);
    expect(result.runs[0]).toMatchObject({ status: "passed", gates: [], partial: { reason: "stopped early" } });
    const winner = result.runs[2].id;
    for (const command of [
      ["baseline", winner],
      ["run", "--baseline", winner],
    ])
      expect(await app.cli(...command)).toMatchObject({ code: 2, text: expect.stringMatching(/a race.*afresh/s) });
    const { stdout } = await app.cli("run", "--pick-best", "ok", "--seed", "1");
    expect(stdout).toMatch(/Race on ok.*good .* best.*With 95% confidence, "good" is the best or within 2.0 pts/s);
  });

  test("is not settled at the cost cap, and resumes without paying twice", async () => {
    const app = project(evalFile(FIELD, { options: "repeats: 2," }));
    const capped = await race(app, "--seed", "1", "--max-cost", "1");
    expect(capped).toMatchObject({
      code: 2,
      best: { settled: false, message: expect.stringContaining("not settled") },
    });
    expect((await app.cli("run", "--resume")).text).toContain("--pick-best ok");
    const resumed = await race(app, "--resume");
    expect(resumed).toMatchObject({ code: 0, best: { variant: "good", settled: true } });
    expect(resumed.runs.map(({ id }) => id)).toEqual(capped.runs.map(({ id }) => id));
    for (const { usage, trials, samples } of resumed.runs) {
      expect(trials).toBe(2 * samples);
      expect(usage.subject.calls).toBeLessThan(trials + 20);
    }
  });

  test("follows a metric's direction, and no variant wins by being ignored or by erring", async () => {
    const lower = project(evalFile(FIELD, { chain: '.metrics({ ok: { better: "lower" } })' }));
    const silent = project(
      evalFile(FIELD, {
        subject: "if (variant === 0.5 && i >= 500) return null;",
        evaluator: 'output ?? ignore("empty")',
      }),
    );
    const erring = project(evalFile(FIELD, { subject: 'if (variant === 0.5 && i >= 500) throw new Error("no");' }));
    const results = await Promise.all([lower, silent, erring].map((app) => race(app, "--seed", "1")));
    expect(results.map(({ code, best }) => [code, best.variant, best.settled])).toEqual([
      [0, "poor", true],
      [0, "good", true],
      [2, "good", false],
    ]);
  });

  test("stops at the first scores that show an unfit metric", async () => {
    const result = await race(project(evalFile(FIELD, { evaluator: "Number(output) * 5" })));
    expect(result.runs[0].problems[0]).toMatchObject({
      code: "cannot-race",
      message: expect.stringContaining("needs a range"),
    });
    expect(trials(result)).toBeLessThan(40);
  });

  test.each([
    [["--pick-best", "ko"], /none is named "ko"/],
    [["--pick-best", "ok", "--variant", "good"], /two or more variants/],
    [["--pick-best", "ok", "--shard", "1/2"], /--shard/],
  ])("refuses %j", async (flags, message) => {
    expect(await project(evalFile(FIELD)).cli("run", ...flags)).toMatchObject({
      code: 2,
      text: expect.stringMatching(message),
    });
  });
});

describeWithSharedData("--pick-best on GSM8K", () => {
  test("finds the best of four models on under a tenth of the calls", async () => {
    const result = await project({ "gsm8k.eval.ts": gsm8kEvalFile() }).json(
      "run",
      "--pick-best",
      "correct",
      "--seed",
      "1",
    );
    expect(result.best).toMatchObject({ variant: "175b_verification", settled: true, samples: 1319 });
    expect(trials(result)).toBeLessThan((4 * 1319) / 10);
  });
});
