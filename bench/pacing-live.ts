// A subject and a judge through `run`, in real time, against a loopback server in another process.
// Usage: pacing-live.ts [samples] [part of a provider's name]
import { fork } from "node:child_process";
import { once } from "node:events";
import { join } from "node:path";
import { fileURLToPath } from "node:url";
import { createOpenAI } from "@ai-sdk/openai";
import { generateText } from "ai";
import { defineEvaluation, judge, run } from "../src/index.ts";
import { idealMs, type Provider, providers } from "../test/models/simulation.ts";
import { startProviderServer } from "../test/support/provider-server.ts";
import { report, scratchProject } from "./support/measure.ts";

const faster = (provider: Provider, times: number): Provider => ({
  ...provider,
  latencyMs: (random) => provider.latencyMs(random) / times,
  timeoutMs: provider.timeoutMs && provider.timeoutMs / times,
});

const PROVIDERS: Record<string, Provider> = {
  "32 in flight": providers["32 in flight"],
  "50 a second": providers["50 a second"],
  "local, 2 at a time (clock 100x faster)": faster(providers["local, 2 at a time"], 100),
  "unlimited, heavy tail": providers["unlimited, heavy tail"],
  "70% refused at random": providers["70% refused at random"],
};

async function serve(provider: Provider) {
  const latencies = { subject: [] as number[], judge: [] as number[] };
  const model = (name: keyof typeof latencies, reply: string) => ({
    ...provider,
    reply,
    latencyMs: () => latencies[name][latencies[name].push(provider.latencyMs(Math.random)) - 1] as number,
  });
  const server = await startProviderServer({
    models: { subject: model("subject", "An answer."), judge: model("judge", '{"rationale":"Fine.","score":"pass"}') },
  });
  process.send?.(server.url);
  await once(process, "message");
  const stats = [server.stats("subject"), server.stats("judge")];
  const total = (field: "requests" | "refused") => stats.reduce((sum, one) => sum + one[field], 0);
  // Neither model can beat its own limit, and the judge can't start before the first answer.
  const ideal = Math.max(
    idealMs(provider, latencies.subject),
    Math.min(...latencies.subject) + idealMs(provider, latencies.judge),
  );
  process.send?.({ ideal, refusedShare: total("refused") / total("requests") }, () => process.exit());
}

async function measure(name: string, { timeoutMs, refuseShare }: Provider, samples: number) {
  const server = fork(fileURLToPath(import.meta.url), ["--serve", name]);
  const [baseURL] = await once(server, "message");
  // A provider name of its own gives each measurement fresh limiters.
  const openai = createOpenAI({ baseURL, apiKey: "test", name: `bench-${server.pid}` });
  const model = openai.chat("subject");
  // No two outputs are alike, so that no verdict is reused.
  let answers = 0;
  const evaluation = defineEvaluation({
    name: "pacing",
    dataset: Array.from({ length: samples }, (_, index) => ({ input: `Question ${index}` })),
    subject: async (prompt) => `${(await generateText({ model, prompt })).text} ${++answers}`,
    timeoutMs,
    maxErrorRate: 1,
  }).evaluators({
    good: judge({
      model: openai.chat("judge"),
      instructions: "A quiz.",
      scale: { pass: "It answers.", fail: "It doesn't." },
    }),
  });
  const startedAt = performance.now();
  const { metrics } = await run(evaluation, { dir: join(scratchProject(), ".plumbline") });
  const elapsed = performance.now() - startedAt;
  server.send("done");
  const [{ ideal, refusedShare }] = await once(server, "message");
  const target = (atMost: number) => (samples >= 2000 ? { atMost } : undefined);
  report(
    `${name}, ${samples} samples: ${(elapsed / 1000).toFixed(1)} s over the ideal`,
    elapsed / ideal,
    "x",
    target(refuseShare ? 3 : 1.25),
  );
  report(`${name}, ${samples} samples: refused`, 100 * refusedShare, "%", refuseShare ? undefined : target(12));
  report(`${name}, ${samples} samples: lost`, samples - metrics.good.scored, "", { atMost: 0 });
}

const [first = "2000", wanted = ""] = process.argv.slice(2);
if (first === "--serve") await serve(PROVIDERS[wanted] as Provider);
else
  for (const [name, provider] of Object.entries(PROVIDERS))
    if (name.includes(wanted)) await measure(name, provider, Number(first));
