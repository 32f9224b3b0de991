import { expect, test } from "vitest";
import { describeWithRedis, expectEachOnce, repeatedIn, stuckRun } from "./support.ts";

describeWithRedis("when the coordinator fails", () => {
  test("Ctrl-C on the coordinator stops the workers' trials, and the run resumes", async () => {
    const { redis, running, run, notes, open } = await stuckRun();
    running.child.kill("SIGINT");
    expect(await running.result()).toMatchObject({ code: 2, runs: [{ status: "invalid", trials: 4 }] });
    expect(notes("cleaned")).toHaveLength(1);
    expect(await redis.call("keys", "bull:*")).toEqual([]);
    open("go");
    expectEachOnce(await run("--resume"));
    expect(repeatedIn(notes("call"))).toEqual(["call 4", "call 5"]);
  });

  test.each([false, true])("resuming a killed one pays for nothing twice (cluster: %s)", async (isCluster) => {
    const { redis, running, coordinator, notes, open } = await stuckRun({ isCluster });
    running.child.kill("SIGKILL");
    await running.done;
    const resumed = coordinator("--resume");
    await resumed.said(/Waiting for the workers/);
    open("go");
    const result = await resumed.result();
    expectEachOnce(result);
    expect(result.stderr).toMatch(/Recovered [2-8] trials.*\n.*[0-6] of 12 trials to go/);
    expect(result.runs[0].usage.subject.cost).toBe(0);
    expect(notes("call")).toHaveLength(12);
    expect(await redis.call("keys", "bull:*")).toEqual([]);
  });

  test("its workers stop by themselves, and a queue that nobody resumes is removed after a week", async () => {
    const { redis, first, running, run, notes, open } = await stuckRun();
    running.child.kill("SIGKILL");
    await first.said(/coordinator has gone/);
    open("go");
    await first.said(/Left "sums"/);
    expect([notes("call").length, notes("cleaned").length]).toEqual([6, 1]);
    await run("--limit", "1");
    const [name, json] = await redis
      .call("hgetall", "{plumbline}:queues")
      .then((all) => (Array.isArray(all) ? all : Object.entries(all)[0]));
    const settings = JSON.parse(json);
    await redis.call(
      "hset",
      "{plumbline}:queues",
      name,
      JSON.stringify({ ...settings, createdAt: settings.createdAt - 8 * 86_400_000 }),
    );
    await run("--limit", "1");
    expect(await redis.call("keys", "bull:*")).toEqual([]);
  });
});
