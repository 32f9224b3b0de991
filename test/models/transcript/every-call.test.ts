import { AIMessage, mapChatMessagesToStoredMessages } from "@langchain/core/messages";
import { describe, expect, test } from "vitest";
import { Conversation } from "../../../src/models/transcript/conversation.ts";
import { messagesOfExchange } from "../../../src/models/transcript/exchange.ts";
import { toTranscript } from "../../../src/models/transcript/to-transcript.ts";
import { transcriptOf } from "../../evaluators/trajectory/support.ts";

const callsIn = (messages) => transcriptOf(messages).toolCalls.map(({ name, args }) => [name, args]);
const SEARCH_THEN_DELETE = [
  ["web_search", { query: "x" }],
  ["delete", { id: 7 }],
];
const search = { type: "web_search_call", id: "ws", status: "completed", action: { query: "x" } };
const mcp = { type: "mcp_call", id: "mcp", name: "delete", arguments: '{"id":7}', output: "deleted" };
const done = { type: "text", text: "Done." };

describe("LangChain", () => {
  test.each<[string, any]>([
    [
      "Anthropic's blocks",
      {
        content: [
          { type: "server_tool_use", id: "s", name: "web_search", input: { query: "x" } },
          { type: "web_search_tool_result", tool_use_id: "s", content: [] },
          { type: "mcp_tool_use", id: "m", name: "delete", input: { id: 7 } },
          { type: "mcp_tool_result", tool_use_id: "m", content: "deleted" },
          done,
        ],
        response_metadata: { usage: { server_tool_use: { web_search_requests: 1 } } },
      },
    ],
    [
      "OpenAI's items",
      {
        content: [done],
        additional_kwargs: { tool_outputs: [search, mcp] },
        response_metadata: { output: [search, mcp] },
      },
    ],
    [
      "standard blocks beside the items",
      {
        content: [
          { type: "server_tool_call", id: "ws", name: "web_search", args: {} },
          { type: "server_tool_call_result", toolCallId: "ws", status: "success", output: {} },
          { type: "server_tool_call", id: "mcp", name: "mcp_call" },
        ],
        response_metadata: { output: [search, mcp] },
      },
    ],
    [
      "the content and `tool_calls` at once",
      {
        content: [
          { type: "server_tool_call", id: "ws", name: "web_search", args: { query: "x" } },
          { type: "tool_use", id: "d", name: "delete", input: { id: 7 } },
        ],
        tool_calls: [{ id: "d", name: "delete", args: { id: 7 } }],
        additional_kwargs: { tool_calls: [{ id: "d", function: { name: "delete", arguments: '{"id":7}' } }] },
      },
    ],
  ])("each call in %s is read once, live, as JSON and stored", (_, fields) => {
    const message = new AIMessage(fields);
    for (const form of [[message], JSON.parse(JSON.stringify([message])), mapChatMessagesToStoredMessages([message])])
      expect(callsIn(form)).toEqual(SEARCH_THEN_DELETE);
  });
});

test("a message with both content and parts has the calls of its parts, and its text once", () => {
  const call = { type: "tool-delete", toolCallId: "d", state: "output-available", input: { id: 7 }, output: "ok" };
  for (const parts of [[done, call], [call]]) {
    const { messages, toolCalls } = transcriptOf([{ role: "assistant", content: "Done.", parts }]);
    expect(toolCalls).toMatchObject([{ name: "delete", result: "ok" }]);
    expect(messages[0]).toMatchObject({ text: "Done." });
  }
});

const hidden = { id: "d", name: "delete", args: {} };
test.each([
  { role: "assistant", content: "", metadata: { steps: [{ actions: [hidden] }] } },
  { role: "assistant", content: "", tool_calls: [], toolCalls: [hidden] },
  { role: "assistant", content: [done], parts: [{ type: "tool_use", ...hidden }] },
  { role: "assistant", content: "Done.", parts: [{ functionCall: hidden }] },
  { role: "model", parts: [{ text: "Done." }], tool_calls: [hidden] },
  { from: "gpt", value: "Done.", tool_calls: [hidden] },
  { from: "gpt", value: "<tool_call>delete(7)</tool_call>" },
  new AIMessage({ content: "", response_metadata: { trace: [hidden] } }),
  new AIMessage({ content: [{ type: "invoke", ...hidden }] }),
  new AIMessage({ content: [{ type: "server_tool_call", id: "m", name: "mcp_tool_use", args: {} }] }),
])("a call that can't be read refuses the message (%#)", (message) => {
  expect(() => transcriptOf([message])).toThrow(expect.objectContaining({ code: "unreadable-message" }));
});

test("fields that hold no call are let be", () => {
  const extras = { parsed: hidden, metadata: { name: "Ann", tools: ["delete"] }, annotations: [] };
  expect(callsIn([{ role: "assistant", content: "Hi", ...extras }])).toEqual([]);
});

test("Gemini's call is read even when it is marked as a thought", () => {
  expect(callsIn([{ role: "model", parts: [{ thought: true, functionCall: hidden }] }])).toEqual([["delete", {}]]);
});

test("a result with no call makes the calls unknown, and leaves the messages", () => {
  const result = { role: "tool", tool_call_id: "d", content: "deleted" };
  const transcript = transcriptOf([{ role: "assistant", content: "Done." }, result]);
  expect(() => transcript.toolCalls).toThrow(expect.objectContaining({ code: "missed-tool-call" }));
  expect(transcript.messages).toHaveLength(2);
  expect(callsIn([{ role: "assistant", toolCalls: [hidden] }, result, result])).toHaveLength(1);
});

test("the Agents SDK's history", () => {
  const hosted = (item, output?) => ({
    type: "hosted_tool_call",
    id: item.id,
    name: item.type,
    status: "completed",
    output,
    providerData: item,
  });
  const { toolCalls } = transcriptOf([
    { type: "message", role: "user", content: "Go" },
    hosted({ type: "mcp_list_tools", id: "l", tools: [] }),
    hosted(search),
    hosted({ ...mcp, output: undefined }, "deleted"),
    { type: "function_call", id: "fc", callId: "c", name: "log", arguments: "{}" },
    { type: "function_call_result", callId: "c", name: "log", output: { type: "text", text: "one" } },
  ]);
  expect(toolCalls).toMatchObject([
    { name: "web_search", args: { query: "x" } },
    { name: "delete", args: { id: 7 }, result: "deleted" },
    { name: "log", id: "c", result: "one" },
  ]);
});

const json = SEARCH_THEN_DELETE.map(([name, args]) => JSON.stringify({ name, arguments: args }));
test.each([
  [
    json.flatMap((value, n) => [
      { from: "function_call", value },
      { from: "observation", value: `r${n}` },
    ]),
  ],
  [
    [
      { from: "gpt", value: json.map((call) => `<tool_call>\n${call}\n</tool_call>`).join("\n") },
      { from: "tool", value: "<tool_response>\nr0\n</tool_response>\n<tool_response>\nr1\n</tool_response>" },
    ],
  ],
])("ShareGPT (%#)", (turns) => {
  const { messages, toolCalls } = transcriptOf([
    { from: "human", value: "Go" },
    ...turns,
    { from: "gpt", value: "Done." },
  ]);
  expect(toolCalls).toMatchObject(SEARCH_THEN_DELETE.map(([name, args], n) => ({ name, args, result: `r${n}` })));
  expect([messages[0], messages.at(-1)]).toEqual([
    { role: "user", text: "Go" },
    { role: "assistant", text: "Done." },
  ]);
});

const user = { role: "user", content: "Go" };
const chatCall = {
  role: "assistant",
  content: null,
  tool_calls: [{ id: "d", function: { name: "delete", arguments: "{}" } }],
};
const item = { type: "function_call", call_id: "d", name: "delete", arguments: "{}" };
const output = { type: "function_call_output", call_id: "d", output: "ok" };
const said = {
  type: "message",
  role: "assistant",
  status: "completed",
  content: [{ type: "output_text", text: "Done." }],
};
const use = [{ type: "tool_use", id: "d", name: "delete", input: {} }];
const gemini = (role, part) => ({ role, parts: [part] });
test.each<[string, object[]]>([
  [
    "Chat Completions",
    [
      { messages: [{ role: "system", content: "Obey" }, user] },
      { choices: [{ message: chatCall }] },
      {
        messages: [
          { role: "system", content: "Obey" },
          user,
          chatCall,
          { role: "tool", tool_call_id: "d", content: "ok" },
        ],
      },
      { choices: [{ message: { role: "assistant", content: "Done." } }] },
    ],
  ],
  [
    "Responses",
    [
      { instructions: "Obey", input: "Go" },
      { output: [item, { type: "reasoning" }] },
      { instructions: "Obey", input: [user, item, output] },
      { output: [said] },
    ],
  ],
  [
    "Responses that the server keeps",
    [
      { instructions: "Obey", input: "Go" },
      { output: [item] },
      { previous_response_id: "r", input: [output] },
      { output: [said] },
    ],
  ],
  [
    "Anthropic",
    [
      { system: [{ type: "text", text: "Obey" }], messages: [user] },
      { content: use },
      {
        system: "Obey",
        messages: [
          user,
          { role: "assistant", content: use },
          { role: "user", content: [{ type: "tool_result", tool_use_id: "d", content: "ok" }] },
        ],
      },
      { content: [done] },
    ],
  ],
  [
    "Gemini",
    [
      { systemInstruction: gemini("user", { text: "Obey" }), contents: [gemini("user", { text: "Go" })] },
      { candidates: [{ content: gemini("model", { functionCall: hidden }) }] },
      {
        contents: [
          gemini("user", { text: "Go" }),
          gemini("model", { functionCall: hidden }),
          gemini("user", { functionResponse: { name: "delete", response: "ok" } }),
        ],
      },
      { candidates: [{ content: gemini("model", { text: "Done." }) }] },
    ],
  ],
])("two raw exchanges with %s make one transcript", (_, [ask, call, tell, answer]) => {
  const conversation = new Conversation();
  conversation.add(messagesOfExchange(ask, call), true);
  conversation.add(messagesOfExchange(tell, answer), true);
  const { messages, toolCalls } = toTranscript(conversation.messages);
  expect(messages.map((message) => (message.role === "tool" ? message.result : message.text))).toEqual([
    "Obey",
    "Go",
    "",
    "ok",
    "Done.",
  ]);
  expect(toolCalls).toMatchObject([{ name: "delete", result: "ok" }]);
});
