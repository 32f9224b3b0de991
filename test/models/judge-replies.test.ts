// What a run makes of providers that fail, cut or drop something and still answer.
import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { createOpenAI } from "@ai-sdk/openai";
import { createOpenAICompatible } from "@ai-sdk/openai-compatible";
import { generateText, streamText } from "ai";
import { describe, expect, test } from "vitest";
import { renderValue } from "../../src/evaluators/judge/render-value.ts";
import { ask } from "../../src/models/ask.ts";
import { formatFor } from "../../src/models/calls/strict-schema.ts";
import { track } from "../../src/models/track.ts";
import { FileRef } from "../../src/values/file-ref.ts";
import { freshId, openai, question, readScore, scratchDir, serve, stageWith } from "./support.ts";

const chat = (content: string, prompt_tokens = 100, choice = {}) => ({
  choices: [{ index: 0, message: { role: "assistant", content }, finish_reason: "stop", ...choice }],
  usage: { prompt_tokens, completion_tokens: 5 },
});
const badRequest = (error: object) => Response.json({ error: { message: "No.", ...error } }, { status: 400 });

/** The real provider package, answered by `reply`. */
function modelThat(reply: (body: any, earlier: number) => object) {
  const requests: any[] = [];
  const fetch = async (_, { body }: any) => {
    const answer = reply(JSON.parse(body), requests.push(JSON.parse(body)) - 1);
    return answer instanceof Response ? answer : Response.json(answer);
  };
  const options = { name: "own", baseURL: "http://127.0.0.1/v1", supportsStructuredOutputs: true, fetch };
  return { requests, model: createOpenAICompatible(options)(freshId()) };
}

describe("a failure inside a 200", () => {
  const broken = (code: number) => chat("Os", 100, { finish_reason: "error", error: { code, message: "Dropped" } });
  const answer = (model) => async () => (await generateText({ model: track(model), prompt: "Capital?" })).text;

  test("is tried again", async () => {
    const { model } = modelThat((_, earlier) => (earlier === 0 ? broken(502) : chat("Oslo")));
    expect(await stageWith().run(answer(model))).toMatchObject({ status: "done", value: "Oslo" });
  });

  test("is an error of unknown cost, and isn't cached", async () => {
    const cacheDir = scratchDir();
    const { model } = modelThat((_, earlier) => (earlier === 0 ? broken(400) : chat("Oslo")));
    const failed = await stageWith({ cacheDir }).run(answer(model));
    expect(failed).toMatchObject({ status: "failed", usage: { cost: null } });
    expect(failed.error.message).toMatch(/ended in an error: Dropped/);
    expect(await stageWith({ cacheDir }).run(answer(model))).toMatchObject({ value: "Oslo" });
  });
});

describe("a server that cuts prompts", () => {
  const words = (body) => JSON.stringify(body.messages).split(" ").length;
  const askWith = (model, prompt: string) => ask(model, { ...question, prompt }, readScore);

  test.each([
    ["far too long", "word ".repeat(20_000), 1],
    ["without spaces", "図書館の本".repeat(4000), 1],
    ["a little too long", "word ".repeat(2100), 2],
  ])("gives no verdict on a prompt that is %s", async (_, prompt, calls) => {
    const { model, requests } = modelThat(() => chat('{"score":2}', 2048));
    await expect(askWith(model, prompt)).rejects.toMatchObject({
      code: "context-overflow",
      data: { inputTokens: 2048 },
    });
    expect(requests).toHaveLength(calls);
  });

  test("is not suspected of a prompt that happens to be a context's size, or that packs into few tokens", async () => {
    const { model } = modelThat((body, earlier) => chat('{"score":2}', earlier === 0 ? 2048 : words(body) + 100));
    expect(await askWith(model, "word ".repeat(2000))).toBe(2);
    expect(await askWith(model, `${"word ".repeat(600)}${"-".repeat(100_000)}`)).toBe(2);
  });
});

describe("schemas", () => {
  test("a model that takes none is asked without, and remembered", async () => {
    const { model, requests } = modelThat((body) => (body.response_format ? badRequest({}) : chat('{"score":2}')));
    expect([await ask(model, question, readScore), await ask(model, question, readScore)]).toEqual([2, 2]);
    expect(requests.map((body) => "response_format" in body)).toEqual([true, false, false]);
  });

  test("a reply that the provider rejects is asked for again, once", async () => {
    const rejected = () => badRequest({ code: "json_validate_failed", failed_generation: '{"score":1}' });
    expect(await ask(modelThat((_, n) => (n ? chat('{"score":2}') : rejected())).model, question, readScore)).toBe(2);
    await expect(ask(modelThat(rejected).model, question, readScore)).rejects.toMatchObject({
      code: "unusable-reply",
      reply: '{"score":1}',
    });
  });

  const closed = (a: object) => ({ type: "object", properties: { a }, required: ["a"], additionalProperties: false });
  test.each<[any, boolean]>([
    [closed({ type: "string", enum: ["x"] }), true],
    [closed({ anyOf: [{ type: "number", minimum: 0 }, { type: "null" }] }), true],
    [{ ...closed({ type: "string" }), required: [] }, false],
    [{ anyOf: [closed({ type: "string" })] }, false],
    [closed({ type: "string", format: "uri" }), false],
    [closed({ type: "array", items: { type: "string" }, uniqueItems: true }), false],
    [closed({ type: "string", not: { const: "" } }), false],
    [closed({ $ref: "#", description: "Again" }), false],
  ])("%j is sent as strict: %s", async (schema, strict) => {
    const { model, requests } = modelThat(() => chat('{"score":2}'));
    await ask(model, { ...question, schema }, readScore);
    expect(requests[0].response_format.json_schema.strict).toBe(strict);
    expect("responseFormat" in formatFor("openrouter", schema)).toBe(strict);
  });
});

test("a sampling setting that the provider drops is kept with the usage, also from the cache and from a stream", async () => {
  const model = openai((await serve({ reply: '{"score":2}' })).url)("gpt-5-mini");
  const cacheDir = scratchDir();
  const judged = () => ask(model, { ...question, temperature: 0, maxOutputTokens: 99 }, readScore);
  const streamed = () => streamText({ model: track(model), prompt: "Hi", temperature: 0 }).text;
  for (const work of [judged, judged, streamed])
    expect((await stageWith({ cacheDir }).run(work)).usage.droppedSettings).toEqual(["temperature"]);
});

test("a stream is priced by the model in Azure's header and the tier in its chunks", async () => {
  const chunk = { ...chat("", 1_000_000, { delta: { content: "Hi" } }), model: "prod-chat", service_tier: "flex" };
  const headers = { "x-ms-served-model": "gpt-5-mini" };
  const fetch = async () => new Response(`data: ${JSON.stringify(chunk)}\n\n`, { headers });
  const model = track(createOpenAI({ apiKey: "k", baseURL: "http://127.0.0.1/v1", fetch }).chat("prod-chat"));
  const { usage } = await stageWith().run(() => streamText({ model, prompt: "Hi" }).text);
  expect(usage).toMatchObject({ models: ["gpt-5-mini"], cost: expect.closeTo(0.125, 4) });
});

test("a judge reads a text file as text, and gets other files attached", () => {
  const fileOf = (hash: string, mediaType: string, content: string | Buffer) => {
    const path = join(scratchDir(), hash);
    writeFileSync(path, content);
    return new FileRef(path, { hash, mediaType, size: content.length });
  };
  const [notes, cover] = [fileOf("a", "text/markdown", "\ufeffZürich"), fileOf("b", "image/png", "")];
  const files = [];
  expect(JSON.parse(renderValue({ notes, cover }, files))).toEqual({
    notes: "Zürich",
    cover: "[attachment 1: image/png]",
  });
  expect(files).toEqual([cover]);
  expect(() => renderValue(fileOf("c", "text/csv", Buffer.from("Zürich", "latin1")), [])).toThrow(/isn't UTF-8/);
});

test.each([
  ["openai/gpt-5-mini", 'gateway("openai/gpt-5-mini")'],
  ["gpt-4.1", 'openai("gpt-4.1")'],
])("the model name %s gets a hint", (name, hint) => {
  expect(() => track(name as never)).toThrow(hint);
});
