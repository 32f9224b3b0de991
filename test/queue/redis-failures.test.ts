import { expect, test } from "vitest";
import { describeWithRedis, expectEachOnce, GATED, machines, stuckRun, trialsIn, until } from "./support.ts";

describeWithRedis("when Redis fails", () => {
  test.each([
    ["loses its data", false],
    ["goes back to a snapshot", false],
    ["loses its data", true],
  ])("a restart that %s is survived, and the total cost is unknown (cluster: %s)", async (how, isCluster) => {
    const { redis, running, open } = await stuckRun({ isCluster });
    if (how !== "loses its data") {
      await redis.call("save");
      const [counter] = await redis.call("keys", "*:writes");
      const saved = Number(await redis.call("get", counter));
      await until(async () => Number(await redis.call("get", counter)) > saved + 1);
    }
    await redis.kill();
    await running.said(/Can't reach Redis/);
    open("go");
    await redis.start();
    const result = await running.result();
    expectEachOnce(result);
    expect(result.stderr).toMatch(/Redis has lost data/);
    expect(result.runs[0].usage.subject.cost).toBeNull();
  });

  test("broken connections lose nothing", async () => {
    const { redis, running, notes, open } = await stuckRun();
    await redis.call("client", "kill", "type", "normal");
    open("go");
    const result = await running.result();
    expectEachOnce(result);
    expect([notes("call").length, result.runs[0].usage.subject.cost]).toEqual([12, 0]);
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
    const { redis, worker, coordinator, notes, home } = await machines(GATED);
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
