import { AsyncResource } from "node:async_hooks";
import { setImmediate as nextTurn } from "node:timers/promises";
import { createOpenAI } from "@ai-sdk/openai";
import { generateText } from "ai";
import { describe, expect, test } from "vitest";
import { defineEvaluation, record, track } from "../../src/index.ts";
import { failureOf, runHere } from "../support/run.ts";
import { gate, observe, provider, questions, rawServer } from "./support.ts";

/** Starts each task from the last one's callback, and so in its context. `hand` passes a task's result on. */
function lossyQueue(hand = (result, resolve, reject) => result.then(resolve, reject)) {
  const waiting: (() => void)[] = [];
  let busy = false;
  const next = () => {
    busy = waiting.length > 0;
    waiting.shift()?.();
  };
  return (task): Promise<any> =>
    new Promise((resolve, reject) => {
      waiting.push(() => {
        const result = task();
        hand(result, resolve, reject);
        result.then(next, next);
      });
      if (!busy) next();
    });
}

/** Lets one task run at a time, in its own context. */
function lock() {
  let last: Promise<unknown> = Promise.resolve();
  return async (task) => {
    const [before, mine] = [last, gate()];
    last = mine.opened;
    await before;
    return Promise.resolve(task()).finally(mine.open);
  };
}

/** Resolves for all callers when `count` have called. */
function barrier(count) {
  const all = gate();
  let left = count;
  return () => {
    if (--left === 0) all.open();
    return all.opened;
  };
}

const together = { dataset: questions(6), concurrency: 6 };

describe("a queue that loses the context", () => {
  const SUBJECTS = {
    "one call": (queued, answer) => (input) => queued(() => answer(input)),
    "prompts that don't quote the input": (queued, answer) => () => queued(() => answer("the same")),
    "a call of its own first": (queued, answer) => async (input) => [
      await answer(input),
      await queued(() => answer("check")),
    ],
    "subjects that outlast the queue": (queued, answer) => {
      const allDone = barrier(6);
      return async (input) => [await answer(input), await queued(() => answer(input)), await allDone()];
    },
    "a subject that polls": (queued, answer) => async (input) => {
      let result: unknown;
      void queued(async () => {
        result = await answer(input);
      });
      while (!result) await nextTurn();
    },
  };
  const QUEUES = {
    "passes results on": () => lossyQueue(),
    "passes promises on": () => lossyQueue((result, resolve) => resolve(result)),
  };

  describe.each(Object.keys(QUEUES))("and %s", (kind) => {
    test.each(Object.keys(SUBJECTS))("is found with %s", async (name) => {
      const { server, answer } = await provider({ latencyMs: 5 });
      const { run, problems } = await observe(SUBJECTS[name](QUEUES[kind](), answer), together);
      expect(problems).toEqual(["unattributed-calls"]);
      expect(run.problems[0].message).toMatch(/seen can't be measured.*AsyncResource\.bind/);
      expect(run.usage.subject).toMatchObject({
        calls: server.requests.length,
        inputTokens: 100 * server.requests.length,
      });
    });
  });

  test("is found under track and record too", async () => {
    const { server } = await provider();
    const model = track(createOpenAI({ baseURL: server.url, apiKey: "test" })("gpt-4o"));
    const recorded = async (content) => {
      for (let turn = 0; turn < 9; turn++) await nextTurn();
      record({ messages: [{ role: "user", content }], usage: { inputTokens: 1, outputTokens: 1 } });
    };
    for (const task of [async (prompt) => (await generateText({ model, prompt })).text, recorded]) {
      const queued = lossyQueue();
      const { run, problems } = await observe((input) => queued(() => task(input)), together);
      expect([problems, run.usage.subject.calls]).toEqual([["unattributed-calls"], 6]);
    }
  });

  test("leaves a run valid if nothing reads a transcript or usage, but not one with a cost gate", async () => {
    const { answer } = await provider();
    const subject = SUBJECTS["one call"](lossyQueue(), answer);
    const { run } = await observe(subject, { ...together, reads: false });
    expect(run).toMatchObject({
      status: "passed",
      usageMetrics: { cost: { mean: null } },
      usage: { subject: { calls: 6 } },
    });
    expect(run.warnings[0].code).toBe("unattributed-calls");
    const gated = defineEvaluation({ name: "q", subject, ...together })
      .evaluators({ ok: () => true })
      .gates((m) => [m.usage.cost.mean.atMost(1)]);
    expect((await failureOf(gated)).message).toContain("usage.cost can't be measured");
  });

  test("is held to the cap", async () => {
    const { server, answer } = await provider({ reply: { text: "x", usage: { input: 100_000 } } });
    const subject = SUBJECTS["one call"](lossyQueue(), answer);
    const { problems } = await observe(subject, {
      dataset: questions(40),
      concurrency: 40,
      reads: false,
      options: { maxCost: 1 },
    });
    expect(problems).toContain("max-cost");
    expect(server.requests.length).toBeLessThanOrEqual(5);
  });

  test("is found when the host program runs it", async () => {
    const { answer } = await provider();
    const host = new AsyncResource("host");
    const { run, problems } = await observe((input) => host.runInAsyncScope(() => answer(input)), together);
    expect([problems, run.usage.subject.calls]).toEqual([["unattributed-calls"], 6]);
  });
});

describe("calls that can be attributed leave the run valid", () => {
  const SUBJECTS = {
    "a queue whose tasks are bound": (answer) => {
      const queued = lossyQueue();
      return (input) => queued(AsyncResource.bind(() => answer(input)));
    },
    "a lock, with trials that need no model": (answer) => {
      const locked = lock();
      return (input, { id }) => locked(() => (id === "s3" ? "by rule" : answer(input)));
    },
    "a prompt that quotes other samples": (answer) => (input) => answer(`Like question 0 or question 1: ${input}`),
    "calls in the background, behind the same lock": (answer) => {
      const locked = lock();
      return async (input) => {
        const output = await locked(() => answer(input));
        // The last of these outlive the run, and the server.
        void locked(() => answer("tidy up").catch(() => {}));
        return output;
      };
    },
    "an index that the first trial builds for all": (answer) => {
      let index: Promise<unknown> | undefined;
      return async (input) => {
        index ??= answer("the documents");
        await index;
        return answer(input);
      };
    },
  };

  test.each(Object.keys(SUBJECTS))("%s", async (name) => {
    const { answer } = await provider({ latencyMs: 2 });
    const { run, trials } = await observe(SUBJECTS[name](answer), together);
    expect([...run.problems, ...run.warnings].map(({ code }) => code)).not.toContain("unattributed-calls");
    expect(trials).toHaveLength(6);
  });
});

test.each([1, 3])("an application that records %i queued calls in their own trial keeps its figures", async (calls) => {
  const { chat } = await provider({ latencyMs: 2, reply: ({ text }) => ({ text: text.slice(-12) }) });
  const queued = lossyQueue();
  const subject = async (input) => {
    for (let call = 0; call < calls; call++) {
      const content = `${call} ${input}`;
      const { choices, usage } = await queued(() => chat(content));
      record({ messages: [{ role: "user", content }, choices[0].message], usage });
    }
  };
  const { run, trials } = await observe(subject, together);
  expect(run).toMatchObject({ status: "passed", usage: { subject: { calls: 6 * calls, inputTokens: 600 * calls } } });
  for (const { input, usage, transcript } of trials) {
    expect(usage).toMatchObject({ calls, inputTokens: 100 * calls });
    expect(transcript.messages.map(({ text }) => text.slice(2))).toEqual(Array(2 * calls).fill(input));
  }
});

describe("calls outside a trial", () => {
  test("those of setup, and those after a trial's end, count toward the run", async () => {
    const { answer } = await provider();
    const [evaluated, late] = [gate(), gate()];
    const evaluation = defineEvaluation({
      name: "outside",
      dataset: questions(1),
      setup: async () => record({ usage: { inputTokens: 1, outputTokens: 1, cost: (await answer("warm up")).length } }),
      subject: (input) => void evaluated.opened.then(() => answer(input)).then(late.open),
    }).evaluators({
      calls: async ({ usage }) => {
        evaluated.open();
        await late.opened;
        return usage.calls;
      },
    });
    const { metrics, usage } = await runHere(evaluation);
    expect(metrics.calls.mean).toBe(0);
    expect(usage.subject).toMatchObject({ calls: 3, inputTokens: 201 });
  });

  test("a host program's own are not the run's", async () => {
    const { answer } = await provider();
    const [started, hostDone] = [gate(), gate()];
    const running = observe(async (input) => {
      started.open();
      await hostDone.opened;
      return answer(input);
    });
    await started.opened;
    await answer("the host's business");
    hostDone.open();
    expect((await running).run).toMatchObject({ status: "passed", usage: { subject: { calls: 1 } } });
  });

  test("a service in this process whose usage the subject records counts once", async () => {
    const { chat } = await provider();
    const origin = await rawServer(async ({ url }, response) =>
      response.end(JSON.stringify(await chat(decodeURI(url)))),
    );
    const subject = async (input) =>
      record({ usage: ((await (await fetch(`${origin}/${input}`)).json()) as any).usage });
    const { run } = await observe(subject, together);
    expect(run).toMatchObject({ status: "passed", usage: { subject: { calls: 6, inputTokens: 600 } } });
  });
});
