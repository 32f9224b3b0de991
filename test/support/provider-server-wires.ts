import { randomUUID } from "node:crypto";
import { anthropicError, type ErrorKind, geminiError, openaiError, type WireError } from "./provider-server-errors.ts";

/** A reply, before it is put in one provider's words. */
export interface Turn {
  model: string;
  text: string;
  toolCalls: { id: string; name: string; args: unknown }[];
  finish: "stop" | "length" | "refusal";
  usage: { input: number; output: number; cached: number };
}

/** One provider's HTTP format. */
export interface Wire {
  whole(turn: Turn): unknown;
  /** The events of a stream: those before any content, the content, and those after. */
  events(turn: Turn): [opening: unknown[], content: unknown[], closing: unknown[]];
  error(kind: ErrorKind, model: string, retryAfter?: number): WireError;
  errorEvent(error: WireError): unknown;
}

const pieces = (text: string) => text.match(/[\s\S]{1,12}/gu) ?? [];
const finishOf = ({ finish, toolCalls }: Turn) => (finish === "stop" && toolCalls.length > 0 ? "tools" : finish);

function chatParts(turn: Turn) {
  const { input, output, cached } = turn.usage;
  return {
    head: { id: `chatcmpl-${randomUUID()}`, created: 1, model: turn.model },
    calls: turn.toolCalls.map(({ id, name, args }, index) => ({
      index,
      id,
      type: "function",
      function: { name, arguments: JSON.stringify(args) },
    })),
    finish_reason: { stop: "stop", tools: "tool_calls", length: "length", refusal: "content_filter" }[finishOf(turn)],
    usage: {
      prompt_tokens: input,
      completion_tokens: output,
      total_tokens: input + output,
      prompt_tokens_details: { cached_tokens: cached },
    },
  };
}

const chat: Wire = {
  whole(turn) {
    const { head, calls, finish_reason, usage } = chatParts(turn);
    const message = { role: "assistant", content: turn.text || null, ...(calls.length > 0 && { tool_calls: calls }) };
    return { ...head, object: "chat.completion", choices: [{ index: 0, message, finish_reason }], usage };
  },
  events(turn) {
    const { head, calls, finish_reason, usage } = chatParts(turn);
    const chunk = (delta: object, reason: string | null = null) => ({
      ...head,
      object: "chat.completion.chunk",
      choices: [{ index: 0, delta, finish_reason: reason }],
    });
    return [
      [chunk({ role: "assistant" })],
      [
        ...pieces(turn.text).map((content) => chunk({ content })),
        ...calls.map((call) => chunk({ tool_calls: [call] })),
      ],
      [chunk({}, finish_reason), { ...chunk({}), choices: [], usage }, "[DONE]"],
    ];
  },
  error: openaiError,
  errorEvent: ({ body }) => body,
};

function response({ model, text, toolCalls, finish, usage: { input, output, cached } }: Turn) {
  const message = {
    type: "message",
    id: "msg_1",
    role: "assistant",
    status: "completed",
    content: [{ type: "output_text", text, annotations: [] }],
  };
  const calls = toolCalls.map(({ id, name, args }) => ({
    type: "function_call",
    id: `fc_${id}`,
    call_id: id,
    name,
    arguments: JSON.stringify(args),
    status: "completed",
  }));
  return {
    id: "resp_1",
    object: "response",
    created_at: 1,
    model,
    status: finish === "stop" ? "completed" : "incomplete",
    incomplete_details:
      finish === "stop" ? null : { reason: finish === "length" ? "max_output_tokens" : "content_filter" },
    output: [...(text ? [message] : []), ...calls],
    usage: {
      input_tokens: input,
      output_tokens: output,
      total_tokens: input + output,
      input_tokens_details: { cached_tokens: cached },
      output_tokens_details: { reasoning_tokens: 0 },
    },
  };
}

const responses: Wire = {
  whole: response,
  events(turn) {
    const whole = response(turn);
    const content = whole.output.flatMap((item, output_index) => {
      const at = { item_id: item.id, output_index };
      const deltas =
        "arguments" in item
          ? [{ type: "response.function_call_arguments.delta", ...at, delta: item.arguments }]
          : [
              {
                type: "response.content_part.added",
                ...at,
                content_index: 0,
                part: { type: "output_text", text: "", annotations: [] },
              },
              ...pieces(turn.text).map((delta) => ({
                type: "response.output_text.delta",
                ...at,
                content_index: 0,
                delta,
              })),
            ];
      const empty = "arguments" in item ? { arguments: "" } : { content: [] };
      return [
        { type: "response.output_item.added", output_index, item: { ...item, ...empty, status: "in_progress" } },
        ...deltas,
        { type: "response.output_item.done", output_index, item },
      ];
    });
    return [
      [{ type: "response.created", response: { ...whole, status: "in_progress", output: [], usage: null } }],
      content,
      [{ type: `response.${whole.status}`, response: whole }],
    ];
  },
  error: openaiError,
  errorEvent: ({ body: { error } }) => ({
    type: "error",
    sequence_number: 1,
    error: { ...error, code: error.code ?? error.type },
  }),
};

function message(turn: Turn) {
  const { input, output, cached } = turn.usage;
  const calls = turn.toolCalls.map(({ id, name, args }) => ({ type: "tool_use", id, name, input: args }));
  return {
    id: "msg_1",
    type: "message",
    role: "assistant",
    model: turn.model,
    content: [...(turn.text ? [{ type: "text", text: turn.text }] : []), ...calls],
    stop_reason: { stop: "end_turn", tools: "tool_use", length: "max_tokens", refusal: "refusal" }[finishOf(turn)],
    stop_sequence: null,
    usage: {
      input_tokens: input - cached,
      output_tokens: output,
      cache_read_input_tokens: cached,
      cache_creation_input_tokens: 0,
    },
  };
}

const anthropic: Wire = {
  whole: message,
  events(turn) {
    const whole = message(turn);
    const content = whole.content.flatMap((block, index) => {
      const deltas =
        "text" in block
          ? pieces(block.text).map((text) => ({ type: "text_delta", text }))
          : [{ type: "input_json_delta", partial_json: JSON.stringify(block.input) }];
      return [
        {
          type: "content_block_start",
          index,
          content_block: { ...block, ...("text" in block ? { text: "" } : { input: {} }) },
        },
        ...deltas.map((delta) => ({ type: "content_block_delta", index, delta })),
        { type: "content_block_stop", index },
      ];
    });
    return [
      [
        {
          type: "message_start",
          message: { ...whole, content: [], stop_reason: null, usage: { ...whole.usage, output_tokens: 1 } },
        },
      ],
      content,
      [
        {
          type: "message_delta",
          delta: { stop_reason: whole.stop_reason, stop_sequence: null },
          usage: { output_tokens: turn.usage.output },
        },
        { type: "message_stop" },
      ],
    ];
  },
  error: anthropicError,
  errorEvent: ({ body }) => body,
};

function candidate(turn: Turn, parts: object[], last: boolean) {
  const { input, output, cached } = turn.usage;
  const finishReason = { stop: "STOP", length: "MAX_TOKENS", refusal: "SAFETY" }[turn.finish];
  return {
    candidates: [{ content: { role: "model", parts }, index: 0, ...(last && { finishReason }) }],
    modelVersion: turn.model,
    ...(last && {
      usageMetadata: {
        promptTokenCount: input,
        candidatesTokenCount: output,
        totalTokenCount: input + output,
        cachedContentTokenCount: cached,
      },
    }),
  };
}

const functionCalls = ({ toolCalls }: Turn) => toolCalls.map(({ name, args }) => ({ functionCall: { name, args } }));

const gemini: Wire = {
  whole: (turn) => candidate(turn, [...(turn.text ? [{ text: turn.text }] : []), ...functionCalls(turn)], true),
  events: (turn) => [
    [],
    [...pieces(turn.text).map((text) => ({ text })), ...functionCalls(turn)].map((part) =>
      candidate(turn, [part], false),
    ),
    [candidate(turn, [{ text: "" }], true)],
  ],
  error: geminiError,
  errorEvent: ({ body }) => body,
};

export const wires = { chat, responses, anthropic, gemini };
