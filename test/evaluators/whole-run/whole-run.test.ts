import { describe, expect, test } from "vitest";
import { classification, regression } from "../../../src/evaluators/index.ts";
import { seededRandom } from "../../../src/stats/random.ts";
import reference from "./fixtures/reference.json" with { type: "json" };

const trialsOf = (outputs, expected): any[] =>
  [...outputs].map((output, index) => ({
    id: `s${index}`,
    cluster: `s${index}`,
    repeat: 0,
    output,
    expected: expected[index],
  }));
const repeated = (trials, times) =>
  trials.flatMap((trial) => Array.from({ length: times }, (_, repeat) => ({ ...trial, repeat })));
const near = (number) => (number === null ? null : expect.closeTo(number, 6));

/** The share of 300 seeded runs of `size` trials whose interval holds each figure's value over 50,000 trials. */
function coverage(aggregate, figures, size, draw) {
  const random = seededRandom("coverage");
  const sample = (length) => aggregate(Array.from({ length }, (_, id) => ({ id, cluster: id, ...draw(random) })));
  const truth = sample(50_000);
  const runs = Array.from({ length: 300 }, () => sample(size));
  const holds = ({ interval }, { value }) => interval[0] <= value && value <= interval[1];
  return Math.min(...figures.map((name) => runs.filter((run) => holds(run[name], truth[name])).length / runs.length));
}

describe("classification", () => {
  test.each(reference.classification)("agrees with scikit-learn, case %#", (known) => {
    const result = classification({ labels: known.labels })(trialsOf(known.output, known.expected));
    expect([result.accuracy.value, result.macroF1.value]).toEqual([known.accuracy, known.macroF1].map(near));
    for (const figure of ["precision", "recall", "f1"])
      expect(known.classes.map((label) => result.perClass[label][figure].value)).toEqual(known[figure].map(near));
    expect(result.confusion.counts).toEqual(known.confusion);
  });

  test("a perfect run still has intervals with width", () => {
    const labels = "ab".repeat(10);
    const { accuracy, macroF1, perClass } = classification()(trialsOf(labels, labels));
    expect(accuracy).toEqual({ value: 1, interval: [expect.closeTo(0.8389, 4), 1] });
    expect(perClass.a.recall.interval).toEqual([expect.closeTo(0.7225, 4), 1]);
    expect(macroF1).toEqual({ value: 1, interval: [expect.closeTo(0.8389, 4), 1] });
  });

  test("identical repeats add no certainty, and order changes nothing", () => {
    const [{ output, expected }] = reference.classification;
    const trials = trialsOf(output, expected);
    const once = classification()(trials);
    expect(classification()(repeated(trials, 5)).macroF1.interval).toEqual(once.macroF1.interval.map(near));
    expect(classification()(trials.toReversed())).toEqual(once);
  });

  test.each([
    [2, 30, 0.95],
    [3, 60, 0.7],
    [8, 200, 0.85],
  ])("intervals cover the truth with %d classes, %d samples and skill %d", (classes, size, skill) => {
    const draw = (random) => {
      const label = () => Math.floor(random() ** 1.5 * classes);
      const expected = label();
      return { expected, output: random() < skill ? expected : label() };
    };
    expect(coverage(classification(), ["accuracy", "macroF1"], size, draw)).toBeGreaterThan(0.92);
  });

  test("reads expected text as the outputs' kind", () => {
    const flags = classification()(trialsOf([null, true, false, true], ["TRUE", "yes", "False", 1]));
    expect(flags.accuracy.value).toBe(0.75);
    expect(flags.confusion.labels).toEqual(["false", "true", "(other)"]);
    expect(classification()(trialsOf([2, 10], ["2.0", " 10"])).confusion).toMatchObject({
      labels: ["2", "10"],
      counts: [
        [1, 0],
        [0, 1],
      ],
    });
    expect(classification()(trialsOf([1, "unsure"], ["1", "unsure"])).accuracy.value).toBe(1);
    expect(() => classification()(trialsOf([true], ["spam"]))).toThrow(/Sample "s0": "expected" is the text 'spam'/);
  });

  test("a declared class that never occurs has no figures, and stays out of the average", () => {
    const { macroF1, perClass } = classification({ labels: ["a", "unseen"] })(trialsOf("aa", "aa"));
    expect([macroF1.value, perClass.unseen.f1.value]).toEqual([1, null]);
  });

  test("no trials give null, not 0", () => {
    expect(classification()([])).toMatchObject({ accuracy: { value: null }, macroF1: { value: null } });
  });

  test("bad input names the sample and the cure", () => {
    expect(() => classification()(trialsOf("ab", ["a"]))).toThrow(/Sample "s1": It has no expected value/);
    expect(() => classification()(trialsOf([{ label: "a" }], "a"))).toThrow(/"output" must be text.*where to look/);
    expect(() => classification({ labels: ["refund"] })(trialsOf(["refund"], ["Refund"]))).toThrow(
      /Did you mean "refund"/,
    );
    const many = Array.from({ length: 1001 }, (_, index) => `reply ${index}`);
    expect(() => classification()(trialsOf(many, many))).toThrow(/name the classes with "labels"/);
    expect(() => classification({ labels: ["a", "a"] })).toThrow(/distinct labels/);
  });
});

describe("regression", () => {
  test.each(reference.regression)("agrees with scikit-learn, case %#", ({ output, expected, mae, rmse, r2 }) => {
    const result = regression()(trialsOf(output, expected));
    expect([result.mae.value, result.rmse.value, result.r2.value]).toEqual([mae, rmse, r2].map(near));
  });

  test("identical repeats add no certainty", () => {
    const [{ output, expected }] = reference.regression;
    const trials = trialsOf(output, expected);
    const [once, thrice] = [trials, repeated(trials, 3)].map(regression());
    for (const name of ["mae", "rmse", "r2"]) expect(thrice[name].interval).toEqual(once[name].interval.map(near));
  });

  test.each([30, 200])("intervals cover the truth with %d samples", (size) => {
    const normal = (random) => Math.sqrt(-2 * Math.log(1 - random())) * Math.cos(2 * Math.PI * random());
    const draw = (random) => {
      const expected = 10 * normal(random);
      return { expected, output: expected + 4 * normal(random) };
    };
    expect(coverage(regression(), ["mae", "rmse", "r2"], size, draw)).toBeGreaterThan(0.9);
  });

  test("reads numbers from text", () => {
    expect(regression()(trialsOf([1200, "3"], ["$1,202", 3n])).mae.value).toBe(1);
  });

  test("what can't be known is null", () => {
    expect(regression()(trialsOf([1, 2], [3, 3])).r2).toEqual({ value: null, interval: null });
    expect(regression()(trialsOf([1, 2], [1, 2]))).toMatchObject({
      mae: { value: 0, interval: null },
      r2: { value: 1 },
    });
    expect(regression()([]).rmse.value).toBe(null);
  });

  test.each([null, "", "about 3 or 4", Number.NaN])("the prediction %j is an error, not a 0", (output) => {
    expect(() => regression()(trialsOf([output], [3]))).toThrow(/Sample "s0": "output" must be a finite number/);
  });
});
