import { once } from "node:events";
import { readdirSync, readFileSync } from "node:fs";
import { request } from "node:http";
import { join } from "node:path";
import { json, text } from "node:stream/consumers";
import { gzipSync } from "node:zlib";
import { createOpenAI } from "@ai-sdk/openai";
import { streamText } from "ai";
import { describe, expect, test } from "vitest";
import { defineEvaluation, judge, record } from "../../src/index.ts";
import { scratchFolder } from "../support/project.ts";
import { runHere } from "../support/run.ts";
import { gate, observe, provider, questions, rawServer } from "./support.ts";

const REQUEST = JSON.stringify({ model: "gpt-4o", messages: [{ role: "user", content: "hello" }] });
const USAGE = { prompt_tokens: 7, completion_tokens: 3 };
const REPLY = JSON.stringify({ choices: [{ message: { role: "assistant", content: "é" } }], usage: USAGE });
const event = (data) => `data: ${JSON.stringify(data)}\n\n`;
const piece = (content) => event({ choices: [{ delta: { content } }] });
const post = (url, body = REQUEST, more = {}) => fetch(url, { method: "POST", body, ...more });
const describeResponse = async (response) => ({
  status: [response.status, response.statusText, response.url],
  headers: [...response.headers].filter(([name]) => name !== "date"),
  body: await response.text(),
});

describe("the application gets the same reply", () => {
  test.each([
    ["a compressed one", 200, { "content-encoding": "gzip", "set-cookie": ["a=1", "b=2"] }, gzipSync(REPLY), 7],
    ["a bad request", 400, { "x-request-id": "7" }, '{"error":{"message":"no"}}', 0],
    ["one in no known form", 200, {}, "<html>", null],
  ])("%s", async (_, status, headers, body, inputTokens) => {
    const origin = await rawServer((_request, response) => response.writeHead(status, "Fine", headers).end(body));
    const call = async () => describeResponse(await post(`${origin}/v1/chat/completions`));
    const { trial } = await observe(call);
    expect(trial.output).toEqual(await call());
    expect(trial.usage).toMatchObject({ calls: 1, inputTokens });
  });

  test("a stream, as it comes", async () => {
    const read = gate();
    const origin = await rawServer(async (_request, response) => {
      response.writeHead(200, { "content-type": "text/event-stream" }).write(piece("one "));
      await read.opened;
      response.end(`${piece("two")}data: [DONE]\n\n`);
    });
    const { trial } = await observe(async () => {
      const chunks: string[] = [];
      for await (const chunk of (await post(`${origin}/chat/completions`)).body as any)
        read.open(chunks.push(Buffer.from(chunk).toString()));
      return chunks;
    });
    expect(trial.output[0]).toBe(piece("one "));
    expect(trial.transcript.messages.at(-1).text).toBe("one two");
    expect(trial.usage).toMatchObject({ calls: 1, inputTokens: null, cost: null });
  });

  test.each([false, true])("an abort reaches the server (reply begun: %s)", async (begins) => {
    const [arrived, closed] = [gate(), gate()];
    const origin = await rawServer((_request, response) => {
      if (begins) response.writeHead(200, { "content-type": "text/event-stream" }).write(piece("so far"));
      arrived.open(response.on("close", closed.open));
    });
    const { trial } = await observe(async () => {
      const controller = new AbortController();
      const response = post(`${origin}/chat/completions`, REQUEST, { signal: controller.signal });
      const reader = begins ? (await response).body?.getReader() : undefined;
      await (reader?.read() ?? arrived.opened);
      controller.abort();
      const name = await (reader?.read() ?? response).catch((error) => error.name);
      await closed.opened;
      return name;
    });
    expect(trial).toMatchObject({ output: "AbortError", usage: { calls: 1, cost: null } });
    expect(trial.transcript?.messages.at(-1).text).toBe(begins ? "so far" : undefined);
  });

  test("a redirect is followed, and counts once", async () => {
    const origin = await rawServer(({ url }, response) =>
      url.startsWith("/old") ? response.writeHead(307, { location: "/chat/completions" }).end() : response.end(REPLY),
    );
    const { trial } = await observe(async () => (await post(`${origin}/old/chat/completions`)).text());
    expect(trial).toMatchObject({ output: REPLY, usage: { calls: 1, inputTokens: 7 } });
    expect(trial.transcript.messages).toHaveLength(2);
  });

  test("other requests pass untouched, and the hooks are gone after the run", async () => {
    let requests = 0;
    const origin = await rawServer(async (incoming, response) =>
      response.writeHead(500 + requests++).end(await text(incoming)),
    );
    const globals = () => [fetch, globalThis[Symbol.for("undici.globalDispatcher.1")]];
    const before = globals();
    const { trial } = await observe(async () => [
      await (await post(`${origin}/v1/messages`, '{"to":"+1555"}')).text(),
      await (await post(`${origin}/search`)).text(),
    ]);
    expect(trial.output).toEqual(['{"to":"+1555"}', REQUEST]);
    expect(trial.usage).toEqual({ calls: 0, inputTokens: null, outputTokens: null, cost: null });
    expect(requests).toBe(2);
    for (const [at, value] of globals().entries()) expect(value).toBe(before[at]);
  });
});

describe("failures", () => {
  test("a rate limit, and a stream that opens with an error, are retried unseen", async () => {
    const { server, chat } = await provider(
      { reply: [{ error: "rate-limit" }, { error: "server", breakStream: "error-first" }, "fine"] },
      { maxRetries: 0 },
    );
    const { trial } = await observe(async (input) => {
      let said = "";
      for await (const chunk of await chat(input, { stream: true })) said += chunk.choices[0]?.delta.content ?? "";
      return said;
    });
    expect(trial).toMatchObject({ output: "fine", usage: { calls: 1, inputTokens: 100 } });
    expect(server.requests).toHaveLength(3);
  });

  test.each([
    [2, 4],
    [5, 6],
  ])("a client's %i retries and ours come to %i requests", async (maxRetries, expected) => {
    const { server, answer } = await provider({ reply: { error: "server" }, retryAfter: 0.001 }, { maxRetries });
    const { run } = await observe(answer);
    expect(run.problems[0].message).toContain("HTTP 500");
    expect(server.requests).toHaveLength(expected);
  });

  test("a broken stream that the SDK swallows errors the trial", async () => {
    const { server } = await provider({ reply: { text: "half", breakStream: "early-end" } });
    const model = createOpenAI({ baseURL: server.url, apiKey: "test" }).chat("gpt-4o");
    const { run } = await observe((prompt) => streamText({ model, prompt }).text);
    expect(run.problems[0].message).toContain("the stream ended before the reply was complete");
  });

  test("a server that is down gives the application its usual error, and stops the run", async () => {
    const { server } = await provider();
    await server.close();
    let cause: unknown;
    const subject = () =>
      post(`${server.url}/chat/completions`).catch((error) => {
        cause = [error.message, error.cause.code];
      });
    const { problems } = await observe(subject, { dataset: questions(5), concurrency: 1 });
    expect([problems[0], cause]).toEqual(["model-unavailable", ["fetch failed", "ECONNREFUSED"]]);
  });

  test("a bad key stops the run", async () => {
    const { server, answer } = await provider({ reply: { error: "bad-key" } });
    const { problems } = await observe(answer, { dataset: questions(100), concurrency: 2 });
    expect(problems[0]).toBe("model-unavailable");
    expect(server.requests.length).toBeLessThan(5);
  });
});

describe("no call counts twice", () => {
  test("a recorded call, and one made elsewhere beside it", async () => {
    const { chat } = await provider();
    const { trial } = await observe(async (content) => {
      const { choices, usage, model } = await chat(content);
      record({ messages: [{ role: "user", content }, choices[0].message], usage, model });
      record({ usage: { inputTokens: 1, outputTokens: 2, cost: 1 } });
    });
    expect(trial.usage).toMatchObject({ calls: 2, inputTokens: 101, outputTokens: 12, cost: 1.00035 });
    expect(trial.transcript.messages).toHaveLength(2);
  });

  test("a stream's usage that is recorded before its end, with a price of its own, under a cap", async () => {
    const { chat } = await provider();
    const subject = async (content) => {
      for await (const { usage } of await chat(content, { stream: true, model: "in-house" }))
        if (usage) record({ usage: { ...usage, cost: 0.5 } });
    };
    const { run } = await observe(subject, { dataset: questions(4), options: { maxCost: 5 } });
    expect(run).toMatchObject({ status: "passed", usage: { subject: { calls: 4, inputTokens: 400, cost: 2 } } });
  });

  test("the wire's price and tokens stand where an SDK's usage leaves out the prompt cache", async () => {
    const usage = {
      input_tokens: 100,
      output_tokens: 100,
      cache_creation_input_tokens: 10_000,
      cache_creation: { ephemeral_1h_input_tokens: 10_000 },
    };
    const model = "claude-opus-4-6";
    const origin = await rawServer((_request, response) =>
      response.end(JSON.stringify({ model, role: "assistant", content: [{ type: "text", text: "hi" }], usage })),
    );
    const langChain = { input_tokens: 10_100, output_tokens: 100, input_token_details: { cache_creation: 10_000 } };
    const usageWith = async (recorded, definition = {}) => {
      const subject = async () => {
        await (await post(`${origin}/v1/messages`)).text();
        record({ usage: recorded, model });
      };
      return (await observe(subject, definition)).trial.usage;
    };
    for (const recorded of [langChain, { inputTokens: 100, outputTokens: 100 }])
      expect(await usageWith(recorded)).toMatchObject({
        calls: 1,
        inputTokens: 10_100,
        cost: expect.closeTo(0.103, 9),
      });
    expect(await usageWith(langChain, { capture: false })).toMatchObject({ inputTokens: 10_100, cost: null });
    const prices = { [model]: { input: 0, output: 10_000 } };
    expect(await usageWith(langChain, { options: { prices } })).toMatchObject({ cost: 1 });
  });

  test("judges, whether an AI SDK model or a function around a client", async () => {
    const { server, answer } = await provider({ reply: '{"rationale":"So.","score":"pass"}' });
    const models = [createOpenAI({ baseURL: server.url, apiKey: "test" })("gpt-4o"), ({ prompt }) => answer(prompt)];
    const [sdk, plain] = models.map((model: any) =>
      judge({ model, instructions: "Is it right?", scale: { pass: "Yes.", fail: "No." } }),
    );
    const evaluation = defineEvaluation({ name: "j", dataset: questions(2), subject: () => "a" });
    const { usage } = await runHere(evaluation.evaluators({ sdk, plain } as any));
    expect(usage.evaluators).toMatchObject({ calls: 4, inputTokens: 400 });
  });
});

describe("what can't be seen", () => {
  const overHttp = async (origin) => {
    const [response] = await once(
      request(`${origin}/v1/chat/completions`, { method: "POST" }).end(REQUEST),
      "response",
    );
    return json(response) as any;
  };

  test("a call over node:http is of unknown cost, unless it is recorded", async () => {
    const origin = await rawServer((_request, response) => response.end(REPLY));
    const { trial } = await observe(() => overHttp(origin));
    expect(trial.usage).toMatchObject({ calls: 1, cost: null });
    expect(() => trial.transcript.toolCalls).toThrow("a tool call may be missing");
    const recorded = await observe(async () => record({ usage: (await overHttp(origin)).usage, model: "gpt-4o" }), {
      options: { maxCost: 1 },
    });
    expect(recorded.trial.usage).toMatchObject({ calls: 1, inputTokens: 7 });
  });

  const chatWith = (more) => JSON.stringify({ ...JSON.parse(REQUEST), ...more });
  const ownField = { choices: [{ delta: { executed_tools: [{ type: "search" }] }, finish_reason: "stop" }] };
  test.each([
    ["a stream's field that isn't read", "chat/completions", chatWith({ stream: true }), event(ownField)],
    ["one of several choices", "chat/completions", chatWith({ n: 2, tools: [{}] }), REPLY],
    ["a reply in the background", "responses", '{"model":"m","input":"a"}', '{"status":"in_progress","output":[]}'],
  ])("a tool call may be in %s", async (_, path, body, reply) => {
    const origin = await rawServer((_request, response) => response.end(reply));
    const { trial } = await observe(async () => (await post(`${origin}/v1/${path}`, body)).text());
    expect(() => trial.transcript.toolCalls).toThrow("a tool call may be missing");
  });

  test("messages alone have no cost, for evaluators and for gates", async () => {
    const subject = (content, { id }) =>
      record(
        id === "s0"
          ? { usage: { inputTokens: 1, outputTokens: 1, cost: 1 } }
          : { messages: [{ role: "user", content }] },
      );
    const { run, trials } = await observe(subject, { dataset: questions(2) });
    expect(trials.map(({ usage }) => usage.cost)).toEqual([1, null]);
    expect(run.usageMetrics.cost).toMatchObject({ scored: 1, mean: 1 });
  });

  test("capture: false sees nothing, and a cap then stops at once", async () => {
    const { server, answer } = await provider();
    const { run } = await observe(answer, { capture: false, dataset: questions(200), options: { maxCost: 1 } });
    expect(run.problems[0].message).toMatch(/cost cap can't be kept.*capture: false/);
    expect(server.requests.length).toBeLessThan(10);
  });
});

test("a cap holds, and no key or header is stored", async () => {
  const { server, answer } = await provider({ reply: { text: "x", usage: { input: 100_000, output: 1000 } } });
  const dir = scratchFolder();
  const { problems } = await observe(answer, { dataset: questions(200), options: { maxCost: 1, cache: true, dir } });
  expect(problems[0]).toBe("max-cost");
  expect(server.requests.length).toBeLessThanOrEqual(5);
  const files = readdirSync(dir, { recursive: true, withFileTypes: true }).filter((entry) => entry.isFile());
  expect(files.length).toBeGreaterThan(4);
  for (const file of files)
    expect(readFileSync(join(file.parentPath, file.name), "utf8")).not.toMatch(
      /capture-test-key|stainless|keep-alive/i,
    );
});
