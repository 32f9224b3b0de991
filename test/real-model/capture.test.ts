import OpenAI from "openai";
import { expect, onTestFinished, test } from "vitest";
import { observe } from "../capture/support.ts";
import { describeWithRealModel, startLlamaServer } from "./real-model.ts";

describeWithRealModel("capture at llama.cpp's server", () => {
  test("gives the text, tool calls and tokens that OpenAI's client reads", async () => {
    const { url, stop } = await startLlamaServer();
    onTestFinished(stop);
    const { completions } = new OpenAI({ baseURL: url, apiKey: "none" }).chat;
    const parameters = { type: "object", properties: { country: { enum: ["France"] } }, required: ["country"] };
    const withTool = {
      tools: [{ type: "function", function: { name: "atlas", parameters } }],
      tool_choice: "required",
    };
    const subject = async ({ streams, tools }) => {
      const messages = [{ role: "user", content: "What is the capital of France?" }];
      const request: any = { model: "tiny", messages, max_tokens: 40, temperature: 0, ...(tools && withTool) };
      const { choices, usage } = await (streams
        ? completions.stream({ ...request, stream_options: { include_usage: true } }).finalChatCompletion()
        : completions.create(request));
      return { message: choices[0]?.message, usage };
    };
    const dataset = [false, true].flatMap((streams) => [false, true].map((tools) => ({ input: { streams, tools } })));
    const { run, trials } = await observe(subject, { dataset, concurrency: 1 });
    expect(run.problems).toEqual([]);
    expect(trials).toHaveLength(4);
    for (const { output, usage, transcript } of trials) {
      const { prompt_tokens: inputTokens, completion_tokens: outputTokens } = output.usage;
      expect(usage).toMatchObject({ calls: 1, inputTokens, outputTokens });
      expect(transcript.messages.at(-1).text.trim()).toBe((output.message.content ?? "").trim());
      expect(transcript.toolCalls.map(({ id }) => id)).toEqual((output.message.tool_calls ?? []).map(({ id }) => id));
    }
  });
});
