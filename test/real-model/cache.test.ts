import { expect, test } from "vitest";
import { describeWithRealModel, localProject, modelFile } from "./real-model.ts";

const evalFile = (system) => `import { generateText, wrapLanguageModel } from "ai";
import { defineEvaluation, track } from "plumbline";
import { localModel } from "plumbline/local";
const local = localModel(${JSON.stringify(modelFile)}, { contextSize: 256 });
const transformParams = async ({ params }) => ({ ...params, prompt: [{ role: "system", content: "${system}" }, ...params.prompt] });
const wrap = (model) => wrapLanguageModel({ model, middleware: { transformParams } });
const models = { bare: track(local), outside: track(wrap(local)), inside: wrap(track(local)) };
export default defineEvaluation({
  name: "a",
  variants: { bare: { use: "bare" }, outside: { use: "outside" }, inside: { use: "inside" } },
  dataset: [{ input: "Hi" }],
  subject: async (prompt, { variant }) => (await generateText({ model: models[variant.use], prompt, maxOutputTokens: 1 })).text,
}).evaluators({ ok: () => true });`;

describeWithRealModel("the cache", () => {
  test("never answers for a local model whose middleware has changed", async () => {
    const app = localProject();
    const cachedCalls = async (system) => {
      app.write({ "a.eval.js": evalFile(system) });
      const { runs } = await app.json("run", "--cache");
      return runs.map(({ status, usage }) => [status, usage.subject.cachedCalls ?? 0].join(" "));
    };
    await cachedCalls("Be brief.");
    expect(await cachedCalls("Be kind.")).toEqual(["passed 1", "passed 0", "passed 0"]);
    expect(await cachedCalls("Be kind.")).toEqual(["passed 1", "passed 0", "passed 1"]);
  });
});
