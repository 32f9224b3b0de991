import { readFileSync } from "node:fs";
import { type } from "arktype";
import fc from "fast-check";
import * as v from "valibot";
import { describe, expect, test } from "vitest";
import { z } from "zod";
import {
  contains,
  editSimilarity,
  embeddingSimilarity,
  exactMatch,
  jsonSimilarity,
  matchesPattern,
  matchesSchema,
  numericMatch,
  retrieval,
  rouge,
  setOverlap,
  tokenF1,
} from "../../../src/evaluators/index.ts";
import { describeWithSharedData, sharedData } from "../../support/shared-data.ts";
import reference from "./fixtures/reference.json" with { type: "json" };

const on = (evaluator, output, expected?) => evaluator({ output, expected });
const value = (evaluator, output, expected?) => on(evaluator, output, expected).value;
const values = (result) => Object.fromEntries(Object.entries<any>(result).map(([key, { value }]) => [key, value]));
const near = (numbers) => Object.fromEntries(Object.entries<any>(numbers).map(([k, n]) => [k, expect.closeTo(n, 12)]));
const holds = (property) => fc.assert(property, { seed: 1, numRuns: 300 });
const letterCounts = async (texts) => texts.map((text) => ["a", "b"].map((letter) => text.split(letter).length - 1));

const comparing = {
  exactMatch,
  contains,
  matchesPattern,
  numericMatch,
  editSimilarity,
  tokenF1,
  rouge,
  setOverlap,
  jsonSimilarity,
  retrieval,
  embeddingSimilarity: (options) => embeddingSimilarity({ model: letterCounts, ...options }),
};

describe.each(Object.entries<any>(comparing))("%s, like every comparison,", (name, make) => {
  const numbers = async (pending) => {
    const result = await pending;
    return Object.values<any>("value" in result ? [result] : result).map(({ value }) => Number(value));
  };

  test("ignores a sample with no expected value, and says why", () => {
    expect(on(make(), "12")).toMatchObject({ value: null, rationale: "The sample has no expected value." });
  });

  test.each(["", null])("scores the empty output %j as 0", async (output) => {
    expect(new Set(await numbers(on(make(), output, "12")))).toEqual(new Set([0]));
  });

  test("looks where it is told to", async () => {
    const evaluator = make({ output: ({ output }) => output.text, expected: ({ metadata }) => metadata.gold });
    const result = evaluator({ output: { text: "take 12" }, expected: "7", metadata: { gold: "take 12" } });
    expect(new Set(await numbers(result))).toEqual(new Set([1]));
  });

  test("never scores an undefined output", () => {
    expect(() => on(make({ output: ({ output }) => output.txet }), { text: "12" }, "12")).toThrow(
      /output is undefined/,
    );
  });

  test("refuses a misspelt option", () => {
    expect(() => make({ outptu: () => "" })).toThrow(`${name}() has no option "outptu". Did you mean "output"?`);
  });
});

describe("exactMatch", () => {
  class Point {
    x = 1;
  }

  test.each([
    ["caf\u00e9", "cafe\u0301", true],
    [{ "caf\u00e9": ["\u00e9"], b: 1 }, { b: 1, "cafe\u0301": ["e\u0301"] }, true],
    [new Set(["\u00e9", "a"]), new Set(["a", "e\u0301"]), true],
    [new Map([["a", 1]]), new Map([["a", 2]]), false],
    [new Date(0), new Date(1), false],
    [new Point(), { x: 1, y: undefined }, true],
    [{ a: null }, {}, false],
    [{}, { constructor: 1 }, false],
    [[1, 2], [2, 1], false],
    [[], {}, false],
    [null, null, true],
    [5, 5n, true],
    ["Paris", "paris", false],
    ["Paris\n", "Paris", false],
    ["4.0", "4", false],
    [{ n: "4" }, { n: 4 }, false],
  ])("%o against %o is %s", (output, expected, passes) => {
    expect(value(exactMatch(), output, expected)).toBe(passes);
  });

  test.each([
    [4, "4", true],
    [1234.5, " 1,234.50", true],
    [5, "4", false],
    [true, "TRUE", true],
    [false, "no", true],
    [true, "false", false],
    [["a"], '["a"]', true],
    [{ total: 4, paid: true }, { total: "4", paid: "yes" }, true],
    [new Date(0), "1970-01-01", true],
    ["4", 4, true],
    ["four", 4, false],
    ['{"a": 1}', { a: 1 }, true],
  ])("reads text as the other side's kind: %o against %o is %s", (output, expected, passes) => {
    expect(value(exactMatch(), output, expected)).toBe(passes);
  });

  test.each([4, true, { label: "spam" }])("errs when %o could never equal the expected text", (output) => {
    expect(() => on(exactMatch(), output, "spam")).toThrow(/"expected" is the text 'spam'.*schema/);
  });

  test("a blank cell is an error, unless the output is text too", () => {
    expect(() => on(exactMatch(), 4, "")).toThrow(/"expected" is the text ''/);
    expect(() => on(jsonSimilarity(), { a: 1 }, " ")).toThrow(/"expected" is the text/);
    expect(value(exactMatch(), "", "")).toBe(true);
  });

  test("can ignore case", () => {
    expect(value(exactMatch({ ignoreCase: true }), ["STRASSE"], ["straße"])).toBe(true);
  });

  test("says where the values part", () => {
    expect(on(exactMatch(), "cat", "cot")).toMatchObject({ value: false, rationale: undefined });
    expect(on(exactMatch(), "cat ", "cat").rationale).toBe('Expected "cat" and got "cat ".');
    expect(on(exactMatch({ expected: () => "cot" }), "cat").rationale).toBe('Expected "cot" and got "cat".');
    expect(on(exactMatch(), { items: [{ name: "Anne" }] }, { items: [{ name: "Ann" }] }).rationale).toBe(
      'At items[0].name, expected "Ann" and got "Anne".',
    );
    const long = "word ".repeat(1000);
    expect(on(exactMatch(), `${long}left`, `${long}right`).rationale).toMatch(
      /^Expected "….{20}right" and got "….{20}left"/,
    );
  });

  test("agrees with comparing normalised text", () => {
    const text = fc.string({ unit: fc.constantFrom("e", "\u00e9", "\u0301", "\u0323", "K", "\u212a"), maxLength: 3 });
    holds(fc.property(text, text, (a, b) => value(exactMatch(), a, b) === (a.normalize() === b.normalize())));
  });
});

test.each([contains, editSimilarity, tokenF1])("a number or boolean matches a spreadsheet's spelling of it", (make) => {
  const scores = [value(make(), true, "TRUE"), value(make(), 1200, "1,200.00"), value(make(), false, "TRUE")];
  expect(scores.map(Number)).toEqual([1, 1, 0]);
});

describe("contains and matchesPattern", () => {
  test("contains wants every expected text", () => {
    expect(value(contains(), "un cafe\u0301 noir", "caf\u00e9")).toBe(true);
    expect(value(contains({ ignoreCase: true }), "Red and Blue", ["red", "blue"])).toBe(true);
    expect(value(contains({ ignoreCase: true }), "ΟΔΟΣΤΡΩΜΑ", "οδος")).toBe(true);
    expect(on(contains(), "red", ["red", "blue"]).rationale).toBe('The output doesn\'t contain "blue".');
  });

  test.each([[""], [" "], [[]], [null]])("contains ignores the blank %j, which anything would contain", (expected) => {
    expect(value(contains(), "any text", expected)).toBe(null);
  });

  test("an object is never read as text", () => {
    expect(() => on(contains(), { text: "object" }, "object")).toThrow(/"output" must be text/);
  });

  test("a global pattern gives the same answer every time", () => {
    const evaluator = matchesPattern(/\d+/g);
    expect([1, 2, 3].map(() => value(evaluator, "order 12"))).toEqual([true, true, true]);
    expect(on(evaluator, "none").rationale).toBe('/\\d+/g doesn\'t match "none".');
  });

  test("a pattern may be text, from the sample or the options", () => {
    expect(value(matchesPattern(), "Ünï", "^\\p{L}+$")).toBe(true);
    expect(value(matchesPattern({ pattern: "a\\-b" }), "a-b")).toBe(true);
    expect(() => matchesPattern({ pattern: "" })).toThrow(/isn't empty/);
  });
});

describe("numericMatch", () => {
  test.each([
    ["The total is $1,234.50.", 1234.5],
    ["-$5", -5],
    ["$-5", -5],
    ["a loss of −3.2%", -3.2],
    ["1.234,56 €", 1234.56],
    ["1\u202f234,5", 1234.5],
    ["1 000 000", 1e6],
    ["CHF 1'250.75", 1250.75],
    ["₹12,34,567", 1234567],
    ["1.234.567", 1234567],
    ["3,5", 3.5],
    ["0,125", 0.125],
    ["about .5", 0.5],
    ["Well...5", 5],
    ["2.5e-3", 0.0025],
    ["3/4", 0.75],
    ["1 1/2 cups", 1.5],
    ["pages 10-15", 15],
    ["16 - 3 = 13", 13],
    ["It costs:\n- 12 dollars", 12],
    ["**42**", 42],
    ["12 m2 of H2O", 12],
    ["USD100", 100],
    ["7, says v1.5", 7],
    ["答案是４２。", 42],
    ["1,2,3", 3],
    [1.5, "1.50"],
    [0.1 + 0.2, 0.3],
    [7n, "so the answer is 7"],
  ])("reads %o as %o", (output, expected) => {
    expect(on(numericMatch(), output, expected)).toMatchObject({ value: true, rationale: undefined });
  });

  test("says what it read", () => {
    expect(on(numericMatch(), "5 or -6", 5).rationale).toBe('Expected 5 and read -6 from "-6".');
    expect(on(numericMatch(), "none", 0).rationale).toBe("Expected 0, and the output has no number.");
  });

  test("tells huge integers apart by their last digit", () => {
    const right = 15511210043330985984000000n;
    const outputs = [
      right,
      "\\boxed{15{,}511{,}210{,}043{,}330{,}985{,}984{,}000{,}000}",
      right + 1n,
      `It is ${right - 1n}.`,
      -right,
    ];
    for (const expected of [right, String(right)])
      expect(outputs.map((output) => value(numericMatch(), output, expected))).toEqual([
        true,
        true,
        false,
        false,
        false,
      ]);
    expect(value(numericMatch({ tolerance: 1 }), right + 1n, right)).toBe(true);
    expect(value(numericMatch(), "6.022 × 10^23", "602200000000000000000000")).toBe(true);
    expect(on(numericMatch(), "9007199254740993", "9007199254740992").rationale).toContain("read 9007199254740993");
  });

  test("takes options for what is ambiguous", () => {
    expect(value(numericMatch({ pick: "first" }), "5 or 6", 5)).toBe(true);
    expect(value(numericMatch({ decimal: "," }), "1.234", 1234)).toBe(true);
    expect(value(numericMatch({ decimal: "," }), "1,234", 1.234)).toBe(true);
  });

  test("includes the tolerance's edge and nothing beyond", () => {
    expect([1.1, 0.9, 1.1001].map((n) => value(numericMatch({ tolerance: 0.1 }), n, 1))).toEqual([true, true, false]);
    const relative = numericMatch({ relativeTolerance: 0.01 });
    expect([-202, -203].map((n) => value(relative, n, -200))).toEqual([true, false]);
    expect([Number.NaN, 4e15 + 1].map((n) => value(numericMatch(), n, 4e15))).toEqual([false, false]);
  });

  test("errs on an expected value with no number", () => {
    expect(() => on(numericMatch(), "4", "four")).toThrow(/"expected" must be a number/);
  });

  test("reads amounts as locales write them", () => {
    const locale = fc.constantFrom("en-US", "en-IN", "de-DE", "de-CH", "fr-FR", "pt-BR", "nl-NL", "sv-SE");
    holds(
      fc.property(
        locale,
        fc.integer({ min: -1e11, max: 1e11 }),
        fc.constantFrom("USD", "EUR"),
        (name, cents, currency) => {
          const text = (cents / 100).toLocaleString(name, { style: "currency", currency });
          expect(on(numericMatch(), `It is ${text}.`, cents / 100).rationale).toBe(undefined);
        },
      ),
    );
  });
});

describeWithSharedData("numericMatch on GSM8K", () => {
  test("gives the published verdict on each solution that states an answer", () => {
    const lines = readFileSync(sharedData("gsm8k/example_model_solutions.jsonl"), "utf8").trim().split("\n");
    const answered = lines
      .map((line) => JSON.parse(line))
      .flatMap(({ question: _, ground_truth, ...models }) =>
        Object.values<any>(models).map((m) => ({ ...m, ground_truth })),
      )
      .filter(({ solution }) => /\nA: -?[\d,.]+$/.test(solution));
    const disputed = answered.filter((row) => value(numericMatch(), row.solution, row.ground_truth) !== row.is_correct);
    expect(answered.length).toBeGreaterThan(1000);
    expect(disputed).toEqual([]);
  });
});

/** The textbook table behind both edit distance and the longest common subsequence. */
function align(a, b, substitution) {
  let row = Array.from({ length: b.length + 1 }, (_, j) => j);
  for (const [i, item] of a.entries()) {
    const next = [i + 1];
    for (const [j, other] of b.entries())
      next.push(Math.min(next[j] + 1, row[j + 1] + 1, row[j] + (item === other ? 0 : substitution)));
    row = next;
  }
  return row[b.length];
}

describe("text similarity", () => {
  const lists = (...items) => fc.array(fc.constantFrom(...items), { minLength: 1, maxLength: 100, size: "max" });

  test("editSimilarity counts code points", () => {
    expect(value(editSimilarity(), "kitten", "sitting")).toBeCloseTo(4 / 7, 12);
    expect(value(editSimilarity(), "a😀", "a😁")).toBe(0.5);
    expect(value(editSimilarity(), "", "")).toBe(1);
    expect(value(editSimilarity(), "\u00e9", "e\u0301")).toBe(1);
  });

  test.each([[["a", "b", "c"]], [["a", "😀", "😁", "\0", "字"]]])(
    "editSimilarity is Levenshtein's, over %j",
    (letters) => {
      holds(
        fc.property(lists(...letters), lists(...letters), (a, b) => {
          const expected = 1 - align(a, b, 1) / Math.max(a.length, b.length);
          expect(value(editSimilarity(), a.join(""), b.join(""))).toBe(expected);
        }),
      );
    },
  );

  test("texts too long to align are refused, unless they differ in a small part", () => {
    expect(() => on(editSimilarity(), "a".repeat(2e5), "b".repeat(2e5))).toThrow(/too long to align/);
    expect(value(editSimilarity(), `${"a".repeat(1e6 - 1)}b`, "a".repeat(1e6))).toBe(1 - 1e-6);
  });

  test.each([
    ["in Paris!", "paris", 2 / 3],
    ["no no no", "no", 0.5],
    ["", "", 1],
    ["", "👍", 0],
    ["👎", "👍", 0],
    ["Привет, мир", "привет", 2 / 3],
    ["我爱北京", "我爱上海", 0.5],
    ["नमस्ते दुनिया", "नमस्ते", 2 / 3],
  ])("tokenF1 of %j against %j is %d", (output, expected, f1) => {
    expect(value(tokenF1(), output, expected)).toBe(f1);
  });

  test.each(reference.rouge)("rouge agrees with rouge-score, case %#", ({ output, expected, ...scores }) => {
    expect(values(on(rouge(), output, expected))).toEqual(near(scores));
  });

  test("ROUGE-L rests on the longest common subsequence", () => {
    holds(
      fc.property(lists("a", "b", "c", "d"), lists("a", "b", "c", "e"), (a, b) => {
        const { rougeL } = on(rouge(), a.join(" "), b.join(" "));
        expect(rougeL.value).toBeCloseTo(1 - align(a, b, 2) / (a.length + b.length), 12);
      }),
    );
  });

  test("embeddingSimilarity is the cosine", async () => {
    const evaluator = embeddingSimilarity({ model: letterCounts });
    expect((await on(evaluator, "ab", "aa")).value).toBeCloseTo(Math.SQRT1_2, 12);
    await expect(on(evaluator, "xyz", "a")).rejects.toThrow(/vector of zeros/);
    expect(() => embeddingSimilarity({ model: "text-embedding-3-small" })).toThrow(
      /"model" must be an AI SDK embedding/,
    );
  });
});

describe("setOverlap and retrieval", () => {
  test.each(reference.setOverlap)("setOverlap agrees with scikit-learn, case %#", ({ output, expected, ...scores }) => {
    expect(values(on(setOverlap(), output, expected))).toEqual(near(scores));
  });

  test.each([
    [[], []],
    [["a", "a", "b"], new Set(["b", "a"])],
    [[1, 2], '["2", "1"]'],
    [[{ a: 1, b: 2 }], [{ b: 2, a: 1 }]],
    [["gothic"], "gothic"],
  ])("%o and %o are the same set", (output, expected) => {
    expect(values(on(setOverlap(), output, expected))).toEqual({ precision: 1, recall: 1, f1: 1 });
  });

  test("setOverlap names what is missing and extra", () => {
    const { f1 } = on(setOverlap({ ignoreCase: true }), ["A", "x"], ["a", "b"]);
    expect(f1).toMatchObject({ value: 0.5, rationale: 'Missing: "b". Not expected: "x".' });
  });

  test.each([setOverlap, retrieval])("lists that could never match are errors", (make) => {
    expect(() => on(make(), ["a", "b"], "a, b")).toThrow(/one item or several/);
    expect(() => on(make(), [{ id: "a" }], ["a"])).toThrow(/"output" must be a list of values like the expected 'a'/);
    expect(() => on(make(), [undefined], ["a"])).toThrow(/undefined/);
  });

  test.each(reference.retrieval)("nDCG agrees with scikit-learn, case %#", ({ output, expected, k, ndcg }) => {
    expect(on(retrieval({ k }), output, expected).ndcg.value).toBeCloseTo(ndcg, 12);
  });

  test("retrieval counts the first k results, and each id once", () => {
    const ndcg = 1 / Math.log2(3) / (1 + 1 / Math.log2(3));
    expect(values(on(retrieval({ k: 3 }), [9, 1, 1, 2], ["1", "2"]))).toEqual(near({ recall: 0.5, mrr: 0.5, ndcg }));
    expect(on(retrieval({ k: 1 }), ["x", "a"], ["a"]).mrr).toMatchObject({
      value: 0,
      rationale: 'Not retrieved: "a".',
    });
  });

  test.each([[[]], [{ a: 0 }]])("retrieval ignores %j, where nothing is relevant", (expected) => {
    expect(value(retrieval(), ["a"], expected)).toBe(null);
  });
});

describe("matchesSchema", () => {
  test.each([
    ["zod", z.object({ tags: z.array(z.string()) })],
    ["valibot", v.object({ tags: v.array(v.string()) })],
    ["arktype", type({ tags: "string[]" })],
  ])("checks values and JSON text with %s, synchronously", (_, schema) => {
    const evaluator = matchesSchema(schema);
    expect([{ tags: ["a"] }, '{"tags": []}', "", null].map((output) => value(evaluator, output))).toEqual([
      true,
      true,
      false,
      false,
    ]);
    expect(on(evaluator, '{"tags": ["a", 2]}').rationale).toMatch(/^tags\[1\]: /);
    expect(on(evaluator, '{"tags": [').rationale).toMatch(/^Not JSON/);
  });

  test("text that looks like JSON can still be text", () => {
    expect(value(matchesSchema(z.string()), "42")).toBe(true);
  });

  test("waits for an asynchronous schema", async () => {
    const evaluator = matchesSchema({
      schema: z.number().refine(async (n) => n > 1),
      output: ({ output }) => output.n,
    });
    expect([(await on(evaluator, { n: 2 })).value, (await on(evaluator, { n: 1 })).value]).toEqual([true, false]);
  });

  test("refuses what isn't a Standard Schema", () => {
    expect(() => matchesSchema({ schema: { type: "object" } })).toThrow(/must be a Standard Schema/);
  });
});

describe("jsonSimilarity", () => {
  test.each([
    [{ a: 1 }, { a: 1, b: 2 }, 0.5],
    [{ a: 1, b: 2 }, { a: 1 }, 0.5],
    [{ a: "abcd", b: [30, true] }, '{"a": "abcx", "b": [10, true]}', 0.75],
    ['{"a": [1]}', { a: [1, 2] }, 0.5],
    [{ n: 30 }, { n: "10" }, 0.5],
    [{}, {}, 1],
    [{}, { a: 1 }, 0],
    [[], {}, 0],
    ["Sorry, I can't.", { a: 1 }, 0],
    [1e308, -1e308, 0],
  ])("%j against %j is %d", (output, expected, similarity) => {
    expect(value(jsonSimilarity(), output, expected)).toBeCloseTo(similarity, 12);
  });

  test("stays from 0 to 1, and is 1 for a copy", () => {
    holds(
      fc.property(fc.jsonValue(), fc.jsonValue(), (a, b) => {
        const similarity = value(jsonSimilarity(), [a], [b]);
        return similarity >= 0 && similarity <= 1 && value(jsonSimilarity(), [a], structuredClone([a])) === 1;
      }),
    );
  });

  test("errs on expected text that is broken JSON", () => {
    expect(() => on(jsonSimilarity(), { a: 1 }, "{a: 1}")).toThrow(/"expected" must be valid JSON/);
  });
});
