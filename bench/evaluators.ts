// The code evaluators that take measurable time, against autoevals, and all of them on long inputs.
// Usage: evaluators.ts [code | embeddings | long]
import { createRequire } from "node:module";
import { join } from "node:path";
import { createOpenAI } from "@ai-sdk/openai";
import { defineEvaluation, run } from "plumbline";
import * as ours from "plumbline/evaluators";
import { z } from "zod";
import { seededRandom } from "../src/stats/random.ts";
import { startProviderServer } from "../test/support/provider-server.ts";
import { installPackages, peersRoot } from "./peers/install.ts";
import { race, report, scratchFolder } from "./support/measure.ts";

type Pair = { output: unknown; expected: unknown };
type Evaluator = (pair: never) => unknown;

const random = seededRandom("evaluators");
const below = (limit: number) => Math.floor(random() * limit);
const times = <T>(length: number, make: (index: number) => T) => Array.from({ length }, (_, index) => make(index));
const vocabulary = times(3000, () => times(2 + below(8), () => String.fromCharCode(97 + below(26))).join(""));
const word = () => vocabulary[Math.floor(random() ** 3 * vocabulary.length)] as string;
const text = (words: number) => times(words, word).join(" ");
const reworded = (original: string) => original.replace(/\w+/g, (kept) => (random() < 0.3 ? word() : kept));
const invoice = () => ({
  customer: text(2),
  paid: random() < 0.5,
  lines: times(5, () => ({ item: text(3), quantity: 1 + below(9), price: below(10_000) / 100 })),
});
const invoiceSchema = z.object({
  customer: z.string(),
  paid: z.boolean(),
  lines: z.array(z.object({ item: z.string(), quantity: z.number(), price: z.number() })),
});

/** A share `wrong` of the outputs differ. All pass through JSON, as data from a file or a model does. */
function pairs<T>(count: number, make: () => T, alter: (expected: T) => T = make, wrong = 0.3): Pair[] {
  const made = times(count, make).map((expected) => ({
    expected,
    output: random() < wrong ? alter(expected) : expected,
  }));
  return JSON.parse(JSON.stringify(made));
}

const over = (data: readonly Pair[], evaluator: Evaluator) => async () => {
  const results: unknown[] = [];
  for (const pair of data) {
    const result = evaluator(pair as never);
    results.push(result instanceof Promise ? await result : result);
  }
  return results;
};

function autoevals(): Record<string, (pair: object) => unknown> {
  installPackages("");
  return createRequire(join(peersRoot, "package.json"))("autoevals");
}

async function code() {
  const peer = autoevals();
  const { $schema: _, ...schema } = z.toJSONSchema(invoiceSchema);
  const validJson = (pair: Pair) => peer.ValidJSON?.({ ...pair, schema });
  const oneLineOff = (right: ReturnType<typeof invoice>) => ({
    ...right,
    lines: right.lines.with(below(5), invoice().lines[0] as never),
  });
  const texts = (count: number, words: number) => pairs(count, () => text(words), reworded, 1);
  const contests: [string, Evaluator, Evaluator | undefined, Pair[]][] = [
    ["exactMatch, objects", ours.exactMatch(), peer.ExactMatch, pairs(1000, invoice, oneLineOff)],
    ["editSimilarity, 30 words", ours.editSimilarity(), peer.Levenshtein, texts(200, 30)],
    ["editSimilarity, 1,000 words", ours.editSimilarity(), peer.Levenshtein, texts(1, 1000)],
    ["setOverlap, 6 tags", ours.setOverlap(), peer.ListContains, pairs(300, () => times(6, word))],
    ["jsonSimilarity, objects", ours.jsonSimilarity(), peer.JSONDiff, pairs(100, invoice, oneLineOff, 1)],
    ["matchesSchema, objects", ours.matchesSchema(invoiceSchema), validJson, pairs(10, invoice)],
  ];
  for (const [name, mine, theirs, data] of contests) {
    const ms = await race({ mine: over(data, mine), theirs: over(data, theirs as Evaluator) }, 31);
    const each = ((ms.mine / data.length) * 1000).toPrecision(2);
    report(`${name} (${Number(each)} µs each): speed over autoevals`, ms.theirs / ms.mine, "x", { atLeast: 2 });
  }
}

/** A whole stored run of ours, against their function in a pool that is sized by hand to the server's limit. */
async function embeddings() {
  const IN_FLIGHT = 32;
  const peer = autoevals().EmbeddingSimilarity as (pair: object) => Promise<{ score: number }>;
  const vector = times(1536, () => Number(random().toFixed(8)));
  // Their client asks for base64.
  const packed = Buffer.from(Float32Array.from(vector).buffer).toString("base64");
  const server = await startProviderServer({
    latencyMs: 100,
    maxInFlight: IN_FLIGHT,
    models: { ours: { embed: () => vector }, theirs: { embed: () => packed as never } },
  });
  const model = createOpenAI({ baseURL: server.url, apiKey: "test" }).embedding("ours");
  const where = { model: "theirs", openAiBaseUrl: server.url, openAiApiKey: "test" };
  for (const words of [30, 300, 3000]) {
    const data = pairs(500, () => text(words), reworded, 1);
    const dataset = data.map((pair, input) => ({ input, ...pair }));
    const evaluation = defineEvaluation({ name: "meaning", dataset }).evaluators({
      meaning: ours.embeddingSimilarity({ model }) as never,
    });
    const theirs = () => {
      const queue = data.values();
      const work = async () => {
        for (const pair of queue)
          if ((await peer({ ...pair, ...where })).score < 0.99) throw new Error("autoevals misread a vector.");
      };
      return Promise.all(times(IN_FLIGHT / 2, work));
    };
    const ms = await race({ mine: () => run(evaluation, { dir: scratchFolder() }), theirs }, 1);
    const sent = (name: string) => server.requests.filter((request) => request.model === name).length;
    const what = `embeddingSimilarity, 500 × ${words} words (${sent("ours")} requests to ${sent("theirs")})`;
    report(`${what}: over autoevals`, ms.theirs / ms.mine, "x", { atLeast: 2 });
    server.requests.length = 0;
  }
  await server.close();
}

/** Each makes a pair of about this many bytes a side. */
const LONG = {
  prose: (bytes: number) => pairs(1, () => text(bytes / 6), reworded, 1),
  amounts: (bytes: number) => [
    { output: times(bytes / 16, () => `${word()} $${below(1e6)}.50`).join(" "), expected: 1 },
  ],
  marks: (bytes: number) => [{ output: `a${"\u0301\u0323".repeat(bytes / 4)}`, expected: "a" }],
  ids: (bytes: number) => pairs(1, () => times(bytes / 12, () => `doc-${below(bytes)}`), undefined, 1),
  invoices: (bytes: number) => pairs(1, () => times(bytes / 350, invoice), undefined, 1),
  sets(bytes: number) {
    const items = times(bytes / 12, (id) => ({ id }));
    return [{ output: new Set(items), expected: new Set(structuredClone(items).reverse()) }];
  },
};

async function long() {
  const cases: [string, Evaluator, keyof typeof LONG][] = [
    ["exactMatch", ours.exactMatch({ ignoreCase: true }), "prose"],
    ["exactMatch", ours.exactMatch({ ignoreCase: true }), "marks"],
    ["exactMatch", ours.exactMatch(), "sets"],
    ["contains", ours.contains({ ignoreCase: true }), "prose"],
    ["matchesPattern", ours.matchesPattern(/\d{4}/), "prose"],
    ["numericMatch", ours.numericMatch(), "amounts"],
    ["tokenF1", ours.tokenF1(), "prose"],
    ["setOverlap", ours.setOverlap(), "ids"],
    ["setOverlap", ours.setOverlap(), "invoices"],
    ["retrieval", ours.retrieval(), "ids"],
    ["jsonSimilarity", ours.jsonSimilarity(), "invoices"],
    ["matchesSchema", ours.matchesSchema(z.array(invoiceSchema)), "invoices"],
  ];
  for (const [name, evaluator, shape] of cases) {
    const ms = await race({ small: over(LONG[shape](1e5), evaluator), large: over(LONG[shape](1e6), evaluator) });
    report(`${name}, 1 MB of ${shape} (${ms.large.toFixed(1)} ms): over 100 KB`, ms.large / ms.small, "x");
  }
  const aligned = LONG.prose(60_000);
  const trials = (value: () => unknown) =>
    pairs(100_000, value).map((pair, index) => ({ ...pair, id: `sample-${index >> 1}` })) as never[];
  const [labels, amounts] = [trials(() => `class ${below(50)}`), trials(random)];
  const ms = await race({
    "editSimilarity, 10,000 words": over(aligned, ours.editSimilarity()),
    "rouge, 10,000 words": over(aligned, ours.rouge()),
    "classification, 100,000 trials in 50 classes, 2 repeats": () => ours.classification()(labels),
    "regression, 100,000 trials, 2 repeats": () => ours.regression()(amounts),
  });
  for (const [name, time] of Object.entries(ms)) report(name, time, " ms");
}

for (const [name, part] of Object.entries({ code, embeddings, long }))
  if ((process.argv[2] ?? name) === name) await part();
