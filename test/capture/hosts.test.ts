// Capture through the built package, wherever a run can be started.
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { describeWithRedis, machines } from "../queue/support.ts";
import { project, repoRoot } from "../support/project.ts";
import { VITEST } from "../support/test-runners.ts";
import { provider } from "./support.ts";

const packages = ["openai"];

const application = (url, options = "") => `import OpenAI from "openai";
  const client = new OpenAI({ apiKey: "test", baseURL: "${url}", ${options} });
  export const answer = async (content) =>
    (await client.chat.completions.create({ model: "gpt-4o", messages: [{ role: "user", content }] })).choices[0].message.content;`;

const evaluation = (subject = "answer", more = "") => `import { answer } from "./app.js";
  import { defineEvaluation } from "plumbline";
  ${more}
  export default defineEvaluation({
    name: "a", dataset: [1, 2, 3].map((n) => ({ input: n })), setup: () => answer("warm up"), subject: ${subject},
  }).evaluators({ oneCall: ({ usage }) => usage.calls === 1 });`;

const SEEN = {
  status: "passed",
  metrics: { oneCall: { mean: 1 } },
  usage: { subject: { calls: 4, inputTokens: 400 } },
};

test("the CLI sees a client with a dispatcher of its own", async () => {
  const { server } = await provider();
  const agent = 'new (new Headers() && globalThis[Symbol.for("undici.globalDispatcher.1")].constructor)()';
  const files = {
    "app.js": application(server.url, `fetchOptions: { dispatcher: ${agent} }`),
    "a.eval.js": evaluation(),
  };
  expect((await project(files, { packages }).json("run")).runs).toMatchObject([SEEN]);
});

test("the CLI counts calls that have no context, and scores nothing on them", async () => {
  const { server } = await provider();
  const outside = 'import { AsyncResource } from "node:async_hooks"; const worker = new AsyncResource("worker");';
  const subject = "(n) => new Promise((resolve) => worker.runInAsyncScope(() => answer(n).then(resolve)))";
  const files = { "app.js": application(server.url), "a.eval.js": evaluation(subject, outside) };
  const { code, runs } = await project(files, { packages }).json("run");
  expect({ code, ...runs[0] }).toMatchObject({
    code: 2,
    problems: [{ code: "unattributed-calls" }],
    usage: SEEN.usage,
  });
});

test("run() sees a client that was made before plumbline was imported", async () => {
  const { server } = await provider();
  const main = `import "./app.js";
    const [{ run }, a] = [await import("plumbline"), await import("./a.eval.js")];
    console.log(JSON.stringify(await run(a.default)));`;
  const app = project({ "app.js": application(server.url), "a.eval.js": evaluation(), "main.js": main }, { packages });
  expect(JSON.parse((await app.node(["main.js"]).done).stdout)).toMatchObject(SEEN);
});

test("plumbline/track imports nothing, changes nothing outside a run, and works inside one", async () => {
  expect(readFileSync(join(repoRoot, "dist/track.js"), "utf8")).not.toMatch(
    /^import\b|\b(import|require)\(|\bprocess\./m,
  );
  const app = project({
    "app.js": `import { record, track } from "plumbline/track";
      export const answer = track((prompt) => (record({ usage: { inputTokens: 100, outputTokens: 1 } }), "to " + prompt));`,
    "a.eval.js": evaluation("(n) => answer(String(n))"),
    "main.js": 'import { answer } from "./app.js"; console.log(answer("me"));',
  });
  expect((await app.node(["main.js"]).done).text).toBe("to me\n");
  expect((await app.json("run")).runs).toMatchObject([SEEN]);
});

test.each(["forks", "threads"])(
  "Vitest, in %s, sees a client that was made before plumbline was imported",
  async (pool) => {
    const { server } = await provider();
    const app = project(
      {
        "vitest.config.js": `export default { test: { pool: "${pool}", server: { deps: { external: [/\\/dist\\//] } } } };`,
        "app.js": application(server.url),
        "a.eval.js": evaluation(),
        "a.test.js": `import "./app.js";
        import { evaluates } from "plumbline/vitest";
        import { expect } from "vitest";
        import a from "./a.eval.js";
        evaluates(a, (run) => expect(run).toMatchObject(${JSON.stringify(SEEN)}));`,
      },
      { packages: [...packages, "vitest"] },
    );
    expect(await app.node(VITEST).done).toMatchObject({ code: 0, text: expect.stringContaining("2 passed") });
  },
);

describeWithRedis("workers", () => {
  test("capture calls", async () => {
    const { server } = await provider();
    const { workers, run } = await machines(
      { "app.js": application(server.url), "a.eval.ts": evaluation() },
      { packages },
    );
    await workers(1);
    expect((await run()).runs).toMatchObject([SEEN]);
  });
});
