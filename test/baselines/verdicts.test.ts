import { describe, expect, test } from "vitest";
import { defineEvaluation, judge } from "../../src/index.ts";
import { project } from "../support/project.ts";
import { numbered, runHere } from "../support/run.ts";
import { codes, team } from "./support.ts";

const GOOD = '(n) => "good " + n';
const TENTH_BAD = '(n) => (n % 10 === 0 ? "bad " : "good ") + n';
const judged = { evaluators: "quality: quality()", rest: ".gates((m) => [m.quality.noSignificantRegression()])" };

test("two variants that differ on 20 of 200 outputs pay for 220 verdicts, and only those 20 can move", async () => {
  const noisy = `judge({ instructions: "Is it good?", scale: { pass: "yes", fail: "no" }, model: async () => {
    paid("judge");
    await sleep(5);
    return JSON.stringify({ rationale: "By chance.", score: Math.random() < 0.5 ? "pass" : "fail" });
  } })`;
  const app = team(
    { options: "variants: { a: { step: 1000 }, b: { step: 10 } },", evaluators: `quality: ${noisy}` },
    '(n, { variant }) => (n % variant.step === 0 && variant.step === 10 ? "bad " : "good ") + n',
  );
  const { calls, runs, comparisons } = await app.command("run");
  const { improved, regressed } = comparisons[0].metrics.quality;
  expect(calls).toBe(220);
  expect(improved + regressed).toBeLessThanOrEqual(20);
  expect(runs.reduce((sum, { usage }) => sum + (usage.evaluators.reusedVerdicts ?? 0), 0)).toBe(180);
});

describe("against a baseline", () => {
  test("only the 20 changed outputs are judged, the report says so, and --fresh asks again", async () => {
    const app = await team(judged, GOOD).keep();
    app.setApp(TENTH_BAD);
    const { calls, run } = await app.command("run");
    expect([calls, run.status, run.baseline.metrics.quality.regressed]).toEqual([20, "failed", 20]);
    expect(run.usage.evaluators).toMatchObject({ calls: 20, reusedVerdicts: 180 });
    expect((await app.cli("report", "latest")).stdout).toContain("180 verdicts reused");
    expect((await app.command("run", "--fresh")).calls).toBe(220);
  });

  test("an unchanged run makes no call, says so, and leaves the baseline as it is", async () => {
    const app = await team({ ...judged, samples: 30 }, GOOD).keep();
    expect((await app.command("run")).calls).toBe(0);
    expect((await app.cli("report", "latest")).stdout).toContain("30 verdicts reused");
    expect((await app.json("baseline")).baselines).toMatchObject([{ changed: false }]);
  });

  test("a change of served model has both sides judged again", async () => {
    const app = await team({ ...judged, samples: 40 }, GOOD).keep();
    app.setApp(TENTH_BAD);
    app.setHelper({ served: "judge-2", isContrary: true });
    const { calls, run } = await app.command("run");
    expect([calls, run.metrics.quality.mean]).toEqual([44, 0.1]);
    expect(run.baseline.metrics.quality).toMatchObject({ improved: 4, regressed: 0 });
    expect(codes(run.baseline.warnings)).toContain("measure-moved");
  });

  test("held-out samples' verdicts are reused, though the baseline has none of their text", async () => {
    const app = await team({ ...judged, samples: 40, options: "holdout: 0.5," }, GOOD).keep();
    const heldOut = app
      .baselineText()
      .split("\n")
      .filter((line) => line.includes('"holdout":true') && line.includes('"type":"trial"'));
    expect(heldOut.length).toBeGreaterThan(5);
    expect(heldOut.join()).not.toContain("good");
    expect((await app.command("run")).calls).toBe(0);
  });

  test("a function with no modelId is asked again, and the run says why", async () => {
    const evaluators = 'quality: quality({ model: (request) => paid("judge") ?? verdict(request) })';
    const app = await team({ ...judged, evaluators, samples: 30 }, GOOD).keep();
    const { calls, run } = await app.command("run");
    expect([calls, codes(run.notes).includes("no-model-id")]).toEqual([30, true]);
  });
});

test("rescore adds a code evaluator with no call, even around a judge, and --fresh asks again", async () => {
  const wrapped = "quality: async (trial) => (await quality()({ ...trial })).value";
  const app = team({ evaluators: wrapped, samples: 30 }, TENTH_BAD);
  await app.cli("run");
  app.setEval({ evaluators: `${wrapped}, short: ({ output }) => output.length < 9` });
  const { calls, run } = await app.command("rescore", "latest");
  expect([calls, run.metrics.quality.mean, run.metrics.short.mean]).toEqual([0, 0.9, 1]);
  expect((await app.command("rescore", "latest", "--fresh")).calls).toBe(30);
});

describe("within a run", () => {
  const scale = { pass: "yes", fail: "no" };
  const same = defineEvaluation({ name: "same", dataset: numbered(4), subject: () => "x", maxErrorRate: 0.5 });
  const blind = (model) => judge({ model, instructions: "Is it good?", scale, input: () => "q" });
  const counting = () => {
    const model = async () => {
      model.calls++;
      return '{"rationale":"Fine.","score":"pass"}';
    };
    model.calls = 0;
    return model;
  };

  test("each repeat, and each seat of a panel, has its own verdict", async () => {
    const model = counting();
    const evaluation = defineEvaluation({ name: "same", dataset: numbered(4), subject: () => "x", repeats: 2 });
    await runHere(evaluation.evaluators({ quality: blind([model, model, model]) }));
    expect(model.calls).toBe(6);
  });

  test("two functions from one factory don't share", async () => {
    const [a, b] = [counting(), counting()];
    await runHere(same.evaluators({ a: blind(a), b: blind(b) }));
    expect([a.calls, b.calls]).toEqual([1, 1]);
  });

  test("a request that fails is made again by the next trial that waits for it", async () => {
    let calls = 0;
    const model = async () => {
      const isFirst = calls++ === 0;
      await new Promise((resolve) => setTimeout(resolve, 20));
      if (isFirst) throw new Error("boom");
      return '{"rationale":"Fine.","score":"pass"}';
    };
    const run = await runHere(same.evaluators({ quality: blind(model) }));
    expect([calls, run.errored, run.metrics.quality.scored]).toEqual([2, 1, 3]);
  });
});

test("a kept verdict doesn't keep its trial in memory", async () => {
  const app = project({
    "a.js": `import { defineEvaluation, judge, run } from "plumbline";
// A request's signal lives as long as its step does.
const signals = [];
async function model({ signal }) {
  if (signals.length === 99) {
    await new Promise((done) => setTimeout(done));
    gc();
    console.log(signals.length, signals.filter((signal) => signal.deref()).length);
  }
  signals.push(new WeakRef(signal));
  return '{"rationale":"Fine.","score":"pass"}';
}
const dataset = Array.from({ length: 100 }, (_, input) => ({ input }));
const good = judge({ model, instructions: "Is it good?", scale: { pass: "yes", fail: "no" } });
await run(defineEvaluation({ name: "kept", dataset, subject: (n) => n, concurrency: 1 }).evaluators({ good }));`,
  });
  const [made, kept] = (await app.node(["--expose-gc", "a.js"]).done).stdout.split(" ").map(Number);
  expect(made).toBe(99);
  expect(kept).toBeLessThan(10);
});
