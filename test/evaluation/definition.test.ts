import { expect, test } from "vitest";
import { defineEvaluation } from "../../src/index.ts";

const options = { name: "sums", dataset: [{ input: 1 }], subject: (n) => n };
const base = defineEvaluation(options).evaluators({ correct: () => true });

test.each([
  [(m) => [m.corect.mean.atLeast(1)], /unknown metric "corect". Did you mean "correct"/],
  [(m) => [m.correct.maen.atLeast(1)], /Did you mean "mean"/],
  [(m) => [m.correct.mean.atleast(1)], /Did you mean "atLeast"/],
  [(m) => [m.correct.mean], /sets no condition/],
  [(m) => [m.correct.atLeast(1)], /names no aggregate/],
  [(m) => [m.correct.mean >= 1], /not an operator/],
  [(m) => [m.correct.mean.atLeast(Number.NaN)], /finite number/],
  [(m) => [m.correct.max.lower.atLeast(1)], /max has no interval/],
  [(m) => [m.correct.percentile(0.95).atMost(1)], /write percentile\(95\)/],
  [(m) => [m.correct.slice({}).mean.atLeast(1)], /metadata values/],
  [(m) => [m.aggregates.f1.atLeast(1)], /unknown aggregate/],
  [(m) => [m.usage.costs.mean.atMost(1)], /Did you mean "cost"/],
  [(m) => void m.correct.mean.atLeast(1), /must return an array/],
  [() => [true], /is not a gate/],
])("refuses the gates %s", (gates, message) => {
  expect(() => base.gates(gates)).toThrow(message);
});

test.each([
  [{ repeat: 3 }, /Did you mean "repeats"/],
  [{ repeats: 0 }, /"repeats" must be a whole number/],
  [{ name: undefined }, /needs "name"/],
  [{ dataset: "books.csv" }, /loadSamples/],
  [{ subject: undefined }, /Check its import/],
  [{ variants: {} }, /at least one variant/],
  [{ maxErrorRate: 5 }, /share from 0 to 1/],
])("refuses the options %j", (change, message) => {
  expect(() => defineEvaluation({ ...options, ...change })).toThrow(message);
});

test("refuses evaluators and metrics that would mix or miss", () => {
  expect(() => base.evaluators({ correct: () => false })).toThrow(/Two evaluators are named "correct"/);
  expect(() => base.evaluators({ "a.b": () => 1 })).toThrow(/holds a dot/);
  expect(() => base.evaluators({ usage: () => 1 })).toThrow(/reserved/);
  expect(() => base.metrics({ corrct: { group: "x" } })).toThrow(/Did you mean "correct"/);
  expect(() => base.metrics({ correct: { range: [1, 0] } })).toThrow(/min below max/);
});
