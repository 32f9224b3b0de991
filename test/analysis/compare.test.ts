import fc from "fast-check";
import { describe, expect, test } from "vitest";
import { compareRuns, compareWithFirst } from "../../src/analysis/compare/compare-runs.ts";
import { rankRuns } from "../../src/analysis/compare/rank-runs.ts";
import { summarize } from "../../src/analysis/summarize.ts";
import { judge } from "../../src/index.ts";
import { renderComparison } from "../../src/reporters/terminal/render-comparison.ts";
import { PLAIN_STYLE } from "../../src/reporters/text.ts";
import { agreement } from "../../src/stats/index.ts";
import { shuffle } from "../../src/stats/random.ts";
import { encodeSettings } from "../../src/values/settings.ts";
import { codes, errored, ignored, repeated, tableOf, times, valuesOf } from "./support.ts";

const run = (values, header = {}) => tableOf(valuesOf(values), header);
const passes = (n, passing) => times(n, (i) => i < passing);
const edited = { source: { "app.ts": "2" } };
const original = { source: { "app.ts": "1" } };

describe("pairing", () => {
  test("gives McNemar's p, the verdict and the samples that moved", () => {
    const { metrics, warnings } = compareRuns(run(passes(20, 5), original), run(passes(20, 13), edited));
    expect(metrics.x).toMatchObject({
      before: 0.25,
      after: 0.65,
      difference: 0.4,
      pValue: 2 / 2 ** 8,
      verdict: "better",
      improved: 8,
      regressed: 0,
    });
    expect(metrics.x.improvedIds).toEqual(times(8, (i) => `s${i + 5}`));
    expect(warnings).toEqual([]);
  });

  test("a run is no different from itself, and says what it could detect", () => {
    const table = run(passes(100, 80));
    const comparison = compareRuns(table, table);
    expect(comparison).toMatchObject({ paired: 100, changed: [], warnings: [], notes: [] });
    expect(comparison.metrics.x).toMatchObject({
      difference: 0,
      pValue: 1,
      verdict: "inconclusive",
      detectable: expect.any(Number),
    });
  });

  test("the order of samples changes no figure, and swapping the runs only turns the signs", () => {
    const ratings = fc.array(fc.tuple(fc.integer({ min: 1, max: 4 }), fc.integer({ min: 1, max: 4 })), {
      minLength: 1,
      maxLength: 25,
    });
    const header = { metrics: { x: { range: [1, 4], better: "higher" } } };
    fc.assert(
      fc.property(ratings, (pairs) => {
        const [a, b] = [0, 1].map((side) =>
          tableOf(
            shuffle(
              pairs.map((pair, i) => ({ id: `s${i}`, measurements: { x: pair[side] } })),
              side,
            ),
            header,
          ),
        );
        const [there, back] = [compareRuns(a, b).metrics.x, compareRuns(b, a).metrics.x];
        expect(there.improved).toBe(pairs.filter(([from, to]) => to > from).length);
        expect([back.difference + there.difference, back.pValue, back.regressed]).toEqual([
          0,
          there.pValue,
          there.improved,
        ]);
        expect(there.verdict === "inconclusive").toBe(there.interval[0] <= 0 && there.interval[1] >= 0);
      }),
      { seed: 1, numRuns: 40 },
    );
  });

  test("a sample whose input or expected value changed is not paired", () => {
    const sample = (id, hashes = {}) => ({ id, inputHash: id.repeat(16), ...hashes, measurements: { x: true } });
    const before = tableOf(["a", "b", "c", "d"].map((id) => sample(id)));
    const after = tableOf([
      sample("a"),
      sample("b", { inputHash: "0".repeat(16) }),
      sample("c", { expectedHash: "1".repeat(16) }),
      sample("e"),
      sample("f"),
    ]);
    expect(compareRuns(before, after)).toMatchObject({ paired: 1, changedSamples: 2, onlyBefore: 1, onlyAfter: 2 });
  });

  test("copies of one input count as one piece of evidence", () => {
    const copies = (x) => tableOf(times(30, (i) => ({ inputHash: `${i % 3}`.repeat(16), measurements: { x } })));
    expect(compareRuns(copies(false), copies(true)).metrics.x).toMatchObject({
      difference: 1,
      pValue: 0.25,
      verdict: "inconclusive",
    });
  });

  test("takes equally many repeats from each run", () => {
    const five = tableOf(repeated(times(20, () => [true, true, true, true, false])), { repeats: 5 });
    const { metrics, notes } = compareRuns(run(passes(20, 20)), five);
    expect(metrics.x).toMatchObject({ difference: 0, verdict: "inconclusive" });
    expect(codes(notes)).toEqual(["unequal-repeats"]);
  });

  test("leaves out what either run ignored, and says so", () => {
    const { metrics, notes } = compareRuns(run([true, ignored(), true, false]), run([errored(), false, true, true]));
    expect(metrics.x).toMatchObject({ paired: 3, before: 2 / 3, after: 2 / 3, newErrors: 1 });
    expect(notes).toContainEqual({ code: "unscored-pairs", message: expect.stringContaining("x (1)") });
  });

  test("held-out samples count, and are never named", () => {
    const held = (x) =>
      tableOf(
        times(20, (i) => ({ ...(i > 1 && { holdout: true }), measurements: { x } })),
        { holdout: 0.9 },
      );
    const [before, after] = [held(false), held(true)];
    expect(compareRuns(before, after).metrics.x).toMatchObject({
      improved: 20,
      improvedIds: ["s0", "s1"],
      holdout: { difference: 1 },
    });
  });
});

describe("metrics", () => {
  test.each([
    [{ better: "lower" }, "worse"],
    [{ better: "higher" }, "better"],
    [{}, "changed"],
  ])("a rise in a metric declared %o is %s", (spec, verdict) => {
    const [before, after] = [1, 2].map((scale) =>
      run(
        times(10, (i) => scale * (i + 1)),
        { metrics: { x: spec } },
      ),
    );
    expect(compareRuns(before, after).metrics.x.verdict).toBe(verdict);
  });

  test("categories are matched by name, whichever came first", () => {
    const before = run(["kind", ...times(19, () => "curt"), "rude"]);
    const after = run(["rude", ...times(9, () => "curt"), ...times(11, () => "rude")]);
    expect(compareRuns(before, after).metrics.x).toMatchObject({
      category: "rude",
      after: 12 / 21,
      pValue: (3 * 2) / 2 ** 11,
      verdict: "changed",
    });
  });

  test.each([
    [{ range: [1, 4] }, { range: [1, 5] }, /range was 1 to 4/],
    [{ levels: [{ value: 1 }, { value: 3 }] }, { levels: [{ value: 1 }, { value: 2 }, { value: 3 }] }, /scale changed/],
    [{ judge: { fingerprint: "a" } }, { judge: { fingerprint: "b" } }, /judge changed/],
  ])("%j is not compared with %j", (from, to, reason) => {
    const comparison = compareRuns(run([1, 1], { metrics: { x: from } }), run([3, 3], { metrics: { x: to } }));
    expect([comparison.metrics, comparison.notCompared]).toEqual([{}, { x: expect.stringMatching(reason) }]);
  });

  test("latency is shown, and gets a verdict only when it is gated", () => {
    const timed = (ms, header = {}) =>
      tableOf(
        times(10, (i) => ({ durationMs: ms + i, measurements: { x: true } })),
        header,
      );
    const shown = compareRuns(timed(10), timed(20));
    expect([Object.keys(shown.metrics), shown.usage["usage.durationMs"].difference, shown.warnings]).toEqual([
      ["x"],
      10,
      [],
    ]);
    const gated = compareRuns(timed(10), timed(20, { gates: (m) => [m.usage.durationMs.mean.atMost(50)] }));
    expect(gated.metrics["usage.durationMs"].verdict).toBe("worse");
  });

  test("a changed judge is compared on its agreement with the labels", () => {
    const labels = times(80, (i) => i % 2);
    const judged = (fingerprint, every) =>
      labels
        .map((label, i) => (i % every === 0 ? 1 - label : label))
        .map((x, i) => ({ labels: { x: labels[i] }, measurements: { x: x === 1 }, fingerprint }));
    const [before, after] = [judged("a", 3), judged("b", 27)].map((trials) =>
      tableOf(trials, { recorded: true, metrics: { x: { judge: { fingerprint: trials[0].fingerprint } } } }),
    );
    const comparison = compareRuns(before, after);
    const kappa = agreement(
      labels,
      judged("a", 3).map(({ measurements }) => Number(measurements.x)),
      [0, 1],
    ).kappa.value;
    expect(comparison.metrics.x).toMatchObject({
      difference: null,
      verdict: "better",
      improved: 24,
      regressed: 0,
      kappa: { before: kappa },
    });
    expect(comparison.metrics.x.kappa.interval[0]).toBeGreaterThan(0);
    expect(renderComparison(comparison, PLAIN_STYLE)).toMatch(/x kappa +0.325 +0.925 +\+0.600 .*better/);
  });
});

test("judges are compared on quadratic kappa when either gives continuous scores", () => {
  const judged = (continuous) =>
    tableOf(
      times(40, (i) => ({
        labels: { x: 1 + (i % 4) },
        measurements: { x: 1 + (i % 4) + (continuous ? (i % 4 < 3 ? 0.1 : -0.1) : 0) },
      })),
      { recorded: true, metrics: { x: { range: [1, 4], continuous, judge: { fingerprint: `${continuous}` } } } },
    );
  const { kappa } = compareRuns(judged(true), judged(false)).metrics.x;
  expect(kappa).toMatchObject({ weighting: "quadratic", before: expect.closeTo(1, 1), after: 1 });
});

describe("an edited evaluator", () => {
  const [strict, lenient] = [{ x: "1" }, { x: "2" }].map((evaluatorCode) => ({ evaluatorCode }));

  test("shows what moved, with no direction, verdict or rank", () => {
    const tables = [run(passes(40, 10), strict), run(passes(40, 40), lenient)] as const;
    const { metrics, warnings, changed } = compareRuns(...tables);
    expect(metrics.x).toMatchObject({ difference: 0.75, pValue: null, verdict: "inconclusive", evaluatorEdited: true });
    expect(metrics.x.better).toBeUndefined();
    expect([codes(warnings), changed]).toEqual([
      ["edited-evaluator"],
      [{ kind: "evaluator", description: "evaluator: x" }],
    ]);
    expect(rankRuns(tables)).toEqual([]);
  });

  test.each(["noSignificantRegression", "regressionAtMost"])("can't pass %s", (kind) => {
    const gates = (m) => [kind === "regressionAtMost" ? m.x[kind](0.1) : m.x[kind]()];
    const summary = summarize(run(passes(40, 40), { ...lenient, gates }), {
      baseline: run(passes(40, 30), strict),
      durationMs: 0,
    });
    expect(summary).toMatchObject({
      status: "invalid",
      problems: [{ code: "stale-baseline" }],
      gates: [{ value: null, passed: false }],
    });
  });

  test("is compared on kappa where there are labels", () => {
    const labelled = (score, header) =>
      tableOf(
        times(40, (i) => ({ labels: { x: i % 2 }, measurements: { x: score(i) } })),
        { recorded: true, ...header },
      );
    const { metrics, warnings } = compareRuns(
      labelled(() => true, lenient),
      labelled((i) => i % 2 === 1, strict),
    );
    expect([metrics.x, warnings]).toMatchObject([
      { verdict: "better", difference: null, kappa: { before: 0, after: 1 } },
      [],
    ]);
  });

  test("is not supposed where a run recorded no code", () => {
    expect(compareRuns(run(passes(40, 10)), run(passes(40, 40), lenient)).metrics.x.verdict).toBe("better");
  });
});

test("a change too small for one decimal doesn't read as none", () => {
  const text = renderComparison(compareRuns(run(passes(2500, 2000)), run(passes(2500, 1999))), PLAIN_STYLE);
  expect(text).toContain("-0.04 pts");
});

describe("several runs", () => {
  test("what would be significant alone isn't as one of many tries", () => {
    const [control, lucky] = [run(passes(30, 10)), run(passes(30, 16))];
    expect(compareRuns(control, lucky).metrics.x.verdict).toBe("better");
    const [among] = compareWithFirst([control, lucky, control, control]);
    expect([among.metrics.x.verdict, codes(among.notes)]).toEqual(["inconclusive", ["many-comparisons"]]);
  });

  test("are ranked on the samples that all have, with the ties named", () => {
    const tables = [passes(40, 10), passes(40, 30), passes(50, 28)].map((values, at) => run(values, { id: `${at}` }));
    const [{ paired, runs }] = rankRuns(tables);
    expect(paired).toBe(40);
    expect(runs.map(({ id, mean, tiedWithBest }) => [id, mean, tiedWithBest])).toEqual([
      ["1", 0.75, true],
      ["2", 0.7, true],
      ["0", 0.25, false],
    ]);
  });
});

describe("what changed", () => {
  const moved = (from, to) => compareRuns(run(passes(20, 5), from), run(passes(20, 18), to));

  test("a setting edited in its file is one change, and two settings are two", () => {
    const before = { ...original, settings: { prompt: `${"Be brief. ".repeat(20)}Use lists.`, heat: 0 } };
    const prompt = `${"Be brief. ".repeat(20)}Use prose.`;
    const one = moved(before, { ...edited, settings: { prompt, heat: 0 }, info: { build: 7 } });
    expect(one.changed.map(({ kind }) => kind)).toEqual(["variant", "info", "source"]);
    expect([one.changed[0].description, one.warnings]).toEqual([expect.stringMatching(/lists.*→.*prose/), []]);
    expect(codes(moved(before, { ...edited, settings: { prompt, heat: 1 } }).warnings)).toEqual(["several-changes"]);
  });

  const asking = (instructions) => judge({ model: async () => "", instructions, scale: { pass: "Yes.", fail: "No." } });
  const [short, sharp] = ["Is it polite?", "Is it truly polite?"].map(asking);

  test.each([
    [short, sharp, 'variant: "a" → "b"'],
    [{ grader: short }, { grader: sharp }, "setting grader: another judge"],
    [{ pick: (x) => x }, { pick: (x) => x + 1 }, "setting pick: another function"],
    [{ pick: Math.min }, { pick: Math.max }, "setting pick: [function min] → [function max]"],
    [{ all: [short, /a/] }, { all: [short, /b/] }, "setting all: [ [judge], /a/ ] → [ [judge], /b/ ]"],
  ])("judges and functions in settings are named without their hashes (%#)", (from, to, description) => {
    const { changed } = moved(
      { variant: "a", settings: encodeSettings(from) },
      { variant: "b", settings: encodeSettings(to) },
    );
    expect(changed).toEqual([{ kind: "variant", description }]);
  });

  test("scores that move by themselves, and a model swapped by its provider, are warned of", () => {
    expect(codes(moved(original, original).warnings)).toEqual(["unexplained-change"]);
    expect(moved({}, {})).toMatchObject({ warnings: [], notes: [{ code: "unexplained-change" }] });
    const served = (model) =>
      tableOf([
        { usage: { calls: 1, inputTokens: 1, outputTokens: 1, cost: 0, models: [model] }, measurements: { x: true } },
      ]);
    const { changed, warnings } = compareRuns(served("m-01"), served("m-02"));
    expect([changed, codes(warnings)]).toEqual([
      [{ kind: "servedModel", description: expect.stringContaining("m-01 → m-02") }],
      ["served-model"],
    ]);
  });
});

describe("regression gates", () => {
  const significant = (m) => [m.x.noSignificantRegression()];
  const margin = (m) => [m.x.regressionAtMost(0.1)];
  const judged = (before, after, gates, header = {}) =>
    summarize(run(after, { gates, ...header }), { baseline: run(before, header), durationMs: 0 });

  test.each([
    [significant, 100, 78, "passed", /up to 7.0 pts is not ruled out/],
    [significant, 100, 70, "failed", /significantly worse/],
    [significant, 100, 95, "passed", /ruled out/],
    [margin, 100, 79, "passed", /up to/],
    [margin, 100, 75, "failed", /undecided: needs about \d+ samples/],
    [margin, 100, 60, "failed", /significantly worse/],
  ])("%o from 80 of %i to %i has %s", (gates, n, passing, status, detail) => {
    expect(judged(passes(n, 80), passes(n, passing), gates)).toMatchObject({
      status,
      gates: [{ value: (passing - 80) / n, detail: expect.stringMatching(detail) }],
    });
  });

  test("where lower is better, a rise is the regression", () => {
    const header = { metrics: { x: { better: "lower", range: [0, 1] } } };
    const [low, high] = [0.2, 0.6].map((x) => times(60, () => x));
    for (const gates of [significant, margin])
      expect([judged(low, high, gates, header).status, judged(high, low, gates, header).status]).toEqual([
        "failed",
        "passed",
      ]);
  });

  test("allowed errors count as the worst score", () => {
    const after = times(40, (i) => (i < 8 ? errored() : true));
    expect(judged(passes(40, 40), after, significant, { maxErrorRate: 0.25 })).toMatchObject({
      status: "failed",
      gates: [{ value: -0.2 }],
    });
  });

  test("a slice is judged on its own samples", () => {
    const sliced = (x, header = {}) =>
      tableOf(
        times(40, (i) => ({ metadata: { hard: i < 10 }, measurements: { x: x(i) } })),
        header,
      );
    const gates = (m) => [true, false].map((hard) => m.x.slice({ hard }).noSignificantRegression());
    const summary = summarize(
      sliced((i) => i >= 10, { gates }),
      { baseline: sliced((i) => i < 30), durationMs: 0 },
    );
    expect(summary.gates.map(({ passed }) => passed)).toEqual([false, true]);
  });

  test.each([
    ["stale-baseline", passes(10, 10), passes(40, 10)],
    ["stale-baseline", times(40, () => 0.5), passes(40, 40)],
    ["stale-baseline", times(40, () => ignored()), passes(40, 40)],
    ["too-few-pairs", passes(5, 5), passes(5, 0)],
  ])("%s makes the run invalid", (code, before, after) => {
    expect(codes(judged(before, after, significant).problems)).toEqual([code]);
  });
});

test("tool calls that no evaluator reads are noted, and never warned of", () => {
  const trial = {
    messages: [{ role: "assistant", text: "", toolCalls: [{ name: "search" }] }],
    measurements: { x: true },
  };
  const [unread, read] = [undefined, { x: ["transcript"] }].map((reads) =>
    summarize(tableOf([{ ...trial, reads }], { recordsReads: true }), { durationMs: 0 }),
  );
  expect([
    codes(unread.notes).includes("unchecked-tools"),
    codes(read.notes).includes("unchecked-tools"),
    unread.warnings,
  ]).toEqual([true, false, []]);
});

test("any id finds its own sample and comes back whole", () => {
  const odd = fc.constantFrom("", "\x80", "\ud800", "\ud801", "é", "a\0");
  fc.assert(
    fc.property(fc.uniqueArray(fc.oneof(odd, fc.string({ unit: "binary" }), fc.string()), { size: "large" }), (ids) => {
      const table = tableOf(ids.map((id) => ({ id })));
      expect(ids.map((id) => table.id(table.find(id, 0)))).toEqual(ids);
      expect([table.samples, table.find("not among them, being long", 0)]).toEqual([ids.length, undefined]);
    }),
    { seed: 1, numRuns: 40 },
  );
});
