// OTLP files of made-up traces.
import { createHash } from "node:crypto";
import { closeSync, openSync, writeSync } from "node:fs";

const TRACES_PER_LINE = 10;

type Attributes = Record<string, string | number>;

const says = (role: string, content: string) => ({ role, parts: [{ type: "text", content }] });

function modelCall(prompt: readonly object[], reply: object): Attributes {
  return {
    "gen_ai.operation.name": "chat",
    "gen_ai.provider.name": "openai",
    "gen_ai.request.model": "gpt-4o-mini",
    "gen_ai.response.model": "gpt-4o-mini-2024-07-18",
    "gen_ai.system_instructions": '[{"type":"text","content":"You help in a bookshop."}]',
    "gen_ai.input.messages": JSON.stringify(prompt),
    "gen_ai.output.messages": JSON.stringify([reply]),
    "gen_ai.usage.input_tokens": 150,
    "gen_ai.usage.output_tokens": 30,
    "gen_ai.usage.cache_read.input_tokens": 64,
  };
}

/** The attributes of the spans under the root of trace `n`. */
export const TRACE_SHAPES = {
  "one call": (n) => [modelCall([says("user", `Is book ${n} in stock?`)], says("assistant", "It is."))],
  "a tool loop"(n) {
    const question = says("user", `Is book ${n} in stock?`);
    const call = {
      role: "assistant",
      parts: [{ type: "tool_call", id: `c${n}`, name: "stock", arguments: { book: n } }],
    };
    const result = { role: "tool", parts: [{ type: "tool_call_response", id: `c${n}`, response: { copies: 3 } }] };
    const tool = {
      "gen_ai.operation.name": "execute_tool",
      "gen_ai.tool.name": "stock",
      "gen_ai.tool.call.id": `c${n}`,
    };
    return [modelCall([question], call), tool, modelCall([question, call, result], says("assistant", "It is."))];
  },
} satisfies Record<string, (n: number) => Attributes[]>;

function spansOf(n: number, children: readonly Attributes[]): object[] {
  const hex = createHash("sha512").update(String(n)).digest("hex");
  const spanId = (at: number) => hex.slice(32 + 16 * at, 48 + 16 * at);
  return [...children, {}].map((attributes, at) => ({
    traceId: hex.slice(0, 32),
    spanId: spanId(at),
    parentSpanId: at < children.length ? spanId(children.length) : undefined,
    name: "span",
    kind: 1,
    startTimeUnixNano: `${1_800_000_000_000 + n * 10 + (at < children.length ? at : 0)}000000`,
    endTimeUnixNano: `${1_800_000_000_001 + n * 10 + at}000000`,
    attributes: Object.entries(attributes).map(([key, value]) => ({
      key,
      value: typeof value === "number" ? { intValue: value } : { stringValue: value },
    })),
    droppedAttributesCount: 0,
    events: [],
    status: { code: 0 },
    flags: 257,
  }));
}

export function saveTraces(path: string, traces: number, shape: (n: number) => Attributes[]): string {
  const file = openSync(path, "w");
  for (let first = 0; first < traces; first += TRACES_PER_LINE) {
    const spans = Array.from({ length: TRACES_PER_LINE }, (_, at) => spansOf(first + at, shape(first + at))).flat();
    writeSync(file, `${JSON.stringify({ resourceSpans: [{ scopeSpans: [{ spans }] }] })}\n`);
  }
  closeSync(file);
  return path;
}
