// A subject may spend money where no call can be seen.
import { execFileSync, spawn } from "node:child_process";
import { once } from "node:events";
import { describe, expect, onTestFinished, test } from "vitest";
import { conversation, defineEvaluation, judge, record } from "../../src/index.ts";
import { runHere } from "../support/run.ts";
import { observe, provider, questions, rawServer } from "./support.ts";

/** Each makes a function that hands some work to another process. */
const WAYS = {
  async "a request"() {
    const origin = await rawServer((_request, response) => response.end("a"));
    return async () => (await fetch(`${origin}/agent`, { method: "POST" })).text();
  },
  "a blocking process": () => () => execFileSync("echo", ["a"]).toString(),
  "a process that was already running"() {
    const child = spawn("cat");
    onTestFinished(() => void child.kill());
    return async () => {
      child.stdin.write("a");
      return String(await once(child.stdout, "data"));
    };
  },
};

const settle = (running) => running.catch((error) => error.run ?? Promise.reject(error));

async function costGate(subject, definition = {}) {
  const evaluation = defineEvaluation({ name: "cost", dataset: questions(2), subject, ...definition })
    .evaluators({ ok: () => true })
    .gates((m) => [m.usage.cost.sum.atMost(1)]);
  return settle(runHere(evaluation));
}

describe.each(Object.entries(WAYS))("%s", (_, makeWork) => {
  test("isn't free beside trials whose calls are seen, unless the subject says so", async () => {
    const [{ answer }, work] = [await provider(), await makeWork()];
    const subject = (input, { id }) => (id === "s0" ? answer(input) : work());
    expect(await costGate(subject)).toMatchObject({
      problems: [{ code: "unknown-usage", message: expect.stringContaining("record({ usage: [] })") }],
      usage: { subject: { calls: 1, cost: null } },
    });
    const stated = await costGate((input, context) => {
      record({ usage: [] });
      return subject(input, context);
    });
    expect(stated).toMatchObject({ status: "passed", usage: { subject: { calls: 1, cost: 0.00035 } } });
  });

  test("stops a capped run, though its judge's calls are seen", async () => {
    const [{ answer }, work] = [await provider({ reply: '{"rationale":"So.","score":"pass"}' }), await makeWork()];
    let calls = 0;
    const subject = () => {
      calls++;
      return work();
    };
    const right = judge({
      model: ({ prompt }) => answer(prompt),
      instructions: "Right?",
      scale: { pass: "Y", fail: "N" },
    });
    const evaluation = defineEvaluation({ name: "cap", dataset: questions(30), concurrency: 1, subject });
    const { problems } = await settle(runHere(evaluation.evaluators({ right }), { maxCost: 1 }));
    expect([problems[0].code, calls]).toEqual(["max-cost", 3]);
  });
});

test("a trial that fails after a request isn't free", async () => {
  const [{ answer }, work] = [await provider(), await WAYS["a request"]()];
  const subject = async (input, { id }) => (id === "s0" ? answer(input) : Promise.reject(new Error(await work())));
  expect(await costGate(subject, { maxErrorRate: 0.5 })).toMatchObject({
    usage: { subject: { calls: 1, cost: null } },
  });
});

test("a subject that says in every trial that it made no call meets a cost gate", async () => {
  const work = await WAYS["a request"]();
  const subject = () => {
    record({ usage: [] });
    return work();
  };
  expect(await costGate(subject)).toMatchObject({ status: "passed", usage: { subject: { calls: 0, cost: 0 } } });
});

test("one turn's calls don't pass for a whole conversation's", async () => {
  const [{ answer }, work] = [await provider(), await WAYS["a request"]()];
  const talk = async (second) => {
    const agent = (message, { turn }) => (turn === 0 ? answer(message) : second());
    return (await observe(conversation({ user: () => ["one", "two"], agent }))).trial;
  };
  const unseen = await talk(work);
  expect(unseen.usage).toMatchObject({ calls: 1, cost: null });
  expect(() => unseen.transcript.toolCalls).toThrow("a tool call may be missing");
  const statedFree = () => {
    record({ usage: [] });
    return work();
  };
  for (const second of [() => "by rule", statedFree])
    expect(await talk(second)).toMatchObject({ usage: { cost: 0.00035 }, transcript: { toolCalls: [] } });
});

test("a trial that reaches nothing is free, for a gate and for a cap", async () => {
  const { answer } = await provider();
  expect(await costGate((input, { id }) => (id === "s0" ? answer(input) : input))).toMatchObject({ status: "passed" });
  expect((await observe((input) => input, { dataset: questions(20), options: { maxCost: 1 } })).problems).toEqual([]);
});

test("a cap is kept for a service in this process, whose calls are seen in no trial", async () => {
  const { answer } = await provider();
  const setup = () => rawServer(async (_request, response) => response.end(await answer("anything")));
  const subject = async (_input, { fixture }) => (await fetch(fixture)).text();
  const { run } = await observe(subject, { setup, reads: false, dataset: questions(6), options: { maxCost: 1 } });
  expect(run).toMatchObject({ status: "passed", usage: { subject: { calls: 6, inputTokens: 600 } } });
  expect((await observe(subject, { setup })).problems).toEqual(["unattributed-calls"]);
});
