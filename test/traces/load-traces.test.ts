import fc from "fast-check";
import { describe, expect, test } from "vitest";
import { defineEvaluation, loadTraces, trajectory } from "../../src/index.ts";
import { runHere } from "../support/run.ts";
import {
  answer,
  calling,
  callNames,
  chat,
  fileOf,
  logs,
  refundSpans,
  request,
  result,
  sampleOf,
  samplesOf,
  span,
  spanId,
  traceId,
  user,
} from "./support.ts";

const root = span(1, undefined, {}, { end: 50 });
const hello = chat([user("Hi")], answer("Hello."));
const tool = (name, id, more = {}) => ({
  "gen_ai.operation.name": "execute_tool",
  "gen_ai.tool.name": name,
  "gen_ai.tool.call.id": id,
  ...more,
});

describe("files", () => {
  test("any order, batching and repetition of spans gives the same samples", async () => {
    const spans = [1, 2, 3, 4].flatMap((n) => refundSpans({ trace: traceId(n) }));
    const byId = (samples) => samples.toSorted((a, b) => a.id.localeCompare(b.id));
    const expected = await samplesOf(fileOf([request(spans)]));
    expect(expected.map(callNames)).toEqual(Array(4).fill(["refund"]));
    const shuffled = fc.shuffledSubarray([...spans, ...spans.slice(0, 4)], { minLength: 16 });
    await fc.assert(
      fc.asyncProperty(shuffled, fc.integer({ min: 1, max: 5 }), fc.nat(16), async (order, size, cut) => {
        const lines = order.flatMap((_, at) => (at % size === 0 ? [request(order.slice(at, at + size))] : []));
        expect(byId(await samplesOf([fileOf(lines.slice(0, cut)), fileOf(lines.slice(cut))]))).toEqual(expected);
      }),
      { seed: 1, numRuns: 60 },
    );
  });

  test("a sample is given before the rest of the file is parsed", async () => {
    const lines = Array.from({ length: 300 }, (_, n) => request(refundSpans({ trace: traceId(n + 1) })));
    const sizes: number[] = [];
    for await (const rows of loadTraces(fileOf(lines)).rows()) sizes.push(rows.length);
    expect([sizes.reduce((a, b) => a + b), Math.max(...sizes) < 100]).toEqual([300, true]);
  });

  test("indented JSON, a list, a byte order mark, and protobuf's own JSON mapping are read", async () => {
    const whole = request(refundSpans());
    const expected = await samplesOf(fileOf([whole]));
    const base64 = (key, value) =>
      /(trace|span)Id$/i.test(key) ? Buffer.from(value, "hex").toString("base64") : value;
    for (const text of [
      JSON.stringify(whole, null, 2),
      JSON.stringify([whole]),
      `\ufeff${JSON.stringify(whole, base64)}\r\n`,
    ])
      expect(await samplesOf(fileOf(text, "traces.json"))).toEqual(expected);
  });

  test.each([
    ['{"resourceSpans":[{"scopeSpans"', "traces.jsonl", /traces.jsonl:1: .*isn't valid JSON/],
    ['{"input":"Hi"}', "traces.jsonl", /neither "resourceSpans" nor "resourceLogs"/],
    ['{"resourceSpans":7}', "traces.jsonl", /isn't an OTLP export/],
    [JSON.stringify(request([{ name: "chat" }])), "traces.jsonl", /lacks a valid "traceId"/],
    [JSON.stringify(request([root])), "traces.jsonl", /No model call .* It has 1 span/],
    [
      JSON.stringify(request([span(1, undefined, { deep: JSON.parse("[".repeat(102) + "]".repeat(102)) })])),
      "traces.jsonl",
      /100 levels/,
    ],
    ["", "traces.jsonl", /There are no spans/],
    ["anything", "traces.jsonl.gz", /compressed/],
    ["not protobuf", "traces.pb", /isn't OTLP protobuf/],
  ])("bad file %# is refused", async (text, name, message) => {
    await expect(samplesOf(fileOf(text, name))).rejects.toThrow(message);
  });

  test("map reshapes a sample, sees the spans, and can leave it out", async () => {
    const lines = [1, 2].map((n) =>
      request([span(1, undefined, { ...hello, tenant: `t${n}` }, { trace: traceId(n) })]),
    );
    const map = (sample, [{ attributes }]) =>
      attributes.tenant === "t2" ? { ...sample, expected: "Hello." } : undefined;
    expect(await samplesOf(fileOf(lines), { map })).toMatchObject([{ id: traceId(2), expected: "Hello." }]);
    await expect(samplesOf(fileOf(lines), { map: ({ no }) => no.such })).rejects.toThrow(
      `The trace ${traceId(1)} gave no sample`,
    );
  });
});

describe("counting", () => {
  test("one call that two instrumentations saw counts once, nested or side by side", async () => {
    const inner = chat(undefined, undefined, {
      "gen_ai.response.id": "r1",
      "gen_ai.usage.cache_read.input_tokens": 64,
    });
    const outer = { ...hello, "gen_ai.response.id": "r1", "gen_ai.usage.cache_read.input_tokens": undefined };
    for (const parent of [1, 2]) {
      const sample = await sampleOf(
        request([root, span(2, 1, outer, { end: 9 })], "framework"),
        request([span(3, parent, inner)], "sdk"),
      );
      expect(sample).toMatchObject({ output: "Hello.", usage: { calls: 1, inputTokens: 100, cachedInputTokens: 64 } });
    }
  });

  test("a model span around several calls is their total", async () => {
    const [first, second] = refundSpans();
    const sample = await sampleOf(
      request([first, second, span(1, undefined, { ...hello, "gen_ai.usage.input_tokens": 200 })]),
    );
    expect(sample.usage).toMatchObject({ calls: 2, inputTokens: 200 });
  });

  test("a failed attempt isn't a step, and a trace whose last call failed has no output", async () => {
    const failed = (id) =>
      span(
        id,
        1,
        { ...chat([user("Hi")], undefined), "gen_ai.usage.input_tokens": undefined },
        { status: { code: 2 } },
      );
    const retried = await sampleOf(request([root, failed(2), span(3, 1, hello)]));
    expect(retried).toMatchObject({ output: "Hello.", messages: [{}, {}], usage: { inputTokens: 100 } });
    expect(await sampleOf(request([root, failed(2)]))).toMatchObject({ input: "Hi", output: null });
  });

  test("an embedding adds usage and no message", async () => {
    const embedding = { "gen_ai.operation.name": "embeddings", "gen_ai.usage.input_tokens": 7 };
    const sample = await sampleOf(request([root, span(2, 1, embedding), span(3, 1, hello)]));
    expect(sample).toMatchObject({ messages: [{}, {}], usage: { calls: 2, inputTokens: 107, outputTokens: 10 } });
  });

  test("calls of an earlier turn are given, and a side call doesn't repeat the loop's", async () => {
    const history = [
      user("Cancel."),
      calling("c0", "cancel", {}),
      result("c0", "ok"),
      answer("Done."),
      user("Refund."),
    ];
    const refund = calling("c1", "refund", {});
    const sample = await sampleOf(
      request([
        root,
        span(2, 1, chat(history, refund)),
        span(3, 1, chat([user("Is this safe?")], answer("Yes."))),
        span(4, 1, chat([...history, refund, result("c1", "ok")], answer("Refunded."))),
      ]),
    );
    expect([callNames(sample), sample.messages.length, sample.output]).toEqual([["refund"], 10, "Refunded."]);
  });

  test("tools' spans add arguments, failures, last results, and calls that no model asked for", async () => {
    const sample = await sampleOf(
      request([
        root,
        span(2, 1, tool("lookup", undefined, { "gen_ai.tool.call.arguments": "{}" })),
        span(3, 1, chat([user("Refund.")], calling("c1", "refund"))),
        span(4, 1, tool("refund", "c1", { "gen_ai.tool.call.arguments": '{"order":7}' }), {
          status: { code: 2, message: "closed" },
        }),
      ]),
    );
    expect(sample.messages.slice(1)).toMatchObject([
      { toolCalls: [{ name: "lookup" }] },
      { role: "tool", unknown: ["result"] },
      { toolCalls: [{ id: "c1", name: "refund", args: { order: 7 } }] },
      { callId: "c1", result: "closed", isError: true },
    ]);
  });
});

describe("conventions", () => {
  const bare = chat(undefined, undefined);
  const call = { id: "c1", name: "refund", args: { order: 7 } };
  test.each([
    [
      "structured messages",
      [
        request([
          span(1, undefined, {
            ...bare,
            "gen_ai.input.messages": [user("Hi")],
            "gen_ai.output.messages": [calling("c1", "refund", { order: 7 })],
          }),
        ]),
      ],
    ],
    [
      "older OpenLLMetry",
      [
        request([
          span(1, undefined, {
            "llm.request.type": "chat",
            "gen_ai.prompt.0.role": "user",
            "gen_ai.prompt.0.content": "Hi",
            "gen_ai.completion.0.tool_calls.0.id": "c1",
            "gen_ai.completion.0.tool_calls.0.name": "refund",
            "gen_ai.completion.0.tool_calls.0.arguments": '{"order":7}',
            "gen_ai.usage.prompt_tokens": 100,
          }),
        ]),
      ],
    ],
    [
      "log records, delivered twice and before their span",
      [
        ...Array(2).fill(
          logs(1, [
            ["gen_ai.user.message", { content: "Hi" }],
            [
              "gen_ai.choice",
              { message: { tool_calls: [{ id: "c1", function: { name: "refund", arguments: '{"order":7}' } }] } },
            ],
          ]),
        ),
        request([span(1, undefined, bare)]),
      ],
    ],
  ])("%s", async (_name, requests) => {
    const { messages, usage } = await sampleOf(...requests);
    expect([messages, usage.inputTokens]).toEqual([
      [
        { role: "user", text: "Hi" },
        { role: "assistant", text: "", toolCalls: [call] },
      ],
      100,
    ]);
  });

  test("content that was cut short or hidden is unknown", async () => {
    const cut = { ...hello, "gen_ai.output.messages": hello["gen_ai.output.messages"].slice(0, 40) };
    expect(await sampleOf(request([span(1, undefined, cut)]))).toMatchObject({ input: "Hi", output: null });
    const hidden = {
      "openinference.span.kind": "LLM",
      "llm.input_messages.0.message.role": "user",
      "llm.input_messages.0.message.content": "__REDACTED__",
    };
    expect(await sampleOf(request([span(1, undefined, hidden)]))).toMatchObject({ input: null });
  });
});

describe("missing spans", () => {
  const [first, second] = refundSpans();
  const local = { flags: 0x101 };
  test.each([
    ["the root", [request(refundSpans(local).slice(0, 2))]],
    ["a span in the middle", [request([root, first, { ...second, parentSpanId: spanId(9) }])]],
    [
      "a call that the total includes",
      [
        request([
          second,
          span(1, undefined, { "gen_ai.operation.name": "invoke_agent", "gen_ai.usage.input_tokens": 200 }),
        ]),
      ],
    ],
    ["a call whose log records are there", [request([root, second]), logs(2, [["gen_ai.choice", { message: {} }]])]],
    ["the way out of a loop of parents", [request([root, span(2, 1, hello), span(3, 4), span(4, 3)])]],
  ])("without %s, no ban passes and usage is unknown", async (_name, requests) => {
    const run = await runHere(
      defineEvaluation({ name: "cut", dataset: loadTraces(fileOf(requests)), maxErrorRate: 1 }).evaluators({
        path: trajectory({ expect: { disallowed: [{ tool: "delete" }] } }),
      }),
    );
    expect([run.metrics["path.allPass"].errored, run.usage.subject.inputTokens, run.usage.subject.cost]).toEqual([
      1,
      null,
      null,
    ]);
  });

  test("a caller in another service is no loss", async () => {
    expect(await sampleOf(request(refundSpans({}, 99)))).toMatchObject({ output: "Refunded.", durationMs: 49 });
  });
});

test("traces of one session form a cluster, and a price of your own needs no cached count", async () => {
  const uncached = { "gen_ai.request.model": "ours", "gen_ai.usage.cache_read.input_tokens": undefined };
  const lines = Array.from({ length: 40 }, (_, n) =>
    request([
      span(
        1,
        undefined,
        { ...chat([user(`Question ${n}`)], answer(`${n % 4}`), uncached), "session.id": `s${n % 4}` },
        { trace: traceId(n + 1) },
      ),
    ]),
  );
  const dataset = loadTraces(fileOf(lines));
  const [apart, together] = await Promise.all(
    [undefined, "sessionId"].map((clusterBy) =>
      runHere(
        defineEvaluation({ name: "sessions", dataset, clusterBy }).evaluators({ low: ({ output }) => output < "2" }),
        {
          prices: { ours: { input: 1, output: 10 } },
        },
      ),
    ),
  );
  const width = ({ metrics }) => metrics.low.interval[1] - metrics.low.interval[0];
  expect(width(together)).toBeGreaterThan(2 * width(apart));
  expect(apart.usage.subject.cost).toBeCloseTo(40 * 200e-6, 12);
});

test("traces with no recorded input aren't one input repeated", async () => {
  const lines = [1, 2, 3].map((n) => request([span(1, undefined, chat(undefined, undefined), { trace: traceId(n) })]));
  const run = await runHere(
    defineEvaluation({ name: "blank", dataset: loadTraces(fileOf(lines)) }).evaluators({ ok: () => true }),
  );
  expect(run.notes.map(({ code }) => code)).not.toContain("repeated-inputs");
});
