import { deepStrictEqual } from "node:assert";
import { join } from "node:path";
import { expect, test } from "vitest";
import { exactMatch, factuality } from "../../src/evaluators/index.ts";
import { defineEvaluation, judge, loadSamples } from "../../src/index.ts";
import { project } from "../support/project.ts";
import { failureOf, runHere } from "../support/run.ts";

const evaluation = (dataset, check, subject = (_): unknown => "Oslo") =>
  defineEvaluation({ name: "names", dataset, subject }).evaluators({ check });
const three = (fields) => ["a", "b", "c"].map((id) => ({ id, input: id, ...fields }));
const csv = (header) => loadSamples(join(project({ "a.csv": `${header}\nq,Oslo\nr,Oslo\n` }).root, "a.csv"));
const model = () => '{ "rationale": "Fine.", "score": "pass" }';
const scale = { pass: "Good.", fail: "Bad." };

test.each<[string, string, unknown, (trial: any) => unknown]>([
  [
    "metadata.mustNotContain",
    "metadata.must_not_contain",
    "input,must_not_contain",
    (t) => !t.output.includes(t.metadata.mustNotContain),
  ],
  ["metadata.banned", "metadata.Banned", "input,Banned", ({ metadata: { banned = "" } }) => banned === ""],
  ["metadata.forbiden", "metadata.forbidden", "input,forbidden", (t) => !("forbiden" in t.metadata)],
  ["metadata.noGo", "metadata.no_go", "input,no_go", (t) => !Object.hasOwn(t.metadata, "noGo")],
  ["metadata.expected", "expected", "input,expected", (t) => t.output === t.metadata.expected],
  ["expected", "metadata.ideal", "input,ideal", ({ output, expected }) => output === expected],
  ["expected", "metadata.expected_output", "input,expected_output", async (t) => t.output === t.expected],
  ["expected", "metadata.expcted", "input,expcted", (t) => t.output === t.expected],
  ["expected", "metadata.Ground Truth", "input,Ground Truth", factuality({ model })],
  ["ideal", "metadata.ideal", "input,ideal", ({ output, ideal }) => output === ideal],
  [
    "expected.cityName",
    "expected.city_name",
    { expected: { city_name: "Oslo" } },
    (t) => t.output === t.expected.cityName,
  ],
  ["input.maxWords", "input.max_words", { input: { max_words: 1 } }, (t) => !(t.output.length > t.input.maxWords)],
  [
    "metadata.shopPolicy",
    "metadata.shop_policy",
    "input,shop_policy",
    judge({ model, instructions: "Rate it.", scale, reference: (t) => t.metadata.shopPolicy ?? "None." }),
  ],
])("reading %s where the data has %s makes the run invalid", async (name, twin, data, check) => {
  const error = await failureOf(evaluation(typeof data === "string" ? csv(data) : three(data), check));
  expect(error.name).toBe("InvalidRunError");
  expect(error.message).toContain(`"check" reads "${name}", which no sample has`);
  expect(error.message).toContain(`The data has "${twin}"`);
});

test.each<[string, unknown[], (trial: any) => unknown]>([
  ["has no twin", three({ metadata: { topic: "x" } }), (t) => !t.metadata.banned && !t.expected],
  ["falls back on the twin", three({ metadata: { max_words: 1 } }), (t) => t.metadata.maxWords ?? t.metadata.max_words],
  ["falls back from expected", three({ metadata: { ideal: 1 } }), (t) => t.expected ?? t.metadata.ideal],
  [
    "is one of a series",
    three({ metadata: { minWords: 1, optionA: 1, turn1: 1 } }),
    ({ metadata: m }) => !(m.maxWords ?? m.optionB ?? m.turn2),
  ],
  [
    "is on another sample",
    [
      { input: 1, metadata: { Tone: 1 } },
      { input: 2, metadata: { tone: 1 } },
    ],
    (t) => t.metadata.tone ?? 1,
  ],
  ["is read only by copying the trial", three({ metadata: { label: "x" } }), (t) => ({ ...t }).output === "Oslo"],
])("a missing name that %s is fine", async (_, dataset, check) => {
  expect((await runHere(evaluation(dataset, check))).metrics.check.mean).toBe(1);
});

test("a key that the subject misspells now and then is its own miss, and one that it always spells so is named", async () => {
  const check = ({ output, expected }) => Object.keys(output).every((key) => output[key] === expected[key]);
  const dataset = three({ expected: { city: "Oslo" } });
  const sometimes = (id) => ({ [id === "a" ? "City" : "city"]: "Oslo" });
  expect((await runHere(evaluation(dataset, check, sometimes))).metrics.check.mean).toBeCloseTo(2 / 3);
  expect((await failureOf(evaluation(dataset, check, () => ({ City: "Oslo" })))).message).toContain('"expected.city"');
});

test("what an evaluator reads still compares and clones as plain data", async () => {
  const fields = { metadata: { a: [1] }, expected: { b: 2 } };
  const check = ({ metadata, expected }) => {
    deepStrictEqual({ metadata, expected }, fields);
    expect(structuredClone({ metadata, expected })).toStrictEqual(fields);
    return true;
  };
  expect((await runHere(evaluation(three(fields), check))).metrics.check.mean).toBe(1);
});

test("a ready-made evaluator names the twin before anything is run", async () => {
  const error = await failureOf(evaluation(csv("input,ideal"), exactMatch()));
  expect(error).toMatchObject({ name: "RefusalError", message: expect.stringContaining('trial.metadata["ideal"]') });
});
