import { mkdtempSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { createAnthropic } from "@ai-sdk/anthropic";
import { createGoogleGenerativeAI } from "@ai-sdk/google";
import { createOpenAI } from "@ai-sdk/openai";
import { createOpenAICompatible } from "@ai-sdk/openai-compatible";
import * as ai6 from "ai";
import * as ai5 from "ai5";
import { createOpenAI as createOpenAI5 } from "ai5-openai";
import * as ai7 from "ai7";
import { createOpenAI as createOpenAI7 } from "ai7-openai";
import { onTestFinished } from "vitest";
import { Session, type SessionOptions } from "../../src/execution/session.ts";
import { StepRunner, type StepRunnerOptions } from "../../src/execution/step-runner.ts";
import { readFault } from "../../src/models/calls/read-fault.ts";
import { startProviderServer } from "../support/provider-server.ts";

Object.assign(globalThis, { AI_SDK_LOG_WARNINGS: false });

const at = (baseURL: string) => ({ baseURL, apiKey: "sk-test-0123456789abcdef" });

/** Each real provider package, with the SDK of its own generation. */
export const clients: { name: string; ai: any; connect(url: string, id: string): any }[] = [
  { name: "OpenAI Responses", ai: ai6, connect: (url, id) => createOpenAI(at(url))(id) },
  { name: "OpenAI Chat", ai: ai6, connect: (url, id) => createOpenAI(at(url)).chat(id) },
  { name: "Anthropic", ai: ai6, connect: (url, id) => createAnthropic(at(url))(id) },
  { name: "Gemini", ai: ai6, connect: (url, id) => createGoogleGenerativeAI(at(url))(id) },
  { name: "OpenAI-compatible", ai: ai6, connect: (url, id) => createOpenAICompatible({ name: "own", ...at(url) })(id) },
  { name: "specification 2", ai: ai5, connect: (url, id) => createOpenAI5(at(url)).chat(id) },
  { name: "specification 4", ai: ai7, connect: (url, id) => createOpenAI7(at(url))(id) },
];

export const openai = (url: string) => createOpenAI(at(url));

let models = 0;
/** Limiters outlive runs, so a test that counts on a fresh one needs a model id of its own. */
export const freshId = () => `model-${++models}`;

export async function serve(options?: Parameters<typeof startProviderServer>[0]) {
  const server = await startProviderServer(options);
  onTestFinished(() => server.close());
  return server;
}

export function scratchDir(): string {
  const dir = mkdtempSync(join(tmpdir(), "plumbline-models-"));
  onTestFinished(() => rmSync(dir, { recursive: true, force: true }));
  return dir;
}

export const sleep = (ms: number) => new Promise((resolve) => setTimeout(resolve, ms));

/** A step runner in a session of its own. `many` runs that many steps, and gives each its index. */
export function stageWith({
  timeoutMs = 120_000,
  concurrency,
  pacedByModel,
  server,
  ...options
}: SessionOptions & Partial<StepRunnerOptions> = {}) {
  const session = new Session(options);
  const stage = new StepRunner({
    session,
    role: "subject",
    name: "subject",
    timeoutMs,
    concurrency,
    pacedByModel,
    server,
    readFault,
  });
  const run = async (work: (step: any) => any, repeat = 0): Promise<any> =>
    stage.run(work, { id: "s", repeat, run: session, failLate() {} });
  const many = (count: number, work: (index: number) => any) =>
    Promise.all(Array.from({ length: count }, (_, index) => run(() => work(index))));
  return { session, run, many };
}

export const statuses = (outcomes: { status: string }[]) => [...new Set(outcomes.map(({ status }) => status))].sort();

export const question = {
  system: "Grade it.",
  prompt: "The text.",
  schema: { type: "object", properties: { score: { type: "number" } } },
};
export const readScore = (json: any) =>
  [1, 2, 3].includes(json.score) ? { value: json.score } : { problem: "the score is off the scale" };
