import { expect, test } from "vitest";
import { billOfResponse } from "../../src/models/cost/bill.ts";
import { costOf } from "../../src/models/cost/prices.ts";
import { readUsage } from "../../src/models/reported-usage.ts";

const dollars = (perMillion: number | null) => (perMillion === null ? null : expect.closeTo(perMillion / 1e6, 9));
const tokens = (input_tokens: number, output_tokens: number, more = {}) => ({ input_tokens, output_tokens, ...more });
const compacted = tokens(23_000, 1000, {
  iterations: [tokens(180_000, 3500, { type: "compaction" }), tokens(23_000, 1000, { type: "message" })],
});
const request = {
  inputTokens: 100_000,
  outputTokens: 100,
  totalTokens: 100_100,
  inputTokensDetails: { cached_tokens: 90_000 },
};
const agentsTotal = {
  requests: 2,
  inputTokens: 200_000,
  outputTokens: 200,
  inputTokensDetails: [request.inputTokensDetails, request.inputTokensDetails],
};
const step = { inputTokens: 60_000, outputTokens: 500, totalTokens: 60_500 };
const long = { inputTokens: 300_000, outputTokens: 2500, totalTokens: 302_500 };

test.each<[string, string, any, number | null]>([
  ["compaction", "claude-opus-4-6", compacted, 203_000 * 5 + 4500 * 25],
  [
    "compaction, under the AI SDK",
    "claude-opus-4-6",
    { inputTokens: 203_000, outputTokens: 4500, raw: compacted },
    203_000 * 5 + 4500 * 25,
  ],
  ["compaction, with no part a long prompt", "claude-sonnet-4-5", compacted, 203_000 * 3 + 4500 * 15],
  [
    "an advisor",
    "claude-sonnet-4-5",
    tokens(10, 1, { iterations: [tokens(20, 2, { type: "advisor_message", model: "claude-opus-4-6" })] }),
    10 * 3 + 15 + 20 * 5 + 2 * 25,
  ],
  ["a cache write", "gpt-5.6-sol", tokens(1000, 0, { input_tokens_details: { cache_write_tokens: 1000 } }), 1000 * 5],
  ["the Agents SDK's total", "gpt-5-mini", agentsTotal, 20_000 * 0.25 + 180_000 * 0.025 + 200 * 2],
  [
    "the Agents SDK's requests",
    "gemini-2.5-pro",
    { ...long, requests: 5, requestUsageEntries: Array(5).fill(step) },
    300_000 * 1.25 + 2500 * 10,
  ],
  ["steps, one by one", "gemini-2.5-pro", Array(5).fill(step), 300_000 * 1.25 + 2500 * 10],
  ["a sum that may or may not hold a long prompt", "gemini-2.5-pro", long, null],
  ["one long prompt", "gemini-2.5-pro", { ...long, raw: {} }, 300_000 * 2.5 + 2500 * 15],
  [
    "Gemini Interactions",
    "gemini-2.5-flash",
    {
      total_input_tokens: 100,
      total_output_tokens: 10,
      total_thought_tokens: 5,
      total_cached_tokens: 0,
      total_tokens: 115,
    },
    100 * 0.3 + 15 * 2.5,
  ],
])("the cost of %s", (_, model, usage, cost) => {
  expect(readUsage([usage].flat().map((one) => ({ model, ...one }))).cost).toEqual(dollars(cost));
});

const openai = (service_tier: string, model = "gpt-5-mini") => ({
  body: { model, service_tier, usage: tokens(1000, 100) },
});
const gemini = (more = {}) => ({
  modelVersion: "gemini-2.5-pro",
  usageMetadata: { promptTokenCount: 1000, totalTokenCount: 1000, ...more },
});

test.each<[string, any, number | null]>([
  ["openai", openai("default"), 250 + 200],
  ["openai", openai("flex"), 125 + 100],
  ["openai", openai("priority"), 450 + 360],
  ["openai", openai("scale"), null],
  [
    "azure",
    { ...openai("default", "prod-chat"), headers: { "X-MS-Served-Model": "gpt-5-mini-2025-08-07" } },
    250 + 200,
  ],
  ["openai", { body: { model: "text-embedding-3-small", usage: { prompt_tokens: 1000, total_tokens: 1000 } } }, 20],
  ["google", { body: gemini({ trafficType: "ON_DEMAND" }) }, 1250],
  ["google", { body: gemini({ trafficType: "ON_DEMAND_FLEX" }) }, 625],
  ["google", { body: gemini(), headers: new Headers({ "x-gemini-service-tier": "priority" }) }, null],
  [
    "anthropic",
    { body: { model: "claude-opus-4-6", usage: tokens(1000, 0, { service_tier: "standard", speed: "fast" }) } },
    null,
  ],
])("a raw reply from %s is priced by its served model and tier, or not at all (%#)", (provider, response, cost) => {
  const { tokens, served } = billOfResponse(response);
  expect(costOf(tokens, { provider, modelId: "alias" }, served)).toEqual(dollars(cost));
});
