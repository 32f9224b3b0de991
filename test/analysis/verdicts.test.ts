import { compare, defineEvaluation, run } from "plumbline";
import { describe, expect, test } from "vitest";
import { compareRuns } from "../../src/analysis/compare/compare-runs.ts";
import { movedSamples } from "../../src/analysis/compare/moved-samples.ts";
import { rankRuns } from "../../src/analysis/compare/rank-runs.ts";
import { measureRun } from "../../src/analysis/measured-run.ts";
import { summarize } from "../../src/analysis/summarize.ts";
import { project, scratchFolder } from "../support/project.ts";
import { codes, errored, ignored, repeated, tableOf, times, valuesOf } from "./support.ts";

const scored = (values, header = {}) => tableOf(valuesOf(values), { maxErrorRate: 0.5, ...header });
const passes = (n, passing) => times(n, (i) => i < passing);
const against = (baseline, table) => summarize(table, { baseline, durationMs: 1 });
const noRegression = { gates: (m) => [m.x.noSignificantRegression()] };

describe("one verdict for a pair", () => {
  test("two of four variants read in compare as in their run's report, whichever is named first", async () => {
    const app = project({
      "a.eval.ts": `import { defineEvaluation } from "plumbline";
        export default defineEvaluation({
          name: "a",
          dataset: Array.from({ length: 40 }, (_, i) => ({ id: i, input: i })),
          variants: { control: 20, lucky: 26, same: 20, close: 21 },
          subject: (i, { variant }) => i < variant,
        }).evaluators({ ok: ({ output }) => output });`,
    });
    const { runs, comparisons } = await app.json("run");
    const [control, lucky] = ["control", "lucky"].map((name) => runs.find(({ variant }) => variant === name));
    expect(comparisons[0].metrics.ok).toMatchObject({
      pValue: 1 / 32,
      adjustedPValue: 3 / 32,
      verdict: "inconclusive",
    });
    expect(compare(control, lucky)).toEqual(comparisons[0]);
    expect(compare(lucky, control).metrics.ok.adjustedPValue).toBe(3 / 32);
    expect(codes(comparisons[0].notes)).toContain("keep-a-fresh-run");
  });

  test("the verdict over all metrics", () => {
    const both = (x, y) => tableOf(times(20, () => ({ measurements: { x, y } })));
    const verdicts = [both(true, false), both(true, true), both(false, true)].map(
      (after) => compareRuns(both(false, true), after).verdict,
    );
    expect(verdicts).toEqual(["mixed", "better", "unchanged"]);
    expect(compareRuns(scored([true, false]), scored([false, true])).verdict).toBe("inconclusive");
  });

  test("samples needed are given for a promising change alone", () => {
    const needed = (gained, lost) =>
      compareRuns(scored(times(100, (i) => i < 50)), scored(times(100, (i) => i >= lost && i < 50 + gained))).metrics.x
        .samplesNeeded;
    expect(needed(6, 5)).toBeUndefined();
    expect(needed(8, 2)).toBeGreaterThan(100);
  });
});

describe("new errors", () => {
  const runs = () => [scored(times(100, (i) => i >= 10)), scored(times(100, (i) => (i >= 90 ? errored() : true)))];

  test("are regressions, in the figures and in the list", () => {
    const [before, after] = runs();
    const { metrics, warnings } = compareRuns(before, after);
    expect(metrics.x).toMatchObject({
      after: 0.9,
      improved: 10,
      regressed: 10,
      newErrors: 10,
      verdict: "inconclusive",
    });
    expect(codes(warnings)).toEqual(["new-errors"]);
    const regressed = movedSamples([measureRun(before), measureRun(after)], metrics, "regressed");
    expect(regressed.page(0, 20).map(({ id }) => id)).toEqual(metrics.x.regressedIds);
    expect(regressed.page(0, 1)).toMatchObject([
      { metrics: ["x"], before: { value: 1 }, after: { value: 0, errored: true } },
    ]);
  });

  test("count as the worst score seen where there is no range", () => {
    const header = { metrics: { x: { better: "lower" } } };
    const { x } = compareRuns(scored([1, 2, 9], header), scored([errored(), 2, 9], header)).metrics;
    expect(x).toMatchObject({ regressed: 1, difference: 8 / 3 });
  });

  test("count against a rank", () => {
    const [ranking] = rankRuns([scored(passes(100, 95)), ...runs()]);
    expect(ranking.runs.map(({ mean }) => mean)).toEqual([0.95, 0.9, 0.9]);
  });

  test("that only moved to other samples cancel, and those that went away are no gain", () => {
    const erring = (from) =>
      scored(
        times(100, (i) => (i >= from && i < from + 10 ? errored() : true)),
        noRegression,
      );
    expect(compareRuns(erring(0), erring(10)).metrics.x).toMatchObject({ difference: 0, pValue: 1 });
    expect(against(erring(0), erring(10)).status).toBe("passed");
    expect(compareRuns(erring(0), scored(passes(100, 100))).metrics.x).toMatchObject({ paired: 90, improved: 0 });
  });
});

describe("an evaluator that scores one output in two ways", () => {
  const trials = (passing, more = {}) =>
    times(40, (i) => ({ output: `${i}`, measurements: { x: i < passing }, ...more }));

  test("gets no verdict and no rank", () => {
    const [before, after] = [tableOf(trials(10)), tableOf(trials(30))];
    const { metrics, warnings } = compareRuns(before, after);
    expect(metrics.x).toMatchObject({
      evaluatorInconsistent: true,
      pValue: null,
      verdict: "inconclusive",
      improved: 20,
    });
    expect(codes(warnings)).toEqual(["inconsistent-evaluator"]);
    expect(rankRuns([before, before, after])).toEqual([]);
  });

  test.each([
    ["the transcript differs", { messages: [{ role: "user", content: "a" }] }],
    ["the metadata differs", { metadata: { strict: false } }],
    ["it may have read state that is gone", { deferred: true }],
  ])("is not supposed where %s", (_case, more) => {
    expect(compareRuns(tableOf(trials(10)), tableOf(trials(30, more))).metrics.x.verdict).toBe("better");
  });

  test("is not supposed of one that reads the state which the subject left", async () => {
    const dir = scratchFolder();
    const evaluation = defineEvaluation({
      name: "state",
      dataset: times(40, (input) => ({ input })),
      variants: { idle: false, saving: true },
      setup: () => new Set(),
      subject(input, { variant, fixture }) {
        if (variant) fixture.add(input);
        return "Done.";
      },
    }).evaluators({ saved: ({ input, fixture }) => fixture.has(input) });
    const [idle, saving] = [await run(evaluation, { dir }), await run(evaluation, { dir, variant: "saving" })];
    expect(compare(idle, saving).metrics.saved.verdict).toBe("better");
  });

  test("is found behind an unchanged fingerprint", async () => {
    const dir = scratchFolder();
    let limit = 10;
    const evaluation = defineEvaluation({
      name: "helper",
      dataset: times(40, (input) => ({ input })),
      subject: (input) => input,
    }).evaluators({ small: ({ output }) => output < limit });
    const strict = await run(evaluation, { dir });
    limit = 30;
    expect(compare(strict, await run(evaluation, { dir })).metrics.small.verdict).toBe("inconclusive");
  });
});

describe("samples chosen by their results", () => {
  const whole = () => scored(passes(200, 170));
  const rerun = (header) =>
    tableOf(
      times(30, (i) => ({ id: `s${170 + i}`, measurements: { x: i < 20 } })),
      header,
    );
  const byId = {
    selection: { samples: 30, ids: ["…"] },
    dataset: { fingerprint: "f", samples: 200, repeatedInputs: 0 },
  };

  test.each([
    ["by id", byId],
    ["as a dataset of their own", {}],
  ])("%s get counts and no verdict", (_how, header) => {
    const { chosenSamples, metrics, notes } = compareRuns(whole(), rerun(header));
    expect([chosenSamples, codes(notes)]).toEqual([true, ["chosen-samples"]]);
    expect(metrics.x).toMatchObject({ improved: 20, pValue: null, interval: null, verdict: "inconclusive" });
    const summary = against(whole(), rerun({ ...header, ...noRegression }));
    expect([summary.status, summary.gates, codes(summary.notes)[0]]).toEqual([
      "passed",
      [],
      "regression-gates-skipped",
    ]);
  });

  test("that got worse can't pass a regression gate", () => {
    const summary = against(scored(passes(200, 200)), rerun({ ...byId, ...noRegression }));
    expect([summary.status, codes(summary.problems), summary.baseline.metrics.x.regressed]).toEqual([
      "invalid",
      ["chosen-samples"],
      10,
    ]);
  });

  test("are not supposed of a dataset that lost an easy part", () => {
    const kept = tableOf(times(100, (i) => ({ id: `s${100 + i}`, measurements: { x: true } })));
    expect(compareRuns(whole(), kept).metrics.x.verdict).toBe("better");
  });
});

describe("a regression gate", () => {
  test.each([noRegression, { gates: (m) => [m.x.regressionAtMost(0.05)] }])(
    "fails when significantly more trials are ignored",
    (gates) => {
      const ignoring = (n) =>
        scored(
          times(200, (i) => (i < n ? ignored() : true)),
          gates,
        );
      expect(against(ignoring(0), ignoring(100)).gates).toMatchObject([
        { passed: false, detail: expect.stringContaining("significantly more trials are ignored") },
      ]);
      const statuses = [
        against(ignoring(0), ignoring(3)),
        against(ignoring(90), ignoring(90)),
        against(ignoring(90), ignoring(5)),
      ];
      expect(statuses.map(({ status }) => status)).toEqual(["passed", "passed", "passed"]);
    },
  );

  test("with a margin uses all of the baseline's repeats", () => {
    const baseline = tableOf(repeated(times(100, (i) => [i >= 30, true, true])), { repeats: 3 });
    const [gate] = against(baseline, scored(passes(100, 100), { gates: (m) => [m.x.regressionAtMost(0.05)] })).gates;
    expect(gate.value).toBeCloseTo(0.1);
  });
});
