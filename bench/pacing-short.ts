// The run that most teams make, in real time: 100 samples, each with a subject call and a judge call of 4 s to a
// loopback server. It runs twice, since the second run starts at the pace of the first.
import { join } from "node:path";
import { createOpenAI } from "@ai-sdk/openai";
import { generateText } from "ai";
import { defineEvaluation, judge, run, track } from "../src/index.ts";
import { startProviderServer } from "../test/support/provider-server.ts";
import { report, scratchProject } from "./support/measure.ts";

const SAMPLES = 100;
const LATENCY_MS = 4000;

async function measure(name: string, wrap: typeof track, refuseShare: number, atMost: number): Promise<void> {
  const server = await startProviderServer({
    latencyMs: LATENCY_MS,
    refuseShare,
    reply: '{"rationale":"Fine.","score":"pass"}',
  });
  const openai = createOpenAI({ baseURL: server.url, apiKey: "test", name });
  const model = wrap(openai.chat("subject"));
  // No two outputs are alike, so that no verdict is reused.
  let answers = 0;
  const evaluation = defineEvaluation({
    name: "short",
    dataset: Array.from({ length: SAMPLES }, (_, index) => ({ input: `Question ${index}` })),
    subject: async (prompt) => `${(await generateText({ model, prompt })).text} ${++answers}`,
  }).evaluators({
    good: judge({
      model: openai.chat("judge"),
      instructions: "A quiz.",
      scale: { pass: "It answers.", fail: "It doesn't." },
    }),
  });
  const dir = join(scratchProject(), ".plumbline");
  for (const isFirst of [true, false]) {
    const startedAt = performance.now();
    await run(evaluation, { dir });
    const ratio = (performance.now() - startedAt) / (2 * LATENCY_MS);
    report(
      `${name}, ${isFirst ? "first run" : "seen before"}: time over the ideal`,
      ratio,
      "x",
      isFirst && refuseShare === 0 ? undefined : { atMost },
    );
  }
  await server.close();
}

await measure("tracked", track, 0, 1.25);
await measure("untracked", (model) => model, 0, 1.25);
await measure("70% rate-limited", track, 0.7, 3);
