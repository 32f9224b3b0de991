// 100 conversations of 10 turns against the ideal time: that of one conversation, since nothing limits how many run at once.
// A first run pays for the careful start, and a second starts at the pace that it found. Usage: conversations.ts [LATENCY_MS]
import { setTimeout as sleep } from "node:timers/promises";
import { generateText } from "ai";
import { MockLanguageModelV3 } from "ai/test";
import { conversation, defineEvaluation, run, simulatedUser, type TurnContext, track } from "../dist/index.js";
import { report, scratchFolder } from "./support/measure.ts";

const [CONVERSATIONS, TURNS, LATENCY_MS] = [100, 10, Number(process.argv[2] ?? 500)];

function slowModel(modelId: string, text: string): MockLanguageModelV3 {
  return new MockLanguageModelV3({
    modelId,
    doGenerate: () =>
      sleep(LATENCY_MS, {
        content: [{ type: "text", text }],
        finishReason: { unified: "stop", raw: "stop" },
        usage: {
          inputTokens: { total: 20, noCache: 20, cacheRead: 0, cacheWrite: 0 },
          outputTokens: { total: 10, text: 10, reasoning: 0 },
        },
        warnings: [],
      }),
  });
}

const simulated = (name: string) =>
  simulatedUser({ model: slowModel(name, '{"message":"Go on.","status":"continue"}'), instructions: "Keep talking." });
const script = () => Array.from({ length: TURNS }, (_, turn) => `Message ${turn}`);

function tracked(name: string) {
  const model = track(slowModel(name, "Certainly."));
  return async (_message: string, { messages }: TurnContext) => (await generateText({ model, messages })).text;
}
const service = () => sleep(LATENCY_MS, "Certainly.");

// Each case has models of its own, so that none starts at a pace that another found.
const CASES = [
  ["a simulated user and a tracked agent", simulated("user 1"), tracked("agent 1"), 2],
  ["a simulated user and a service", simulated("user 2"), service, 2],
  ["a script and a tracked agent", script, tracked("agent 2"), 1],
  ["a script and a service", script, service, 1],
] as const;

for (const [name, user, agent, callsPerTurn] of CASES) {
  const dataset = Array.from({ length: CONVERSATIONS }, (_, input) => ({ input }));
  const subject = conversation({ user, agent, maxTurns: TURNS });
  const evaluation = defineEvaluation({ name: "talk", dataset, subject }).evaluators({
    whole: ({ output }) => output.turns === TURNS,
  });
  const dir = scratchFolder();
  for (const which of ["first run", "seen before"]) {
    const start = performance.now();
    const { metrics } = await run(evaluation, { dir });
    if (metrics.whole?.mean !== 1) throw new Error(`With ${name}, some conversations were cut short.`);
    const ratio = (performance.now() - start) / (TURNS * callsPerTurn * LATENCY_MS);
    report(`${name}, ${which}: against the ideal time`, ratio, "x", { atMost: 1.25 });
  }
}
