import { AsyncLocalStorage } from "node:async_hooks";
import { readFileSync } from "node:fs";
import { setTimeout as sleep } from "node:timers/promises";
import { expect, test, vi } from "vitest";
import { category, defineEvaluation, ignore, loadRun, score } from "../../src/index.ts";
import { failureOf, numbered, runHere } from "../support/run.ts";

const base = (options = {}) =>
  defineEvaluation({ name: "trials", dataset: numbered(3), subject: (n) => n, ...options });

test("resolves to the summary, which loadRun gives again", async () => {
  const evaluation = base({ info: { build: 1 } })
    .evaluators({ small: ({ output }) => output < 2 })
    .gates((m) => [m.small.mean.atLeast(0.9)]);
  const run = await runHere(evaluation, { info: { branch: "main" } });
  expect(JSON.parse(JSON.stringify(run))).toMatchObject({
    status: "failed",
    samples: 3,
    trials: 3,
    info: { build: 1, branch: "main" },
  });
  expect(() => run.assert()).toThrow(/small mean ≥ 0.9: got 0.66/);
  expect(JSON.stringify(await loadRun(run.path))).toBe(JSON.stringify(run));
});

test("lists trials in dataset order, however they finish", async () => {
  const run = await runHere(
    base({ subject: (n) => sleep(30 - n * 10, n), repeats: 2 }).evaluators({ n: ({ output }) => output }),
  );
  expect([...run.trials()].map(({ id, repeat, values }) => `${id}/${repeat}=${values.n}`)).toEqual([
    "s0/0=0",
    "s0/1=0",
    "s1/0=1",
    "s1/1=1",
    "s2/0=2",
    "s2/1=2",
  ]);
});

test("gives the subject its context, and never the expected value", async () => {
  const subject = vi.fn();
  const dataset = [{ id: "a", input: 1, expected: "the answer", metadata: { genre: "x" } }];
  await runHere(base({ dataset, subject, variants: { a: { n: 1 }, b: { n: 2 } }, setup: () => "db" }), {
    variant: "b",
  });
  expect(subject.mock.calls[0][1]).toMatchObject({
    id: "a",
    metadata: { genre: "x" },
    variant: { n: 2 },
    repeat: 0,
    fixture: "db",
  });
  expect(JSON.stringify(subject.mock.calls)).not.toContain("the answer");
});

test("lets no subject or evaluator change what another sees, or what is stored", async () => {
  const dataset = [{ input: [3, 1, 2], expected: [9, 8] }];
  const evaluation = base({ dataset, repeats: 2, subject: (list) => list.splice(0, 2) }).evaluators({
    vandal: ({ output, expected }) => output.pop() + expected.pop(),
    intact: ({ input, output, expected }) => `${input} ${output} ${expected}` === "3,1,2 3,1 9,8",
  });
  const run = await runHere(evaluation);
  expect(run.metrics.intact.mean).toBe(1);
  expect([...run.trials()][1]).toMatchObject({ input: [3, 1, 2], output: [3, 1], expected: [9, 8] });
});

test("starts subjects while evaluators still work", async () => {
  let release;
  const lastSubject = new Promise((resolve) => {
    release = resolve;
  });
  const subject = async (n) => n === 19 && release(true);
  const run = await runHere(
    base({ dataset: numbered(20), subject, concurrency: 1, timeoutMs: 5000 }).evaluators({ waited: () => lastSubject }),
  );
  expect(run.metrics.waited.scored).toBe(20);
});

test("keeps to a fixed concurrency, through the evaluators when there is a fixture", async () => {
  const evaluation = base({
    dataset: numbered(12),
    concurrency: 1,
    setup: () => ({ last: -1 }),
    subject: async (n, { fixture }) => Object.assign(fixture, { last: n }).last,
  });
  const run = await runHere(
    evaluation.evaluators({ undisturbed: async ({ input, fixture }) => (await sleep(2)) ?? fixture.last === input }),
  );
  expect(run.metrics.undisturbed.mean).toBe(1);
});

test("cleans up after the evaluators, last first, on a time-out too", async () => {
  const events = [];
  const evaluation = base({
    dataset: numbered(2),
    concurrency: 1,
    timeoutMs: 200,
    setup: ({ defer }) => {
      defer(() => events.push("setup's"));
      return { [Symbol.asyncDispose]: async () => events.push("disposed") };
    },
    subject: async (n, { defer, signal }) => {
      defer(() => events.push(`first ${n}`));
      defer(async () => events.push(`second ${n}`));
      if (n === 1) await sleep(60_000, null, { signal });
    },
  }).evaluators({ ok: () => events.push("measured") });
  expect((await failureOf(evaluation)).message).toMatch(/timed out after 200 ms/);
  expect(events).toEqual(["measured", "second 0", "first 0", "second 1", "first 1", "disposed", "setup's"]);
});

test.each([
  ["NaN", Number.NaN],
  ["Infinity", score(1 / 0)],
  ["undefined", undefined],
  ["null", null],
  ["a string", "yes"],
  ["an array", [1]],
  ["an empty record", {}],
  ["a nested record", { a: { b: 1 } }],
  ["a score out of range", 11],
])("takes %s for an error, not a score", async (_name, result) => {
  const evaluation = base()
    .evaluators({ odd: ({ input }) => (input === 1 ? result : 1), fine: () => true })
    .metrics({ odd: { range: [0, 10] } });
  const error = await failureOf(evaluation);
  expect(error.name).toBe("InvalidRunError");
  expect(error.message).toMatch(/odd/);
  expect(error.run.metrics.fine).toMatchObject({ scored: 3, errored: 0 });
  await expect(loadRun(error.run.path)).rejects.toThrow(/is invalid/);
});

test("names a record's metrics by key, and counts an ignore for each", async () => {
  const run = await runHere(
    base()
      .evaluators({ parts: ({ input }) => (input === 0 ? ignore("none") : { min: input, kind: category("x") }) })
      .gates((m) => [m.parts.min.min.atLeast(1)]),
  );
  expect(run.metrics["parts.min"]).toMatchObject({ scored: 2, ignored: 1, mean: 1.5 });
  expect(run.metrics["parts.kind"].categories).toEqual({ x: 2 });
});

test("stops at the first result which shows that a gate names no metric", async () => {
  const subject = vi.fn();
  const error = await failureOf(
    base({ dataset: numbered(100), subject })
      .evaluators({ parts: () => ({ recall: 1 }) })
      .gates((m) => [m.parts.recal.mean.atLeast(1)]),
  );
  expect(error.message).toMatch(/Did you mean "parts.recall"/);
  expect(subject).toHaveBeenCalledOnce();
});

test("says that a run covers part of the dataset", async () => {
  const evaluation = base().evaluators({ ok: () => true });
  expect((await runHere(evaluation, { limit: 2 })).partial).toMatchObject({ samples: 2, of: 3 });
  expect((await runHere(evaluation, { ids: ["s1"] })).partial).toMatchObject({ samples: 1, of: 3 });
  expect((await runHere(evaluation, { limit: 9 })).partial).toBeUndefined();
  expect((await failureOf(evaluation, { ids: ["s9"] })).message).toMatch(/No sample has the id "s9"/);
});

test("keeps keys out of the log", async () => {
  vi.stubEnv("ACME_API_KEY", "acme-0123456789abcdef");
  const subject = (n) => {
    if (n === 0) throw Object.assign(new Error("bad key sk-abcdefghijklmnop"), { headers: { cookie: "session" } });
    return `${"x".repeat(n)} ${process.env.ACME_API_KEY}`;
  };
  const { run } = await failureOf(base({ subject, variants: { a: { apiKey: "hunter2" } } }));
  vi.unstubAllEnvs();
  expect(readFileSync(run.path, "utf8") + JSON.stringify(run)).not.toMatch(
    /0123456789abcdef|abcdefghijklmnop|session|hunter2/,
  );
});

test("a GateError gives its figure as reports do", async () => {
  const evaluation = defineEvaluation({ name: "a", dataset: numbered(6), subject: (n) => n })
    .evaluators({ first: ({ output }) => output === 0 })
    .gates((m) => [m.first.mean.atLeast(0.5)]);
  expect((await runHere(evaluation)).assert).toThrow("got 0.167 (within noise");
});

test("keeps the signal in a spread copy of the subject's context and of a trial", async () => {
  const run = await runHere(
    base({ subject: (_, { variant, ...rest }) => rest.signal instanceof AbortSignal }).evaluators({
      named: ({ signal }) => signal instanceof AbortSignal,
      rest: ({ id, ...rest }) => rest.signal instanceof AbortSignal,
      both: (trial) => trial.output && { ...trial }.signal === trial.signal && trial.signal instanceof AbortSignal,
    }),
  );
  expect(Object.values<any>(run.metrics).map(({ mean }) => mean)).toEqual([1, 1, 1]);
});

test("ends an async subject that never waits before the next starts, so that it is timed alone", async () => {
  const events = [];
  const subject = async (n) => events.push(`subject ${n}`);
  await runHere(base({ subject }).evaluators({ seen: ({ input }) => events.push(`evaluator ${input}`) }));
  expect(events).toEqual([0, 1, 2].flatMap((n) => [`subject ${n}`, `evaluator ${n}`]));
});

test("a time-out aborts its own call's signal, and not that of a call after it", async () => {
  const abortedAtStart = [];
  let slow: AbortSignal | undefined;
  const subject = (n, { signal }) => {
    abortedAtStart.push(signal.aborted);
    if (n !== 1) return n;
    slow = signal;
    return sleep(5000, n, { signal });
  };
  const options = { subject, dataset: numbered(4), timeoutMs: 20, concurrency: 1, maxErrorRate: 0.5 };
  const run = await runHere(base(options).evaluators({ n: ({ output }) => output }));
  expect([run.errored, slow?.aborted, abortedAtStart]).toEqual([1, true, [false, false, false, false]]);
});

test("a call that fails aborts no signal of a call before it", async () => {
  const aborted = [];
  const subject = (n, { signal }) => {
    signal.addEventListener("abort", () => aborted.push(n));
    if (n === 2) throw new Error("refused");
    return n;
  };
  await runHere(base({ subject, dataset: numbered(4), maxErrorRate: 0.5 }).evaluators({ n: ({ output }) => output }));
  expect(aborted).toEqual([2]);
});

test("a store that one call enters is seen by no other", async () => {
  const user = new AsyncLocalStorage();
  const subject = (n) => {
    if (n === 1) user.enterWith("admin");
    return user.getStore();
  };
  const evaluation = base({ subject, dataset: numbered(4) }).evaluators({ guest: () => user.getStore() === "guest" });
  const run = await user.run("guest", () => runHere(evaluation));
  expect([...run.trials()].map(({ output }) => output)).toEqual(["guest", "admin", "guest", "guest"]);
  expect(run.metrics.guest.mean).toBe(1);
});
