import fc from "fast-check";
import { expect, test } from "vitest";
import {
  comparePaired,
  detectableChange,
  holm,
  samplesNeeded,
  samplesToRuleOut,
  verdictOf,
} from "../../src/stats/index.ts";
import { lowerThanRest } from "../../src/stats/lower-than-rest.ts";
import { shuffle } from "../../src/stats/random.ts";
import { minPairs } from "../../src/stats/sample-size.ts";
import reference from "./reference.json";
import { near, repeated } from "./support.ts";

const fromZero = (differences, options?) =>
  comparePaired(
    differences.map(() => 0),
    differences,
    options,
  );
const flipped = (lost, gained, same = 0) =>
  comparePaired(repeated([1, lost], [0, gained + same]), repeated([0, lost], [1, gained], [0, same]), {
    range: [0, 1],
  });

test.each(reference.mcNemar)("%i lost and %i gained get McNemar's exact p", (lost, gained, p) => {
  expect(flipped(lost, gained, 10).pValue / p).toBeCloseTo(1, 7);
});

test.each(reference.signFlip)("the sign-flip test agrees with SciPy on $name", ({ differences, exact, p }) => {
  const { pValue } = fromZero(differences);
  expect(Math.abs(pValue - p)).toBeLessThan(exact ? 1e-12 : 4 * Math.sqrt(p / 10_000));
  expect(fromZero(shuffle(differences, 1)).pValue).toBe(pValue);
});

test("on a few pairs the p-value is the share of all sign patterns that reach as far", () => {
  const difference = fc.integer({ min: -30, max: 30 }).map((n) => Math.sign(n) * Math.sqrt(Math.abs(n)));
  const property = fc.property(fc.array(difference, { minLength: 1, maxLength: 12, size: "max" }), (differences) => {
    const totals = differences.reduce((sums, d) => sums.flatMap((sum) => [sum + d, sum - d]), [0]);
    const asFar = totals.filter((total) => Math.abs(total) >= Math.abs(totals[0]) - 1e-9);
    expect(fromZero(differences).pValue).toBeCloseTo(asFar.length / totals.length, 12);
  });
  fc.assert(property, { seed: 1, numRuns: 200 });
});

test("the saddlepoint agrees with SciPy's 400,000 flips", () => {
  const { pValue } = fromZero(Array.from({ length: 400 }, (_, i) => Math.sin(i) + 0.08));
  expect(pValue).toBeCloseTo(reference.sineFlip, 3);
});

test("a few outliers among many pairs count as only a few", () => {
  const noise = Array.from({ length: 5000 }, (_, i) => (i % 2 ? 1 : -1) * Math.sqrt(1 + (i >> 1)));
  // All four must point one way, and the noise must then not work against them.
  expect(fromZero([...noise, 1e7, 2e7, 3e7, 4e7]).pValue).toBeCloseTo(1 / 16, 2);
});

test("rounding is not a change", () => {
  expect(comparePaired(repeated([0.3, 50]), repeated([0.1 + 0.2, 50]))).toMatchObject({ difference: 0, pValue: 1 });
});

test("a cluster flips as one", () => {
  expect(fromZero(repeated([1, 9]), { clusters: [..."aaabbbccc"] })).toMatchObject({ n: 3, pValue: 0.25 });
});

test("the interval excludes 0 exactly when the change is significant, and swapping sides mirrors it", () => {
  const rating = fc.integer({ min: 1, max: 4 });
  const pairs = fc.array(fc.tuple(rating, rating, fc.boolean()), { minLength: 1, maxLength: 60, size: "max" });
  fc.assert(
    fc.property(pairs, (pairs) => {
      const [before, after] = [pairs.map(([a]) => a), pairs.map(([a, b, rises]) => (rises ? Math.max(a, b) : b))];
      const { significant, interval } = verdictOf(comparePaired(before, after, { range: [1, 4] }));
      expect(interval[0] > 0 || interval[1] < 0).toBe(significant);
      expect(verdictOf(comparePaired(after, before, { range: [1, 4] })).interval).toEqual(
        near([-interval[1], -interval[0]], 12),
      );
    }),
    { seed: 1, numRuns: 300 },
  );
});

test("an end that was pulled in is flagged", () => {
  const small = fromZero(repeated([0.05, 30]), { range: [0, 1] });
  expect(small.bounds[0]).toBeLessThan(0);
  expect(verdictOf(small)).toMatchObject({ significant: true, moved: true });
  expect(verdictOf(flipped(5, 60, 100))).toMatchObject({ significant: true, moved: false });
  expect(verdictOf(flipped(5, 60, 100), 0.2)).toMatchObject({ significant: false, interval: [0, expect.any(Number)] });
});

test("Holm's correction agrees with statsmodels", () => {
  expect(holm(reference.holm[0])).toEqual(near(reference.holm[1], 14));
  expect(() => holm([1.2])).toThrow("pValues[0]");
});

test.each([1, 2, 5, 40])("minPairs is the first size that %i tests can find significant", (tests) => {
  expect(flipped(minPairs(tests), 0).smallestPValue * tests).toBeLessThan(0.05);
  expect(flipped(minPairs(tests) - 1, 0).pValue * tests).toBeGreaterThanOrEqual(0.05);
});

test("the detectable change is the textbook's on continuous scores, and takes several flips on pass/fail", () => {
  expect(detectableChange(fromZero(repeated([1, 50], [-1, 50])))).toBeCloseTo(0.2802, 4);
  expect(detectableChange(flipped(0, 0, 100))).toBeCloseTo(0.088, 2);
  expect(detectableChange(flipped(1, 1, 3))).toBeNull();
});

test("the samples needed do settle it", () => {
  const scale = Math.ceil(samplesNeeded(flipped(4, 8, 88)) / 100);
  expect(scale).toBe(6);
  expect(flipped(4 * scale, 8 * scale, 88 * scale).pValue).toBeLessThan(0.05);
  expect(samplesNeeded(flipped(4, 4, 88))).toBeNull();
  const needed = samplesToRuleOut(flipped(0, 0, 10), 0.1);
  expect([needed - 1, needed].map((n) => flipped(0, 0, n).bounds[0] > -0.1)).toEqual([false, true]);
  expect(samplesToRuleOut(flipped(2, 0, 8), 0.1)).toBeNull();
});

test("a comparison refuses bad input, and is null for none", () => {
  expect(() => comparePaired([1], [1, 2])).toThrow("before has 1 and after has 2");
  expect(() => comparePaired([1], [2], { range: [0, 1] })).toThrow("after[0]");
  expect(comparePaired([], [])).toBeNull();
});

test.each(reference.fisher)("a slice with %i passes and %i failures gets Fisher's p", (a, b, c, d, p) => {
  const [actual] = lowerThanRest(repeated([1, a + c], [0, b + d]), [repeated([1, a], [0, b])]);
  expect(actual / p).toBeCloseTo(1, 8);
});

test("a slice of ratings gets the permutation test's p", () => {
  const { slice, rest, p } = reference.slice;
  const all = [...slice, ...rest];
  const [low, high, whole] = lowerThanRest(all, [slice, rest, all]);
  expect(Math.abs(low / p - 1)).toBeLessThan(0.35);
  expect(high).toBeGreaterThan(0.9);
  expect(whole).toBeNull();
});

test("a large slice is judged by its standard error", () => {
  const slice = repeated([1, 530], [2, 500], [3, 470]);
  const [p] = lowerThanRest([...slice, ...repeated([1, 470], [2, 500], [3, 530])], [slice]);
  expect(p).toBeCloseTo(0.00365, 4);
});
