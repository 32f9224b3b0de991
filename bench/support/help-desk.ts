// The project that features.ts times: a help desk, whose models answer at once. It is copied there, beside its data.
import { readFileSync } from "node:fs";
import {
  conversation,
  defineEvaluation,
  fail,
  judge,
  loadSamples,
  loadTraces,
  simulatedUser,
  trajectory,
} from "plumbline";
import { contains, tokenF1 } from "plumbline/evaluators";
import { z } from "zod";

const schema = z.object({
  id: z.string(),
  input: z.object({ n: z.number(), question: z.string() }),
  expected: z.string(),
  metadata: z.object({ account: z.string(), locale: z.enum(["en", "de", "ja"]) }),
});
type Ticket = z.infer<typeof schema>;

const dataset = loadSamples("tickets.jsonl", { schema });
const prompt = readFileSync("prompt.txt", "utf8");

/** A number from 0 to 1 that is the same in every run. */
const chance = (n: number, salt: number): number => Math.abs(Math.sin(n * 12.9898 + salt) * 43_758.5453) % 1;
const model = (reply: (prompt: string) => object) =>
  Object.assign(async (request: { prompt: string }) => JSON.stringify(reply(request.prompt)), { modelId: "instant" });

/** A fifth of the answers are wrong, and a prompt that says "brief" changes a tenth. */
function answer({ n, question }: Ticket["input"], wrongShare = 0.2): string {
  if (prompt.includes("brief") && chance(n, 1) < 0.1) return "Soon.";
  const when = chance(n, 2) < wrongShare ? `on ticket ${n}` : `in ${n % 9} days`;
  return `You asked "${question.slice(0, 40 + (n % 200))}". Your refund arrives ${when}.`;
}

const helpful = judge({
  model: model((text) => ({
    rationale: `Read ${text.length} characters.`,
    score: /Soon/.test(text) ? "fail" : "pass",
  })),
  instructions: "A help desk answers a customer.",
  scale: { pass: "It answers the question.", fail: "It doesn't." },
});

export const tickets = ({ clusterBy }: { clusterBy?: "account" } = {}) =>
  defineEvaluation({
    name: "tickets",
    dataset,
    sliceBy: ["locale"],
    clusterBy,
    subject: async (input) => answer(input),
  })
    .evaluators({
      dated: contains(),
      overlap: tokenF1(),
      short: ({ output }) => output.length < 250 || fail(`is ${output.length} characters long`),
      helpful,
    })
    .gates((m) => [m.dated.mean.atLeast(0.3)]);

export const variants = () =>
  defineEvaluation({
    name: "variants",
    dataset,
    variants: { a: 0.2, b: 0.21, c: 0.25, d: 0.4 },
    subject: async (input, { variant }) => answer({ ...input, n: input.n + 9000 * variant }, variant),
  }).evaluators({ dated: contains() });

export const conversations = () =>
  defineEvaluation({
    name: "conversations",
    dataset,
    subject: conversation({
      user: simulatedUser({
        model: model(() => ({ message: "And when is that?", status: "continue" })),
        instructions: (input) => input.question,
      }),
      agent: async (message) => `You said "${message}". Next week.`,
      maxTurns: 3,
    }),
  }).evaluators({ whole: ({ output }) => output.turns === 3 });

export const traces = () =>
  defineEvaluation({ name: "traces", dataset: loadTraces("traces.jsonl") }).evaluators({
    path: trajectory({ expect: { ordered: [{ tool: "stock" }] } }),
  });

export const httpCalls = ({ capture }: { capture: boolean }) =>
  defineEvaluation({
    name: "calls",
    dataset,
    capture,
    async subject({ question }) {
      const body = JSON.stringify({ model: "subject", messages: [{ role: "user", content: question }] });
      const headers = { "content-type": "application/json" };
      return (await fetch(`${process.env.BENCH_URL}/chat/completions`, { method: "POST", headers, body })).json();
    },
  })
    .evaluators({ asExpected: ({ transcript }) => (transcript !== undefined) === capture })
    .gates((m) => [m.asExpected.mean.atLeast(1)]);
