import { readFileSync } from "node:fs";
import { createOpenAI } from "@ai-sdk/openai";
import { generateText } from "ai";
import { expect, test } from "vitest";
import { track } from "../../src/index.ts";
import { observe, provider, questions } from "../capture/support.ts";

const clients = {
  captured: async (apiKey) => (await provider({ reply: { text: `Got ${apiKey}` } }, { apiKey })).answer,
  tracked: async (apiKey) => {
    const { server } = await provider({ reply: { text: `Got ${apiKey}` } });
    const model = track(createOpenAI({ baseURL: server.url, apiKey })("gpt-4o"));
    return async (prompt) => (await generateText({ model, prompt })).text;
  },
};

test.each(["captured", "tracked"] as const)("a key that only a %s client knows stays out of the log", async (kind) => {
  const key = `${kind}q7Lw2Zr9Xb4Tn8`;
  const ask = await clients[kind](key);
  // The first trial is written before the key has been sent.
  const subject = (input) => (input.endsWith("0") ? "no call" : ask(input));
  const { run, trials } = await observe(subject, { dataset: questions(3), concurrency: 1, reads: false });
  const log = readFileSync(run.path, "utf8");
  expect(trials.at(-1).output).toBe(`Got ${key}`);
  expect(log).toContain("Got [redacted]");
  expect(log).not.toContain(key);
});

test("a local server's dummy key is ordinary data", async () => {
  const { run } = await observe(await clients.captured("no-key-required"));
  expect(readFileSync(run.path, "utf8")).toContain("Got no-key-required");
});
