import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { describe, expect, test } from "vitest";
import { z } from "zod";
import { ask } from "../../src/models/ask.ts";
import { track } from "../../src/models/track.ts";
import { FileRef } from "../../src/values/file-ref.ts";
import { clients, freshId, question, readScore, scratchDir, serve, stageWith, statuses } from "./support.ts";

describe.each(clients)("$name", ({ ai, connect, name }) => {
  async function setUp(reply, options = {}) {
    const server = await serve({ reply });
    const id = freshId();
    const model = track(connect(server.url, id));
    const generate = async (more = {}) => (await ai.generateText({ model, prompt: "Hi", ...more })).text;
    /** Like many applications, it ignores what goes wrong with its stream. */
    const stream = async (more = {}) => {
      let text = "";
      try {
        for await (const piece of ai.streamText({ model, prompt: "Hi", onError() {}, ...more }).textStream)
          text += piece;
      } catch {}
      return text;
    };
    return {
      server,
      model,
      generate,
      stream,
      ...stageWith({ prices: { [id]: { input: 1, output: 2, cachedInput: 0.5 } }, ...options }),
    };
  }

  test.each(["generate", "stream"])("%s: an agent's calls are counted, priced and transcribed", async (how) => {
    const usage = { input: 1000, output: 100, cached: 400 };
    const bench = await setUp([
      { toolCalls: [{ name: "search", args: { query: "gothic" } }], usage, served: "served-1" },
      { text: "Dracula, by Bram Stoker.", usage, served: "served-1" },
    ]);
    const tools = { search: ai.tool({ inputSchema: z.object({ query: z.string() }), execute: () => "Dracula" }) };
    const outcome = await bench.run(() => bench[how]({ tools, stopWhen: ai.stepCountIs(3) }));

    expect(outcome).toMatchObject({ status: "done", value: "Dracula, by Bram Stoker." });
    expect(outcome.usage).toEqual({
      calls: 2,
      inputTokens: 2000,
      outputTokens: 200,
      cost: expect.closeTo(0.002, 9),
      models: ["served-1"],
    });
    expect(outcome.messages).toMatchObject([
      { role: "user", text: "Hi" },
      { role: "assistant", toolCalls: [{ name: "search", args: { query: "gothic" } }] },
      { role: "tool", result: "Dracula" },
      { role: "assistant", text: "Dracula, by Bram Stoker." },
    ]);
  });

  test.each(["generate", "stream"])("%s: the cache gives the same answer without a request", async (how) => {
    const cacheDir = scratchDir();
    const bench = await setUp(["A reply in several pieces.", "Another."], { cacheDir });
    const first = await bench.run(() => bench[how]());
    const second = await stageWith({ cacheDir }).run(() => bench[how]());

    expect(second).toMatchObject({ value: "A reply in several pieces.", messages: first.messages });
    expect(second.usage).toMatchObject({ calls: 1, cachedCalls: 1, cost: 0, inputTokens: 100 });
    expect(bench.server.requests).toHaveLength(1);
  });

  test("a refusal is retried after the wait that it asks for", async () => {
    const { server, run, generate } = await setUp([
      { error: "rate-limit", retryAfter: 0.1 },
      { error: "overloaded" },
      "ok",
    ]);
    expect(await run(() => generate())).toMatchObject({ status: "done", value: "ok", usage: { calls: 1 } });
    const [first, second] = server.requests;
    expect(second.at - first.at).toBeGreaterThan(98);
  });

  test.each([
    ["bad-key", /API key was missing or refused/],
    ["unknown-model", /doesn't know this model/],
    ["quota", /quota or credit is spent/],
  ])("%s stops the session within a few calls", async (error, message) => {
    const { server, session, many, generate } = await setUp({ error });
    expect(statuses(await many(100, () => generate()))).toEqual(["cancelled", "failed"]);
    expect(session.stopped).toEqual({ code: "model-unavailable", message: expect.stringMatching(message) });
    expect(server.requests.length).toBeLessThanOrEqual(8);
  });

  test("a prompt that is too long fails its own step only, and isn't retried", async () => {
    const { server, session, run, model } = await setUp({ error: "context-overflow" });
    expect((await run(() => ask(model, question, readScore))).error.name).toBe("ContextOverflowError");
    expect([server.requests.length, session.stopped]).toEqual([1, undefined]);
  });

  test.each(["error-last", "reset", "early-end"])("a stream that breaks (%s) fails the step", async (breakStream) => {
    const { server, run, stream } = await setUp({ text: "Half of a reply that", breakStream });
    expect(await run(() => stream())).toMatchObject({
      status: "failed",
      error: { name: "ModelCallError" },
      usage: { calls: 1, cost: null },
    });
    expect(server.requests).toHaveLength(1);
  });

  test("a stream that is refused before its first word is retried unseen", async () => {
    const { run, stream } = await setUp([{ error: "rate-limit", breakStream: "error-first" }, "ok"]);
    expect(await run(() => stream()), name).toMatchObject({ status: "done", value: "ok" });
  });

  test("ask sends the schema, settings and files, and counts a tracked model once", async () => {
    const { server, run, model } = await setUp('{"score":2}');
    const path = join(scratchDir(), "cover.png");
    writeFileSync(path, "pixels");
    const files = [new FileRef(path, { hash: "0", mediaType: "image/png", size: 6 })];
    const outcome = await run(() => ask(model, { ...question, files, maxOutputTokens: 777 }, readScore));

    expect(outcome).toMatchObject({ value: 2, usage: { calls: 1, inputTokens: 100 }, messages: undefined });
    const [{ text, body }] = server.requests;
    expect(text).toContain(JSON.stringify(question.schema));
    expect(text).toContain(btoa("pixels"));
    expect(JSON.stringify(body)).toMatch(/tokens":777/i);
  });

  test.each([
    ["length", /cut off/],
    ["refusal", /declined/],
  ])("a reply that ends by %s is no answer, even if it holds one", async (finish, message) => {
    const { server, run, model } = await setUp({ text: '{"score":2}', finish });
    const { error } = await run(() => ask(model, question, readScore));
    expect(error).toMatchObject({
      name: "ReplyError",
      reply: '{"score":2}',
      cutOff: finish === "length",
      message: expect.stringMatching(message),
    });
    expect(server.requests).toHaveLength(2);
  });
});
