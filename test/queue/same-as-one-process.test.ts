import { cpSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { expect, onTestFinished, test } from "vitest";
import { evalFile } from "../support/eval-file.ts";
import { project } from "../support/project.ts";
import { startProviderServer } from "../support/provider-server.ts";
import { describeWithRedis, figures, machines, NOTES, trialsIn, until } from "./support.ts";

const PACKAGES = ["ai", "@ai-sdk/openai"];
const PRICES = { "prices.json": '{ "app": { "input": 1, "output": 2 }, "judge": { "input": 3, "output": 4 } }' };

/** A provider whose application answers with `state.answer(n)`, and whose judge passes what holds "good". */
async function provider() {
  const state = { answer: (n) => `good ${n}`, served: "judge", isDown: false };
  const judge = ({ text }) => ({
    text: state.isDown ? "?" : JSON.stringify({ rationale: "So.", score: /good \d/.test(text) ? "pass" : "fail" }),
    served: state.served,
    latencyMs: 30,
  });
  const app = ({ text }) => state.answer(Number(/Say (\d+)/.exec(text)?.[1]));
  const user = JSON.stringify({ message: "Go on.", status: "continue" });
  const models = { app: { reply: app }, judge: { reply: judge }, user: { reply: user } };
  const server = await startProviderServer({ models });
  onTestFinished(server.close);
  const before = `import { createOpenAI } from "@ai-sdk/openai";
    import { generateText } from "ai";
    import { judge } from "plumbline";
    const openai = createOpenAI({ baseURL: "${server.url}", apiKey: "test" });
    const say = async (n) => (await generateText({ model: openai.chat("app"), prompt: "Say " + n })).text;`;
  const quality = `quality: judge({ model: openai.chat("judge"), instructions: "Is it fine?", scale: { pass: "yes", fail: "no" } })`;
  return { server, state, before, quality };
}

const byTrial = (path) =>
  Object.fromEntries(
    trialsIn(path).map(({ id, repeat, output, messages, usage, measurements, missedNames, holdout }) => [
      `${id} ${repeat}`,
      { output, messages, usage, measurements, missedNames, holdout },
    ]),
  );

const comparable = (run) => ({
  ...figures(run),
  usage: run.usage,
  remarks: [run.problems, run.warnings, run.notes].map((remarks) => remarks.map(({ code }) => code)),
  baseline: run.baseline?.metrics,
  lines: byTrial(run.path),
});

/** Two workers, and the same project in one process. `both` runs a command each way, and checks that they agree. */
async function sideBySide(files, server?) {
  const all = await machines({ ...files, ...PRICES }, { packages: PACKAGES });
  const alone = project({ ...files, ...PRICES }, { packages: PACKAGES });
  await all.workers(2);
  const counted = async (start) => {
    const from = server?.requests.length;
    const result = await start();
    const calls = (model) => server?.requests.slice(from).filter((request) => request.model === model).length;
    return { ...result, calls: { app: calls("app"), judge: calls("judge") } };
  };
  const both = async (args: string[] = [], view = comparable as (run) => unknown) => {
    const queued = await counted(() => all.run("--prices", "prices.json", ...args));
    const single = await counted(() => alone.json("run", "--prices", "prices.json", ...args));
    expect(queued.runs?.map(view), queued.stderr).toEqual(single.runs.map(view));
    expect([queued.code, queued.calls]).toEqual([single.code, single.calls]);
    return queued;
  };
  return { ...all, alone, both };
}

/** Both sides have one baseline, and three of the application's twelve answers have since turned bad. */
async function changedSinceBaseline() {
  const { server, state, before, quality } = await provider();
  // Only a queue's processes have NOTES, so this shows which of them measures the baseline's outputs.
  const evaluators = `${quality}, where: ({ output }) => { if (process.env.NOTES) note(process.argv[2]); return output.length; }`;
  const source = evalFile({ samples: 12, before: `${before}\n${NOTES}`, subject: "say", evaluators });
  const all = await sideBySide({ "a.eval.ts": source }, server);
  await all.run("--prices", "prices.json");
  expect((await all.home.cli("baseline")).code).toBe(0);
  for (const path of ["sums.baseline.jsonl", ".plumbline/runs"])
    cpSync(join(all.home.root, path), join(all.alone.root, path), { recursive: true });
  state.answer = (n) => (n < 3 ? `bad ${n}` : `good ${n}`);
  return { ...all, state };
}

describeWithRedis("workers do what one process does", () => {
  test("for captured calls, clusters, misspelt names, --repeats, --where and --failed", async () => {
    const { server, state, before } = await provider();
    state.answer = (n) => (n % 4 === 0 ? `bad ${n}` : `good ${n}`);
    const source = evalFile({
      samples: 16,
      before,
      subject: "say",
      options: 'clusterBy: "user", holdout: 0.2,',
      evaluators: `good: ({ transcript }) => JSON.stringify(transcript.messages).includes("good"),
        topical: ({ metadata }) => metadata.Topic === undefined`,
    }).replace("expected: n", 'metadata: { user: "u:" + (n >> 1), topic: n % 2 ? "odd" : "even" }');
    const { both } = await sideBySide({ "a.eval.ts": source.replace('"s" + n', '"s:" + n') }, server);
    const [run] = (await both()).runs;
    expect([run.metrics.good.mean, run.usage.subject.calls]).toEqual([0.75, 16]);
    expect(run.usage.subject.cost).toBeCloseTo(16 * 120e-6, 10);
    expect(trialsIn(run.path)[0].missedNames).toMatchObject([{ name: "metadata.Topic" }]);
    const again = await both(["--failed", "--repeats", "3"]);
    expect(again.runs[0].trials).toBe(3 * again.runs[0].samples);
    expect(again.runs[0].metrics.good.mean).toBe(0);
    expect((await both(["--where", "topic=odd"])).runs[0].trials).toBe(8);
  });

  test("a judge is asked once about an output that several variants give, even with --fresh", async () => {
    const { server, before, quality } = await provider();
    const options = "variants: { a: {}, b: { other: true }, c: { third: true } }, concurrency: 1,";
    const subject = '(n, { variant }) => (variant.other && n < 2 ? "bad " : "good ") + n';
    const files = { "a.eval.ts": evalFile({ samples: 8, before, subject, options, evaluators: quality }) };
    const { both } = await sideBySide(files, server);
    // Which variant pays for a shared verdict depends on which comes first.
    const { calls, runs } = await both(["--fresh"], (run) => [figures(run), byTrial(run.path)]);
    expect(calls.judge).toBe(10);
    expect(runs.reduce((sum, { usage }) => sum + (usage.evaluators.reusedVerdicts ?? 0), 0)).toBe(14);
  });

  test("a baseline's verdicts are reused, unless --fresh is given", async () => {
    const { both } = await changedSinceBaseline();
    expect((await both()).calls).toEqual({ app: 12, judge: 3 });
    expect((await both(["--fresh"])).calls.judge).toBeGreaterThanOrEqual(12);
  });

  test("workers measure a baseline's outputs again when the judge's model is newly served", async () => {
    const { both, state, notes } = await changedSinceBaseline();
    state.served = "judge-2";
    const moved = await both();
    expect([moved.calls, moved.runs[0].baseline.metrics.quality.regressed]).toEqual([{ app: 12, judge: 15 }, 3]);
    expect(new Set(notes())).toEqual(new Set(["worker"]));
  });

  test("after a judge's outage, a resume asks only for the missing verdicts", async () => {
    const { both, state } = await changedSinceBaseline();
    state.isDown = true;
    expect((await both([], figures)).code).toBe(2);
    state.isDown = false;
    expect(await both(["--resume"])).toMatchObject({ code: 0, calls: { app: 0, judge: 3 } });
  });

  test("for a conversation with a simulated user", async () => {
    const { server, before } = await provider();
    const source = evalFile({
      samples: 4,
      before: `${before}\nimport { conversation, simulatedUser } from "plumbline";`,
      subject: `conversation({
        user: simulatedUser({ model: openai.chat("user"), instructions: (n) => "You want number " + n }),
        agent: (_message, { messages }) => say(messages.length),
        maxTurns: 2,
      })`,
      evaluators: "messages: ({ transcript }) => transcript.messages.length",
    });
    const { both } = await sideBySide({ "a.eval.ts": source }, server);
    const { code, calls, runs } = await both();
    expect([code, calls.app, runs[0].usage.subject.calls]).toEqual([0, 8, 8]);
    expect(runs[0].usage.simulator.calls).toBeGreaterThanOrEqual(8);
  });

  test("setup's calls count in the run's usage, and a failure after a trial's end errors that trial", async () => {
    const { server, before } = await provider();
    const subject = `(n) => { if (n === 0) setTimeout(() => Promise.reject(new Error("late")), 100); return sleep(n * 60, n); }`;
    const source = evalFile({ before, subject, options: "setup: () => say(0)," });
    const { worker, run } = await machines({ "a.eval.ts": source }, { packages: PACKAGES });
    await worker();
    const [{ usage, errored, trials }] = (await run()).runs;
    expect([usage.subject.calls, server.requests.length, trials, errored]).toEqual([1, 1, 6, 1]);
  });

  test("the files that trials read are in the log, and two versions of one make the run invalid", async () => {
    const subject = `async (n) => { note(n); await gate("go"); return fs.readFileSync("prompt.txt", "utf8") && n; }`;
    const { worker, coordinator, run, notes, open } = await machines({
      "a.eval.ts": evalFile({ before: NOTES, subject, options: "concurrency: 1" }),
      "prompt.txt": "Be brief.",
    });
    const [, other] = await Promise.all([worker(), worker({ changed: { "prompt.txt": "Be long." } })]);
    const running = coordinator();
    await until(() => notes().length === 2);
    open("go");
    expect((await running.result()).runs[0].problems).toMatchObject([{ code: "files-differ" }]);
    other.child.kill("SIGINT");
    await other.done;
    const { code, runs } = await run();
    expect(code).toBe(0);
    expect(readFileSync(runs[0].path, "utf8")).toMatch(/"files":\{"prompt.txt":"\w{16}"/);
  });

  test("--pick-best finds the same winner, and stops paying for the loser", async () => {
    const options = "variants: { poor: { every: 2 }, good: { every: 50 } },";
    const subject = "(n, { variant }) => (n % variant.every ? n : -1)";
    const { run, alone } = await sideBySide({ "a.eval.ts": evalFile({ samples: 1000, subject, options }) });
    const flags = ["--pick-best", "correct", "--seed", "fixed"];
    const [queued, single] = await Promise.all([run(...flags), alone.json("run", ...flags)]);
    expect([queued.code, queued.best.variant]).toEqual([0, "good"]);
    expect(single.best.variant).toBe("good");
    expect(queued.runs[0].trials).toBeLessThan(300);
  });

  test("no key reaches Redis, from a worker's environment, a variant, a sample, a judge or an error", async () => {
    const [own, setting, inSample] = [
      "w0rker-Zq81xLp0Vb47",
      "sett1ng-Hd93kQw2Nc58",
      `sk-proj-${"Ab3dE6gH9j".repeat(5)}`,
    ];
    const source = `import { defineEvaluation, judge } from "plumbline";
      ${NOTES}
      const key = process.env.SERVICE_API_KEY;
      const model = Object.assign(() => JSON.stringify({ rationale: "I saw " + key, score: "pass" }), { modelId: "m" });
      export default defineEvaluation({
        name: "keys",
        dataset: [{ input: { text: "Use ${inSample} here" } }],
        variants: { only: { apiKey: "${setting}" } },
        subject: async (_, { variant }) => { note("call"); await new Promise((done) => setTimeout(done, 10)); return "plain"; },
      }).evaluators({
        judged: judge({ model, instructions: "Is it fine?", scale: { pass: "yes", fail: "no" } }),
        whole({ input, variant }) {
          if (!files.existsSync(process.env.NOTES + "/go")) throw new Error("401 for " + key + " and " + variant.apiKey);
          return input.text.includes("${inSample}");
        },
      });`;
    const { redis, worker, run, open, notes } = await machines({ "a.eval.ts": source });
    const commands = await redis.monitor();
    await worker({ env: { SERVICE_API_KEY: own } });
    expect((await run()).code).toBe(2);
    open("go");
    const { code, runs } = await run("--resume");
    expect([code, runs[0].metrics.whole.mean, notes().length]).toEqual([0, 1, 1]);
    const sent = commands.join("\n");
    expect(sent).toContain("401 for [redacted] and [redacted]");
    for (const key of [own, setting, inSample]) expect(sent).not.toContain(key);
  });
});
