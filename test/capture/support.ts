import { once } from "node:events";
import { createServer } from "node:http";
import type { AddressInfo } from "node:net";
import OpenAI from "openai";
import { onTestFinished } from "vitest";
import { defineEvaluation } from "../../src/index.ts";
import { startProviderServer } from "../support/provider-server.ts";
import { runHere } from "../support/run.ts";

export const questions = (count) => Array.from({ length: count }, (_, n) => ({ id: `s${n}`, input: `question ${n}` }));

/** A provider, with OpenAI's own client for it. */
export async function provider(options = {}, clientOptions = {}) {
  const server = await startProviderServer(options);
  onTestFinished(() => server.close());
  const client = new OpenAI({ apiKey: "sk-capture-test-key", baseURL: server.url, ...clientOptions });
  const chat = (content, more = {}): Promise<any> =>
    client.chat.completions.create({ model: "gpt-4o", messages: [{ role: "user", content }], ...more });
  const answer = async (content) => (await chat(content)).choices[0].message.content;
  return { server, client, chat, answer };
}

/** A server that answers as `handle` does. Gives its origin. */
export async function rawServer(handle) {
  const server = createServer(handle);
  await once(server.listen(0, "127.0.0.1"), "listening");
  onTestFinished(() => server.close().closeAllConnections());
  return `http://127.0.0.1:${(server.address() as AddressInfo).port}`;
}

/** Runs a subject, and gives the summary, valid or not, with what the evaluator was shown of each trial. */
export async function observe(subject, { options = {}, reads = true, ...definition }: any = {}) {
  const trials: any[] = [];
  const evaluation = defineEvaluation({ name: "capture", dataset: questions(1), subject, ...definition }).evaluators({
    seen: (trial: any) => {
      const { id, input, output } = trial;
      trials.push({ id, input, output, ...(reads && { usage: trial.usage, transcript: trial.transcript }) });
      return true;
    },
  });
  const run = await runHere(evaluation, options).catch((error) => error.run ?? Promise.reject(error));
  return { run, trials, trial: trials[0], problems: run.problems.map(({ code }) => code) };
}

export function gate() {
  let open!: (value?: unknown) => void;
  const opened = new Promise((resolve) => {
    open = resolve;
  });
  return { open, opened };
}
