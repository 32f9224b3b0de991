import Anthropic from "@anthropic-ai/sdk";
import { GoogleGenAI } from "@google/genai";
import { APICallError, createGateway, generateText } from "ai";
import fc from "fast-check";
import OpenAI from "openai";
import { describe, expect, test } from "vitest";
import { failureIn } from "../../src/models/calls/failed-reply.ts";
import { faultOfResponse, readFault } from "../../src/models/calls/read-fault.ts";

type Case = [kind: string, status: number, body: any, headers?: Record<string, string>];
const error = (fields: object) => ({ error: { message: "No.", ...fields } });
const bedrock = (kind: string, status: number, type: string, message: string): Case => [
  kind,
  status,
  { message },
  { "x-amzn-errortype": `${type}:http://internal/` },
];

const cases: Case[] = [
  ["other", 403, error({ code: 403, metadata: { flagged_input: "How do I get access?" } })],
  ["other", 403, error({ code: 403, metadata: { error_type: "permission_denied" } })],
  ["quota", 403, error({ code: 403, metadata: { limit_source: "openrouter_key_limit" } })],
  ["bad-key", 403, error({ type: "permission_error" })],
  ["bad-key", 400, error({ code: 400, details: [{ reason: "API_KEY_INVALID" }] })],
  ["quota", 402, error({ code: 402 })],
  ["rate-limit", 402, error({ code: 402, metadata: { limit_source: "openrouter_in_flight_budget" } })],
  ["other", 402, error({ code: 402, metadata: { reason: "weight_exceeds_budget" } })],
  ["rate-limit", 498, error({ code: "capacity_exceeded" })],
  ["other", 400, error({ code: "json_validate_failed", failed_generation: "insufficient balance" })],
  ["quota", 429, error({ type: "rate_limit_error", details: { error_code: "enforced_spend_limit_reached" } })],
  ["quota", 429, error({ details: [{ violations: [{ quotaId: "RequestsPerDayPerProject-FreeTier" }] }] })],
  ["quota", 429, error({}), { "retry-after": "3600" }],
  ["rate-limit", 429, error({ message: "Tokens in your context window count toward the limit." })],
  ["context-overflow", 429, error({ message: "Request too large for gpt-4o on tokens per min" })],
  ["unknown-model", 404, error({ message: 'model "qwen3" not found, try pulling it first' })],
  ["other", 404, error({ message: "The car model was not found" })],
  ["transient", 502, error({})],
  bedrock("unknown-model", 400, "ValidationException", "The provided model identifier is invalid."),
  bedrock("other", 400, "ValidationException", "The image is too large."),
  bedrock("bad-key", 403, "ExpiredTokenException", "The security token included in the request is expired"),
  bedrock("bad-key", 403, "UnrecognizedClientException", "The security token included in the request is invalid."),
];

const answering =
  (status: number, body: unknown, headers = {}) =>
  async () =>
    Response.json(body, { status, headers });
const caught = (promise: Promise<unknown>) => promise.catch((thrown) => thrown);

test.each(cases)("%s: %d %j, raw and through each SDK", async (kind, status, body, headers = {}) => {
  const options = { apiKey: "k", maxRetries: 0, fetch: answering(status, body, headers) };
  const thrown = [
    new APICallError({
      message: "",
      url: "",
      requestBodyValues: {},
      statusCode: status,
      responseHeaders: headers,
      responseBody: JSON.stringify(body),
    }),
    await caught(new Anthropic(options).messages.create({ model: "m", max_tokens: 1, messages: [] })),
    { response: { status, headers, data: body } },
  ];
  if (body.error) thrown.push(await caught(new OpenAI(options).chat.completions.create({ model: "m", messages: [] })));
  expect(faultOfResponse({ status, headers: new Headers(headers), body }).kind).toBe(kind);
  for (const one of thrown) expect(readFault(new Error("Wrapped", { cause: one }))).toMatchObject({ kind, status });
});

test("Google's SDK has the body in its message", async () => {
  const body = error({ code: 429, details: [{ retryDelay: "1.5s" }] });
  const client = new GoogleGenAI({ apiKey: "k", httpOptions: { fetch: answering(429, body) } });
  const thrown = await caught(client.models.generateContent({ model: "m", contents: "Hi" }));
  expect(readFault(thrown)).toEqual({ kind: "rate-limit", status: 429, retryAfterMs: 1500 });
});

test("Retry-After is found behind the AI Gateway", async () => {
  const fetch = answering(429, error({ type: "rate_limit_exceeded" }), { "retry-after": "3" });
  const model = createGateway({ apiKey: "k", baseURL: "http://127.0.0.1/", fetch })("openai/m");
  const thrown = await caught(generateText({ model, prompt: "Hi", maxRetries: 0 }));
  expect(readFault(thrown)).toEqual({ kind: "rate-limit", status: 429, retryAfterMs: 3000 });
});

test("no text that an error echoes makes it one that stops the run", () => {
  const words = fc.constantFrom(
    "access",
    "insufficient_quota",
    "invalid api key",
    "model not found",
    "Your credit balance is too low",
    '"code":401',
  );
  const echo = fc.array(words, { minLength: 1 }).map((some) => some.join(" "));
  fc.assert(
    fc.property(fc.constantFrom(400, 403, 404, 422), echo, (status, text) => {
      const body = error({ message: `Flagged: ${text}`, metadata: { flagged_input: text } });
      expect(faultOfResponse({ status, body }).kind).toBe("other");
      expect(readFault(new Error(`Could not parse: ${text}`)).kind).toBe("other");
    }),
    { seed: 1 },
  );
});

describe("inside a 200", () => {
  test.each([
    ["rate-limit", error({ code: 429 })],
    ["transient", { choices: [{ message: { content: "Os" }, finish_reason: "error", ...error({ code: 502 }) }] }],
    ["transient", { choices: [{ message: { content: "Os" }, finish_reason: "error" }] }],
    ["transient", { type: "response.failed", response: { status: "failed", ...error({ code: "server_error" }) } }],
    ["rate-limit", { type: "error", ...error({ type: "overloaded_error" }) }],
    ["rate-limit", { type: "error", code: "rate_limit_exceeded", message: "No." }],
    ["other", { candidates: [{ finishReason: "MALFORMED_FUNCTION_CALL" }] }],
  ])("a failure is %s: %j", (kind, body) => {
    const failure = failureIn({ body });
    expect(failure?.message).toMatch(/ended in an error/);
    expect(readFault(failure).kind).toBe(kind);
  });

  test.each([
    { choices: [{ message: { content: '{"error":{"code":500}}' }, finish_reason: "length" }], error: {} },
    { status: "incomplete", error: null, output: [{ type: "mcp_call", status: "failed", error: "No." }] },
  ])("%j is an answer", (body) => {
    expect(failureIn({ body })).toBeUndefined();
  });
});
