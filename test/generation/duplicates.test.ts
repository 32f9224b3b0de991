import fc from "fast-check";
import { expect, test } from "vitest";
import { Duplicates } from "../../src/generation/duplicates/duplicates.ts";
import { drawNormal, seededRandom } from "../../src/stats/random.ts";
import { describeWithSharedData, sharedData } from "../support/shared-data.ts";
import { checkQuestions, EDITS, questionsIn } from "./edits.ts";
import { failureOf, generate, prose, repeating } from "./support.ts";

function verdict(kept, input, options = {}) {
  const duplicates = new Duplicates(options);
  for (const other of kept) duplicates.entry(other).keep();
  return duplicates.entry(input).repeat()?.code;
}

const review = "A retired detective is snowed in at a mountain hotel with eleven guests and one corpse.";
const passage = [1, 2, 3, 4, 5, 6].map(prose).join(" ");

test.each([
  [review, review, "duplicate"],
  [{ a: 1, b: 2 }, { b: 2, a: 1 }, "duplicate"],
  [review, ` ${review.toUpperCase()}!!`, "near-duplicate"],
  [review, review.replace("eleven", "twelve"), "near-duplicate"],
  ["Hi", "hi!", "near-duplicate"],
  ["café crème", "cafe\u0301 cre\u0300me", "near-duplicate"],
  [
    "一位退休的侦探被大雪困在山上的旅馆里，那里有十一位客人和一具尸体。",
    "一位退休的侦探被大雪困在山上的旅馆里，那里有十二位客人和一具尸体。",
    "near-duplicate",
  ],
  [{ review, stars: 1 }, { review, stars: 2 }, "near-duplicate"],
  [{ passage, question: "Who stole the painting?" }, { passage, question: "who stole the painting" }, "near-duplicate"],
  [{ passage, question: "Who stole the painting?" }, { passage, question: "When does the train go?" }, undefined],
  ["What is the capital of France?", "What is the capital of Peru?", undefined],
  ["2 + 2", "2 - 2", undefined],
  [{ a: 1, b: 2 }, { a: 2, b: 1 }, undefined],
])("%j and then %j: %s", (first, second, code) => {
  expect(verdict([first], second)).toBe(code);
});

test("nearDuplicateAt lets closer inputs through", () => {
  expect(verdict([review], review.replace("eleven", "twelve"), { nearDuplicateAt: 1 })).toBeUndefined();
});

test("any input repeats itself, and any text repeats its padded form", () => {
  fc.assert(
    fc.property(fc.jsonValue(), fc.string({ unit: "grapheme" }), (value, text) => {
      expect(verdict([value, text], structuredClone(value))).toBe("duplicate");
      expect(verdict([text], `${text} .`)).toBe("near-duplicate");
    }),
    { seed: 1 },
  );
});

test("a copy is found among thousands of inputs that share a template", () => {
  const filled = (n) => `Summarise this support ticket for the team that is on call tonight: ${prose(n)}`;
  const duplicates = new Duplicates({});
  for (let n = 0; n < 3000; n++) duplicates.entry(filled(n)).keep();
  for (let n = 0; n < 3000; n += 30) {
    expect(duplicates.entry(`${filled(n)} Thanks.`).repeat()?.code).toBe("near-duplicate");
    expect(duplicates.entry(filled(`new ${n}`)).repeat()).toBeUndefined();
  }
});

test.each([64, 1536, 3072])("paraphrases of %i numbers are found just above the threshold, not below", (length) => {
  const random = seededRandom(1);
  const duplicates = new Duplicates({});
  for (let n = 0; n < 100; n++) {
    const vector = Array.from({ length }, () => drawNormal(random));
    const square = vector.map((_, at) => (at % 2 ? vector[at - 1] : -vector[at + 1]));
    const turned = (cosine) => vector.map((part, at) => 3 * (cosine * part + Math.sqrt(1 - cosine ** 2) * square[at]));
    duplicates.entry(prose(n), vector).keep();
    expect(duplicates.entry(prose(`${n}a`), turned(0.901)).repeat()?.code).toBe("paraphrase");
    expect(duplicates.entry(prose(`${n}b`), turned(0.899)).repeat()).toBeUndefined();
  }
});

test("with an embedder, a paraphrase of a seed is rejected", async () => {
  const embedder = async (texts) => texts.map((text) => (/cat|feline/.test(text) ? [1, 0] : [0, 1]));
  const model = repeating({ input: "A feline naps" }, { input: "Stocks fell" });
  const { samples, rejected } = await generate({ model, embedder, seeds: [{ input: "The cat sleeps" }] }, { add: 1 });
  expect(samples.map(({ input }) => input)).toEqual(["Stocks fell"]);
  expect(rejected).toMatchObject([{ code: "paraphrase", reason: expect.stringContaining("The cat sleeps") }]);
});

test("with an embedder, a set past the limit is refused before any call", async () => {
  const model = repeating({ input: "Stocks fell" });
  const settings = { model, embedder: async () => [], seeds: [{ input: "The cat sleeps" }] };
  const error = await failureOf(settings, { add: 100_000 });
  expect(error).toMatchObject({ name: "RefusalError", message: expect.stringMatching(/100,001 samples.*100,000/) });
  expect(model.requests).toEqual([]);
});

test("a broken embedder stops the job instead of letting paraphrases in", async () => {
  const error = await failureOf({ embedder: async () => [] }, { add: 3 });
  expect(error).toMatchObject({ name: "ShortfallError", code: "embedder", result: { samples: [] } });
});

describeWithSharedData("on GSM8K's questions", () => {
  test("light edits are caught, and different questions are kept", () => {
    const { rejected, missed } = checkQuestions(questionsIn(sharedData("gsm8k/example_model_solutions.jsonl")));
    // The set itself has pairs that tell the same story.
    expect(rejected.length).toBeLessThanOrEqual(2);
    expect(missed(EDITS["1 word in 10 replaced"])).toBeLessThan(0.2);
    expect(missed(EDITS["case, spacing and punctuation"])).toBe(0);
    expect(missed(EDITS["sentences reordered"])).toBeLessThan(0.01);
    expect(missed(EDITS["every number changed"])).toBeLessThan(0.1);
  });
});
