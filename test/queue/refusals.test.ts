import { existsSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { evalFile } from "../support/eval-file.ts";
import { project } from "../support/project.ts";
import { describeWithRedis, machines } from "./support.ts";

const files = {
  "a.eval.ts": `import { defineEvaluation, loadSamples } from "plumbline";
    import { double } from "./double.ts";
    export default defineEvaluation({
      name: "doubles",
      dataset: loadSamples(new URL("./data.jsonl", import.meta.url)),
      variants: { only: { size: process.env.SIZE ?? "small" } },
      subject: double,
    }).evaluators({ even: ({ output }) => output % 2 === 0 });`,
  "double.ts": "export const double = (n) => n * 2;",
  "data.jsonl": '{"input":1}\n{"input":2}\n',
};

describeWithRedis("what a distributed run refuses", () => {
  test("workers with other code, data or settings say why on both sides, and the run doesn't hang", async () => {
    const { worker, run } = await machines(files);
    const cases = [
      [{ changed: { "double.ts": "export const double = (n) => n * 4;" } }, /the imported source \(double.ts\)/],
      [{ changed: { "data.jsonl": '{"input":1}\n{"input":3}\n' } }, /the dataset \(its content\)/],
      [{ env: { SIZE: "large" } }, /the variant's settings \(size\)/],
      [{ changed: { "a.eval.ts": evalFile() } }, /no evaluation named "doubles"/],
    ] as const;
    const refusers = await Promise.all(cases.map(([options]) => worker(options)));
    const { code, stderr, runs } = await run("--queue-wait", "2s");
    expect({ code, trials: runs[0].trials }).toEqual({ code: 2, trials: 0 });
    expect(runs[0].problems[0].message).toMatch(/No worker .* refused/);
    for (const [at, [, reason]] of cases.entries()) {
      expect(stderr).toMatch(reason);
      await refusers[at]?.said(reason);
    }
    await worker();
    expect(await run("--resume")).toMatchObject({ code: 0, runs: [{ id: runs[0].id, trials: 2 }] });
  });

  test("with no worker or no Redis, it says so and exits 2", async () => {
    const { redis, home, run } = await machines(files);
    await redis.kill();
    const refused = await run("--queue-wait", "1500");
    expect(refused).toMatchObject({ code: 2, error: expect.stringMatching(/Could not reach Redis.*ECONNREFUSED/) });
    expect(existsSync(join(home.root, ".plumbline/runs"))).toBe(false);
    await redis.start();
    const alone = await run("--queue-wait", "2500");
    expect(alone.code).toBe(2);
    expect(alone.stderr).toMatch(/No worker .* Waiting up to 2.5 s/);
  });

  test("the password is never shown or stored", async () => {
    const password = "hunter/two#2";
    const { redis, home, worker, run } = await machines(files, { password });
    const only = await worker();
    const { code, text, runs } = await run();
    expect(code).toBe(0);
    const bare = redis.url.replace(/:[^/]*@/, "");
    const fromEnvironment = { env: { PLUMBLINE_QUEUE_PASSWORD: password } };
    expect((await home.start(["run", "--queue", bare], fromEnvironment).done).code).toBe(0);
    const failures = await Promise.all([
      home.cli("run", "--queue", redis.url.replace("two", "three")),
      home.cli("worker", "--queue", bare),
      home.cli("run", "--queue", decodeURIComponent(redis.url)),
      home.cli("run", `--queu=${redis.url}`),
      home.cli("run", redis.url),
    ]);
    expect(failures.map((failure) => failure.code)).toEqual([2, 2, 2, 2, 2]);
    expect(failures[0].text).toMatch(/denied access \(WRONGPASS\)/);
    expect(failures[1].text).toMatch(/denied access \(NOAUTH\)/);
    expect(failures[2].text).toMatch(/Percent-encode/);
    const shown = [text, only.output.stderr, readFileSync(runs[0].path), ...failures.map((failure) => failure.text)];
    expect(shown.join("\n")).not.toContain("hunter");
  });

  test("names the packages to install, and doesn't take an empty URL for a run in this process", async () => {
    const { redis } = await machines(files);
    const app = project(files);
    // The test runner's NODE_PATH may lead to this repository's packages.
    const missing = await app.start(["run", "--queue", redis.url], { env: { NODE_PATH: "" } }).done;
    expect(missing).toMatchObject({ code: 2, stderr: expect.stringMatching(/npm install --save-dev bullmq ioredis/) });
    expect((await app.json("run", "--queue", "")).error).toMatch(/--queue must be redis:/);
  });
});
