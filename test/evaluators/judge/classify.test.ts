import { describe, expect, test } from "vitest";
import { classify, defineEvaluation, run } from "../../../src/index.ts";
import { project } from "../../support/project.ts";
import { instructions, named, scripted, trial } from "./scripted.ts";

const categories = { fine: "Gives a date.", vague: "Gives no date.", wrongPolicy: "Cites another policy." };
const says = (category) => ({ rationale: "Because.", category });

describe("classify", () => {
  test("asks for a rationale and then a category, and gives the category as it was declared", async () => {
    const model = scripted(says(" WRONGPOLICY"));
    const examples = [{ output: "Soon.", category: "vague" as const, rationale: "No date." }];
    const result = await classify({ model, instructions, categories, examples })(trial());
    expect(result).toMatchObject({ value: "wrongPolicy", rationale: "Because.", spec: { kind: "category" } });
    const [{ system, schema }] = model.requests;
    expect(schema.required).toEqual(["rationale", "category"]);
    expect(schema.properties.category.enum).toEqual(Object.keys(categories));
    expect(system).toContain("- vague: Gives no date.");
    expect(system).toContain("Rationale: No date.\nCategory: vague");
  });

  test("another answer is asked for again, and is then an error", async () => {
    const model = scripted(says("rude"));
    await expect(classify({ model, instructions, categories })(trial())).rejects.toThrow(/'rude', which is not one of/);
    expect(model.requests).toHaveLength(2);
  });

  test.each([
    [["fine", "vague", "vague"], "vague"],
    [["wrongPolicy", "fine"], "wrongPolicy"],
  ])("a panel that votes %j gives %s", async (votes, value) => {
    const model = votes.map((vote, i) => named(`m${i}`, says(vote)));
    const result = await classify({ model, instructions, categories })(trial());
    expect(result).toMatchObject({ value, details: { votes: votes.map((value) => ({ value })) } });
  });

  test.each([
    [{ categories: { only: "One." } }, /at least two categories/],
    [{ categories: { vague: "One.", Vague: "Two." } }, /same name/],
    [{ categories: ["a", "b"] }, /descriptions by name/],
    [{ examples: [{ output: "x", category: "rude" }] }, /has the category 'rude'/],
  ])("refuses %j", (options: any, message) => {
    expect(() => classify({ model: scripted(), instructions, categories, ...options })).toThrow(message);
  });

  test("is a metric with shares and gates", async () => {
    const model = scripted(({ prompt }) => says(prompt.includes("Soon") ? "vague" : "fine"));
    const evaluation = defineEvaluation({
      name: "kinds",
      dataset: ["Soon.", "Friday.", "Monday.", "Today."].map((output, input) => ({ input, output })),
    })
      .evaluators({ kind: classify({ model, instructions, categories }) })
      .gates((m) => [m.kind.share("vague").atMost(0.1)]);
    const result = await run(evaluation, { dir: project({}).dir });
    expect(result).toMatchObject({ status: "failed", metrics: { kind: { categories: { fine: 3, vague: 1 } } } });
  });
});
