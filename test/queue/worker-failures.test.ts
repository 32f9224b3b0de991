import { expect, test } from "vitest";
import { evalFile } from "../support/eval-file.ts";
import {
  describeWithRedis,
  expectEachOnce,
  machines,
  NOTES,
  repeatedIn,
  stuckRun,
  trialsIn,
  until,
} from "./support.ts";

describeWithRedis("when a worker fails", () => {
  test("a killed worker's unfinished trials go to another, which reuses the outputs that it had", async () => {
    const { worker, coordinator, notes, home, open, queueOf } = await machines({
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
    const queue = await queueOf(doomed);
    await until(async () => (await queue.getActive()).filter(({ data }) => data.saved).length === 2);
    await worker();
    doomed.child.kill("SIGKILL");
    open("go");
    const result = await running.result();
    expectEachOnce(result);
    expect(result.stderr).toMatch(/A worker has gone/);
    expect(result.runs[0].usage).toMatchObject({ subject: { cost: 0 }, evaluators: { cost: null } });
    expect(notes()).toHaveLength(12);
  });

  test("what a killed worker spent stays unknown after a resume, which still reuses its outputs", async () => {
    const { worker, coordinator, run, notes, home, open, queueOf } = await machines({
      "a.eval.ts": evalFile({
        samples: 12,
        before: NOTES,
        subject: 'async (n) => { note("call " + n); await sleep(10); if (n === 11) await gate("go"); return n; }',
        evaluators: 'correct: async ({ input }) => { if (input === 10) await gate("go"); return true; }',
      }),
    });
    const doomed = await worker();
    const running = coordinator();
    const queue = await queueOf(doomed);
    await until(() => notes().length === 12 && trialsIn(home.logs()[0]).length === 10);
    await until(async () => (await queue.getJob("0-0-s10"))?.data.saved);
    doomed.child.kill("SIGKILL");
    running.child.kill("SIGINT");
    await running.done;
    open("go");
    await worker();
    const result = await run("--resume");
    expectEachOnce(result);
    expect(result.runs[0].usage.subject).toMatchObject({ inputTokens: null, cost: null });
    expect(repeatedIn(notes("call"))).toEqual(["call 11"]);
  });

  test("a frozen worker's trials go to another and count once, but one that blocks its thread keeps its own", async () => {
    const subject = `async (n) => {
      note("call " + n);
      if (process.env.BLOCKS) while (!fs.existsSync(process.env.NOTES + "/go")) Atomics.wait(new Int32Array(new SharedArrayBuffer(4)), 0, 0, 20);
      await gate("go");
      return n;
    }`;
    const { worker, coordinator, notes, open, queueOf } = await machines({
      "a.eval.ts": evalFile({ samples: 12, before: NOTES, subject }),
    });
    await worker({ env: { BLOCKS: "1" } });
    const running = coordinator();
    await until(() => notes().length === 1);
    const frozen = await worker({ args: ["--concurrency", "1"] });
    await until(() => notes().length === 2);
    frozen.child.kill("SIGSTOP");
    const queue = await queueOf(await worker({ args: ["--concurrency", "12"] }));
    await until(() => notes("call 1").length === 4);
    expect([(await queue.getJob("0-0-s0"))?.stalledCounter, (await queue.getJob("0-0-s1"))?.stalledCounter]).toEqual([
      0, 1,
    ]);
    frozen.child.kill("SIGCONT");
    open("go");
    expectEachOnce(await running.result());
    expect(repeatedIn(notes())).toEqual(["call 1"]);
  });

  test("the sample that kills five workers is named, and not those that ran beside it", async () => {
    const subject = `async (n) => {
      if (n === 2) process.kill(process.pid, "SIGKILL");
      if (process.env.HOLDS) await gate("never");
      return n;
    }`;
    const { redis, worker, coordinator } = await machines({
      "a.eval.ts": evalFile({ samples: 3, before: NOTES, subject, options: "concurrency: 3" }),
    });
    const running = coordinator();
    for (let deaths = 0; deaths < 5; deaths++) {
      await (await worker({ env: deaths < 3 ? { HOLDS: "1" } : {} })).done;
      // This saves waiting for the dead worker's locks and heartbeat to expire.
      await redis.call("del", ...(await redis.call("keys", "*:lock")), ...(await redis.call("keys", "*:workers:*")));
    }
    await worker();
    const { code, runs } = await running.result();
    expect(code).toBe(2);
    expect(runs[0].problems[0].message).toMatch(/5 workers in a row died while they held the sample s2/);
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
});
