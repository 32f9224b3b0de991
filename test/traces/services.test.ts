import { spawn } from "node:child_process";
import { once } from "node:events";
import { fileURLToPath } from "node:url";
import { expect, onTestFinished, test } from "vitest";
import { defineEvaluation, trajectory } from "../../src/index.ts";
import { startProviderServer } from "../support/provider-server.ts";
import { runHere } from "../support/run.ts";

const python = process.env.PLUMBLINE_TEST_PYTHON;
if (!python) console.warn('Skipped the Python service: run eval "$(.ci/python-otel)" first.');

/** Runs six trials against a service in a process of its own, and checks what their traces gave. */
async function evaluate([command, ...args], style?) {
  const server = await startProviderServer({
    reply: ({ body: { messages } }) =>
      messages.at(-1).role === "tool"
        ? "Found it."
        : { toolCalls: [{ name: "search", args: { query: messages[0].content } }] },
  });
  onTestFinished(() => server.close());
  const genres = ["gothic", "comic", "spy", "war", "sea", "crime"];
  const run = await runHere(
    defineEvaluation({
      name: "service",
      dataset: genres.map((input) => ({
        input,
        trajectory: { ordered: [{ tool: "search", args: { query: input } }], allowExtraCalls: false },
      })),
      traces: { port: 0 },
      async setup({ otlpEndpoint, defer }) {
        const env = { ...process.env, STYLE: style, MODEL_URL: server.url, OTEL_EXPORTER_OTLP_ENDPOINT: otlpEndpoint };
        const child = spawn(command, args, { env, stdio: ["ignore", "pipe", "inherit"] });
        defer(() => child.kill());
        return String(await once(child.stdout, "data")).trim();
      },
      subject: async (body, { fixture: url, traceparent }) =>
        (await fetch(url, { method: "POST", body, headers: { traceparent } })).text(),
    }).evaluators({
      path: trajectory(),
      result: ({ input, transcript }) => JSON.stringify(transcript?.toolCalls[0]?.result).includes(`${input} novel`),
    }),
  );
  expect([run.metrics["path.allPass"].mean, run.metrics.result.mean]).toEqual([1, 1]);
  expect(run.usage.subject).toMatchObject({ calls: 12, inputTokens: 1200, outputTokens: 120 });
  return run.usage.subject.cost;
}

const node = [
  process.execPath,
  "--import",
  "@oxc-node/core/register",
  fileURLToPath(new URL("./service.ts", import.meta.url)),
];
const COST = 12 * 21e-6;

test("the AI SDK's spans, as JSON", async () => {
  expect(await evaluate(node, "ai-sdk")).toBeCloseTo(COST, 12);
});

test("the official OpenAI instrumentation's spans and log records, as protobuf, with no cached count to price by", async () => {
  expect(await evaluate(node, "openai")).toBeNull();
});

test.skipIf(!python)("pydantic-ai's spans, as Python's gzipped protobuf", async () => {
  expect(await evaluate([python, fileURLToPath(new URL("./service.py", import.meta.url))])).toBeCloseTo(COST, 12);
});
