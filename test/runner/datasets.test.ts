import { expect, test, vi } from "vitest";
import { defineEvaluation } from "../../src/index.ts";
import { failureOf, numbered, runHere } from "../support/run.ts";

const over = (dataset, subject = (input) => input) =>
  defineEvaluation({ name: "data", dataset, subject }).evaluators({ ok: () => true });
const idsOf = async (dataset) => [...(await runHere(over(dataset))).trials()].map(({ id }) => id);

test("reads arrays, functions, promises and async iterables alike, once each", async () => {
  const make = vi.fn(async function* () {
    yield* numbered(3);
  });
  for (const dataset of [numbered(3), () => numbered(3), async () => new Set(numbered(3)), make]) {
    expect(await idsOf(dataset)).toEqual(["s0", "s1", "s2"]);
  }
  expect(make).toHaveBeenCalledOnce();
});

test("gives a sample the same id wherever it stands, and tells repeated inputs apart", async () => {
  const samples = [
    { input: "a", expected: 1 },
    { input: "a", expected: 2 },
    { input: "a", expected: 2 },
    { input: "b" },
  ];
  const ids = await idsOf(samples);
  expect(new Set(ids).size).toBe(4);
  expect((await idsOf(samples.toReversed())).toSorted()).toEqual(ids.toSorted());
  expect((await idsOf([samples[3]]))[0]).toBe(ids[3]);
});

test("keeps each sample of a generator that reuses one object", async () => {
  const run = await runHere(
    over(function* () {
      const sample = { input: { n: 0 } };
      for (; sample.input.n < 3; sample.input.n++) yield sample;
    }),
  );
  expect([...run.trials()].map(({ output }) => output.n)).toEqual([0, 1, 2]);
});

test("hands over and stores inputs and outputs of any type", async () => {
  class Money {
    cents = 250;
    dollars() {
      return this.cents / 100;
    }
  }
  const input = {
    when: new Date(0),
    big: 2n ** 70n,
    set: new Set([1]),
    map: new Map([[1, 2]]),
    bytes: new Uint8Array([7]),
  };
  const run = await runHere(
    over([{ input }, { input: new Money() }], (value) => (value instanceof Money ? value.dollars() : value)),
  );
  expect([...run.trials()].map(({ output }) => output)).toEqual([input, 2.5]);
});

test("runs a dataset too large for memory, and keeps large values beside the log", async () => {
  const run = await runHere(
    over(function* () {
      for (let n = 0; n < 40; n++) yield { input: `é${n}`.padEnd(600_000, "x") };
    }),
  );
  expect(
    [...run.trials()].map(
      ({ input, output }) => input === output && output.length === 600_000 && Number.parseInt(output.slice(1), 10),
    ),
  ).toEqual(numbered(40).map(({ input }) => input));
});

test("evaluates recorded samples with no subject, and hides their labels", async () => {
  const dataset = [
    { input: 1, output: 2, durationMs: 40, labels: { even: true } },
    { input: 2, output: 3, durationMs: 60, labels: { even: false } },
  ];
  const run = await runHere(
    defineEvaluation({ name: "logs", dataset }).evaluators({
      even: ({ output }) => output % 2 === 0,
      blind: (trial) => !("labels" in trial),
    }),
  );
  expect([run.metrics.even.mean, run.metrics.blind.mean, run.usageMetrics.durationMs.mean]).toEqual([0.5, 1, 50]);
});

async function* breaksOff() {
  yield* numbered(2);
  throw new Error("connection reset");
}

test.each([
  ["empty", [], /is empty/],
  [
    "repeated ids",
    [
      { id: 7, input: 1 },
      { id: "7", input: 2 },
    ],
    /sample 2: repeats the id "7" of sample 1/,
  ],
  [
    "no input",
    [{ input: 1 }, { question: 2 }, "three"],
    /2 bad rows[\s\S]*sample 2: has no "input" \(it has: question\)[\s\S]*sample 3/,
  ],
  ["a misspelt field", [{ input: 1, expcted: 2 }], /Did you mean "expected"/],
  ["an output beside a subject", [{ input: 1, output: 2 }], /carries "output"/],
  ["a stream that breaks off", breaksOff, /broke off after 2 samples: connection reset/],
  ["a function that returns nothing", () => {}, /returned undefined/],
  ["an input that can't be hashed", [{ input: () => 1 }], /Give the sample an "id"/],
  ["more bad rows than a screenful", Array(50).fill({}), /50 bad rows[\s\S]*and 30 more$/],
])("refuses a dataset before any call: %s", async (_name, dataset, message) => {
  const subject = vi.fn();
  const error = await failureOf(over(dataset, subject));
  expect(error).toMatchObject({ name: "RefusalError", message: expect.stringMatching(message) });
  expect(subject).not.toHaveBeenCalled();
});

test.each([
  ["expected", (n) => ({ input: n, expected: undefined })],
  ["expected", (n) => ({ input: n, expected: { answer: undefined } })],
  ["input", () => ({ input: { question: undefined } })],
  ["metadata.genre", (n) => ({ input: n, metadata: { genre: undefined } })],
])("refuses %s when it is written on every sample and filled on none", async (field, sample) => {
  const subject = () => expect.unreachable();
  const evaluation = defineEvaluation({ name: "a", dataset: [0, 1].map(sample), sliceBy: ["genre"], subject });
  const { message } = await failureOf(evaluation.evaluators({ ok: () => true }));
  expect(message).toContain(`"${field}" holds only undefined, on every sample`);
});

test.each([
  ["sliceBy", { sliceBy: ["genr"] }, () => []],
  ["a gate's slice", {}, (m) => [m.ok.slice({ genr: "horror" }).mean.atLeast(1)]],
])("refuses a misspelt key in %s before any call", async (_where, options, gates) => {
  const dataset = [{ input: 1 }, { input: 2, genre: "horror" }];
  const evaluation = defineEvaluation({ name: "a", dataset, subject: () => expect.unreachable(), ...options });
  const { name, message } = await failureOf(evaluation.evaluators({ ok: () => true }).gates(gates));
  expect([name, message]).toEqual(["RefusalError", expect.stringContaining('Did you mean "genre"?')]);
});

test("lets through fields that may be optional", async () => {
  const dataset = [0, 1].map((n) => ({
    input: { n, context: undefined },
    expected: n === 1 ? n : undefined,
    metadata: { genre: undefined },
  }));
  const evaluation = defineEvaluation({ name: "a", dataset, subject: () => 1 }).evaluators({ ok: () => true });
  expect((await runHere(evaluation)).status).toBe("passed");
});
