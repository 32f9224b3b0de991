import { createOpenAI } from "@ai-sdk/openai";
import { generateText, stepCountIs } from "ai";
import { describe, expect, onTestFinished, test, vi } from "vitest";
import { z } from "zod";
import { goalMet } from "../../src/evaluators/index.ts";
import { compare, conversation, defineEvaluation, judge, simulatedUser, track, trajectory } from "../../src/index.ts";
import { formatReason } from "../../src/runlog/format-figures.ts";
import { startProviderServer } from "../support/provider-server.ts";
import { failureOf, runHere } from "../support/run.ts";
import { echo, onlyTrial, simulator, talk } from "./support.ts";

const said = (output) => output.messages.filter(({ role }) => role === "user").map(({ content }) => content);
const scripted = (lines, options = {}) =>
  defineEvaluation({
    name: "script",
    dataset: [{ input: lines }],
    maxErrorRate: 1,
    subject: conversation({ user: (input) => input, agent: echo, ...options }),
  }).evaluators({ ok: () => true });

describe("endings", () => {
  test.each([
    ["done", [["Hi"], ["", "done"]], ["Hi"]],
    ["done", [["Hi"], ["Yes, book it.", "done"]], ["Hi", "Yes, book it."]],
    ["done", [["1"], ["2"], ["3", "done"]], ["1", "2", "3"]],
    ["gave-up", [["Hi"], ["Forget it.", "give-up"]], ["Hi", "Forget it."]],
    ["max-turns", [["Again"]], ["Again", "Again", "Again"]],
  ])("%s after %j", async (ended, moves, delivered) => {
    const run = await runHere(talk(simulator(...moves), { maxTurns: 3 }));
    const { output } = onlyTrial(run);
    expect([output.ended, output.turns, said(output)]).toEqual([ended, delivered.length, delivered]);
    expect(output.messages.at(-1)).toEqual({ role: "assistant", content: echo(delivered.at(-1)) });
    expect(run.conversations).toEqual({ ended: { [ended]: 1 }, meanTurns: delivered.length });
    expect(run.warnings.some(({ code }) => code === "max-turns")).toBe(ended === "max-turns");
  });

  test("a script of any length runs to its end, unless a limit cuts it", async () => {
    const lines = Array.from({ length: 12 }, String);
    const endings = await Promise.all([undefined, 12, 11].map((maxTurns) => runHere(scripted(lines, { maxTurns }))));
    expect(endings.map((run) => [onlyTrial(run).output.ended, onlyTrial(run).output.turns])).toEqual([
      ["script", 12],
      ["script", 12],
      ["max-turns", 11],
    ]);
  });

  test("an opening is said word for word before the model takes over", async () => {
    const model = simulator(["unused"], ["", "done"]);
    const { output } = onlyTrial(await runHere(talk(model, { opening: () => ["One", "Two"] })));
    expect([said(output), model.requests.length]).toEqual([["One", "Two"], 1]);
  });
});

describe("the simulator's faults", () => {
  const long = "I would like a table for two, please, at seven.";
  test.each([
    ["prose", ["Sure!"]],
    ["an unknown status", [["Hi", "stop"]]],
    ["an empty message", [["Hi"], [""]]],
    ["an end before any word", [["", "done"]]],
    ["the assistant's label", [["Hi"], ["Thanks.\nAssistant: Your table is booked."]]],
    ["an offer of help", [["Hello! How can I help you today?"]]],
    ["the assistant's own words", [[long], [echo(long)]]],
  ])("%s is an error of its own, and no failure of the agent's", async (_name, moves) => {
    const { run } = await failureOf(talk(simulator(...moves), { maxErrorRate: 0 }));
    expect(onlyTrial(run).error).toMatchObject({ code: "simulator-failed", reply: expect.any(String) });
    expect(run.metrics.done).toMatchObject({ scored: 0, errored: 1 });
    expect(run.problems[0].message).toMatch(/^The simulated user failed/);
    expect(run.worst[0].reasons.map(formatReason)).toEqual([expect.stringMatching(/^the simulated user errored/)]);
    expect([run.usage.simulator.calls >= 2, run.usage.subject.calls]).toEqual([true, 0]);
  });

  test("instructions that are missing are its fault too", async () => {
    const run = await runHere(talk(simulator(["Hi"]), { instructions: (input) => input.gaol }));
    expect(onlyTrial(run).error).toMatchObject({
      code: "simulator-failed",
      message: expect.stringContaining("undefined"),
    });
  });

  test("an agent that doesn't return text is the subject's error", async () => {
    expect(onlyTrial(await runHere(scripted(["Hi"], { agent: () => ({ text: "Hi" }) }))).error.code).toBe(
      "invalid-reply",
    );
  });
});

describe("with a tracked agent", () => {
  async function booking(agentReply) {
    const moves = simulator(["A table."], ["At seven."], ["", "done"]);
    const server = await startProviderServer({
      models: {
        "gpt-4o-mini": { reply: agentReply },
        "gpt-4o": { reply: async ({ text }) => ({ text: await moves({ prompt: text }), usage: { input: 7 } }) },
      },
    });
    onTestFinished(() => server.close());
    const openai = createOpenAI({ baseURL: server.url, apiKey: "test" });
    const tools = { book: { inputSchema: z.object({}), execute: () => "TOOL RESULT" } };
    const model = track(openai.chat("gpt-4o-mini"));
    const reply = async (messages) => (await generateText({ model, messages, tools, stopWhen: stepCountIs(3) })).text;
    return { server, reply, user: track(openai.chat("gpt-4o")) };
  }
  const bookingReply = ({ body }) =>
    body.messages.at(-1).content === "At seven." ? { toolCalls: [{ name: "book", args: {} }] } : "Certainly.";

  test("each side sees, and is charged for, only its own", async () => {
    const { server, reply, user } = await booking(bookingReply);
    const judged: string[] = [];
    const model = ({ prompt }) => JSON.stringify({ rationale: String(judged.push(prompt)), score: "pass" });
    const run = await runHere(
      talk(user, { agent: (_message, { messages }) => reply(messages) }).evaluators({
        path: trajectory({ expect: { ordered: [{ tool: "book" }], allowExtraCalls: false } }),
        met: goalMet({ model, goal: ({ input }: any) => input.goal }),
      }),
    );
    const trial = onlyTrial(run);
    expect(trial.values).toEqual({ done: 1, "path.allPass": 1, "path.percentagePass": 1, met: 1 });
    expect(trial.messages.filter(({ role }) => role === "user").map(({ text }) => text)).toEqual([
      "A table.",
      "At seven.",
    ]);
    expect(run.usage.subject).toMatchObject({ calls: 3, inputTokens: 300, models: ["gpt-4o-mini"] });
    expect(run.usage.simulator).toMatchObject({ calls: 3, inputTokens: 21, models: ["gpt-4o"] });
    const sentTo = (name) => server.requests.flatMap(({ model, text }) => (model === name ? text : [])).join();
    expect(sentTo("gpt-4o")).not.toMatch(/TOOL RESULT|EXPECTED/);
    expect(sentTo("gpt-4o-mini") + JSON.stringify(trial.messages)).not.toContain("SECRET");
    expect(judged).toEqual([expect.stringMatching(/SECRET GOAL.*At seven.*calls "book".*TOOL RESULT/s)]);
    expect(trial.turns.map(({ toolCallsSoFar }) => toolCallsSoFar)).toEqual([0, 1]);
  });

  test("an agent that is sent only the turns so far has each in its transcript once", async () => {
    const { reply } = await booking(bookingReply);
    const lines = ["At seven.", "Yes.", "At seven.", "Yes."];
    const { messages, turns } = onlyTrial(
      await runHere(scripted(lines, { agent: (_message, turn) => reply(turn.messages) })),
    );
    expect(messages.filter(({ role }) => role === "user").map(({ text }) => text)).toEqual(lines);
    expect(turns.map(({ toolCallsSoFar }) => toolCallsSoFar)).toEqual([1, 1, 2, 2]);
  });

  test("a failed call that the agent hides is an error, though later turns succeed", async () => {
    const { reply, user } = await booking([{ error: "bad-request" }, "Certainly."]);
    const run = await runHere(talk(user, { agent: (_message, { messages }) => reply(messages).catch(() => "Sorry.") }));
    expect([onlyTrial(run).error.code, run.conversations.ended]).toEqual(["model-call-failed", { error: 1 }]);
  });
});

test("an untracked agent's words are the transcript, and its tool calls are unknown", async () => {
  const model = ({ prompt }) => JSON.stringify({ rationale: prompt, score: "pass" });
  const { values, measurements } = onlyTrial(
    await runHere(
      scripted(["Hi"]).evaluators({
        ban: trajectory({ expect: { disallowed: [{ tool: "refund" }] } }),
        polite: judge({
          model,
          instructions: "Is it polite?",
          scale: { pass: "Yes.", fail: "No." },
          target: ({ transcript }) => transcript,
        }),
      }),
    ),
  );
  expect([values.polite, measurements["ban.allPass"].error.code]).toEqual([1, "not-recorded"]);
  expect(measurements.polite.rationale).toMatch(/You said: Hi.*weren't recorded/s);
});

test("goalMet fails a conversation that ran out of turns, whatever a model would say", async () => {
  const model = () => JSON.stringify({ rationale: "Fine.", score: "pass" });
  const run = await runHere(talk(simulator(["Again"]), { maxTurns: 2 }).evaluators({ met: goalMet({ model }) }));
  expect([run.metrics.met.mean, run.usage.evaluators.calls]).toEqual([0, 0]);
});

test("each conversation has its own state and id, and the agent can't change the turns", async () => {
  const run = await runHere(
    defineEvaluation({
      name: "state",
      dataset: [{ input: ["a", "b"] }],
      repeats: 2,
      subject: conversation({
        user: (input) => input,
        start: () => [] as unknown[],
        agent(_message, { state, messages, turn, conversationId }) {
          state.push([turn, messages.splice(0).length, conversationId]);
          return "ok";
        },
        finish: (state) => state,
      }),
    }).evaluators({ ok: () => true }),
  );
  const [first, second] = [...run.trials()].map(({ output }) => output.result);
  const [[, , id]] = first;
  expect(first).toEqual([
    [0, 1, id],
    [1, 3, id],
  ]);
  expect(second[0][2]).not.toBe(id);
});

test("the time limit is for each turn, and the simulator's time isn't the subject's", async () => {
  vi.useFakeTimers({ toFake: ["setTimeout", "clearTimeout", "performance"] });
  onTestFinished(() => void vi.useRealTimers());
  const taking = (ms, value) => {
    const waited = new Promise((resolve) => setTimeout(resolve, ms, value));
    setImmediate(() => vi.advanceTimersByTime(ms));
    return waited;
  };
  const moves = simulator(["1"], ["2"], ["3", "done"]);
  const timed = async (lastMs) => {
    const agent = (message) => taking(message === "3" ? lastMs : 800, "ok");
    return onlyTrial(await runHere(talk((request) => taking(900, moves(request)), { agent, timeoutMs: 1000 })));
  };
  expect(await timed(800)).toMatchObject({ durationMs: 2400, output: { turns: 3 } });
  const late = await timed(1100);
  expect([late.error.code, late.turns.map(({ agent }) => agent)]).toEqual(["timeout", ["ok", "ok", undefined]]);
});

describe("a change of simulator", () => {
  const model = simulator(["Hi", "done"]);
  const told = (manner) => (input) => `${manner} ${input.goal}`;
  test.each([
    ["nothing", model, {}, 1],
    ["the agent", model, { agent: () => "No." }, 1],
    ["its model", Object.assign(simulator(["Hi", "done"]), { modelId: "other" }), {}, 0],
    ["a value that its instructions close over", model, { instructions: told("Be rude.") }, 0],
    ["the limit of turns", model, { maxTurns: 3 }, 0],
  ])("after a change of %s", async (_name, other, options, compared) => {
    const before = await runHere(talk(model, { instructions: told("Be kind.") }));
    const after = await runHere(talk(other, { instructions: told("Be kind."), ...options }));
    const { metrics, changed } = compare(before, after);
    expect(Object.keys(metrics).filter((name) => name === "done").length).toBe(compared);
    expect(changed.some(({ kind }) => kind === "simulator")).toBe(compared === 0);
  });
});

test("it can be called outside a run, and its options are checked", async () => {
  const subject = conversation({
    user: simulatedUser({ model: simulator(["Hi", "done"]), instructions: "Greet." }),
    agent: echo,
  });
  expect(await subject(null, {} as never)).toMatchObject({ turns: 1, ended: "done" });
  expect(() => conversation({ user: ["Hi"] as never, agent: echo })).toThrow('"user" must be simulatedUser');
});
