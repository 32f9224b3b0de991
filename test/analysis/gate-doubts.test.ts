import { describe, expect, test } from "vitest";
import { summarize } from "../../src/analysis/summarize.ts";
import { defineEvaluation } from "../../src/index.ts";
import { comparePaired, percentileInterval, samplesToRuleOut } from "../../src/stats/index.ts";
import { project } from "../support/project.ts";
import { failureOf, numbered, runHere } from "../support/run.ts";
import { codes, repeated, summaryFor, tableOf, times, valuesOf } from "./support.ts";

const gateOn = (values, gate, header = {}) =>
  summaryFor(valuesOf(values), { gates: (m) => [gate(m.x)], ...header }).gates[0];
const passes = (n, passing) => times(n, (i) => i < passing);
const upTo = (n) => times(n, (i) => i + 1);

describe("a plain gate", () => {
  test("says when its failure is within noise, and what would steady it", () => {
    const atLeast = (x) => x.mean.atLeast(0.8);
    expect(gateOn(passes(100, 77), atLeast).detail).toMatch(/within noise.*84\.2%.*More samples.*\.upper/);
    expect([gateOn(passes(100, 60), atLeast).detail, gateOn(passes(100, 82), atLeast).detail]).toEqual([
      undefined,
      undefined,
    ]);
  });
});

describe("a percentile", () => {
  // The ranks are those of SciPy's quantile_test(...).confidence_interval().
  test.each([
    [10, 50, [2, 9]],
    [100, 50, [40, 61]],
    [100, 95, [90, 100]],
    [71, 95, [63, null]],
    [72, 95, [64, 72]],
    [1000, 5, [37, 65]],
    [0, 50, [null, null]],
  ])("of 1 to %i at %i has the interval %j", (n, p, interval) => {
    expect(percentileInterval(upTo(n), p)).toEqual(interval);
  });

  test("has bounds to gate on, and says when there are too few samples", () => {
    expect(gateOn(upTo(100), (x) => x.percentile(95).upper.atMost(98))).toMatchObject({ value: 100, passed: false });
    expect(gateOn(upTo(100), (x) => x.median.lower.atLeast(40))).toMatchObject({ value: 40, passed: true });
    expect(gateOn(upTo(20), (x) => x.percentile(95).atMost(98))).toMatchObject({
      passed: true,
      detail: expect.stringMatching(/too few samples.*72/),
    });
    const { problems } = summaryFor(valuesOf(upTo(20)), { gates: (m) => [m.x.percentile(95).upper.atMost(98)] });
    expect(problems[0].message).toMatch(/20 independent samples: it takes at least 72/);
  });

  test("gains no bound from repeats", () => {
    const { metrics } = summaryFor(repeated(upTo(20).map((value) => times(5, () => value))), { repeats: 5 });
    expect([metrics.x.percentileIntervals[95][1], metrics.x.percentileIntervals[50]]).toEqual([null, [6, 15]]);
  });
});

describe("a bound", () => {
  test("with no range says what it supposes, at any size", () => {
    expect(gateOn(upTo(400), (x) => x.mean.upper.atMost(250))).toMatchObject({
      passed: true,
      detail: expect.stringMatching(/far above 400, the most seen; up to 0.92%/),
    });
    expect(codes(summaryFor(valuesOf(upTo(500))).notes)).toContain("no-range");
    const { gates } = summarize(
      tableOf(valuesOf(upTo(30)), { gates: (m) => [m.x.regressionAtMost(1)], metrics: { x: { better: "lower" } } }),
      { baseline: tableOf(valuesOf(upTo(30)), { metrics: { x: { better: "lower" } } }), durationMs: 1 },
    );
    expect(gates[0]).toMatchObject({ passed: true, detail: expect.stringContaining("missed no rare, extreme value") });
  });

  test("with no range and few samples allows for a rare, huge value that none of them had", () => {
    // Were 2% of calls to cost 50x, the true mean would be 1.98, and most runs of 30 would look like this one.
    const costs = times(30, (i) => 0.5 + i / 29);
    expect(gateOn(costs, (x) => x.mean.upper.atMost(1.98))).toMatchObject({
      passed: false,
      detail: expect.stringMatching(/unseen values up to 100.*under 368 independent samples.*declare a range/),
    });
    expect(gateOn(costs, (x) => x.mean.upper.atMost(20)).passed).toBe(true);
    expect(gateOn(costs, (x) => x.mean.upper.atMost(1.98), { metrics: { x: { range: [0, 2] } } }).passed).toBe(true);
    const negated = costs.map((cost) => -cost);
    expect(gateOn(negated, (x) => x.mean.lower.atLeast(-1.98)).passed).toBe(false);
    expect(gateOn(costs, (x) => x.mean.lower.atLeast(0.8)).passed).toBe(true);
    expect(gateOn(costs, (x) => x.mean.upper.atLeast(1.5)).passed).toBe(false);
  });

  test("that can never pass says how many samples it takes", () => {
    const strict = (x) => x.mean.lower.atLeast(0.98);
    expect(gateOn(passes(188, 188), strict)).toMatchObject({
      passed: false,
      detail: expect.stringContaining("at least 189"),
    });
    expect(gateOn(passes(189, 189), strict).passed).toBe(true);
  });

  test("that can never pass is refused before any call, unless only the selection is too small", async () => {
    let calls = 0;
    const evaluation = (size, gate) =>
      defineEvaluation({ name: "small", dataset: numbered(size), subject: () => ++calls })
        .evaluators({ x: () => 1 })
        .metrics({ x: { range: [0, 1] } })
        .gates((m) => [gate(m)]);
    const strict = (m) => m.x.mean.lower.atLeast(0.98);
    expect(await failureOf(evaluation(100, strict))).toMatchObject({
      code: "too-few-samples",
      message: expect.stringContaining("189"),
    });
    expect(
      (await failureOf(evaluation(50, (m) => m.usage.durationMs.percentile(95).upper.atMost(9)))).message,
    ).toContain("72");
    expect(calls).toBe(0);
    expect((await runHere(evaluation(200, strict), { limit: 10 })).status).toBe("failed");
  });
});

test("the samples that an undecided gate needs allow for the luck of the next run", () => {
  const tied = comparePaired(
    times(100, (i) => Number(i >= 5)),
    times(100, (i) => Number(i < 95)),
    { range: [0, 1] },
  );
  // By the normal formula, 154 would pass half of the time, and 314 four times in five.
  expect(samplesToRuleOut(tied, 0.05)).toBeGreaterThan(314);
  expect(samplesToRuleOut(tied, 0.05)).toBeLessThan(420);
});

describe("one correction across the command", () => {
  test("excuses a drop that chance explains among ten, still shows it, and spares a dataset too small for it", () => {
    const judged = (n, lost) => {
      const header = { gates: (m) => [m.x.noSignificantRegression()], commandGates: 10 };
      return summarize(tableOf(valuesOf(passes(n, n - lost)), header), {
        baseline: tableOf(valuesOf(passes(n, n))),
        durationMs: 1,
      });
    };
    const excused = judged(100, 7);
    expect([excused.status, codes(excused.warnings)]).toEqual(["passed", ["possible-regression"]]);
    expect(excused.gates[0].detail).toMatch(/one of 10 regression gates.*significantly worse \(p = 0.016\)/);
    expect([judged(100, 9).status, judged(7, 7).status]).toEqual(["failed", "failed"]);
  });

  test("covers every evaluation that the command runs, and no other", async () => {
    const file = (name, passing) => ({
      [`${name}.eval.ts`]: `import { defineEvaluation } from "plumbline";
        export default defineEvaluation({ name: "${name}", dataset: Array.from({ length: 50 }, (_, input) => ({ input })), subject: (i) => i < ${passing} })
          .evaluators({ ok: ({ output }) => output }).gates((m) => [m.ok.noSignificantRegression()]);`,
    });
    const app = project({ ...file("a", 50), ...file("b", 50) });
    await app.cli("run");
    await app.cli("baseline");
    app.write(file("a", 44));
    expect([(await app.cli("run")).code, (await app.cli("run", "a.eval.ts")).code]).toEqual([0, 1]);
  });
});
