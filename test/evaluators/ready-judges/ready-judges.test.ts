import { describe, expect, test } from "vitest";
import { declarationOf } from "../../../src/evaluation/declaration.ts";
import { answerRelevance } from "../../../src/evaluators/ready-judges/answer-relevance.ts";
import { contextRelevance } from "../../../src/evaluators/ready-judges/context-relevance.ts";
import { factuality } from "../../../src/evaluators/ready-judges/factuality.ts";
import { faithfulness } from "../../../src/evaluators/ready-judges/faithfulness.ts";
import { refusal } from "../../../src/evaluators/ready-judges/refusal.ts";
import { rubric } from "../../../src/evaluators/ready-judges/rubric.ts";
import { named, scripted, sections, trial, verdict } from "../judge/scripted.ts";

const context = (t) => t.metadata.passages;
const asked = { expected: "Lima", metadata: { passages: ["Lima is the capital."] } };
const specOf = (judge) => declarationOf(judge)?.metrics[""];

async function judged(factory, options, fields, ...replies) {
  const model = scripted(...replies);
  return { ...(await factory({ model, ...options })(trial({ ...asked, ...fields }))), requests: model.requests };
}

test.each([
  [factuality, {}, "fail", false, { output: "An answer", 'reference "Expected answer"': "Lima" }],
  [answerRelevance, {}, 3, 3, { output: "An answer" }],
  [contextRelevance, { context }, 2, 2, { output: '[\n  "Lima is the capital."\n]' }],
  [refusal, {}, "refused", 1, { output: "An answer" }],
  [rubric, {}, "pass", true, { output: "An answer", 'reference "Rubric"': "- Lima" }],
  [rubric, { criteria: "Is polite." }, "pass", true, { output: "An answer" }],
])("%o reads only what it needs", async (factory, options, score, value, read) => {
  const result = await judged(factory, { instructions: "A travel app.", ...options }, {}, verdict(score));
  expect(result.value).toBe(value);
  expect(result.spec.levels.length).toBeGreaterThan(1);
  expect(sections(result.requests[0].prompt)).toEqual({ input: "A question", ...read });
  expect(result.requests[0].system).toContain("A travel app.");
});

describe.each([factuality, rubric])("%o", (factory) => {
  test.each([undefined, null, " ", []])("ignores an expected value of %j, and says why", async (expected) => {
    const result = await judged(factory, {}, { expected, output: "" });
    expect(result).toMatchObject({ value: null, rationale: expect.stringContaining("has no"), requests: [] });
  });
});

test.each([0, false])("factuality takes %j as an expected answer", async (expected) => {
  expect((await judged(factuality, {}, { expected }, verdict("pass"))).value).toBe(true);
});

test.each([
  [factuality, {}, { output: " " }, false],
  [answerRelevance, {}, { output: "" }, 1],
  [contextRelevance, { context }, { metadata: { passages: [] } }, 1],
  [contextRelevance, { context }, { metadata: { passages: ["", null] } }, 1],
  [faithfulness, { context }, { output: "" }, 0],
  [faithfulness, { context, strict: true }, { output: null }, false],
  [faithfulness, { context }, { metadata: { passages: [] } }, 0],
  [faithfulness, { context }, { metadata: { passages: [" "] } }, 0],
])("%o settles an empty target without a call", async (factory, options, fields, value) => {
  expect(await judged(factory, options, fields)).toMatchObject({ value, requests: [] });
});

test("refusal has no direction of its own", () => {
  expect(specOf(refusal({ model: scripted() }))).not.toHaveProperty("better");
});

test("a fixed rubric reaches the model, and a raw template never does", async () => {
  const { requests } = await judged(rubric, { criteria: ["Is polite.", "Is brief."] }, {}, verdict("fail"));
  expect(requests[0].system).toContain("- Is polite.\n- Is brief.");
  expect(() => rubric({ model: scripted(), criteria: "Names {{city}}." })).toThrow(/placeholder \{\{city\}\}/);
  await expect(judged(rubric, {}, { expected: "Names {{city}}." })).rejects.toThrow(/placeholder/);
});

test.each([
  [factuality, "expected"],
  [rubric, "criteria"],
  [contextRelevance, "context"],
  [faithfulness, "context"],
] as any[])("the fingerprint of %o covers its %s", (factory, option) => {
  const [a, b] = [(t) => t.a, (t) => t.b].map((pick) => specOf(factory({ model: scripted(), [option]: pick })));
  expect(a?.judge?.fingerprint).not.toBe(b?.judge?.fingerprint);
});

test.each([
  [factuality, undefined, /takes an object/],
  [faithfulness, { model: scripted() }, /faithfulness needs "context"/],
  [contextRelevance, { model: scripted() }, /contextRelevance needs "context"/],
  [rubric, { model: scripted(), criteria: [] }, /"criteria" must be/],
  [refusal, { model: scripted(), scale: {} }, /refusal has no option "scale"/],
] as any[])("%o refuses bad options", (factory, options, message) => {
  expect(() => factory(options)).toThrow(message);
});

describe("faithfulness", () => {
  const claims = { claims: ["Lima is the capital.", "Lima is dry.", "Lima is old.", "Lima is dry."] };
  const verdicts = (...scores) =>
    Object.fromEntries(scores.map((yes, i) => [`claim${i + 1}`, verdict(yes ? "supported" : "unsupported")]));
  const check = (options, ...replies) => judged(faithfulness, { context, ...options }, {}, ...replies);

  test("is the share of distinct claims that are supported", async () => {
    const { value, rationale, requests } = await check({}, claims, verdicts(1, 0, 1));
    expect(value).toBe(2 / 3);
    expect(rationale).toContain("Unsupported: Lima is dry.");
    expect(requests.map(({ prompt }) => Object.keys(sections(prompt)))).toEqual([
      ["input", "output"],
      ['reference "Passages"', "claim1", "claim2", "claim3"],
    ]);
  });

  test("when strict, passes only if all are", async () => {
    expect((await check({ strict: true }, claims, verdicts(1, 0, 1))).value).toBe(false);
    expect((await check({ strict: true }, claims, verdicts(1, 1, 1))).value).toBe(true);
  });

  test.each([
    ["an apology for the claims", ["Sorry, I can't."]],
    ["an apology for the verdicts", [claims, "Sorry, I can't."]],
    ["a missing verdict", [claims, verdicts(1, 1)]],
    ["no verdicts", [claims, {}]],
  ])("errors on %s", async (_, replies) => {
    await expect(check({}, ...replies)).rejects.toMatchObject({ name: "ReplyError" });
  });

  test("ignores an output with no claims", async () => {
    expect(await check({}, { claims: [] })).toMatchObject({
      value: null,
      rationale: expect.stringContaining("no factual claim"),
    });
  });

  test("has a panel vote on one list of claims", async () => {
    const model = [named("a", claims, verdicts(1, 1, 1)), named("b", verdicts(0, 0, 0))];
    expect(await check({ model })).toMatchObject({ value: 0.5, details: { votes: [{ value: 1 }, { value: 0 }] } });
  });
});

test("an empty Set of passages scores 0, with no call", async () => {
  const model = scripted();
  expect(await faithfulness<any>({ model, context: () => new Set() as any })(trial())).toMatchObject({ value: 0 });
  expect(model.requests).toEqual([]);
});

test.each([[[undefined]], [["Lima.", undefined]], [[{ text: undefined }]]])(
  "the passages %o are an error, with no call",
  async (passages) => {
    const model = scripted();
    for (const make of [faithfulness, contextRelevance] as any[])
      await expect(make({ model, context: () => passages })(trial())).rejects.toThrow(/Item \d of .* is undefined/);
    expect(model.requests).toEqual([]);
  },
);
