import { readFileSync } from "node:fs";
import { expect, test } from "vitest";
import { exactMatch } from "../../src/evaluators/index.ts";
import { defineEvaluation, loadTraces, trajectory } from "../../src/index.ts";
import { runHere } from "../support/run.ts";
import { describeWithSharedData, sharedData } from "../support/shared-data.ts";
import { callNames, fileOf, samplesOf } from "./support.ts";

const files = (name) => sharedData(`traces/${name}`);
const parsed = (value) => (typeof value === "string" ? JSON.parse(value) : value);

/** Each export, and its cached and reasoning counts. */
const WHOLE = [
  ["ai-sdk-6.jsonl", 192, 5],
  ["ai-sdk-7.jsonl", 192, null],
  ["openinference.jsonl", 192, 5],
  ["openinference-stream.jsonl", 192, 5],
  ["openllmetry.jsonl", null, null],
  ["otel-openai.*", null, null],
  ["otel-openai-stream.*", null, null],
  ["pydantic-ai.jsonl", 192, 5],
  ["pydantic-ai.pb", 192, 5],
] as const;

/** By metric: its value, or the code of its error. */
async function measure(name) {
  const path = (expectation) => trajectory({ expect: expectation });
  const run = await runHere(
    defineEvaluation({ name: "traces", dataset: loadTraces(files(name)), maxErrorRate: 1 }).evaluators({
      searched: path({ ordered: [{ tool: "search" }, { tool: "details" }] }),
      banned: path({ disallowed: [{ tool: "details", args: { id: "bk-2" } }] }),
      answered: exactMatch({ expected: () => "Read Dracula: it is in stock." }),
      leaked: ({ transcript }) => JSON.stringify(transcript).includes("Carmilla"),
    }),
  );
  const [{ measurements }] = [...run.trials()];
  const read = (metric) => measurements[metric].error?.code ?? measurements[metric].value;
  return { run, values: ["searched.allPass", "banned.allPass", "answered", "leaked"].map(read) };
}

describeWithSharedData("real exports of one conversation", () => {
  test.each(WHOLE)("%s gives its transcript and usage", async (name, cachedInputTokens, reasoningTokens) => {
    const expected = JSON.parse(readFileSync(files("expected.json"), "utf8"));
    const [sample, ...others] = await samplesOf(files(name));
    expect(others).toEqual([]);
    expect(sample).toMatchObject({
      id: expect.stringMatching(/^[\da-f]{32}$/),
      input: expected.messages[1].content,
      output: expected.output,
      usage: { ...expected.usage, cachedInputTokens, reasoningTokens },
    });
    expect(sample.durationMs).toBe(sample.timeline[0].durationMs);
    expect(
      sample.messages.map(({ role, text, toolCalls, callId, result, unknown }) => [
        role,
        role === "tool" ? [callId, parsed(result)] : text,
        toolCalls,
        unknown,
      ]),
    ).toEqual(
      expected.messages.map(({ role, content, tool_calls, tool_call_id }) => [
        role,
        role === "tool" ? [tool_call_id, parsed(content)] : (content ?? ""),
        tool_calls?.map(({ id, function: { name, arguments: args } }) => ({ id, name, args: parsed(args) })),
        undefined,
      ]),
    );

    const { run, values } = await measure(name);
    expect(values).toEqual([true, false, true, true]);
    const cost = cachedInputTokens && expect.closeTo(((470 - 192) * 0.15 + 192 * 0.075 + 65 * 0.6) / 1e6, 12);
    expect(run.usage.subject).toMatchObject({ calls: 3, inputTokens: 470, outputTokens: 65, cost });
  });

  test("with content off, tools' names are scored and nothing else is", async () => {
    const [sample] = await samplesOf(files("otel-openai-default.*"));
    expect(sample).toMatchObject({ input: null, output: null, usage: { calls: 3, inputTokens: 470 } });
    expect((await measure("otel-openai-default.*")).values).toEqual([true, ...Array(3).fill("not-recorded")]);
  });

  test("spans without their log records give usage, and no path", async () => {
    const { run, values } = await measure("otel-openai.jsonl");
    expect([run.usage.subject.inputTokens, values]).toEqual([470, Array(4).fill("not-recorded")]);
  });

  test("dropped attributes leave usage and the last reply unknown, and the rest is read from the raw request", async () => {
    const [sample] = await samplesOf(files("openinference-long.jsonl"));
    expect(sample).toMatchObject({ output: null, usage: { calls: 3, inputTokens: null, outputTokens: null } });
    expect([sample.messages.length, callNames(sample)]).toEqual([78, ["search", "details", "details"]]);
    expect((await measure("openinference-long.jsonl")).values).toEqual(Array(4).fill("not-recorded"));
  });

  test("all the exports together are one sample each, and those with no input aren't one cluster", async () => {
    const run = await runHere(
      defineEvaluation({ name: "all", dataset: loadTraces(files("[aop]*")) }).evaluators({ ok: () => true }),
    );
    expect([run.samples, run.usage.subject.calls]).toEqual([10, 30]);
  });

  test("protobuf is read bare, joined, and with the Collector's sizes, and a cut is refused", async () => {
    const body = readFileSync(files("pydantic-ai.pb"));
    const size = Buffer.alloc(4);
    size.writeUInt32BE(body.length);
    const expected = await samplesOf(files("pydantic-ai.jsonl"));
    for (const parts of [[body], Array(9).fill(body), Array(9).fill([size, body]).flat()])
      expect(await samplesOf(fileOf(Buffer.concat(parts), "spans.pb"))).toEqual(expected);
    await expect(samplesOf(fileOf(body.subarray(0, -1), "spans.pb"))).rejects.toThrow("ends within a request");
  });
});
