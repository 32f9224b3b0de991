// One agent, written in each SDK and left unedited.

import { createAnthropic } from "@ai-sdk/anthropic";
import { createGoogleGenerativeAI } from "@ai-sdk/google";
import { createOpenAI } from "@ai-sdk/openai";
import Anthropic from "@anthropic-ai/sdk";
import { GoogleGenAI } from "@google/genai";
import { BaseLanguageModel } from "@langchain/core/language_models/base";
import { tool as langChainTool } from "@langchain/core/tools";
import { createReactAgent } from "@langchain/langgraph/prebuilt";
import { ChatOpenAI } from "@langchain/openai";
import { Agent as MastraAgent } from "@mastra/core/agent";
import { createTool } from "@mastra/core/tools";
import { Agent, tool as agentsTool, OpenAIResponsesModel, Runner } from "@openai/agents";
import { generateText, stepCountIs, streamText, tool } from "ai";
import { createOpenAI as createOpenAI5 } from "ai5-openai";
import OpenAI from "openai";
import { describe, expect, test } from "vitest";
import { z } from "zod";
import { record, track } from "../../src/index.ts";
import { observe, provider, questions } from "./support.ts";

// LangChain would download a tokenizer, to estimate what a stream used.
BaseLanguageModel.prototype.getNumTokens = async () => 0;

const [apiKey, model, name, description] = ["test", "gpt-4o", "weather", "The weather in a city"];
const schema = z.object({ city: z.string() });
const parameters = { type: "object" as const, properties: { city: { type: "string" } }, required: ["city"] };
const weather = async ({ city }) => `sunny in ${city}`;
const rootOf = (url) => url.replace(/\/v1$/, "");

const reply = ({ text }) =>
  text.includes("sunny in")
    ? { text: "It is sunny there today.", usage: { input: 150, output: 8 } }
    : { toolCalls: [{ name, args: { city: /question \d+/.exec(text)?.[0] } }], usage: { input: 100, output: 20 } };

const aiSdk = (make) => (baseURL, streams) => async (prompt) => {
  const tools = { weather: tool({ description, inputSchema: schema, execute: weather }) };
  const options = { model: make({ baseURL, apiKey }), prompt, tools, stopWhen: stepCountIs(3) };
  return (streams ? streamText(options) : await generateText(options)).text;
};

const AGENTS = {
  "openai, Chat Completions": (baseURL, stream) => async (content) => {
    const tools = [
      { type: "function", function: { name, description, parameters, parse: JSON.parse, function: weather } },
    ];
    const request: any = { model, stream, tools, messages: [{ role: "user", content }] };
    return new OpenAI({ baseURL, apiKey }).chat.completions.runTools(request).finalContent();
  },
  "openai, Responses": (baseURL, streams) => async (content) => {
    const { responses } = new OpenAI({ baseURL, apiKey });
    const send = (input): Promise<any> =>
      streams ? responses.stream({ model, input }).finalResponse() : responses.create({ model, input });
    const { output } = await send(content);
    const { call_id, arguments: args } = output[0];
    const result = { type: "function_call_output", call_id, output: await weather(JSON.parse(args)) };
    return (await send([{ role: "user", content }, ...output, result])).output[0].content[0].text;
  },
  "@anthropic-ai/sdk": (url, streams) => async (content) => {
    const client = new Anthropic({ baseURL: rootOf(url), apiKey });
    const send = (messages): Promise<any> => {
      const request = { model, max_tokens: 99, messages, tools: [{ name, input_schema: parameters }] };
      return streams ? client.messages.stream(request).finalMessage() : client.messages.create(request);
    };
    const messages = [{ role: "user", content }];
    const [use] = (await send(messages)).content;
    const result = { type: "tool_result", tool_use_id: use.id, content: await weather(use.input) };
    messages.push({ role: "assistant", content: [use] }, { role: "user", content: [result] });
    return (await send(messages)).content[0].text;
  },
  "@google/genai": (url, streams) => async (content) => {
    const chat = new GoogleGenAI({ apiKey, httpOptions: { baseUrl: rootOf(url) } }).chats.create({ model });
    const send = async (message) => {
      if (!streams) return [await chat.sendMessage({ message })];
      const chunks: any[] = [];
      for await (const chunk of await chat.sendMessageStream({ message })) chunks.push(chunk);
      return chunks;
    };
    const [call] = (await send(content)).flatMap((chunk) => chunk.functionCalls ?? []);
    const chunks = await send({ functionResponse: { name, response: { output: await weather(call.args) } } });
    return chunks.map((chunk) => chunk.text ?? "").join("");
  },
  "AI SDK, OpenAI": aiSdk((options) => createOpenAI(options)(model)),
  "AI SDK, Anthropic": aiSdk((options) => createAnthropic(options)(model)),
  "AI SDK, Gemini": aiSdk((options) => createGoogleGenerativeAI(options)(model)),
  "AI SDK, also tracked": aiSdk((options) => track(createOpenAI(options).chat(model))),
  "LangChain with LangGraph": (baseURL, streaming) => {
    const llm = new ChatOpenAI({ model, apiKey, streaming, configuration: { baseURL } });
    const agent = createReactAgent({ llm, tools: [langChainTool(weather, { name, description, schema })] });
    return async (content) => (await agent.invoke({ messages: [{ role: "user", content }] })).messages.at(-1)?.content;
  },
  "OpenAI Agents": (baseURL, stream) => {
    const tools = [agentsTool({ name, description, parameters: schema, execute: weather })];
    const client: any = new OpenAI({ baseURL, apiKey });
    const agent = new Agent({ name: "forecaster", model: new OpenAIResponsesModel(client, model), tools });
    return async (content) => {
      const result: any = await new Runner({ tracingDisabled: true }).run(agent, content, { stream });
      if (stream) for await (const _ of result);
      return result.finalOutput;
    };
  },
  Mastra: (baseURL, streams) => {
    const execute = ({ context }) => weather(context);
    const tools = { weather: createTool({ id: name, description, inputSchema: schema, execute }) };
    const llm: any = createOpenAI5({ baseURL, apiKey }).chat(model);
    const agent = new MastraAgent({ name: "forecaster", instructions: "Be brief.", model: llm, tools });
    return async (content) => (streams ? await agent.stream(content) : await agent.generate(content)).text;
  },
};

function expectWholeAgent({ run, trials }, count) {
  expect(run.problems).toEqual([]);
  expect(trials).toHaveLength(count);
  for (const { input, output, usage, transcript } of trials) {
    expect(output).toBe("It is sunny there today.");
    expect(usage).toMatchObject({ calls: 2, inputTokens: 250, outputTokens: 28 });
    expect(transcript.toolCalls).toMatchObject([{ name, args: { city: input } }]);
    // The agent on @google/genai returns an object.
    expect([`sunny in ${input}`, { output: `sunny in ${input}` }]).toContainEqual(transcript.toolCalls[0].result);
    const turns = transcript.messages.filter(({ role }) => role !== "system");
    expect(turns.map(({ role }) => role)).toEqual(["user", "assistant", "tool", "assistant"]);
    expect(turns.at(-1).text).toBe(output);
  }
  expect(run.usage.subject).toMatchObject({ calls: 2 * count, inputTokens: 250 * count });
}

describe.each([false, true])("streamed: %s", (streams) => {
  test.each(Object.keys(AGENTS))("%s gives the same tool calls and tokens", async (sdk) => {
    const { server } = await provider({ reply });
    const seen = await observe(AGENTS[sdk](server.url, streams), { dataset: questions(6) });
    expectWholeAgent(seen, 6);
    expect(server.requests).toHaveLength(12);
  });
});

test.each([
  ["OpenAI", (options) => createOpenAI(options)(model)],
  ["Gemini", (options) => createGoogleGenerativeAI(options)(model)],
])("an agent on %s that also records its steps and their total counts once", async (_, make) => {
  const { server } = await provider({ reply });
  const tools = { weather: tool({ description, inputSchema: schema, execute: weather }) };
  const subject = async (prompt) => {
    const result = await generateText({
      model: make({ baseURL: server.url, apiKey }),
      prompt,
      tools,
      stopWhen: stepCountIs(3),
    });
    record({
      messages: [{ role: "user", content: prompt }, ...result.response.messages],
      usage: result.totalUsage,
      model,
    });
    return result.text;
  };
  expectWholeAgent(await observe(subject, { dataset: questions(3) }), 3);
});

test("a record that leaves out the tool calls doesn't hide them", async () => {
  const { server } = await provider({ reply });
  const subject = async (content) => {
    const text = await AGENTS["openai, Chat Completions"](server.url, false)(content);
    record({
      messages: [
        { role: "user", content },
        { role: "assistant", content: text },
      ],
    });
    return text;
  };
  expectWholeAgent(await observe(subject), 1);
});

test("LangChain's maxConcurrency makes a run invalid, and every call still counts", async () => {
  const { server } = await provider({ latencyMs: 5 });
  const llm = new ChatOpenAI({ model, apiKey, maxConcurrency: 2, configuration: { baseURL: server.url } });
  const subject = async (content) => (await llm.invoke(content)).content;
  const { run, problems } = await observe(subject, { dataset: questions(20), concurrency: 8 });
  expect(problems).toEqual(["unattributed-calls"]);
  expect(run.usage.subject).toMatchObject({ calls: 20, inputTokens: 2000 });
  expect((await observe(subject, { dataset: questions(6), concurrency: 1 })).problems).toEqual([]);
  const recording = async (content) => record({ usage: (await llm.invoke(content)).usage_metadata });
  const recorded = await observe(recording, { dataset: questions(20), concurrency: 8 });
  expect(recorded.run).toMatchObject({ status: "passed", usage: { subject: { calls: 20 } } });
  expect(recorded.trials.map(({ usage }) => usage.inputTokens)).toEqual(Array(20).fill(100));
});

test("embeddings are counted, and add nothing to the transcript", async () => {
  const { server, client } = await provider();
  const google = new GoogleGenAI({ apiKey, httpOptions: { baseUrl: rootOf(server.url) } });
  const openai = await observe((input) =>
    client.embeddings.create({ model: "text-embedding-3-small", input, encoding_format: "float" }),
  );
  expect(openai.trial.usage).toMatchObject({
    calls: 1,
    inputTokens: 5,
    outputTokens: 0,
    cost: expect.closeTo(1e-7, 9),
  });
  expect(openai.trial.transcript).toBeUndefined();
  const gemini = await observe(
    async (contents) => (await google.models.embedContent({ model: "e", contents })).embeddings,
  );
  expect(gemini.trial.usage).toMatchObject({ calls: 1, inputTokens: null, cost: null });
});
