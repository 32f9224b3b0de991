import { createOpenAI } from "@ai-sdk/openai";
import { generateText, streamText, wrapLanguageModel } from "ai";
import { expect, test } from "vitest";
import { defineEvaluation, record, track } from "../../src/index.ts";
import { scratchFolder } from "../support/project.ts";
import { runHere } from "../support/run.ts";
import { observe, provider, questions, rawServer } from "./support.ts";

const cached = () => ({ options: { cache: true, dir: scratchFolder() } });
const echo = ({ text }) => (text.includes("good") ? "good" : "bad");

test.each([false, true])("a call on the wire is cached (streamed: %s)", async (streams) => {
  const { server } = await provider({ reply: { text: "Bonjour à tous" } });
  const model = createOpenAI({ baseURL: server.url, apiKey: "test" })("gpt-4o");
  const subject = async (prompt) =>
    (streams ? streamText({ model, prompt }) : await generateText({ model, prompt })).text;
  const settings = cached();
  const [first, second] = [await observe(subject, settings), await observe(subject, settings)];
  expect(server.requests).toHaveLength(1);
  expect(second.trial).toMatchObject({ ...first.trial, output: "Bonjour à tous" });
  expect(second.run.usage.subject).toMatchObject({ calls: 1, cachedCalls: 1, inputTokens: 100, cost: 0 });
});

test.each([true, false])("a tracked model's key is what its middleware sent (capture: %s)", async (capture) => {
  const { server } = await provider({ reply: echo });
  let system = "good";
  const base = createOpenAI({ baseURL: server.url, apiKey: "test" })("gpt-4o");
  const transformParams = async ({ params }) => ({
    ...params,
    prompt: [{ role: "system", content: system }, ...params.prompt],
  });
  const model = track(wrapLanguageModel({ model: base, middleware: { specificationVersion: "v3", transformParams } }));
  const settings = { ...cached(), capture };
  const once = () => observe(async (prompt) => (await generateText({ model, prompt })).text, settings);
  await once();
  expect(await once()).toMatchObject({
    trial: { output: "good" },
    run: { usage: { subject: { calls: 1, cachedCalls: 1, cost: 0 } } },
  });
  system = "broken";
  expect((await once()).trial.output).toBe("bad");
  expect(server.requests).toHaveLength(2);
});

test("what a model posts elsewhere, such as for a token, is never cached", async () => {
  let tokens = 0;
  const origin = await rawServer((_request, response) => response.end(`token ${++tokens}`));
  const { server } = await provider();
  const withToken = async (url, init) => (await fetch(origin, { method: "POST", body: "{}" })) && fetch(url, init);
  const model = track(createOpenAI({ baseURL: server.url, apiKey: "test", fetch: withToken })("gpt-4o"));
  const settings = cached();
  for (const _ of [1, 2]) await observe(async (prompt) => (await generateText({ model, prompt })).text, settings);
  expect([tokens, server.requests.length]).toEqual([2, 1]);
});

test("a plain function is cached only under a modelId", async () => {
  let calls = 0;
  const answer = () => {
    record({ usage: { inputTokens: 1, outputTokens: 1, cost: 2 } });
    return `answer ${++calls}`;
  };
  const settings = cached();
  await observe(track(answer), settings);
  const anonymous = await observe(track(answer), settings);
  expect(anonymous).toMatchObject({
    trial: { output: "answer 2" },
    run: { usage: { subject: { withoutModelId: ["answer"] } } },
  });
  expect(anonymous.run.notes.map(({ code }) => code)).toContain("no-model-id");
  const named = (modelId) => {
    const model = track(Object.assign((_prompt: string) => answer(), { modelId }));
    return observe((input) => model(input), settings);
  };
  await named("v1");
  expect((await named("v1")).trial).toMatchObject({ output: "answer 3", usage: { cachedCalls: 1, cost: 2 } });
  expect((await named("v2")).trial.output).toBe("answer 4");
});

test("a cost gate judges what a cached call first cost", async () => {
  const { answer } = await provider();
  const evaluation = defineEvaluation({ name: "dear", dataset: questions(3), subject: answer })
    .evaluators({ ok: () => true })
    .gates((m) => [m.usage.cost.mean.atMost(0.0001)]);
  const { options } = cached();
  await runHere(evaluation, options);
  const run = await runHere(evaluation, options);
  expect(run).toMatchObject({ status: "failed", usage: { subject: { cost: 0 } } });
  expect(run.usageMetrics.cost.mean).toBeCloseTo(0.00035, 9);
});
