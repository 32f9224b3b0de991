import { expect, test } from "vitest";
import { runExample } from "../support/example.ts";

function verdictOn(fields, text) {
  const invented = text.includes("Free helmets!");
  if (fields.claims) return JSON.stringify({ claims: [invented ? "Free helmets!" : "It is so."] });
  if (fields.claim1)
    return JSON.stringify({ claim1: { rationale: "Checked.", score: invented ? "unsupported" : "supported" } });
  return JSON.stringify({ rationale: "Compared.", score: invented ? "fail" : "pass" });
}

test("the bot is measured on retrieval, grounding and correctness, through a rate limit", async () => {
  let refused = false;
  const { code, run } = await runExample("help-desk/help-desk.eval.ts", ({ body, text }) => {
    const fields = body.response_format?.json_schema.schema.properties;
    if (!fields) {
      if (refused) return text.includes("helmets?") ? "Free helmets!" : "As the article says.";
      refused = true;
      return { error: "rate-limit" };
    }
    return verdictOn(fields, text);
  });
  const { subject, evaluators } = run.usage;
  expect([code, subject.calls]).toEqual([0, 12]);
  // Three requests to a judge repeat an earlier one word for word.
  expect(evaluators).toMatchObject({ calls: 33, reusedVerdicts: 3 });
  expect(run.metrics).toMatchObject({
    "found.recall": { scored: 12 },
    grounded: { mean: 11 / 12 },
    correct: { mean: 11 / 12 },
  });
});
