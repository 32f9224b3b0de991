import { expect, test } from "vitest";
import { scratchFolder } from "../support/project.ts";
import { answer, chat, request, span, user } from "../traces/support.ts";
import { observe, provider, questions, rawServer } from "./support.ts";

/** Makes a call, and exports the span that an instrumented client would. */
async function tracedCall(ask, { input, traceparent, endpoint }) {
  const [, trace, parent] = traceparent.split("-");
  const startTimeUnixNano = `${Date.now()}000000`;
  const text = await ask(input);
  const times = { trace, startTimeUnixNano, endTimeUnixNano: `${Date.now()}000000` };
  const body = JSON.stringify(request([span(1, parent, chat([user(input)], answer(text)), times)]));
  await fetch(`${endpoint}/v1/traces`, { method: "POST", body, headers: { "content-type": "application/json" } });
  return text;
}

const TRACED = { dataset: questions(3), traces: { port: 0 }, setup: ({ otlpEndpoint }) => otlpEndpoint };

function expectCountedOnce({ run, trials }) {
  expect(run).toMatchObject({ status: "passed", usage: { subject: { calls: 3, inputTokens: 300 } } });
  expect(trials.map(({ transcript }) => transcript.messages.length)).toEqual([2, 2, 2]);
}

test("a call that is captured and traced counts once, from the cache too", async () => {
  const { server, answer: ask } = await provider();
  const subject = (input, { traceparent, fixture }) => tracedCall(ask, { input, traceparent, endpoint: fixture });
  const settings = { ...TRACED, options: { cache: true, dir: scratchFolder() } };
  expectCountedOnce(await observe(subject, settings));
  expectCountedOnce(await observe(subject, settings));
  expect(server.requests).toHaveLength(3);
});

test("so does the call of a traced service in this process", async () => {
  const { answer: ask } = await provider();
  const origin = await rawServer(async ({ headers }, response) => response.end(await tracedCall(ask, headers)));
  const subject = async (input, { traceparent, fixture }) =>
    (await fetch(origin, { headers: { input, traceparent, endpoint: fixture } })).text();
  expectCountedOnce(await observe(subject, TRACED));
});
