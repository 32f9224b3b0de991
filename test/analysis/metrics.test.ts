import { appendFileSync } from "node:fs";
import fc from "fast-check";
import { describe, expect, test } from "vitest";
import { RunTable } from "../../src/analysis/run-table.ts";
import { summaryOf } from "../../src/analysis/summarize.ts";
import { readTrials } from "../../src/analysis/trials.ts";
import { codes, errored, ignored, logOf, summaryFor, times, valuesOf } from "./support.ts";

describe("figures", () => {
  test("a pass rate has Wilson's interval", () => {
    const { x } = summaryFor(valuesOf(times(10, (i) => i < 8))).metrics;
    expect(x).toMatchObject({ kind: "passFail", better: "higher", range: [0, 1], scored: 10, mean: 0.8 });
    expect(x.interval).toEqual([expect.closeTo(0.4902, 4), expect.closeTo(0.9433, 4)]);
  });

  test("a score has every aggregate, and no direction until declared", () => {
    const { x } = summaryFor(valuesOf([1, 2, 2, 7])).metrics;
    expect(x).toMatchObject({ mean: 3, median: 2, mode: 2, min: 1, max: 7, percentiles: { 25: 1.75, 75: 3.25 } });
    expect(x.variance).toBeCloseTo(22 / 3);
    expect(x.better).toBeUndefined();
    expect(x.histogram.map((bin) => bin.count)).toEqual([1, 2, 0, 0, 0, 0, 1]);
  });

  test("whole numbers get bins with whole edges, which hold equally many numbers but for the last", () => {
    const binsOf = (min, max) => summaryFor(valuesOf(times(max - min + 1, (i) => min + i))).metrics.x.histogram;
    expect(
      binsOf(0, 12)
        .map(({ from, to, count }) => `${from}-${to}: ${count}`)
        .join(", "),
    ).toBe("0-2: 2, 2-4: 2, 4-6: 2, 6-8: 2, 8-10: 2, 10-12: 2, 12-13: 1");
    const property = fc.property(fc.integer({ min: -50, max: 50 }), fc.integer({ min: 12, max: 700 }), (min, span) => {
      const bins = binsOf(min, min + span);
      expect(bins.map(({ count }) => count)).toEqual(bins.map(({ from, to }) => to - from));
      expect([bins[0].from, bins.at(-1).to, bins.length <= 12]).toEqual([min, min + span + 1, true]);
    });
    fc.assert(property, { seed: 1, numRuns: 30 });
  });

  test("an aggregate of nothing is null", () => {
    const summary = summaryFor(valuesOf([ignored(), ignored()]));
    expect(summary.metrics.x).toMatchObject({ scored: 0, ignored: 2, mean: null, interval: null, min: null });
    expect(codes(summary.warnings)).toEqual(["all-ignored"]);
  });

  test("categories are counted", () => {
    const { x } = summaryFor(valuesOf(["b", "__proto__", "b"].map((value) => ({ value })))).metrics;
    expect(Object.entries(x.categories)).toEqual([
      ["b", 2],
      ["__proto__", 1],
    ]);
    expect(x.mean).toBeNull();
  });

  test("options under an evaluator's name reach its keys", () => {
    const { metrics } = summaryFor([{ measurements: { "q.a": 2, "q.b": 3, "q.ok": true } }], {
      metrics: { q: { range: [1, 4], better: "lower", group: "Quality" }, "q.b": { range: [0, 9] } },
    });
    expect(metrics["q.a"]).toMatchObject({ range: [1, 4], better: "lower", group: "Quality" });
    expect(metrics["q.b"].range).toEqual([0, 9]);
    expect(metrics["q.ok"].range).toEqual([0, 1]);
  });

  test("a pairwise judge has wins, ties and losses, and a panel its splits", () => {
    const vote = (value, other) => ({ value, details: { votes: [{ value }, { value: other }] } });
    const judge = { fingerprint: "j", models: ["a", "b"], pairwise: true };
    const { x } = summaryFor(valuesOf([vote(1, 1), vote(1, 0), vote(0.5, 0.5), vote(0, 0)]), {
      metrics: { x: { kind: "score", range: [0, 1], judge } },
    }).metrics;
    expect(x).toMatchObject({ pairwise: { wins: 2, ties: 1, losses: 1 }, panel: { judged: 4, split: 1 } });
  });

  test("the order of arrival changes nothing, and the counts add up", () => {
    const reading = fc.oneof(fc.double({ min: -1e9, max: 1e9, noNaN: true }), fc.constantFrom(errored(), ignored()));
    const row = fc.record({ x: reading, ok: fc.boolean(), kind: fc.constantFrom("a", "b"), cost: fc.nat(99) });
    const property = fc.property(fc.array(row, { minLength: 2, maxLength: 30 }), (rows) => {
      const trials = rows.map(({ x, ok, kind, cost }, i) => ({
        id: `s${i >> 1}`,
        index: i >> 1,
        repeat: i % 2,
        metadata: { third: (i >> 1) % 3 },
        usage: { calls: 1, inputTokens: 1, outputTokens: 1, cost: cost / 1000 },
        measurements: { x, [ok ? "r.p" : "r.q"]: ok, kind: { value: kind } },
      }));
      const header = { repeats: 2, sliceBy: ["third"], evaluators: ["x", "r", "kind"] };
      const [forward, backward] = [trials, trials.toReversed()].map((all) => ({
        ...summaryFor(all, header),
        path: "",
      }));
      expect(JSON.stringify(backward)).toBe(JSON.stringify(forward));
      for (const metric of Object.values(forward.metrics))
        expect(metric.scored + metric.ignored + metric.errored).toBe(rows.length);
      expect(forward.metrics.x.histogram.reduce((sum, bin) => sum + bin.count, 0)).toBe(forward.metrics.x.scored);
    });
    fc.assert(property, { seed: 1, numRuns: 60 });
  });
});

describe("what makes a run invalid", () => {
  test("errors are counted, and their commonest causes named with a place", () => {
    const failures = [errored("request 8f31 timed out"), errored("request 77ab timed out"), errored("bad", "b.ts:1:1")];
    const summary = summaryFor(valuesOf([1, ...failures]), { gates: (m) => [m.x.mean.atLeast(1)] });
    expect(summary).toMatchObject({ status: "invalid", errored: 3, metrics: { x: { scored: 1, errored: 3 } } });
    expect(summary.gates[0].passed).toBe(false);
    expect(summary.problems.map(({ message }) => message)).toEqual([
      'The evaluator "x" errored in 3 of 4 trials:\n  2× request 8f31 timed out (app.ts:3:9) [sample s1]\n  1× bad (b.ts:1:1) [sample s3]',
    ]);
  });

  test("a subject that always fails is one short problem", () => {
    const trials = times(300, (i) => ({
      error: { name: "TypeError", message: `${"z".repeat(i)} ${"y".repeat(1500)}` },
    }));
    const { problems } = summaryFor(trials, { evaluators: ["x", "q"], gates: (m) => [m.q.a.mean.atLeast(1)] });
    expect(codes(problems)).toEqual(["subject-errors"]);
    expect(problems[0].message.length).toBeLessThan(1200);
  });

  test("an entry under the evaluator's name stands for each key, and a missing key is an error", () => {
    const summary = summaryFor([
      { measurements: { "q.a": 1, "q.b": 1 } },
      { measurements: { q: ignored() } },
      { measurements: { "q.a": 1 } },
    ]);
    expect(summary.metrics).toMatchObject({
      "q.a": { scored: 2, ignored: 1, errored: 0 },
      "q.b": { scored: 1, ignored: 1, errored: 1 },
    });
    expect(summary.errored).toBe(1);
    expect(summary.problems[0].message).toContain('left out the key "b"');
  });

  test.each([
    ["mixed-kinds", valuesOf([1, 2, { value: "a" }]), {}],
    ["mixed-shapes", [{ measurements: { q: 1 } }, { measurements: { "q.a": 1 } }], {}],
    ["unknown-metric", [{ measurements: { "q.size": 1 } }], { metrics: { "q.sise": { better: "lower" } } }],
    ["too-many-metrics", times(1001, (i) => ({ measurements: { [`q.${i}`]: 1 } })), {}],
    ["incomplete", valuesOf([1]), { repeats: 2 }],
  ])("%s, whatever errors are allowed", (code, trials, header) => {
    expect(codes(summaryFor(trials, { ...header, maxErrorRate: 1 }).problems)).toEqual([code]);
  });

  test("the runner's causes come first", () => {
    const summary = summaryFor(valuesOf([errored()]), {
      repeats: 2,
      problems: [{ code: "stop", message: "Stopped." }],
    });
    expect(codes(summary.problems)).toEqual(["stop", "incomplete", "evaluator-errors"]);
  });

  test("a log with no summary is interrupted, and keeps its figures", () => {
    const summary = summaryOf(logOf(valuesOf([1, 3])));
    expect(summary).toMatchObject({
      status: "invalid",
      problems: [{ code: "interrupted" }],
      metrics: { x: { mean: 2 } },
    });
  });
});

describe("attempts and rows", () => {
  const usage = { calls: 1, inputTokens: 10, outputTokens: 5, cost: 0.25 };
  const attempts = [
    { id: "b", index: 1, usage, measurements: { x: errored(), old: 1 } },
    {
      id: "a",
      index: 0,
      usage,
      input: { $type: "BigInt", value: "7" },
      measurements: { x: { value: false, rationale: "no" } },
    },
    { id: "b", index: 1, usage, measurements: { x: true } },
  ];

  test("a later attempt supersedes the earlier, whose usage was still spent", () => {
    const summary = summaryFor(attempts, { evaluators: ["x"] });
    expect(summary).toMatchObject({ status: "passed", trials: 2, usage: { subject: { calls: 3, cost: 0.75 } } });
    expect(summary.usageMetrics.tokens.mean).toBe(15);
  });

  test("an output that is measured again is paid for once", () => {
    expect(summaryFor([attempts[0], { ...attempts[2], reused: true }]).usage.subject.calls).toBe(1);
  });

  test("trials come decoded, in dataset order", () => {
    expect([...readTrials(logOf(attempts, { evaluators: ["x"] }))]).toMatchObject([
      {
        id: "a",
        input: 7n,
        values: { x: 0 },
        measurements: { x: { status: "scored", value: false, rationale: "no" } },
      },
      { id: "b", values: { x: 1 }, earlierErrors: [{ metric: "x", message: "boom" }] },
    ]);
  });

  test("a table catches up on a growing log, and waits for a line's end", () => {
    const log = logOf(valuesOf([1]));
    const table = RunTable.read(log);
    appendFileSync(log.path, JSON.stringify({ type: "trial", id: "n", index: 1, repeat: 0, measurements: { x: 2 } }));
    expect(table.catchUp()).toBe(false);
    appendFileSync(log.path, "\n");
    expect(table.catchUp()).toBe(true);
    expect([...log.trialsAt(table.locations())].map(({ id }) => id)).toEqual(["s0", "n"]);
  });
});

describe("warnings", () => {
  const judge = { fingerprint: "j", models: ["m"] };
  const levels = (n) => times(n, (value) => ({ value, name: String(value), description: "" }));
  const graded = { kind: "score", better: "higher", range: [0, 3], levels: levels(4), judge };

  test.each([
    ["a constant raw score", times(13, () => 8), {}, ["no-spread"]],
    ["too few to tell", times(5, () => 8), {}, []],
    ["a check that always passes", times(50, () => true), {}, []],
    ["a ranged score at its best", times(50, () => 1), { range: [0, 1] }, []],
    ["a score stuck inside its range", times(50, () => 0.5), { range: [0, 1] }, ["no-spread"]],
    ["no faults", times(50, () => 0), { better: "lower" }, []],
    ["a graded judge with one score", times(20, () => 2), graded, ["judge-no-spread"]],
    ["a pass/fail judge", times(20, () => true), { kind: "passFail", levels: levels(2), judge }, []],
  ])("%s", (_name, values, spec, expected) => {
    expect(codes(summaryFor(valuesOf(values), { metrics: { x: spec } }).warnings)).toEqual(expected);
  });

  test("a score that has a range isn't told to declare one", () => {
    const { warnings } = summaryFor(valuesOf(times(20, () => 0.5)), { metrics: { x: { range: [0, 1] } } });
    expect(warnings[0].message).not.toContain("range");
  });

  test.each([
    [[true, false], [false, false], true],
    [[true, false], [false, true], false],
    [[false, false], [false, false], false],
    [[true, false], [], false],
  ])("a note for %j with an expected value and %j without: %s", (having, lacking, isNoted) => {
    const trials = [
      ...valuesOf(having).map((trial) => ({ ...trial, expectedHash: "a".repeat(16) })),
      ...valuesOf(lacking),
    ];
    expect(codes(summaryFor(trials).notes).includes("missing-expected")).toBe(isNoted);
  });

  test("dimensions that repeat each other, but not those that are merely both good", () => {
    const warningsFor = (a, b) =>
      codes(
        summaryFor(
          times(40, (i) => ({ measurements: { "q.a": a(i), "q.b": b(i) } })),
          { metrics: { "q.a": graded, "q.b": graded } },
        ).warnings,
      );
    const [cycle, other, nearlyAllTop] = [(i) => i % 4, (i) => (i >> 2) % 4, (i) => (i < 2 ? 0 : 3)];
    expect(warningsFor(cycle, cycle)).toEqual(["redundant-dimensions"]);
    expect(warningsFor(cycle, (i) => (i % 5 === 0 ? ignored() : cycle(i)))).toEqual(["redundant-dimensions"]);
    expect(warningsFor(cycle, other)).toEqual([]);
    expect(warningsFor(nearlyAllTop, nearlyAllTop)).toEqual([]);
  });
});
