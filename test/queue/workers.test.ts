import { readFileSync } from "node:fs";
import { expect, test } from "vitest";
import { loadRun } from "../../src/index.ts";
import { evalFile } from "../support/eval-file.ts";
import { gsm8kEvalFile } from "../support/gsm8k.ts";
import { describeWithSharedData } from "../support/shared-data.ts";
import { describeWithRedis, expectEachOnce, figures, machines, NOTES, stuckRun, trialsIn, until } from "./support.ts";

describeWithRedis("a run on workers", () => {
  describeWithSharedData("gsm8k", () => {
    test("one process, three merged shards and three workers give identical figures", async () => {
      const { home, workers, coordinator } = await machines({ "gsm8k.eval.ts": gsm8kEvalFile() });
      await workers(3);
      const two = ["--variant", "175b_finetuning", "--variant", "6b_finetuning"];
      const running = coordinator(...two);
      const alone = await home.json("run", ...two);
      const shards = await Promise.all([1, 2, 3].map((index) => home.json("run", ...two, "--shard", `${index}/3`)));
      const merged = await home.json("merge", ...two, ...shards.flatMap(({ runs }) => runs.map(({ id }) => id)));
      const queued = await running.result();

      expect(queued.code).toBe(0);
      expect(queued.runs.map(({ metrics }) => Math.round(metrics.correct.mean * 1319))).toEqual([458, 286]);
      expect(queued.runs.map(figures)).toEqual(alone.runs.map(figures));
      expect(merged.runs.map(figures)).toEqual(alone.runs.map(figures));
      expect(queued.comparisons.map(({ metrics }) => metrics.correct)).toEqual(
        alone.comparisons.map(({ metrics }) => metrics.correct),
      );
      for (const { path } of queued.runs) expect(trialsIn(path)).toHaveLength(1319);
    });
  });

  test.each([false, true])(
    "an ordinary BullMQ Queue sees its jobs and results, and can pause it (cluster: %s)",
    async (isCluster) => {
      const { first, running, queueOf, open, notes } = await stuckRun({ isCluster, password: "hunter-two-2" });
      const queue = await queueOf(first);
      expect(await queue.getJobCounts("waiting", "active", "completed", "failed")).toMatchObject({
        waiting: 6,
        active: 2,
        completed: 4,
        failed: 0,
      });
      expect(await queue.getJob("0-0-s3")).toMatchObject({
        data: { id: "s3", repeat: 0 },
        processedBy: expect.stringContaining(String(first.child.pid)),
        returnvalue: { records: [{ type: "trial", output: 3, measurements: { correct: true } }] },
      });
      expect(await queue.getWorkersCount()).toBe(1);
      await queue.pause();
      open("go");
      await until(async () => (await queue.getCompletedCount()) === 6);
      expect(notes("call")).toHaveLength(6);
      await queue.remove("0-0-s11");
      await queue.resume();
      expectEachOnce(await running.result());
    },
  );

  test("gives one process's figures for variants, repeats, setup and several evaluations, and leaves no key", async () => {
    const { home, redis, workers, run, notes } = await machines({
      "a.eval.ts": evalFile({
        samples: 30,
        before: NOTES,
        subject: "(n, { variant, repeat, fixture }) => n % variant.every === repeat ? -1 : n + fixture",
        options: `repeats: 2, holdout: 0.3, variants: { a: { every: 3 }, b: { every: 7 } },
          setup: ({ defer }) => { if (process.env.NOTES) { note("open"); defer(() => note("close")); } return 0; }`,
        rest: ".aggregates({ total: (trials) => trials.reduce((sum, t) => sum + t.output, 0) }).gates((m) => [m.correct.mean.atLeast(0.8)])",
      }),
      "b.eval.ts": evalFile({ name: "second" }),
    });
    await workers(2);
    const queued = await run("--limit", "25");
    expect(queued.code).toBe(1);
    // A slow machine also prints its progress.
    expect(queued.stderr.replace(/^\d+\/\d+ trials.*\n/gm, "")).toBe("");
    expect(queued.runs.map(figures)).toEqual((await home.json("run", "--limit", "25")).runs.map(figures));
    expect(notes("open").length).toBeGreaterThanOrEqual(2);
    expect(notes("close")).toHaveLength(notes("open").length);
    expect((await redis.call("keys", "*")).filter((key) => !key.startsWith("{plumbline}:workers"))).toEqual([]);
  });

  test("carries large outputs and files back, from a dataset in another order, without the worker's keys", async () => {
    const source = `import { writeFileSync } from "node:fs";
      import { defineEvaluation, file } from "plumbline";
      const samples = [0, 1, 2].map((n) => ({ id: "s" + n, input: { n, picture: file("in.txt"), parse: (text) => text + n } }));
      export default defineEvaluation({
        name: "files",
        dataset: process.env.SERVICE_API_KEY ? samples.toReversed() : samples,
        subject: ({ n, picture, parse }) => {
          writeFileSync("out" + n + ".txt", parse(Buffer.from(picture.bytes()).toString()));
          return { made: file("out" + n + ".txt"), text: process.env.SERVICE_API_KEY + "é\\n".repeat(n * 50_000) };
        },
      }).evaluators({ made: ({ output }) => output.made.size === 4 });`;
    const { worker, run } = await machines({ "a.eval.ts": source, "in.txt": "cat" });
    await worker({ env: { SERVICE_API_KEY: "0nly-0n-the-w0rker-4711" } });
    const { code, runs } = await run();
    expect(code).toBe(0);
    const trials: any[] = [...(await loadRun(runs[0].path)).trials()];
    expect(trials.map(({ output }) => String(output.made.bytes()))).toEqual(["cat0", "cat1", "cat2"]);
    expect(String(trials[0].input.picture.bytes())).toBe("cat");
    expect(trials[2].output.text).toBe(`[redacted]${"é\n".repeat(100_000)}`);
    expect(readFileSync(runs[0].path).length).toBeLessThan(20_000);
  });

  test("--concurrency holds for each worker unless it has its own", async () => {
    const subject = `async (n) => { note(process.env.WHO + " " + ++busy); await gate("go"); await sleep(20); busy--; return n; }`;
    const { worker, coordinator, notes, open } = await machines({
      "a.eval.ts": evalFile({ samples: 30, before: `${NOTES}\nlet busy = 0;`, subject }),
    });
    await Promise.all([worker({ env: { WHO: "a" } }), worker({ env: { WHO: "b" }, args: ["--concurrency", "3"] })]);
    const running = coordinator("--concurrency", "2");
    await until(() => notes().length === 5);
    open("go");
    expect((await running.result()).code).toBe(0);
    expect([...new Set(notes())].sort()).toEqual(["a 1", "a 2", "b 1", "b 2", "b 3"]);
  });

  test("the coordinator's --timeout holds on a worker", async () => {
    const { worker, run } = await machines({ "a.eval.ts": evalFile({ samples: 1, subject: "(n) => sleep(5000, n)" }) });
    await worker();
    const { code, runs } = await run("--timeout", "50ms");
    expect(code).toBe(2);
    expect(trialsIn(runs[0].path)).toMatchObject([{ error: { name: "TimeoutError" } }]);
  });

  test("a worker with a quick subject and a slow evaluator leaves trials for one that joins later", async () => {
    const { worker, coordinator, notes, open } = await machines({
      "a.eval.ts": evalFile({
        samples: 40,
        before: NOTES,
        options: "concurrency: 2",
        evaluators: 'slow: async () => { note(process.pid); await gate("go"); return true; }',
      }),
    });
    await worker();
    const running = coordinator();
    await until(() => notes().length === 2);
    const late = await worker();
    await until(() => notes(String(late.child.pid)).length === 2);
    open("go");
    expect(await running.result()).toMatchObject({ code: 0, runs: [{ trials: 40 }] });
  });

  test("--stop-early ends the run once its gate is settled, with little spent past that point", async () => {
    const { workers, run, notes } = await machines({
      "a.eval.ts": evalFile({
        samples: 5000,
        before: NOTES,
        subject: "(n) => { note(n); return n; }",
        rest: ".gates((m) => [m.correct.mean.atLeast(0.7)])",
      }),
    });
    await workers(2);
    const { code, runs } = await run("--stop-early", "--seed", "fixed");
    expect(code).toBe(0);
    expect(notes()).toHaveLength(runs[0].trials);
    expect(runs[0].trials).toBeLessThan(80);
  });

  test("a worker's failed setup, clean-up or leaked rejection makes the run invalid, and the worker goes on", async () => {
    const leak = "(n) => { if (n === 2) Promise.reject(new Error('leaked')); return n; }";
    const { worker, run } = await machines({
      "a.eval.ts": evalFile({ name: "a", options: "setup: () => { throw new Error('no database'); }" }),
      "b.eval.ts": evalFile({ name: "b", options: "setup: ({ defer }) => defer(() => { throw new Error('stuck'); })" }),
      "c.eval.ts": evalFile({ name: "c", subject: leak }),
      "d.eval.ts": evalFile({ name: "d" }),
    });
    await worker();
    const { runs } = await run();
    expect(runs.map(({ status }) => status)).toEqual(["invalid", "invalid", "invalid", "passed"]);
    expect(runs[0].problems[0].message).toMatch(/On worker .*setup\(\) failed: no database/);
    expect(runs[1].problems[0].message).toMatch(/On worker .*stuck/);
    expect(runs[2]).toMatchObject({ trials: 6, errored: 1 });
  });

  test("a worker serves two coordinators, one after the other", async () => {
    const { worker, coordinator, notes, open } = await machines({
      "a.eval.ts": evalFile({ before: NOTES, subject: 'async (n) => { note(n); await gate("go"); return n; }' }),
    });
    await worker();
    const first = coordinator();
    await until(() => notes().length > 0);
    const second = coordinator();
    await second.said(/busy with another run/);
    open("go");
    for (const running of [first, second])
      expect(await running.result()).toMatchObject({ code: 0, runs: [{ trials: 6 }] });
  });
});
