import { readFileSync } from "node:fs";
import { expect, test } from "vitest";
import { evalFile } from "../support/eval-file.ts";
import { cluster, describeWithRedis, NOTES, trialsIn, until } from "./support.ts";

/** Twelve trials, two at a time. From the fifth on, they wait for the gate "go". */
const gated = {
  "a.eval.ts": evalFile({
    samples: 12,
    before: NOTES,
    subject: 'async (n) => { note("call " + n); if (n >= 4) await gate("go"); return n; }',
    options: 'concurrency: 2, setup: ({ defer }) => defer(() => note("cleaned"))',
  }),
};

async function stuckRun() {
  const stage = await cluster(gated);
  const first = await stage.worker();
  const running = stage.coordinator();
  await until(() => stage.notes("call").length === 6 && trialsIn(stage.home.logs()[0]).length === 4);
  return { ...stage, first, running };
}

function expectEachOnce({ code, runs }) {
  expect({ code, mean: runs[0].metrics.correct.mean }).toEqual({ code: 0, mean: 1 });
  expect(
    trialsIn(runs[0].path)
      .map(({ index }) => index)
      .sort((a, b) => a - b),
  ).toEqual([...Array(12).keys()]);
}

const repeatedIn = (notes) => notes.filter((note, at) => notes.indexOf(note) !== at).sort();

describeWithRedis("when a part of a distributed run fails", () => {
  test("a killed worker's unfinished trials go to another, which reuses the outputs that it had", async () => {
    const { worker, coordinator, notes, home, open } = await cluster({
      "a.eval.ts": evalFile({
        samples: 12,
        before: `${NOTES}\nimport { file } from "plumbline";`,
        subject: `async (n) => {
          note("call " + n);
          await sleep(10);
          fs.writeFileSync(n + ".txt", String(n));
          return { text: "x".repeat(70_000) + n, made: file(n + ".txt") };
        }`,
        evaluators: `correct: async ({ output, input }) => {
          if (input >= 10) await gate("go");
          return output.text.endsWith(input) && Number(output.made.bytes()) === input;
        }`,
      }),
    });
    const doomed = await worker();
    const running = coordinator();
    await until(() => notes().length === 12 && trialsIn(home.logs()[0]).length === 10);
    await worker();
    doomed.child.kill("SIGKILL");
    open("go");
    const result = await running.result();
    expectEachOnce(result);
    expect(result.stderr).toMatch(/A worker has gone.* 2 unfinished trials/);
    expect(result.runs[0].usage).toMatchObject({ subject: { cost: 0 }, evaluators: { cost: null } });
    expect(notes()).toHaveLength(12);
  });

  test("what a killed worker spent stays unknown after a resume, which still reuses its outputs", async () => {
    const { worker, coordinator, run, notes, home, open } = await cluster({
      "a.eval.ts": evalFile({
        samples: 12,
        before: NOTES,
        subject: 'async (n) => { note("call " + n); await sleep(10); if (n === 11) await gate("go"); return n; }',
        evaluators: 'correct: async ({ input }) => { if (input === 10) await gate("go"); return true; }',
      }),
    });
    const doomed = await worker();
    const running = coordinator();
    const hasOutput = () => /"type":"output".*"index":10,/.test(readFileSync(home.logs()[0], "utf8"));
    await until(() => notes().length === 12 && trialsIn(home.logs()[0]).length === 10 && hasOutput());
    doomed.child.kill("SIGKILL");
    await running.said(/tokens and cost are unknown/);
    running.child.kill("SIGINT");
    await running.done;
    open("go");
    await worker();
    const result = await run("--resume");
    expectEachOnce(result);
    expect(result.runs[0].usage.subject).toMatchObject({ inputTokens: null, cost: null });
    expect(repeatedIn(notes("call"))).toEqual(["call 11"]);
  });

  test("a frozen worker's trials go to another, and count once when it wakes", async () => {
    const { first, worker, running, notes, open } = await stuckRun();
    first.child.kill("SIGSTOP");
    await running.said(/A worker has gone/);
    await worker();
    await until(() => notes("call").length === 8);
    first.child.kill("SIGCONT");
    open("go");
    expectEachOnce(await running.result());
  });

  test("a worker whose subject blocks the thread is not taken for dead", async () => {
    const subject =
      "(n) => { note(n); if (n === 3) Atomics.wait(new Int32Array(new SharedArrayBuffer(4)), 0, 0, 6000); return n; }";
    const { workers, run, notes } = await cluster({ "a.eval.ts": evalFile({ samples: 12, before: NOTES, subject }) });
    await workers(2);
    expectEachOnce(await run());
    expect(notes()).toHaveLength(12);
  });

  test("Ctrl-C on a worker cleans up, hands its trials back and exits 0", async () => {
    const { first, worker, running, notes, open } = await stuckRun();
    first.child.kill("SIGINT");
    expect((await first.done).code).toBe(0);
    expect(notes("cleaned")).toHaveLength(1);
    open("go");
    await worker();
    const result = await running.result();
    expectEachOnce(result);
    expect(result.stderr).not.toMatch(/has gone/);
    expect(result.runs[0].usage.subject.cost).toBe(0);
    expect(repeatedIn(notes("call"))).toEqual(["call 4", "call 5"]);
  });

  test("Ctrl-C on the coordinator stops the workers' trials, and the run resumes", async () => {
    const { redis, running, run, notes, open } = await stuckRun();
    running.child.kill("SIGINT");
    expect(await running.result()).toMatchObject({ code: 2, runs: [{ status: "invalid", trials: 4 }] });
    expect(notes("cleaned")).toHaveLength(1);
    expect(await redis.call("keys", "*:batches:b*")).toEqual([]);
    open("go");
    expectEachOnce(await run("--resume"));
    expect(repeatedIn(notes("call"))).toEqual(["call 4", "call 5"]);
  });

  test("a killed coordinator's workers stop, its keys expire, and resuming pays for nothing twice", async () => {
    const { redis, first, running, coordinator, notes, open } = await stuckRun();
    running.child.kill("SIGKILL");
    // As if it had died between adding its batches and giving them an expiry.
    for (const key of await redis.call("keys", "*:batches:b*[0-9]")) await redis.call("persist", key);
    await first.said(/coordinator has gone/);
    for (const key of await redis.call("keys", "*")) expect(await redis.call("pttl", key), key).not.toBe(-1);
    const resumed = coordinator("--resume");
    await resumed.said(/Waiting for the workers/);
    open("go");
    const result = await resumed.result();
    expectEachOnce(result);
    expect(result.stderr).toMatch(/Took up 2 trials.*\n.*6 of 12 trials to go/);
    expect(notes("call")).toHaveLength(12);
  });

  test.each(["loses its data", "goes back to a snapshot"])("a restart of Redis that %s is survived", async (how) => {
    const { redis, running, notes, open } = await stuckRun();
    if (how !== "loses its data") await redis.call("save");
    await redis.kill();
    await running.said(/Can't reach Redis/);
    open("go");
    await redis.start();
    expectEachOnce(await running.result());
    expect(notes("call")).toHaveLength(12);
  });

  test("trials whose reports Redis lost are run again, and the total cost is unknown", async () => {
    const { redis, running, notes, open } = await stuckRun();
    running.child.kill("SIGSTOP");
    open("go");
    const [reports] = await redis.call("keys", "*:reports");
    await until(async () => String(await redis.call("xrange", reports, "-", "+")).includes('"index":7,'));
    await redis.call("del", reports);
    running.child.kill("SIGCONT");
    const result = await running.result();
    expectEachOnce(result);
    expect(repeatedIn(notes("call"))).toContain("call 7");
    expect(result.runs[0].usage.subject.cost).toBeNull();
  });

  test("Ctrl-C is heard on both sides while Redis is away", async () => {
    const { redis, first, running, notes } = await stuckRun();
    await redis.kill();
    await running.said(/Can't reach Redis/);
    for (const { child } of [first, running]) child.kill("SIGINT");
    const { code, runs } = await running.result();
    expect({ code, problem: runs[0].problems[0].code }).toEqual({ code: 2, problem: "interrupted" });
    expect((await first.done).code).toBe(0);
    expect(notes("cleaned")).toHaveLength(1);
  });

  test("when Redis stays away, both sides clean up and exit 2, keeping finished trials", async () => {
    const { redis, worker, coordinator, notes, home } = await cluster(gated);
    const only = await worker({ args: ["--queue-wait", "2s"] });
    const running = coordinator("--queue-wait", "4s");
    await until(() => notes("call").length === 6 && trialsIn(home.logs()[0]).length === 4);
    await redis.kill();
    const { code, runs } = await running.result();
    expect({ code, trials: runs[0].trials }).toEqual({ code: 2, trials: 4 });
    expect(runs[0].problems[0].message).toMatch(/Could not reach Redis at 127.0.0.1/);
    expect((await only.done).code).toBe(2);
    expect(notes("cleaned")).toHaveLength(1);
  });
});
