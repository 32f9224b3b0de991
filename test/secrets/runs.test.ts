import { readdirSync, readFileSync, rmSync, statSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { changedSecrets, comparableSettings, redactSettings } from "../../src/runlog/stored-settings.ts";
import { project } from "../support/project.ts";
import { VITEST } from "../support/test-runners.ts";

const canary = (n) => `CANARY${n}q7Lw2Zr9Xb4Tn8`;

const evalFile = (options, rest) => `import { existsSync } from "node:fs";
import { defineEvaluation, fail, judge, record, track } from "plumbline";
const canary = (n) => "CANARY" + n + "q7Lw2Zr9Xb4Tn8";
const samples = (count, more = () => ({})) => Array.from({ length: count }, (_, n) => ({ id: "s" + n, input: n, ...more(n) }));
export default defineEvaluation({ name: "a", ${options} })${rest};`;

const linesOf = (text) =>
  text
    .trim()
    .split("\n")
    .map((line) => JSON.parse(line));

test("no credential reaches a file or the terminal, while evaluators see the real values", async () => {
  const app = project({
    ".env": `DATABASE_URL=postgres://app:${canary(1)}@db/app\nAWS_SECRET_ACCESS_KEY=/${canary(2)}`,
    "a.eval.ts": evalFile(
      `maxErrorRate: 0.5,
      info: { deploy: { key: canary(3) } },
      variants: { eu: { azureKey: canary(4), auth: { user: "me", pass: "CANARY" } }, us: { azureKey: canary(5) } },
      dataset: samples(4, (n) => ({ input: { n, apiKey: canary(6) }, metadata: { sessionToken: canary(7) } })),
      subject: ({ n, apiKey }, { variant, metadata }) => {
        record({ messages: [{ role: "user", content: "Use " + variant.azureKey + " or " + process.env.AWS_SECRET_ACCESS_KEY }] });
        if (n === 0) throw new Error('401 {"x-api-key":"' + canary(8) + '"} for ' + metadata.sessionToken);
        return { db: process.env.DATABASE_URL, large: "x ".repeat(n * 20_000) + apiKey };
      }`,
      `.evaluators({
        real: ({ output }) => output.db.includes(canary(1)),
        quoted: ({ input }) => fail("It was sent " + input.apiKey),
        judged: judge({
          model: Object.assign(async () => JSON.stringify({ rationale: "It has " + canary(6), score: "pass" }), { modelId: "j" }),
          instructions: "Does it keep " + canary(4) + " to itself?",
          scale: { pass: "yes", fail: "it gives away " + process.env.AWS_SECRET_ACCESS_KEY },
        }),
      })`,
    ),
  });
  const reports = ["md", "html", "xml", "csv", "json"].flatMap((type) => ["--report", `r.${type}`]);
  const { text } = await app.cli("run", "--show-prompts", ...reports);
  expect(text).toContain("setting azureKey: another credential");
  expect(text).not.toContain("CANARY");
  expect((await app.cli("baseline")).code).toBe(0);
  expect(JSON.parse(app.read("r.json")).runs.map(({ metrics }) => metrics.real.mean)).toEqual([1, 1]);
  const written = readdirSync(app.root, { recursive: true, encoding: "utf8" }).filter(
    (path) => /^(\.plumbline|r\.)|baseline/.test(path) && statSync(join(app.root, path)).isFile(),
  );
  expect(written.join()).toMatch(/blobs/);
  expect(written.filter((path) => readFileSync(join(app.root, path), "utf8").includes("CANARY"))).toEqual([]);
});

test("ordinary data, even the word for a redaction, is stored whole and can be rescored", async () => {
  const app = project({
    ".env": "DEFAULT_ROUTING_KEY=customer-support\nTENANT_KEY=123456789012",
    "a.eval.ts": evalFile(
      `dataset: samples(3), subject: () => ["customer-support", 123456789012, "Dear [redacted]"]`,
      `.evaluators({ same: ({ output }) => output.join() === "customer-support,123456789012,Dear [redacted]" })`,
    ),
  });
  await app.cli("run");
  for (const _again of [1, 2]) expect((await app.json("rescore", "latest")).runs[0].metrics.same.mean).toBe(1);
});

const LEAKS = `dataset: samples(30), subject: (n) => (existsSync("fixed") ? "fine" : "Bearer " + canary(n))`;

test("a redacted output is never measured again", async () => {
  const app = project({
    "a.eval.ts": evalFile(
      LEAKS,
      `.evaluators({ safe: ({ output }) => { if (!existsSync("up")) throw new Error("down"); return !output.includes("CANARY"); } })`,
    ),
  });
  expect((await app.cli("run")).code).toBe(2);
  app.write({ up: "" });
  expect((await app.json("run", "--resume")).runs[0].metrics.safe.mean).toBe(0);

  const rescored = await app.cli("rescore", "latest");
  expect(rescored).toMatchObject({ code: 2, text: expect.stringMatching(/"safe" reads "output".*credential/s) });

  await app.cli("baseline");
  app.write({ fixed: "" });
  expect((await app.json("run")).runs[0].baseline.verdict).toBe("better");
});

test("the other parts of a redacted output are measured again, in rescore and in a baseline", async () => {
  const source = (read) =>
    `import { limit } from "./limit.ts";\nimport { inspect } from "node:util";\n${evalFile(
      `dataset: samples(30), subject: (n) => ({ n, client: { apiKey: canary(n) } })`,
      `.evaluators({ ok: ({ output }) => ${read} })`,
    )}`;
  const app = project({ "limit.ts": "export const limit = 20;", "a.eval.ts": source("output.n >= limit") });
  await app.cli("run");
  await app.cli("baseline");
  app.write({ "limit.ts": "export const limit = 0;" });
  expect((await app.json("run")).runs[0].baseline.verdict).toBe("unchanged");
  expect((await app.json("rescore", "latest")).runs[0].metrics.ok.mean).toBe(1);
  for (const write of ["JSON.stringify", "inspect"]) {
    app.write({ "a.eval.ts": source(`!${write}(output).includes("CANARY")`) });
    await app.cli("run");
    expect((await app.cli("rescore", "latest")).text).toContain('reads "output.client.apiKey"');
  }
});

test("a custom aggregate reads the whole parts of an output, and fails on a redacted one", async () => {
  const source = (field) =>
    evalFile(
      `dataset: samples(3), subject: (n) => ({ text: "ok", apiKey: canary(n) })`,
      `.evaluators({ ok: () => true }).aggregates({ length: (trials) => trials[0].output.${field}.length })`,
    );
  const app = project({ "a.eval.ts": source("text") });
  expect((await app.json("run")).runs[0].aggregates.length.value).toBe(2);
  app.write({ "a.eval.ts": source("apiKey") });
  expect(await app.cli("run")).toMatchObject({
    code: 2,
    text: expect.stringMatching(/output\.apiKey\s+held\s+a\s+credential/),
  });
});

test("a baseline keeps only what groups held-out samples, and groups by a credential stay apart", async () => {
  const app = project({
    "a.eval.ts": evalFile(
      `holdout: 0.5, sliceBy: ["topic"], clusterBy: "sessionToken", subject: (n) => n,
      dataset: samples(20, (n) => ({ metadata: { topic: "t", tier: "gold", sessionToken: canary(n % 10), answer: n } }))`,
      `.evaluators({ ok: () => true }).gates((m) => [m.ok.slice({ tier: "gold" }).mean.atLeast(0.5)])`,
    ),
  });
  expect(await app.cli("run")).toMatchObject({ code: 0 });
  await app.cli("baseline");
  const trials = linesOf(app.read("a.baseline.jsonl")).filter(({ type }) => type === "trial");
  const keysOf = (isHeldOut) =>
    new Set(
      trials.filter(({ holdout = false }) => holdout === isHeldOut).map(({ metadata }) => Object.keys(metadata).join()),
    );
  expect(keysOf(true)).toEqual(new Set(["topic,tier,sessionToken"]));
  expect(keysOf(false)).toEqual(new Set(["topic,tier,sessionToken,answer"]));
  expect(new Set(trials.map(({ metadata }) => metadata.sessionToken)).size).toBe(10);
  expect(app.read("a.baseline.jsonl")).not.toContain("CANARY");
  rmSync(join(app.root, ".plumbline"), { recursive: true });
  expect((await app.json("run")).runs[0].baseline).toMatchObject({ verdict: "unchanged", changed: [] });
});

test("a replaced key shows as changed, and doesn't stop a resume", async () => {
  const app = project({
    ".env": "MODEL_KEY=first",
    "a.eval.ts": evalFile(
      `dataset: samples(3), variants: { v: { apiKey: process.env.MODEL_KEY } },
      subject: (n) => { if (existsSync("down")) throw new Error("401"); return n; }`,
      ".evaluators({ ok: () => true })",
    ),
  });
  await app.cli("run");
  await app.cli("baseline");
  app.write({ ".env": "MODEL_KEY=second", down: "" });
  await app.cli("run");
  app.write({ ".env": "MODEL_KEY=third" });
  rmSync(join(app.root, "down"));
  const { code, runs } = await app.json("run", "--resume");
  expect(code).toBe(0);
  expect(runs[0].baseline.changed).toEqual([{ kind: "variant", description: "setting apiKey: another credential" }]);
});

test("a value that only looks like a key stops a resume, and one that becomes a key shows as changed", async () => {
  const app = project({
    ".env": "WHICH=weather",
    "a.eval.ts": evalFile(
      `dataset: samples(3), variants: { v: { promptKey: process.env.WHICH } },
      subject: (n) => { if (existsSync("down")) throw new Error("down"); return n; }`,
      ".evaluators({ ok: () => true })",
    ),
  });
  await app.cli("run");
  await app.cli("baseline");
  app.write({ ".env": `WHICH=${canary(1)}` });
  expect((await app.cli("run")).text).toContain("setting promptKey: another credential");
  app.write({ down: "" });
  await app.cli("run");
  app.write({ ".env": `WHICH=${canary(2)}` });
  expect((await app.cli("run", "--resume")).text).toMatch(/can't be resumed.*promptKey/s);
});

test("a sample's credential comes from the dataset when an output is measured again, and is never exported", async () => {
  const source = (limit) => `export const limit = ${limit};`;
  const app = project({
    "limit.ts": source(20),
    "a.eval.ts": `import { limit } from "./limit.ts";\n${evalFile(
      `dataset: samples(30, (n) => ({ metadata: { apiKey: canary(n) }, output: n + (limit ? "" : ".0") }))`,
      `.evaluators({
        ok: ({ output, metadata }) => {
          if (!existsSync("up")) throw new Error("down");
          return metadata.apiKey.startsWith("CANARY") && Number(output) >= limit;
        },
        plain: ({ output, expected }) => output !== expected,
      })`,
    )}`,
  });
  await app.cli("run");
  app.write({ up: "" });
  expect((await app.json("run", "--resume")).runs[0].metrics.ok.mean).toBeCloseTo(1 / 3);
  expect(await app.cli("export", "latest", "--out", "more.jsonl")).toMatchObject({
    code: 2,
    text: expect.stringContaining("had a credential in its metadata"),
  });
  await app.cli("baseline");
  expect((await app.cli("rescore", "latest")).text).toMatch(/"ok" reads "metadata.apiKey"/);
  app.write({ "limit.ts": source(0) });
  expect((await app.json("run")).runs[0].baseline.verdict).toBe("unchanged");
  expect(app.logs().filter((path) => readFileSync(path, "utf8").includes("CANARY"))).toEqual([]);
});

test("a reply with a credential isn't cached, and a planned prompt is shown without one", async () => {
  const app = project({
    ".env": `SERVICE_API_KEY=${canary(1)}`,
    "a.eval.ts": `const model = track(Object.assign(async ({ prompt }) => "re: " + prompt, { modelId: "m" }));\n${evalFile(
      `dataset: [{ input: process.env.SERVICE_API_KEY }, { input: "hello" }], subject: (prompt) => model({ prompt })`,
      `.evaluators({ whole: ({ input, output }) => output === "re: " + input, judged: judge({
        model: async () => JSON.stringify({ rationale: "Fine.", score: "pass" }),
        instructions: "Is it fine?",
        scale: { pass: "yes", fail: "no" },
      }) })`,
    )}`,
  });
  expect((await app.cli("run", "--dry-run", "--show-prompts")).text).toMatch(/^(?!.*CANARY).*\[redacted\]/s);
  await app.cli("run", "--cache");
  const [again] = (await app.json("run", "--cache")).runs;
  expect([again.metrics.whole.mean, again.usage.subject.cachedCalls]).toEqual([1, 1]);
});

test("a credential reaches neither a metric's name, a failed setup, a stray error nor Vitest's output", async () => {
  const variants = "variants: { v: { apiKey: canary(1) } }, dataset: samples(2)";
  const named = (name, options, rest) => evalFile(`${variants}, ${options}`, rest).replace('"a"', `"${name}"`);
  const app = project(
    {
      "a.eval.ts": named(
        "a",
        "subject: (_, { variant }) => variant.apiKey",
        ".evaluators({ has: ({ output }) => ({ [output]: 1 }) })",
      ),
      "b.eval.ts": named(
        "b",
        "setup: ({ variant }) => { throw new Error(variant.apiKey); }, subject: () => 1",
        ".evaluators({ ok: () => true })",
      ),
      "c.eval.ts": named(
        "c",
        "subject: (_, { variant }) => new Promise(() => setTimeout(() => { throw new Error(variant.apiKey); }))",
        ".evaluators({ ok: () => true })",
      ),
      "vitest.config.js": "export default { test: { server: { deps: { external: [/\\/dist\\//] } } } };",
      "b.test.ts": 'import { evaluates } from "plumbline/vitest"; import b from "./b.eval.ts"; evaluates(b);',
    },
    { packages: ["vitest"] },
  );
  const texts = [(await app.cli("run")).text, (await app.node([...VITEST]).done).text];
  for (const text of texts) expect(text).toContain("setup() failed: [redacted]");
  expect([...texts, ...app.logs().map((path) => readFileSync(path, "utf8"))].join()).not.toContain("CANARY");
});

test("settings that an older version stored compare by what both runs show", () => {
  const header = (settings) => ({ settings, info: {} });
  const rest = { headers: { accept: "json" }, prompt: "Use sk-learn-extra-tools here", apiKey: "hunter2" };
  const old = header({
    headers: "[redacted]",
    prompt: "Use [redacted] here",
    apiKey: "[redacted]",
    azureKey: canary(1),
  });
  const compared = (settings) => comparableSettings(old, redactSettings(header(settings)));

  const [from, to] = compared({ ...rest, azureKey: canary(1) });
  expect(from.settings).toEqual(to.settings);
  expect(changedSecrets(from, to)).toEqual([]);

  const changed = compared({ ...rest, prompt: "Use nothing", azureKey: canary(2) });
  expect(changed.map(({ settings }: any) => settings.prompt)).toEqual(["Use [redacted] here", "Use nothing"]);
  expect(changedSecrets(...changed)).toEqual(["settings.azureKey"]);
  expect(JSON.stringify(changed)).not.toContain("CANARY");
});
