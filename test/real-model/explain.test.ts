import { expect, test } from "vitest";
import { describeWithRealModel, localProject, modelFile } from "./real-model.ts";

describeWithRealModel("explain", () => {
  test("a real model names kinds and puts each failure in one", async () => {
    const outputs = ["Soon.", "Soon.", "Go away.", "Whenever."];
    const app = localProject({
      "model.js": `import { localModel } from "plumbline/local"; export default localModel(${JSON.stringify(modelFile)});`,
      "a.eval.js": `import { defineEvaluation, fail } from "plumbline";
        const dataset = ${JSON.stringify(outputs)}.map((output, id) => ({ id, input: "When is order " + id + " refunded?", output }));
        export default defineEvaluation({ name: "refunds", dataset }).evaluators({ dated: () => fail("gives no date") });`,
    });
    await app.cli("run");
    const explanation = await app.json(
      "explain",
      "latest",
      "--model",
      "model.js",
      "--timeout",
      "5m",
      "--max-cost",
      "1",
    );
    expect(explanation, JSON.stringify(explanation)).toMatchObject({ code: 0, read: 4, usage: { cost: 0 } });
    expect(explanation.kinds.flatMap(({ ids }) => ids).sort()).toEqual(["0", "1", "2", "3"]);
  });
});
