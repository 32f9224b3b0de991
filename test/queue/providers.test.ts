import { expect, onTestFinished, test } from "vitest";
import { evalFile } from "../support/eval-file.ts";
import { startProviderServer } from "../support/provider-server.ts";
import { describeWithRedis, machines } from "./support.ts";

async function onProvider(options, samples) {
  const server = await startProviderServer(options);
  onTestFinished(server.close);
  const before = `import { createOpenAI } from "@ai-sdk/openai";
    import { generateText } from "ai";
    const model = createOpenAI({ baseURL: "${server.url}", apiKey: "test" }).chat("mine");`;
  const subject = 'async (n) => { await generateText({ model, prompt: "Say " + n }); return n; }';
  const files = {
    "a.eval.ts": evalFile({ samples, before, subject }),
    "prices.json": '{ "mine": { "input": 10000, "output": 0 } }',
  };
  return { server, ...(await machines(files, { packages: ["ai", "@ai-sdk/openai"] })) };
}

describeWithRedis("workers that share a provider", () => {
  test("settle under its limit together, and no trial errors", async () => {
    const { server, workers, run } = await onProvider({ latencyMs: 300, maxInFlight: 24 }, 400);
    await workers(3);
    expect(await run()).toMatchObject({ code: 0, runs: [{ trials: 400, errored: 0 }] });
    const { requests, refused } = server.stats("mine");
    expect(requests - refused).toBe(400);
    expect(refused / requests).toBeLessThan(0.5);
  });

  test("keep to one --max-cost between them, at the coordinator's --prices", async () => {
    const { server, workers, run } = await onProvider({ latencyMs: 30 }, 200);
    await workers(3);
    const { code, runs } = await run("--max-cost", "40", "--prices", "prices.json");
    expect(code).toBe(2);
    expect(runs[0].problems[0].message).toMatch(/cost cap of \$40/);
    expect(server.requests.length).toBeLessThanOrEqual(41);
    expect(runs[0].usage.subject.cost).toBeCloseTo(server.requests.length);
    expect(runs[0].trials).toBeGreaterThanOrEqual(40);
  });

  test("stop at a bad key, with one message", async () => {
    const { server, workers, run } = await onProvider({ reply: { error: "bad-key" } }, 500);
    await workers(2);
    const { code, runs } = await run();
    expect(code).toBe(2);
    expect(runs[0].problems[0].message).toMatch(/On worker .*the API key was missing or refused/);
    expect(server.requests.length).toBeLessThanOrEqual(16);
  });

  test("answer from their own cache with --cache", async () => {
    const { server, worker, run } = await onProvider({}, 10);
    await worker();
    await run("--cache");
    expect((await run("--cache")).runs[0].usage.subject.cachedCalls).toBe(10);
    expect(server.requests).toHaveLength(10);
  });
});
