import { expect, test } from "vitest";
import { embeddingSimilarity } from "../../../src/evaluators/index.ts";
import { defineEvaluation } from "../../../src/index.ts";
import { project, scratchFolder } from "../../support/project.ts";
import { runHere } from "../../support/run.ts";

/** Embeds "3" as a direction of three degrees, and keeps the texts of its `requests`. */
function protractor() {
  const requests: string[][] = [];
  const model = async (texts) => {
    requests.push(texts);
    if (texts.includes("bad")) throw new Error("This text can't be embedded.");
    if (texts.includes("slow")) await new Promise(() => {});
    return texts.map((text) => radians(Number.parseFloat(text))).map((angle) => [Math.cos(angle), Math.sin(angle)]);
  };
  return { requests, evaluator: embeddingSimilarity<any>({ model: Object.assign(model, { modelId: "protractor" }) }) };
}

const radians = (degrees) => (degrees * Math.PI) / 180;
const angles = Array.from({ length: 40 }, (_, n) => n + 1);

test("trials that arrive together share requests, each text goes once, and each trial gets its own score", async () => {
  const { requests, evaluator } = protractor();
  const dataset = angles.map((input) => ({ input, output: `${input}`, expected: "0" }));
  const run = await runHere(defineEvaluation({ name: "angles", dataset }).evaluators({ near: evaluator }));
  expect(requests.length).toBeLessThan(5);
  expect(requests.flat()).toHaveLength(angles.length + requests.length);
  expect(run.usage.evaluators.calls).toBe(requests.length);
  for await (const { input, values } of run.trials()) expect(values.near).toBeCloseTo(Math.cos(radians(input)), 12);
  expect(run.metrics.near.scored).toBe(angles.length);
});

test("a text that the model refuses fails its own trial alone", async () => {
  const { evaluator } = protractor();
  const outcomes = await Promise.allSettled(["60", "bad", "180"].map((output) => evaluator({ output, expected: "0" })));
  expect(outcomes).toMatchObject([
    { value: { value: expect.closeTo(0.5) } },
    { reason: { message: expect.stringContaining("can't be embedded") } },
    { value: { value: -1 } },
  ]);
});

test("a text that the model never answers times out its own trial alone", async () => {
  const dataset = ["60", "slow", "180"].map((output) => ({ input: output, output, expected: "0" }));
  const { requests, evaluator } = protractor();
  const run = await runHere(
    defineEvaluation({ name: "slow", dataset, timeoutMs: 500, maxErrorRate: 0.5 }).evaluators({ near: evaluator }),
  );
  expect(requests[0]).toEqual(["60", "0", "slow", "180"]);
  expect(run.metrics.near).toMatchObject({ scored: 2, mean: expect.closeTo(-0.25) });
});

test("a shared request is one call within the model's limit, so a bad text is no reason to send the rest again", async () => {
  const sent: string[][] = [];
  const doEmbed = async ({ values }) => {
    sent.push(values);
    if (values.includes("bad")) throw new Error("This text can't be embedded.");
    return { embeddings: values.map(() => [1]) };
  };
  const model: any = { specificationVersion: "v3", provider: "p", modelId: "few", maxEmbeddingsPerCall: 3, doEmbed };
  const evaluator = embeddingSimilarity<any>({ model });
  await Promise.allSettled(["1", "2", "3", "bad"].map((output) => evaluator({ output, expected: "0" })));
  expect(sent.map(String)).toEqual(["1,0,2", "3,0,bad", "3,0", "bad,0"]);
});

test("long texts share no request", async () => {
  const { requests, evaluator } = protractor();
  const outputs = [3, 4].map((angle) => `${angle} ${"word ".repeat(2000)}end`);
  const dataset = outputs.map((output, input) => ({ input, output, expected: "0" }));
  await runHere(defineEvaluation({ name: "long", dataset }).evaluators({ near: evaluator }));
  expect(requests).toEqual(outputs.map((output) => [output, "0"]));
});

test("each variant's run counts its own request, though their settings are one object", async () => {
  const { runs } = await project({
    "twins.eval.ts": `import { defineEvaluation } from "plumbline";
import { embeddingSimilarity } from "plumbline/evaluators";
const same = {};
const dataset = [1, 2].map((input) => ({ input, expected: "text" }));
export default defineEvaluation({ name: "twins", dataset, variants: { a: same, b: same }, subject: (n) => "text " + n })
  .evaluators({ near: embeddingSimilarity({ model: async (texts) => texts.map((text) => [1, text.length]) }) });`,
  }).json("run");
  expect(runs.map(({ usage }) => usage.evaluators.calls)).toEqual([1, 1]);
});

test("a cached run is answered from the cache, however its trials are grouped", async () => {
  const { requests, evaluator } = protractor();
  const dir = scratchFolder();
  const over = (some) => {
    const dataset = some.map((input) => ({ input, output: `${input}`, expected: "0" }));
    return runHere(defineEvaluation({ name: "angles", dataset }).evaluators({ near: evaluator }), { dir, cache: true });
  };
  await over(angles);
  requests.length = 0;
  expect((await over(angles.slice(5))).metrics.near.scored).toBe(35);
  expect(requests).toEqual([]);
});
