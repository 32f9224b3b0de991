// Generation against a rate-limited server, and the duplicate check's speed and accuracy.
// Usage: generation.ts [pacing | scale | paraphrases | accuracy]
import { existsSync } from "node:fs";
import { join } from "node:path";
import { createOpenAI } from "@ai-sdk/openai";
import { Duplicates } from "../src/generation/duplicates/duplicates.ts";
import { Paraphrases } from "../src/generation/duplicates/paraphrases.ts";
import { seededRandom } from "../src/stats/random.ts";
import { checkQuestions, EDITS, questionsIn } from "../test/generation/edits.ts";
import { generate, replyTo } from "../test/generation/support.ts";
import { startProviderServer } from "../test/support/provider-server.ts";
import { median, repoRoot, report, scratchProject } from "./support/measure.ts";

const BATCHES = 100;

/** The ideal knows the limit beforehand, and wastes no request. */
const SERVERS = {
  "8 in flight, 200 ms": { latencyMs: 200, maxInFlight: 8, idealMs: Math.ceil(BATCHES / 8) * 200 },
  "32 in flight, 200 ms": { latencyMs: 200, maxInFlight: 32, idealMs: Math.ceil(BATCHES / 32) * 200 },
  "32 in flight, 1 s": { latencyMs: 1000, maxInFlight: 32, idealMs: Math.ceil(BATCHES / 32) * 1000 },
  "20 a second, 500 ms": { latencyMs: 500, perSecond: 20, idealMs: ((BATCHES - 20) / 20) * 1000 + 500 },
};

async function pacing(): Promise<void> {
  const server = await startProviderServer({ reply: ({ text }) => replyTo(text), models: SERVERS });
  const provider = createOpenAI({ baseURL: server.url, apiKey: "test" });
  await generate({ model: provider.chat("warm-up") }, { add: 100 });
  for (const [name, { idealMs }] of Object.entries(SERVERS)) {
    const out = join(scratchProject(), "samples.jsonl");
    const start = performance.now();
    await generate({ model: provider.chat(name) }, { add: BATCHES * 10, out });
    report(`1,000 samples, ${name}: time over the ideal`, (performance.now() - start) / idealMs, "x", { atMost: 1.5 });
  }
  await server.close();
}

/** Forty words each, drawn by Zipf's law, so that texts share common words as real ones do. */
function texts(length: number, template: string): string[] {
  const random = seededRandom(length);
  const word = () => (Math.floor(20_000 ** random()) * 7919).toString(36);
  return Array.from({ length }, () => template + Array.from({ length: 40 }, word).join(" "));
}

function cpuMs(work: () => void): number {
  const start = process.cpuUsage();
  work();
  const { user, system } = process.cpuUsage(start);
  return (user + system) / 1000;
}

function cpuMsToCheck(inputs: readonly string[]): number {
  const duplicates = new Duplicates({});
  return cpuMs(() => {
    for (const input of inputs) {
      const entry = duplicates.entry(input);
      if (!entry.repeat()) entry.keep();
    }
  });
}

function scale(): void {
  const template = "Summarise this support ticket in two sentences for the team that is on call tonight: ";
  for (const [name, opening] of Object.entries({ "free text": "", "one template": template })) {
    const [few, many] = [texts(10_000, opening), texts(100_000, opening)];
    const rounds = [1, 2, 3].map(() => ({ small: cpuMsToCheck(few), large: cpuMsToCheck(many) }));
    const [small, large] = [median(rounds.map(({ small }) => small)), median(rounds.map(({ large }) => large))];
    report(`duplicate checks, ${name}: 100,000 inputs, CPU`, large / 1000, " s");
    report(`duplicate checks, ${name}: 100,000 over 10,000`, large / small, "x", { atMost: 12 });
  }
}

/** Makes vectors of which any two have about this cosine, as an embedder's do for texts on one topic. */
function vectors(dimensions: number, cosine: number): () => Float32Array {
  const random = seededRandom(cosine);
  const noise = Float32Array.from({ length: 1 << 22 }, () => (random() - 0.5) * Math.sqrt(1 - cosine));
  const topic = Float32Array.from({ length: dimensions }, () => (random() - 0.5) * Math.sqrt(cosine));
  let start = 0;
  return () => {
    const own = noise.subarray(start++);
    return topic.map((part, at) => part + (own[at] as number));
  };
}

/** The cost of one more sample. A whole set costs about half of that for each of its samples. */
function paraphrases(): void {
  const TIMED = 100;
  for (const cosine of [0.2, 0.75]) {
    const next = vectors(1536, cosine);
    const known = new Paraphrases();
    let held = 0;
    for (const size of [1000, 10_000, 100_000]) {
      for (; held < size; held++) known.add(known.meaningOf(held, next()));
      const probes = Array.from({ length: TIMED }, next);
      const ms = cpuMs(() => {
        for (const probe of probes) if (known.find(known.meaningOf("", probe))) throw new Error("A false paraphrase");
      });
      report(`paraphrase check among ${size} of 1,536 numbers, cosines near ${cosine}: CPU`, ms / TIMED, " ms");
    }
  }
}

function accuracy(): void {
  const path = join(repoRoot, "../shared/data/gsm8k/example_model_solutions.jsonl");
  if (!existsSync(path)) return void console.log(`Accuracy is skipped: there is no ${path}.`);
  const questions = questionsIn(path);
  for (const threshold of [undefined, 0.5]) {
    const { rejected, missed } = checkQuestions(questions, threshold);
    const at = `GSM8K at ${threshold ?? "the default"}`;
    report(`${at}: rejections among ${questions.length} different questions`, rejected.length, "");
    for (const [name, edit] of Object.entries(EDITS)) report(`${at}: copies missed, ${name}`, missed(edit) * 100, "%");
  }
}

for (const [name, part] of Object.entries({ pacing, scale, paraphrases, accuracy }))
  if ((process.argv[2] ?? name) === name) await part();
