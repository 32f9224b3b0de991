import { describe, expect, test } from "vitest";
import { seededRandom } from "../../src/stats/random.ts";
import { codes, errored, ignored, repeated, summaryFor, times, valuesOf } from "./support.ts";

describe("repeats", () => {
  const tries = [
    [true, true, true, true],
    [true, false, true, false],
  ];

  test("that always agree don't narrow the interval", () => {
    const once = summaryFor(valuesOf(times(10, (i) => i < 8))).metrics.x;
    const fiveTimes = summaryFor(repeated(times(10, (i) => times(5, () => i < 8))), { repeats: 5 }).metrics.x;
    expect(fiveTimes.interval).toEqual(once.interval.map((end) => expect.closeTo(end, 12)));
  });

  test("give passAll, passAny and the flaky samples", () => {
    const { x } = summaryFor(repeated(tries), { repeats: 4 }).metrics;
    expect(x.passAll).toEqual({ 1: 0.75, 2: expect.closeTo(7 / 12), 3: 0.5, 4: 0.5 });
    expect(x.passAny).toEqual({ 1: 0.75, 2: expect.closeTo(11 / 12), 3: 1, 4: 1 });
    expect(x.flaky).toEqual({ count: 1, ids: ["s1"] });
  });

  test("too few scored leave the rate undefined", () => {
    const { x } = summaryFor(repeated([[false, ignored(), ignored()]]), { repeats: 3 }).metrics;
    expect(x.passAny).toEqual({ 1: 0, 2: null, 3: null });
  });

  test("an allowed error is a failed try to a gate", () => {
    const header = { repeats: 2, maxErrorRate: 0.25, gates: (m) => [m.x.passAll(2).atLeast(1)] };
    const summary = summaryFor(
      repeated([
        [true, errored()],
        [true, true],
      ]),
      header,
    );
    expect(summary).toMatchObject({ status: "failed", gates: [{ value: 0.5 }] });
  });

  test("recorded rows that share an input are its repeats", () => {
    const rows = tries.flatMap((xs, i) => xs.map((x) => ({ inputHash: String(i).repeat(16), measurements: { x } })));
    const { x } = summaryFor(rows, { recorded: true }).metrics;
    expect(x).toEqual({ ...summaryFor(repeated(tries), { repeats: 4 }).metrics.x, flaky: { count: 1, ids: ["s4"] } });
  });
});

describe("slices", () => {
  const withGenres = (n, genreOf, x) =>
    times(n, (i) => ({ metadata: { genre: genreOf(i) }, measurements: { x: x(i) } }));
  const hardTenth = withGenres(
    100,
    (i) => (i < 10 ? "horror" : "other"),
    (i) => i >= 10,
  );

  test("hard cases that hide in a good mean are pointed out, and can be gated", () => {
    const gates = (m) => [m.x.mean.atLeast(0.9), m.x.slice({ genre: "horror" }).mean.atLeast(0.5)];
    const summary = summaryFor(hardTenth, { sliceBy: ["genre"], gates });
    expect(summary.gates.map((gate) => gate.passed)).toEqual([true, false]);
    expect(summary.slices).toMatchObject([
      { slice: { genre: "other" }, samples: 90, metrics: { x: { mean: 1 } } },
      { slice: { genre: "horror" }, samples: 10, metrics: { x: { mean: 0 } }, worse: ["x"] },
    ]);
    expect(summary.warnings).toEqual([{ code: "worse-slice", message: expect.stringContaining("genre is horror") }]);
  });

  test("a worse slice follows the metric's direction, and is found among a thousand", () => {
    const trials = withGenres(
      3040,
      (i) => (i < 40 ? "slow" : i % 1000),
      (i) => (i < 40 ? 20 : 0) + (i % 7),
    );
    const worse = (better) =>
      summaryFor(trials, { sliceBy: ["genre"], metrics: { x: { better } } }).slices.filter((slice) => slice.worse);
    expect(worse("lower")).toMatchObject([{ slice: { genre: "slow" } }]);
    expect(worse("higher")).toEqual([]);
  });

  test("chance alone seldom makes a slice worse", () => {
    const random = seededRandom("no difference");
    const header = { sliceBy: ["genre"], metrics: { x: { better: "lower" } } };
    const alarms = times(150, () =>
      summaryFor(
        withGenres(
          60,
          (i) => i % 6,
          () => Math.exp(3 * random()),
        ),
        header,
      ),
    );
    expect(alarms.filter((summary) => summary.warnings.length > 0).length).toBeLessThanOrEqual(150 * 0.05);
  });

  test("a list puts a sample in each tag's slice, and a missing value is null", () => {
    const trials = withGenres(
      3,
      (i) => [["a", "b"], ["b"], undefined][i],
      () => 1,
    );
    const { slices } = summaryFor(trials, { sliceBy: ["genre"] });
    expect(slices.map(({ slice, samples }) => [slice.genre, samples])).toEqual([
      ["b", 2],
      ["a", 1],
      [null, 1],
    ]);
  });

  test("a key that no sample has is pointed out, and an unknown value lists the known", () => {
    const summary = summaryFor(hardTenth, {
      sliceBy: ["gnere"],
      gates: (m) => [m.x.slice({ genre: "Horror" }).mean.atLeast(0)],
    });
    expect(codes(summary.warnings)).toEqual(["unknown-slice-key"]);
    expect(summary.problems[0].message).toContain('Its values are "horror", "other"');
  });
});

test("held-out rows count, and never show", () => {
  const hidden = (id, repeat, x) => ({ id, repeat, holdout: true, input: "SECRET", measurements: { x } });
  const summary = summaryFor(
    [
      hidden("SECRET-1", 0, { value: false, rationale: "SECRET" }),
      hidden("SECRET-1", 1, true),
      hidden("SECRET-2", 0, errored("SECRET")),
      hidden("SECRET-2", 1, ignored("SECRET")),
      ...repeated([[true, false]]),
    ],
    { repeats: 2, holdout: 0.5, maxIgnoredRate: 0, gates: (m) => [m.x.mean.atLeast(1)] },
  );
  expect(JSON.stringify(summary)).not.toContain("SECRET");
  expect(summary.slices.map(({ slice, trials }) => [slice, trials])).toEqual([
    [{ holdout: true }, 4],
    [{ holdout: false }, 2],
  ]);
  expect(summary.metrics.x.flaky).toEqual({ count: 2, ids: ["s0"] });
  expect(summary.problems[0].message).toContain("in a held-out sample (app.ts:3:9)");
});
