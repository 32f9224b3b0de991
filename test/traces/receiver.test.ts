import { once } from "node:events";
import { createServer } from "node:http";
import { gzipSync } from "node:zlib";
import { createOpenAI } from "@ai-sdk/openai";
import { generateText } from "ai";
import { expect, onTestFinished, test, vi } from "vitest";
import { conversation, defineEvaluation, record, track, trajectory } from "../../src/index.ts";
import { startProviderServer } from "../support/provider-server.ts";
import { failureOf, numbered, runHere } from "../support/run.ts";
import { answer, calling, callNames, chat, refundSpans, request, span, user } from "./support.ts";

const JSON_TYPE = { "content-type": "application/json" };

/** The subject gets `spans(parent)`, which are those of a refund, and `send`, which exports to the receiver. */
function traced(subject, { waitMs = 30_000, ...settings }: any = {}) {
  return defineEvaluation({
    name: "traced",
    dataset: numbered(1),
    maxErrorRate: 1,
    traces: { port: 0, waitMs },
    setup: ({ otlpEndpoint }) => otlpEndpoint,
    subject: (_input, context) => subject(serviceFor(context), context),
    ...settings,
  }).evaluators({ path: trajectory({ expect: { disallowed: [{ tool: "delete" }] } }) });
}

function serviceFor(context) {
  const post = (body, headers = {}, path = "/v1/traces") =>
    fetch(context.fixture + path, { method: "POST", body, headers: { ...JSON_TYPE, ...headers } });
  const ids = () => {
    const [, trace, parent] = context.traceparent.split("-");
    return { trace, parent };
  };
  const spans = () => {
    const { trace, parent } = ids();
    return refundSpans({ trace }, parent).map((one) =>
      one.name === "span 1" ? span(1, parent, {}, { trace, end: 1e6 }) : one,
    );
  };
  return { post, ids, spans, send: (list) => post(JSON.stringify(request(list))) };
}

const onlyTrial = (run) => [...run.trials()][0];

test("each trial gets its own spans, even those that come after its answer and out of order", async () => {
  const run = await runHere(
    traced(
      ({ send, spans }) => {
        void (async () => {
          for (const one of spans().toReversed()) await send([one]);
        })();
        return "ok";
      },
      { dataset: numbered(20), variants: { a: {}, b: {} } },
    ),
  );
  expect(run.usage.subject).toMatchObject({ calls: 40, inputTokens: 4000, cost: expect.closeTo(40 * 21e-6, 12) });
  expect(run.metrics["path.allPass"]).toMatchObject({ scored: 20, mean: 1 });
});

test("a retry has a trace of its own, and only its cost is added", async () => {
  const traceparents: string[] = [];
  const run = await runHere(
    traced(
      async ({ send, spans }, { traceparent }) => {
        await send(spans());
        if (traceparents.push(traceparent) === 1) throw Object.assign(new Error("busy"), { status: 503 });
        return "ok";
      },
      { retries: 1 },
    ),
  );
  expect(traceparents[0]).toMatch(/^00-[\da-f]{32}-[\da-f]{16}-01$/);
  expect(traceparents[0].slice(0, 35)).not.toBe(traceparents[1].slice(0, 35));
  expect([run.usage.subject.calls, callNames(onlyTrial(run)).length]).toEqual([4, 1]);
});

test.each([
  ["nothing arrives", ({ spans }) => void spans(), "trace-missing", /No span arrived within 50 ms/],
  ["the header isn't sent", () => "ok", "trace-missing", /never read "traceparent"/],
  [
    "another trace arrives",
    ({ send, spans }) => spans() && send(refundSpans()).then(String),
    "trace-missing",
    /though others did/,
  ],
  ["the root is missing", ({ send, spans }) => send(spans().slice(0, 2)).then(String), "trace-incomplete", /Only part/],
  [
    "an exporter's request was unreadable",
    ({ send, spans, post }) =>
      post("{", { "user-agent": "OTel-OTLP-Exporter-Go/1" })
        .then(() => send(spans()))
        .then(String),
    "trace-incomplete",
    /may be lost.*HTTP 400/,
  ],
])("when %s, the trial errors and its usage is unknown", async (_name, subject, code, message) => {
  const run = await runHere(traced(subject, { waitMs: 50 }));
  expect(onlyTrial(run).error).toMatchObject({ code, message: expect.stringMatching(message) });
  expect([run.metrics["path.allPass"].scored, run.usage.subject.cost]).toEqual([0, null]);
});

test("a whole trace with no model call isn't a path with no calls", async () => {
  const run = await runHere(traced(({ send, spans }) => send(spans().slice(2)).then(String), { waitMs: 50 }));
  expect([onlyTrial(run).error, run.metrics["path.allPass"].errored, run.usage.subject.cost]).toEqual([
    undefined,
    1,
    null,
  ]);
});

test("a service that exports nothing stops the run early", async () => {
  const { run } = await failureOf(
    traced(({ ids }) => ids().trace, { waitMs: 1, dataset: numbered(100), concurrency: 1 }),
  );
  expect([run.problems[0].code, [...run.trials()].length < 10]).toEqual(["no-traces", true]);
});

test("a port in use ends the run before any call", async () => {
  const server = createServer().listen(0, "127.0.0.1");
  onTestFinished(() => void server.close());
  await once(server, "listening");
  const { run } = await failureOf(traced(() => "ok", { traces: { port: (server.address() as any).port } }));
  expect([run.problems[0].code, [...run.trials()].length]).toEqual(["port-unavailable", 0]);
});

test("bad requests are turned down, and the trial's own are still taken", async () => {
  const run = await runHere(
    traced(async ({ post, spans }) => {
      const gzip = { "content-encoding": "gzip" };
      const tooLarge = Buffer.alloc(64 * 2 ** 20 + 1, " ");
      const replies = [
        await post("{"),
        await post("[]"),
        await post("\n\n\n", { "content-type": "application/x-protobuf" }),
        await post("{}", gzip),
        await post("{}", { "content-type": "text/plain" }),
        await post("{}", { "content-encoding": "br" }),
        await post("{}", {}, "/"),
        await post(tooLarge),
        await post(gzipSync(tooLarge), gzip),
        await post("{}", {}, "/v1/metrics"),
        await post(gzipSync(JSON.stringify(request(spans()))), gzip),
      ];
      return replies.map(({ status }) => status);
    }),
  );
  expect(onlyTrial(run)).toMatchObject({
    output: [400, 400, 400, 400, 415, 415, 404, 413, 413, 200, 200],
    usage: { calls: 2 },
  });
});

test("requests past the rate are told to come back", async () => {
  vi.useFakeTimers({ toFake: ["performance"] });
  onTestFinished(() => void vi.useRealTimers());
  const flood = async ({ post }) => {
    const answers = new Map();
    for (let sent = 0; sent <= 5000; sent++) {
      const { status, headers } = await post("{}");
      answers.set(status, [sent, headers.get("retry-after")]);
    }
    vi.advanceTimersByTime(1000);
    return [...answers, (await post("{}")).status];
  };
  expect(onlyTrial(await runHere(traced(flood))).output).toEqual([[200, [4999, null]], [429, [5000, "1"]], 200]);
});

test("a trace past the limit on spans errors", async () => {
  const run = await runHere(
    traced(
      ({ send, ids }) =>
        send(Array.from({ length: 50_001 }, (_, n) => span(n + 1, ids().parent, {}, ids()))).then(String),
      { waitMs: 50 },
    ),
  );
  expect(onlyTrial(run).error.message).toContain("more than 50,000 spans");
});

/** A span that covers all the time up to now. */
const untilNow = (trace) => ({ trace, startTimeUnixNano: "1000000", endTimeUnixNano: `${Date.now()}000000` });

test.each([
  ["tracked", track],
  ["captured", (model) => model],
])("a call that is both %s and traced counts once, and another that is only traced is added", async (_name, wrap) => {
  const server = await startProviderServer({ reply: { toolCalls: [{ id: "c1", name: "refund", args: {} }] } });
  onTestFinished(() => server.close());
  const model = wrap(createOpenAI({ baseURL: server.url, apiKey: "test" }).chat("gpt-4o-mini"));
  const run = await runHere(
    traced(async ({ send, ids }) => {
      await generateText({ model, prompt: "Refund." });
      const { trace, parent } = ids();
      const other = chat([user("Check.")], calling("c2", "check", {}), { "gen_ai.usage.input_tokens": 7 });
      await send([
        span(1, parent, chat([user("Refund.")], calling("c1", "refund", {})), untilNow(trace)),
        span(2, parent, other, untilNow(trace)),
      ]);
      return "ok";
    }),
  );
  expect(run.usage.subject).toMatchObject({ calls: 2, inputTokens: 107 });
  expect(callNames(onlyTrial(run)).sort()).toEqual(["check", "refund"]);
});

test("a service with a model's API, which gives the total of its own calls, counts once", async () => {
  const server = await startProviderServer({ reply: { text: "ok", usage: { input: 200, output: 20 } } });
  onTestFinished(() => server.close());
  const run = await runHere(
    traced(async ({ send, ids }) => {
      await generateText({ model: createOpenAI({ baseURL: server.url, apiKey: "test" }).chat("agent"), prompt: "Hi" });
      const { trace, parent } = ids();
      await send([1, 2].map((id) => span(id, parent, chat([user(`Step ${id}`)], answer("ok")), untilNow(trace))));
      return "ok";
    }),
  );
  expect(run.usage.subject).toMatchObject({ inputTokens: 200, outputTokens: 20 });
});

test("usage that the service returns, and that is recorded as well, counts once", async () => {
  const run = await runHere(
    traced(async ({ send, spans }) => {
      await send(spans());
      record({ usage: { inputTokens: 200, outputTokens: 20, cost: 1 } });
      return "ok";
    }),
  );
  expect(run.usage.subject).toMatchObject({ inputTokens: 200, cost: 1 });
});

test("a conversation needs the spans of each turn that sent the header", async () => {
  const talk = (exported) =>
    traced(undefined, {
      waitMs: exported === 2 ? 30_000 : 50,
      subject: conversation({
        user: () => ["One", "Canned", "Two"],
        async agent(message, context) {
          if (message === "Canned") return "Sure.";
          const { send, ids } = serviceFor(context);
          const { trace, parent } = ids();
          const reply = chat([user(message)], answer("ok"));
          if (context.turn < 2 || exported === 2) await send([span(context.turn + 1, parent, reply, untilNow(trace))]);
          return "ok";
        },
      }),
    });
  expect(onlyTrial(await runHere(talk(2)))).toMatchObject({ usage: { calls: 2 }, output: { turns: 3 } });
  expect(onlyTrial(await runHere(talk(1))).error.code).toBe("trace-incomplete");
});

test("traces need a subject and a port", () => {
  const define = (options) => () => defineEvaluation({ name: "x", dataset: numbered(1), ...options });
  expect(define({ traces: { port: 1 } })).toThrow("use loadTraces()");
  expect(define({ traces: { port: 70_000 }, subject: String })).toThrow("from 0 to 65535");
});
