import { existsSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { expect, onTestFinished, test } from "vitest";
import { project } from "../support/project.ts";
import { startProviderServer } from "../support/provider-server.ts";
import { rewriter, START, tickets } from "./support.ts";

const OPTIMIZE = "optimize a.eval.js --tune prompt --metric correct --model model.js --budget 500 --seed 1".split(" ");
const PRICED = ["--prices", "prices.json", "--max-cost"];

/** The subject and the rewriting model both call a provider with plain `fetch`. Each call costs a cent. */
async function routingProject(onRequest = (_count): unknown => undefined) {
  const write = rewriter();
  const server = await startProviderServer({
    async reply({ model, body }) {
      await onRequest(server.requests.length);
      const [system, user] = body.messages.map(({ content }) => content);
      const topic = user.split(" ").at(-1);
      return model === "writer" ? write({ system, prompt: user }) : system.includes(topic) ? topic : "other";
    },
  });
  onTestFinished(() => server.close());
  const price = { input: 100, output: 0 };
  const app = project({
    "prices.json": JSON.stringify({ router: price, writer: price }),
    "chat.js": `export async function chat(model, system, user) {
      const messages = [{ role: "system", content: system }, { role: "user", content: user }];
      const headers = { "content-type": "application/json" };
      const reply = await fetch("${server.url}/chat/completions", { method: "POST", headers, body: JSON.stringify({ model, messages }) });
      return (await reply.json()).choices[0].message.content;
    }`,
    "model.js": `import { chat } from "./chat.js"; export default ({ system, prompt }) => chat("writer", system, prompt);`,
    "a.eval.js": `import { defineEvaluation, fail } from "plumbline";
      import { chat } from "./chat.js";
      export default defineEvaluation({
        name: "routing",
        dataset: ${JSON.stringify(tickets(120))},
        variants: { current: { prompt: ${JSON.stringify(START)} } },
        subject: (input, { variant }) => chat("router", variant.prompt, input),
      }).evaluators({ correct: ({ output, expected }) => output === expected || fail("Teach it " + expected) });`,
  });
  return { app, server, read: (path) => readFileSync(join(app.root, path), "utf8") };
}

test("says what the holdout can detect, ends with a diff and a file, and leaves no run to list or keep", async () => {
  const { app, server, read } = await routingProject();
  const source = read("a.eval.js");
  expect((await app.cli(...OPTIMIZE, "--dry-run")).stdout).toMatch(
    /detect a gain of about \d+ points.*hasn't been used/s,
  );
  expect([server.requests, existsSync(join(app.root, ".plumbline"))]).toEqual([[], false]);

  const { code, stdout, stderr } = await app.cli(...OPTIMIZE, "--out", "best.json");
  expect(code, stderr).toBe(0);
  expect(stderr).toContain("can detect a gain");
  expect(stdout).toMatch(/^better .*→ 100%.*95% interval/s);
  expect(stdout).toContain(`- ${START}\n  + ${JSON.parse(read("best.json")).prompt}\n`);
  expect(read("a.eval.js")).toBe(source);

  const { runs } = await app.json(...OPTIMIZE, "--resume");
  expect((await app.json("list")).runs).toEqual([]);
  for (const path of [runs.start, runs.winner])
    expect(await app.cli("baseline", path)).toMatchObject({
      code: 2,
      stderr: expect.stringContaining("an optimisation"),
    });
  expect((await app.json("compare", runs.start, runs.winner)).code).toBe(0);
  expect((await app.cli(...OPTIMIZE, "--dry-run")).stdout).toContain("used 1 time before");
});

test.each([
  ["a.eval.js", "already exists"],
  ["a.eval.js/best.json", "can't be written"],
])("refuses --out %s before any call", async (path, words) => {
  const { app, server } = await routingProject();
  expect(await app.cli(...OPTIMIZE, "--out", path)).toMatchObject({ code: 2, stderr: expect.stringContaining(words) });
  expect(server.requests).toEqual([]);
});

test("after kills, --resume pays again only for the calls that were in flight, and ends the same", async () => {
  const whole = await routingProject();
  const expected = await whole.app.json(...OPTIMIZE);
  const calls = whole.server.requests.length;
  const firstRewrite = whole.server.requests.findIndex(({ model }) => model === "writer") + 1;
  const kills = [firstRewrite, firstRewrite + 5, calls >> 1, calls - 10];
  let running: any;
  const { app, server, read } = await routingProject(
    (count) => kills.includes(count) && running.child.kill("SIGKILL") && running.done,
  );
  const resume = [...OPTIMIZE, "--resume", "--concurrency", "1"];
  for (const _ of kills) {
    running = app.start(resume);
    expect((await running.done).signal).toBe("SIGKILL");
  }

  const chat = read("chat.js");
  app.write({ "chat.js": `${chat}\nexport const edited = true;` });
  expect(await app.cli(...resume)).toMatchObject({ code: 2, stderr: expect.stringContaining("chat.js") });
  app.write({ "chat.js": chat });

  const { settings, holdout, trials, rewrites } = expected;
  expect(await app.json(...resume)).toMatchObject({ verdict: "better", settings, holdout, trials, rewrites });
  expect(server.requests.length).toBe(calls + kills.length);
});

test("a resume may have another rewriting model", async () => {
  const { app, read } = await routingProject();
  const working = read("model.js");
  app.write({ "model.js": `export default () => "No.";` });
  expect(await app.cli(...OPTIMIZE)).toMatchObject({
    code: 2,
    stderr: expect.stringMatching(/no settings.*--resume/s),
  });
  app.write({ "model.js": working });
  expect(await app.json(...OPTIMIZE, "--resume")).toMatchObject({ verdict: "better" });
});

test("calls on the wire, the rewriting model's too, count toward --max-cost", async () => {
  const { app, server } = await routingProject();
  const result = await app.json(...OPTIMIZE, ...PRICED, "2.6");
  expect(result, result.error).toMatchObject({ verdict: "better", warnings: [{ code: "search-cut-short" }] });
  const { usage } = result;
  expect(server.requests.length).toBeLessThanOrEqual(260);
  expect(usage.optimizer.cost).toBeGreaterThan(0);
  expect(usage.subject.cost + usage.optimizer.cost).toBeCloseTo(server.requests.length / 100, 9);
});
