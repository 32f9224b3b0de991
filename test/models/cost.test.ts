import { generateText } from "ai";
import { describe, expect, test } from "vitest";
import { Session } from "../../src/execution/session.ts";
import { record } from "../../src/models/record.ts";
import { readUsage } from "../../src/models/reported-usage.ts";
import { track } from "../../src/models/track.ts";
import { freshId, openai, serve, sleep, stageWith } from "./support.ts";

describe("usage", () => {
  test.each([
    { inputTokens: 30, outputTokens: 7 },
    { inputTokens: { total: 30, cacheRead: 5 }, outputTokens: { total: 7, reasoning: 2 } },
    { promptTokens: 30, completionTokens: 7 },
    {
      prompt_tokens: 30,
      completion_tokens: 7,
      prompt_tokens_details: { cached_tokens: 5 },
      cache_read_input_tokens: 5,
    },
    { input_tokens: 20, output_tokens: 7, cache_read_input_tokens: 6, cache_creation_input_tokens: 4 },
    { input_tokens: 30, output_tokens: 7, input_token_details: { cache_read: 6 } },
    { promptTokenCount: 30, candidatesTokenCount: 3, thoughtsTokenCount: 4, cachedContentTokenCount: 5 },
    { inputTokens: 30, outputTokens: 3, reasoningTokens: 4, totalTokens: 37 },
    { inputTokens: 30, outputTokens: 7, reasoningTokens: 4, totalTokens: 37 },
    { inputTokens: 20, outputTokens: 7, cachedInputTokens: 10, totalTokens: 37 },
    { prompt_tokens: 30, completion_tokens: 3, total_tokens: 37 },
    { inputTokens: 20, outputTokens: 7, cacheReadInputTokens: 10, totalTokens: 37 },
  ])("reads %j", (usage) => {
    expect(readUsage(usage)).toEqual({ calls: 1, inputTokens: 30, outputTokens: 7, cost: null });
  });

  test("a reply without usage, or with a prompt of no tokens, has an unknown cost", async () => {
    const unknown = { calls: 1, inputTokens: null, outputTokens: null, cost: null };
    const recorded = await stageWith().run(() => record({ usage: undefined, model: "gpt-4o" }));
    expect(recorded.usage).toMatchObject(unknown);
    const doGenerate = async () => ({ content: [], usage: { inputTokens: 0, outputTokens: 0 } });
    const model: any = track({ specificationVersion: "v2", provider: "openai", modelId: "gpt-4o", doGenerate });
    expect((await stageWith().run(() => model.doGenerate({ prompt: [] }))).usage).toMatchObject(unknown);
  });

  const usageOfCall = async (doGenerate) => {
    const model: any = track({
      specificationVersion: "v2",
      provider: "anthropic",
      modelId: "claude-sonnet-4-5",
      doGenerate,
    });
    return (await stageWith().run(() => model.doGenerate({ prompt: [] }))).usage;
  };

  test.each([
    { anthropic: { cacheCreationInputTokens: 2000 } },
    { bedrock: { usage: { cacheWriteInputTokens: 2000 } } },
  ])("the prompt cache counts as input under specification 2, with %j", async (providerMetadata) => {
    const usage = { inputTokens: 1000, outputTokens: 100, totalTokens: 1100, cachedInputTokens: 500 };
    expect(await usageOfCall(async () => ({ content: [], usage, providerMetadata }))).toMatchObject({
      inputTokens: 3500,
      outputTokens: 100,
      cost: expect.closeTo((1000 * 3 + 500 * 0.3 + 2000 * 3.75 + 100 * 15) / 1e6, 9),
    });
  });

  test.each([
    [{ message: "Invalid JSON response", statusCode: 200 }, null],
    [{ message: "Bad request", statusCode: 400 }, 0],
  ])("a call that fails with %j costs %s", async (error, cost) => {
    expect(await usageOfCall(() => Promise.reject(error))).toMatchObject({ calls: 1, cost });
  });

  test("reads its own form back unchanged", () => {
    const usage = { calls: 3, inputTokens: null, outputTokens: 2, cost: 0.5, cachedCalls: 1, models: ["a", "b"] };
    expect(readUsage(usage)).toEqual(usage);
  });

  test.each([[{ tokens: 5 }], [12], [{ inputTokens: "many" }], [{ inputTokens: -1 }], [{ cost: Number.NaN }]])(
    "%j fails the step, even if the error is caught",
    async (usage) => {
      const { error } = await stageWith().run(async () => record({ usage }));
      expect(error.message).toMatch(/^"usage/);
    },
  );

  test("record does nothing outside a run, and names a misspelt field inside one", async () => {
    expect(record({ usage: "anything" })).toBeUndefined();
    expect((await stageWith().run(() => record({ message: [] } as never))).error.message).toMatch(
      /Did you mean "messages"/,
    );
  });
});

describe("prices", () => {
  const million = { inputTokens: 1e6, outputTokens: 1e6 };
  test.each([
    ["gpt-4o-mini", undefined, 0.75],
    ["openai.chat/gpt-4o-mini", undefined, 0.75],
    ["gateway/openai/gpt-4o-mini", undefined, 0.75],
    ["ollama/gpt-4o-mini", undefined, null],
    ["constructor", {}, null],
    ["local/anything", undefined, 0],
    ["gpt-4o-mini", { "gpt-4o-mini": { input: 1, output: 2 } }, 3],
    ["openai.chat/x", { x: { input: 9, output: 9 }, "openai/x": { input: 1, output: 2 } }, 3],
  ])("%s with %j costs %s", (model, prices, cost) => {
    expect(readUsage({ ...million, model }, prices).cost).toEqual(cost && expect.closeTo(cost, 9));
  });

  test("what is cached for an hour costs its own price", () => {
    const cached = { cache_creation_input_tokens: 3000, cache_creation: { ephemeral_1h_input_tokens: 1000 } };
    const { cost } = readUsage({ input_tokens: 0, output_tokens: 0, ...cached, model: "claude-sonnet-4-5" });
    expect(cost).toBeCloseTo((2000 * 3.75 + 1000 * 6) / 1e6, 9);
  });

  test("more cached tokens than input have no price", () => {
    const usage = { inputTokens: 10, outputTokens: 0, cachedInputTokens: 1000, model: "m" };
    expect(readUsage(usage, { m: { input: 3, output: 15, cachedInput: 0.3 } }).cost).toBeNull();
  });

  test.each([[[]], [{ m: 3 }], [{ m: { input: 1 } }], [{ m: { input: "1", output: 1 } }]])(
    "%j is refused",
    (prices) => {
      expect(() => new Session({ prices } as never)).toThrow(/price/i);
    },
  );
});

describe("the cost cap", () => {
  const spent = (outcomes) => outcomes.reduce((sum, { usage }) => sum + (usage?.cost ?? 0), 0);

  test("holds for tracked calls, however many could be in flight", async () => {
    const server = await serve({ latencyMs: 5, reply: { usage: { input: 1e6, output: 0 } } });
    const id = freshId();
    const model = track(openai(server.url).chat(id));
    const { many, session } = stageWith({ maxCost: 60, prices: { [id]: { input: 1, output: 1 } }, concurrency: 100 });
    const outcomes = await many(300, () => generateText({ model, prompt: "Hi" }));
    expect([server.requests.length, spent(outcomes), session.stopped?.code]).toEqual([60, 60, "max-cost"]);
    expect(outcomes.filter(({ status }) => status === "done")).toHaveLength(60);
  });

  test("holds for recorded usage", async () => {
    const outcomes = await stageWith({ maxCost: 4 }).many(300, () =>
      sleep(2).then(() => record({ usage: { cost: 0.1 } })),
    );
    expect(spent(outcomes)).toBeCloseTo(4);
  });

  test("stops when a price is unknown", async () => {
    const server = await serve();
    const model = track(openai(server.url).chat("homemade"));
    const { many, session } = stageWith({ maxCost: 5 });
    await many(50, () => generateText({ model, prompt: "Hi" }));
    expect(session.stopped?.message).toMatch(/openai.chat\/homemade is unknown.*--prices/);
    expect(server.requests.length).toBeLessThanOrEqual(2);
  });
});
