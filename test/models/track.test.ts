import { AsyncLocalStorage } from "node:async_hooks";
import { readdirSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { APICallError, generateText, streamText, tool, wrapLanguageModel } from "ai";
import { describe, expect, onTestFinished, test, vi } from "vitest";
import { z } from "zod";
import { ask } from "../../src/models/ask.ts";
import { embed } from "../../src/models/embed.ts";
import { record } from "../../src/models/record.ts";
import { track } from "../../src/models/track.ts";
import { freshId, openai, question, readScore, scratchDir, serve, sleep, stageWith, statuses } from "./support.ts";

async function modelThat(options) {
  const server = await serve(options);
  const id = freshId();
  const model = track(openai(server.url).chat(id));
  const say = async (more = {}) => (await generateText({ model, prompt: "Hi", ...more })).text;
  return { server, model, say, id };
}

describe("failures", () => {
  test("outside a run nothing is retried or wrapped", async () => {
    const { server, say } = await modelThat({ reply: { error: "rate-limit" } });
    await expect(say({ maxRetries: 0 })).rejects.toSatisfy(APICallError.isInstance);
    expect(server.requests).toHaveLength(1);
  });

  test("our retries don't multiply the SDK's, and a swallowed failure still fails the step", async () => {
    const { server, say } = await modelThat({ reply: { error: "server" } });
    const { status, error } = await stageWith().run(() => say().catch(() => "Sorry!"));
    expect([status, server.requests.length]).toEqual(["failed", 4]);
    expect(error.message).toMatch(/^openai.chat\/model-\d+ failed \(HTTP 500, 4 attempts\): The server had an error/);
  });

  test("the application's fallback saves the step and the session, and sees the provider's own error", async () => {
    const [dead, spare] = await Promise.all([modelThat({ reply: { error: "bad-key" } }), modelThat({})]);
    const { many, session } = stageWith();
    const outcomes = await many(10, () => dead.say().catch((error) => APICallError.isInstance(error) && spare.say()));
    expect(outcomes.map(({ value }) => value)).toEqual(Array(10).fill("ok"));
    expect(session.stopped).toBeUndefined();
  });

  test("a call that was already under way is no fallback", async () => {
    const [broken, slow] = await Promise.all([
      modelThat({ reply: { error: "bad-request" } }),
      modelThat({ latencyMs: 100 }),
    ]);
    expect((await stageWith().run(() => Promise.allSettled([broken.say(), slow.say()]))).status).toBe("failed");
  });

  test("a call that the application drops is no failure, unless it ran out of time", async () => {
    const { say } = await modelThat({ latencyMs: 5000 });
    const dropped = new AbortController();
    setTimeout(() => dropped.abort(), 20);
    const { run } = stageWith();
    expect((await run(() => say({ abortSignal: dropped.signal }).catch(() => "fine"))).status).toBe("done");
    expect((await run(() => say({ abortSignal: AbortSignal.timeout(20) }).catch(() => "fine"))).status).toBe("failed");
  });

  test("a server that is down stops the session", async () => {
    const server = await serve();
    const model = track(openai(server.url).chat(freshId()));
    await server.close();
    const { many, session } = stageWith();
    await many(20, () => generateText({ model, prompt: "Hi" }));
    expect(session.stopped?.message).toMatch(/can't be reached/);
  });

  test("a bad key stops its own session only", async () => {
    const { say } = await modelThat({ reply: [{ error: "bad-key" }, "ok"] });
    expect((await stageWith().run(() => say())).status).toBe("failed");
    expect((await stageWith().run(() => say())).status).toBe("done");
  });

  test("a step that has timed out sends nothing more", async () => {
    const { server, say } = await modelThat({});
    let late;
    await stageWith({ timeoutMs: 10 }).run(() => (late = sleep(50).then(() => say())));
    await expect(late).rejects.toThrow(/timed out/);
    expect(server.requests).toHaveLength(0);
  });

  test.each([["gpt-5-mini"], [undefined], [openai("http://127.0.0.1")], [Promise.resolve()], [{ apiKey: "secret" }]])(
    "what isn't a model is refused",
    (notAModel) => {
      expect(() => track(notAModel as never)).toThrow(/^track\(\) needs a model(?!.*secret)/);
    },
  );
});

describe("pacing", () => {
  test("meets a limit and loses nothing", async () => {
    const { server, say, id } = await modelThat({ maxInFlight: 6, latencyMs: 30 });
    expect(statuses(await stageWith().many(60, () => say()))).toEqual(["done"]);
    expect(server.stats(id).peakInFlight).toBe(6);
    expect(server.stats(id).refused).toBeGreaterThan(0);
  });

  test("waiting counts toward neither latency nor the time-out", async () => {
    vi.useFakeTimers({ toFake: ["setTimeout", "clearTimeout", "performance"] });
    onTestFinished(() => void vi.useRealTimers());
    let calls = 0;
    const model = track(async () => {
      await sleep(100);
      if (calls++ === 0) throw { status: 429, headers: { "retry-after": "5" } };
      return "ok";
    });
    const done = stageWith({ timeoutMs: 800 }).run(() => model());
    await vi.advanceTimersByTimeAsync(6000);
    expect(await done).toMatchObject({ status: "done", durationMs: 100 });
  });

  test("a hung call times out even while its step's other calls queue behind it", async () => {
    const hang = track(() => new Promise<string>(() => {}));
    const { error } = await stageWith({ timeoutMs: 30 }).run(() => Promise.all(Array.from({ length: 9 }, hang)));
    expect(error.name).toBe("TimeoutError");
  });

  test("streams that nobody reads yet hold no slot", async () => {
    const { model } = await modelThat({});
    const { value } = await stageWith().run(async () => {
      const streams = await Promise.all(Array.from({ length: 9 }, () => model.doStream({ prompt: [] })));
      return [streams.length, await streamText({ model, prompt: "Hi" }).text];
    });
    expect(value).toEqual([9, "ok"]);
  });

  test("a queued call keeps its own trial's async context", async () => {
    const tenant = new AsyncLocalStorage();
    const model = track(async () => String(await sleep(1).then(() => tenant.getStore())));
    const outcomes = await stageWith({ pacedByModel: true }).many(30, (index) => tenant.run(index, model));
    expect(outcomes.map(({ value }) => Number(value))).toEqual([...outcomes.keys()]);
  });
});

describe("a call is counted once", () => {
  test.each([
    ["under middleware", ({ model }) => wrapLanguageModel({ model, middleware: { specificationVersion: "v3" } })],
    [
      "inside a plain function",
      ({ say }) =>
        () =>
          say(),
    ],
    ["when a plain function records it", () => () => record({ usage: { inputTokens: 100 } }) ?? '{"score":1}'],
  ])("%s", async (_, wrap) => {
    const judge = wrap(await modelThat({ reply: '{"score":1}' }));
    for (const { usage } of await stageWith({ pacedByModel: true }).many(12, () => ask(judge, question, readScore)))
      expect(usage).toMatchObject({ calls: 1, inputTokens: 100 });
  });

  test("a tracked function is retried, transcribed, and of unknown cost", async () => {
    let calls = 0;
    const model = track(({ prompt }) => {
      if (calls++ === 0) throw Object.assign(new Error("busy"), { status: 429 });
      return `${prompt}!`;
    });
    expect(await stageWith().run(() => model({ prompt: "Hi" }))).toMatchObject({
      value: "Hi!",
      usage: { calls: 1, inputTokens: null, cost: null },
      messages: [
        { role: "user", text: "Hi" },
        { role: "assistant", text: "Hi!" },
      ],
    });
    expect(model({ prompt: "Out" })).toBe("Out!");
  });

  test("a call that isn't awaited is counted, and adds nothing to the latency", async () => {
    const { say } = await modelThat({ latencyMs: 500 });
    const outcome = await stageWith().run(async () => {
      void say();
      await sleep(20);
    });
    expect(outcome).toMatchObject({ status: "done", usage: { calls: 1, inputTokens: 100 } });
    expect(outcome.durationMs).toBeLessThan(500);
  });
});

describe("the cache", () => {
  const entries = (dir) =>
    readdirSync(dir, { recursive: true, encoding: "utf8" })
      .filter((name) => name.endsWith(".json"))
      .map((name) => join(dir, name));

  test("keys on the whole request, the model and the repeat", async () => {
    const { server, say } = await modelThat({});
    const other = track(openai(server.url).chat(freshId()));
    const tools = { search: tool({ inputSchema: z.object({}) }) };
    const { run } = stageWith({ cacheDir: scratchDir() });
    const requests = [
      {},
      { tools },
      { temperature: 0.5 },
      { system: "Be brief." },
      { model: other },
      { headers: { beta: "1" } },
    ];
    for (const repeat of [0, 1, 0, 1]) for (const request of requests) await run(() => say(request), repeat);
    expect(server.requests).toHaveLength(2 * requests.length);
  });

  test("keeps apart a step's identical requests, and functions from one factory", async () => {
    const { say } = await modelThat({ reply: ["a", "b", "c"] });
    const [x, y] = ["x", "y"].map((reply) => track(() => reply));
    const { run } = stageWith({ cacheDir: scratchDir() });
    for (const cachedCalls of [undefined, 2]) {
      const { value, usage } = await run(async () => [await say(), await say()]);
      expect([value, usage.cachedCalls]).toEqual([["a", "b"], cachedCalls]);
    }
    expect([(await run(() => x())).value, (await run(() => y())).value]).toEqual(["x", "y"]);
  });

  test("replays latency, stores no header, and takes a damaged entry for a miss", async () => {
    const { server, say } = await modelThat({ latencyMs: 60 });
    const cacheDir = scratchDir();
    const call = () => stageWith({ cacheDir }).run(() => say({ headers: { "x-tenant": "private" } }));
    await call();
    expect((await call()).durationMs).toBeGreaterThan(58);
    const [path] = entries(cacheDir);
    expect(readFileSync(path, "utf8")).not.toMatch(/private|sk-test|content-type/);
    writeFileSync(path, '{"result":');
    expect((await call()).value).toBe("ok");
    expect(server.requests).toHaveLength(2);
  });

  test("keeps only a reply that was valid", async () => {
    const { server, model } = await modelThat({ reply: ["No.", "No.", "No.", '{"score":3}'] });
    const call = () => stageWith({ cacheDir }).run(() => ask(model, question, readScore));
    const cacheDir = scratchDir();
    expect([(await call()).status, entries(cacheDir)]).toEqual(["failed", []]);
    expect([(await call()).value, (await call()).value, server.requests.length]).toEqual([3, 3, 4]);
  });
});

test.each([
  [
    { type: "object", properties: { score: { type: "number" } }, required: ["score"], additionalProperties: false },
    true,
  ],
  [{ type: "object", properties: { score: { type: "number" } }, additionalProperties: false }, false],
  [{ type: "object", properties: { score: {} }, required: ["score"], additionalProperties: false }, false],
])("OpenAI's strict mode is used only for a schema that it takes: %j", async (schema, strict) => {
  const { server, model } = await modelThat({ reply: '{"score":1}' });
  await ask(model, { ...question, schema }, readScore);
  expect(server.requests[0].body.response_format.json_schema.strict).toBe(strict);
});

describe("embed", () => {
  test("batches, keeps the order, and is priced", async () => {
    const server = await serve({ embed: (text) => [Number(text)] });
    const texts = Array.from({ length: 200 }, (_, index) => String(index));
    const { value, usage } = await stageWith().run(() =>
      embed(openai(server.url).embedding("text-embedding-3-small"), texts),
    );
    expect(value).toEqual(texts.map((text) => [Number(text)]));
    expect(usage).toEqual({ calls: 3, inputTokens: 1000, outputTokens: 0, cost: expect.closeTo(0.00002, 10) });
  });

  test.each([[[[1]]], [[[1], [Number.NaN]]], [[[1], []]]])("refuses %j for two texts", async (vectors) => {
    await expect(embed(async () => vectors, ["a", "b"])).rejects.toThrow(/one vector of finite numbers for each/);
  });
});
