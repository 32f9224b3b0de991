import { once } from "node:events";
import { createServer } from "node:http";
import { describe, expect, onTestFinished, test, vi } from "vitest";
import { Budget, defineEvaluation, ignore, record } from "../../src/index.ts";
import { project } from "../support/project.ts";
import { failureOf, numbered, runHere } from "../support/run.ts";

const base = (options = {}) =>
  defineEvaluation({ name: "seams", dataset: numbered(3), subject: (n) => n, ...options }).evaluators({
    same: ({ output, expected }) => output === expected,
  });

test(".variants() replaces the variants, and leaves the base as it was", async () => {
  const evaluation = base({ variants: { plain: { add: 0 } }, subject: (n, { variant }) => n + variant.add });
  const shifted = await runHere(evaluation.variants({ shifted: { add: 1 } }));
  expect([shifted.variant, shifted.metrics.same.mean]).toEqual(["shifted", 0]);
  expect((await runHere(evaluation)).variant).toBe("plain");
  expect(() => evaluation.variants({})).toThrow(/at least one variant/);
});

describe("onEvent", () => {
  test("hears the start, each trial and the end, of an invalid run too", async () => {
    const events = [];
    const subject = (n) => (n === 2 ? Promise.reject(new Error("boom")) : new Date(n));
    const evaluation = base({ subject, concurrency: 1 }).evaluators({ skipped: () => ignore("no need") });
    const { run } = await failureOf(evaluation, { onEvent: (event) => events.push(event) });
    expect(events).toMatchObject([
      { type: "run-started", runId: run.id, evaluation: "seams", variant: "default", trials: 3 },
      {
        type: "trial-ended",
        errored: false,
        trial: {
          id: "s0",
          output: new Date(0),
          measurements: { same: { status: "scored", value: false }, skipped: { status: "ignored" } },
        },
      },
      { type: "trial-ended", errored: false },
      { type: "trial-ended", errored: true, trial: { id: "s2", error: { message: "boom" } } },
      { type: "run-ended", summary: { id: run.id, status: "invalid" } },
    ]);
  });

  test("makes the run invalid if it throws", async () => {
    const onEvent = ({ type }) => {
      if (type === "trial-ended") throw new Error("boom");
    };
    expect((await failureOf(base(), { onEvent })).message).toMatch(/onEvent\(\) failed: boom/);
  });
});

test("runs that share a budget stop together, and a later one spends nothing", async () => {
  const subject = vi.fn(async (n) => record({ usage: { inputTokens: 1, outputTokens: 1, cost: 1 } }) ?? n);
  const evaluation = base({ dataset: numbered(50), subject, concurrency: 1 });
  const maxCost = new Budget(10);
  const failures = await Promise.all([1, 2].map(() => failureOf(evaluation, { maxCost })));
  failures.push(await failureOf(evaluation, { maxCost }));
  expect(failures.map(({ run }) => run.problems[0].code)).toEqual(Array(3).fill("max-cost"));
  expect([subject.mock.calls.length, maxCost.spent]).toEqual([10, 10]);
});

describe("retries", () => {
  /** An application whose first answers to each path fail in these ways. */
  async function application(...failures) {
    const seen = new Map();
    const server = createServer((request, response) => {
      const attempt = seen.get(request.url) ?? 0;
      seen.set(request.url, attempt + 1);
      if (failures[attempt] === "drop") request.socket.destroy();
      else response.writeHead(failures[attempt] ?? 200).end(request.url.slice(1));
    }).listen(0, "127.0.0.1");
    await once(server, "listening");
    onTestFinished(() => void server.close());
    const subject = async (n) => {
      const response = await fetch(`http://127.0.0.1:${(server.address() as any).port}/${n}`);
      if (!response.ok) throw Object.assign(new Error("the application failed"), { status: response.status });
      return Number(await response.text());
    };
    return { subject, requests: () => [...seen.values()] };
  }

  test("get past a 5xx and a dropped connection, and are counted", async () => {
    const { subject } = await application(502, "drop");
    const run = await runHere(base({ subject, retries: 2 }));
    expect(run.metrics.same.mean).toBe(1);
    expect(run.notes.find(({ code }) => code === "retried").message).toMatch(/6 times/);
  });

  test.each([
    ["by default", {}, [500], 1],
    ["past the number given", { retries: 1 }, [500, 500], 2],
    ["after a 4xx", { retries: 3 }, [400], 1],
  ])("aren't made %s, and the message names the ways on", async (_, options, failures, attempts) => {
    const { subject, requests } = await application(...failures);
    const { message } = await failureOf(base({ subject, ...options }));
    expect(requests()).toEqual(Array(3).fill(attempts));
    for (const way of ["--resume", "retries", "maxErrorRate"]) expect(message).toContain(way);
  });
});

describe("run() in a host program", () => {
  const host = (before, subject = "") => `import { defineEvaluation, run } from "plumbline";
import { setTimeout as sleep } from "node:timers/promises";
const started = {};
started.promise = new Promise((resolve) => (started.resolve = resolve));
${before}
const subject = async (n) => { started.resolve(); ${subject}; return sleep(50, n); };
const evaluation = defineEvaluation({ name: "a", dataset: [{ input: 1 }], subject }).evaluators({ ok: () => true });
console.log(await run(evaluation).then(({ status }) => status, ({ run }) => run.status));`;
  const runHost = (...parts) => project({ "host.js": host(...parts) }).node(["host.js"]).done;
  const FAULTS = [
    ["uncaughtException", 'started.promise.then(() => setImmediate(() => { throw new Error("mine") }));'],
    ["unhandledRejection", 'started.promise.then(() => { throw new Error("mine") });'],
  ];

  test.each(FAULTS)("lets the host's own %s end it, as it would have", async (_, fault) => {
    expect(await runHost(fault)).toMatchObject({ code: 1, stdout: "", stderr: expect.stringContaining("mine") });
  });

  test.each([...FAULTS, ["uncaughtException", FAULTS[1][1]]])(
    "leaves an error to the host's %s listener, once, and the run is valid",
    async (event, fault) => {
      const listener = `process.on("${event}", ({ message }) => console.log(message));`;
      expect(await runHost(listener + fault)).toMatchObject({ code: 0, stdout: "mine\npassed\n" });
    },
  );

  test("still takes a trial's leaked rejection for that trial's error", async () => {
    expect(await runHost("", 'Promise.reject(new Error("boom"))')).toMatchObject({ code: 0, stdout: "invalid\n" });
  });
});
