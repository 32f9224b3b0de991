import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { loadTraces } from "../../src/index.ts";
import { scratchFolder } from "../support/project.ts";

const anyValue = (value) => {
  if (typeof value === "string") return { stringValue: value };
  if (typeof value === "number") return { intValue: value };
  if (Array.isArray(value)) return { arrayValue: { values: value.map(anyValue) } };
  return { kvlistValue: { values: keyValues(value) } };
};
const keyValues = (record) =>
  Object.entries(record).flatMap(([key, value]) => (value === undefined ? [] : [{ key, value: anyValue(value) }]));

export const traceId = (n) => n.toString(16).padStart(32, "0");
export const spanId = (n) => (typeof n === "string" ? n : n.toString(16).padStart(16, "0"));
const nanoseconds = (ms) => `${Math.round(1_800_000_000_000 + ms)}000000`;

/** A span of trace 1, by small numbers. `start` and `end` are milliseconds. */
export function span(
  id,
  parent,
  attributes = {},
  { trace = traceId(1), start = id, end = start + 0.5, ...rest }: any = {},
) {
  return {
    traceId: trace,
    spanId: spanId(id),
    ...(parent && { parentSpanId: spanId(parent) }),
    name: `span ${id}`,
    startTimeUnixNano: nanoseconds(start),
    endTimeUnixNano: nanoseconds(end),
    attributes: keyValues(attributes),
    ...rest,
  };
}

export const request = (spans, scope = "test") => ({
  resourceSpans: [
    {
      resource: { attributes: keyValues({ "service.name": "shop" }) },
      scopeSpans: [{ scope: { name: scope }, spans }],
    },
  ],
});

export const logs = (id, events, trace = traceId(1)) => ({
  resourceLogs: [
    {
      scopeLogs: [
        {
          logRecords: events.map(([eventName, body]) => ({
            traceId: trace,
            spanId: spanId(id),
            eventName,
            body: anyValue(body),
          })),
        },
      ],
    },
  ],
});

export const user = (content) => ({ role: "user", parts: [{ type: "text", content }] });
export const answer = (content) => ({ role: "assistant", parts: [{ type: "text", content }] });
export const calling = (id, name, args?) => ({
  role: "assistant",
  parts: [{ type: "tool_call", id, name, arguments: args }],
});
export const result = (id, response) => ({ role: "tool", parts: [{ type: "tool_call_response", id, response }] });

/** A model call's attributes under the current conventions. */
export const chat = (prompt, reply, more = {}) => ({
  "gen_ai.operation.name": "chat",
  "gen_ai.provider.name": "openai",
  "gen_ai.request.model": "gpt-4o-mini",
  "gen_ai.input.messages": prompt && JSON.stringify(prompt),
  "gen_ai.output.messages": reply && JSON.stringify([reply]),
  "gen_ai.usage.input_tokens": 100,
  "gen_ai.usage.output_tokens": 10,
  "gen_ai.usage.cache_read.input_tokens": 0,
  ...more,
});

const asked = [user("Refund order 7."), calling("c1", "refund", { order: 7 })];

/** A root, and under it a call that asks for a tool and a call that answers. Children come first. */
export const refundSpans = (options = {}, parent?) => [
  span(2, 1, chat(asked.slice(0, 1), asked[1]), options),
  span(3, 1, chat([...asked, result("c1", "ok")], answer("Refunded.")), options),
  span(1, parent, {}, { end: 50, ...options }),
];

export function fileOf(content, name = "traces.jsonl") {
  const path = join(scratchFolder(), name);
  writeFileSync(path, Array.isArray(content) ? content.map((line) => `${JSON.stringify(line)}\n`).join("") : content);
  return path;
}

export async function samplesOf(paths, options?): Promise<any[]> {
  const samples: unknown[] = [];
  for await (const sample of loadTraces(paths, options)) samples.push(sample);
  return samples;
}

export const sampleOf = async (...requests) => (await samplesOf(fileOf(requests)))[0];

export const callNames = ({ messages }) =>
  messages.flatMap(({ toolCalls = [] }) => toolCalls.filter((call) => !call.given).map((call) => call.name));
