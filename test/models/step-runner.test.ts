import { setImmediate as nextTurn } from "node:timers/promises";
import Anthropic from "@anthropic-ai/sdk";
import { GoogleGenAI } from "@google/genai";
import OpenAI from "openai";
import { describe, expect, onTestFinished, test, vi } from "vitest";
import { record } from "../../src/models/record.ts";
import { track } from "../../src/models/track.ts";
import { serve, sleep, stageWith, statuses } from "./support.ts";

const never = () => new Promise(() => {});

/** Work that notes how much of it is in flight. */
function gauge(task: () => Promise<unknown>) {
  const seen = { now: 0, peak: 0 };
  const work = async () => {
    seen.peak = Math.max(seen.peak, ++seen.now);
    await task();
    seen.now--;
    return "ok";
  };
  return { seen, work };
}

test("a time-out aborts the signal and names its limit", async () => {
  let signal;
  const { error } = await stageWith({ timeoutMs: 20 }).run((step) => {
    signal = step.signal;
    return never();
  });
  expect(error).toMatchObject({ name: "TimeoutError", message: expect.stringContaining("after 20 ms") });
  expect(signal.reason).toBe(error);
});

test("fail ends a step whatever its work goes on to do", async () => {
  const outcome = await stageWith().run(async (step) => [step.fail("first"), step.fail("second")]);
  expect(outcome).toMatchObject({ status: "failed", error: "first" });
});

test("a fixed concurrency holds from the start, for tracked calls too", async () => {
  const { seen, work } = gauge(() => sleep(20));
  const model = track(work);
  const done = stageWith({ concurrency: 40 }).many(100, () => model());
  await nextTurn();
  expect(seen.now).toBe(40);
  await done;
  expect(seen.peak).toBe(40);
});

test("steps that wait for a model don't pile up, and its limiter stays full", async () => {
  vi.useFakeTimers({ toFake: ["setTimeout", "clearTimeout", "performance"] });
  onTestFinished(() => void vi.useRealTimers());
  const { seen, work } = gauge(() => sleep(30));
  const model = track(work);
  const steps = gauge(model);
  const done = stageWith().many(1500, () => steps.work());
  await vi.advanceTimersByTimeAsync(60_000);
  expect(statuses(await done)).toEqual(["done"]);
  expect(seen.peak).toBeGreaterThan(100);
  expect(steps.seen.peak).toBeLessThanOrEqual(2 * 128);
});

test("a long queue of work that ends at once doesn't overflow the stack", async () => {
  const outcomes = await stageWith({ concurrency: 1 }).many(20_000, (index) => (index === 0 ? sleep(1) : index));
  expect(statuses(outcomes)).toEqual(["done"]);
});

describe("stopping", () => {
  test("lets work in flight finish, and cancels what waits", async () => {
    const { session, many, run } = stageWith({ concurrency: 1 });
    const done = many(2, () => sleep(10));
    await nextTurn();
    session.stop({ code: "enough", message: "Enough." });
    expect([...(await done), await run(() => 1)].map(({ status }) => status)).toEqual([
      "done",
      "cancelled",
      "cancelled",
    ]);
  });

  test("an abort cancels everything, even a back-off", async () => {
    const controller = new AbortController();
    const { session, many } = stageWith({ signal: controller.signal });
    const refuse = () => Promise.reject({ status: 429, headers: { "Retry-After": "100" } });
    const done = many(9, (index) => [never, refuse, track(refuse)][index % 3]());
    await sleep(20);
    controller.abort();
    expect([statuses(await done), session.stopped?.code, session.steps.length]).toEqual([
      ["cancelled"],
      "interrupted",
      0,
    ]);
  });

  test("reaches work that was still in its synchronous part", async () => {
    const { session, run } = stageWith();
    const outcome = await run(() => {
      session.stop({ code: "enough", message: "Enough." }, { abort: true });
      return never();
    });
    expect(outcome.status).toBe("cancelled");
  });

  test("failStuckSteps fails what can't settle, and spares what queues behind it", async () => {
    const { session, many } = stageWith({ concurrency: 1 });
    const done = many(2, (index) => index || never());
    await nextTurn();
    expect(session.failStuckSteps(new Error("stuck"))).toBe(true);
    expect((await done).map(({ status }) => status)).toEqual(["failed", "done"]);
    expect(session.failStuckSteps(new Error("stuck"))).toBe(false);
  });
});

describe.each(
  Object.entries({
    OpenAI: (baseURL) =>
      new OpenAI({ baseURL, apiKey: "test", maxRetries: 0 }).chat.completions
        .create({ model: "m", messages: [] })
        .then(({ usage }) => usage),
    Anthropic: (baseURL) =>
      new Anthropic({ baseURL, apiKey: "test", maxRetries: 0 }).messages
        .create({ model: "m", max_tokens: 9, messages: [] })
        .then(({ usage }) => usage),
    Gemini: (baseUrl) =>
      new GoogleGenAI({ apiKey: "test", httpOptions: { baseUrl } }).models
        .generateContent({ model: "m", contents: "Hi" })
        .then(({ usageMetadata }) => usageMetadata),
  }),
)("a subject on %s's own SDK", (_, call) => {
  test("is retried when refused, with a clean transcript and all its usage", async () => {
    const usage = { input: 1000, output: 100, cached: 400 };
    const server = await serve({ reply: [{ usage }, { error: "rate-limit", retryAfter: 0.1 }, { usage }] });
    let attempts = 0;
    const outcome = await stageWith({ prices: { m: { input: 1, output: 2, cachedInput: 0.5 } } }).run(async () => {
      record({ messages: [{ role: "user", content: `attempt ${++attempts}` }] });
      for (const _ of [1, 2]) record({ usage: await call(server.url), model: "m" });
    });
    expect(outcome.messages).toEqual([{ role: "user", text: "attempt 2" }]);
    expect(outcome.usage).toMatchObject({
      calls: 3,
      inputTokens: 3000,
      outputTokens: 300,
      cost: expect.closeTo(0.003, 9),
    });
    expect(server.requests[2].at - server.requests[1].at).toBeGreaterThan(98);
  });

  test("meets a limit and loses nothing", async () => {
    const server = await serve({ maxInFlight: 3, latencyMs: 15 });
    expect(statuses(await stageWith().many(20, () => call(server.url)))).toEqual(["done"]);
    expect(server.stats("m").refused).toBeGreaterThan(0);
  });

  test.each(["bad-key", "unknown-model", "quota"])("stops the session on %s", async (error) => {
    const server = await serve({ reply: { error } });
    const { many, session } = stageWith();
    await many(50, () => call(server.url));
    expect(session.stopped?.code).toBe("model-unavailable");
    expect(server.requests.length).toBeLessThanOrEqual(8);
  });
});

test.each(["expected the reply to mention a rate limit", "order 429 is missing", "the model output is not found"])(
  "the application's own error is neither retried nor fatal: %s",
  async (message) => {
    const { many, session } = stageWith();
    let calls = 0;
    await many(5, () => Promise.reject(new Error(message, { cause: calls++ })));
    expect([calls, session.stopped]).toEqual([5, undefined]);
  },
);
