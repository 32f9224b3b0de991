import { existsSync, readFileSync, writeFileSync } from "node:fs";
import { MockLanguageModelV3 } from "ai/test";
import { expect, test } from "vitest";
import { explain } from "../../src/index.ts";
import { storedExplanation } from "../../src/runlog/explanation-file.ts";
import { logOf, times } from "../analysis/support.ts";
import { project } from "../support/project.ts";

/** Sorts outputs by a word in them. Its source is also written into a project, so it stands alone. */
function answer({ prompt, schema }) {
  const kind = prompt.includes("Soon") ? "Vague date" : prompt.includes("Ugh") ? "Rude" : "other";
  if (schema.properties.fault) return JSON.stringify({ fault: `It is ${kind}.` });
  if (schema.properties.kind) return JSON.stringify({ rationale: "So.", kind });
  if (schema.properties.category)
    return JSON.stringify({ rationale: "So.", category: prompt.includes("Soon") ? "vagueDate" : "none" });
  const kinds = [
    ["Rude", "Insults."],
    ["Vague date", 'Gives no "date", as {{when}} should.'],
    ["Unseen", "Never occurs."],
  ];
  return JSON.stringify({ kinds: kinds.map(([name, description]) => ({ name, description })) });
}

const outputOf = (n) => (n % 10 < 6 ? "Soon." : n % 10 < 9 ? "Ugh." : "What?");
const failures = (amount) => times(amount, (n) => ({ output: outputOf(n), measurements: { ok: false } }));
const counts = ({ kinds }) => kinds.map(({ name, count }) => [name, count]);

function recording(reply = answer) {
  const requests = [];
  const model = (request) => {
    requests.push(request);
    return reply(request);
  };
  return { requests, model };
}

/** Each call costs a cent. */
const priced = () =>
  new MockLanguageModelV3({
    modelId: "priced",
    doGenerate: async ({ prompt, responseFormat }: any) => ({
      content: [{ type: "text", text: answer({ prompt: JSON.stringify(prompt[1]), schema: responseFormat.schema }) }],
      finishReason: { unified: "stop", raw: "stop" },
      usage: {
        inputTokens: { total: 10_000, noCache: 10_000, cacheRead: 0, cacheWrite: 0 },
        outputTokens: { total: 0, text: 0, reasoning: 0 },
      },
      warnings: [],
    }),
  });
const prices = { priced: { input: 1, output: 0 } };

test("a model names the kinds and assigns each failure, reads notes and no held-out trial, and its result is kept", async () => {
  const trials = [
    ...failures(30),
    {
      output: "Soon.",
      labels: { ok: { ann: { rating: false, note: "The customer needed a day." } } },
      measurements: { ok: false },
    },
    { output: "secret", holdout: true, measurements: { ok: false } },
    { output: "a pass", measurements: { ok: true } },
  ];
  const log = logOf(trials, { holdout: 0.1 });
  const { requests, model } = recording();
  const explanation = await explain(log, { model });
  expect(counts(explanation)).toEqual([
    ["Vague date", 19],
    ["Rude", 9],
    ["other", 3],
  ]);
  expect(explanation).toMatchObject({ failures: 31, read: 31, heldOut: 1, model: "model", usage: { calls: 63 } });
  expect(JSON.stringify(requests)).not.toMatch(/secret|a pass/);
  expect(requests.find(({ schema }) => schema.properties.kinds).prompt).toContain("The customer needed a day.");
  expect(storedExplanation(log)).toEqual(explanation);

  writeFileSync(log.path, `${readFileSync(log.path, "utf8")}\n`);
  expect(storedExplanation(log)).toBeUndefined();
});

test("of a large run it reads a sample, and says so", async () => {
  const explanation = await explain(logOf(failures(3000)), { model: answer });
  expect(explanation).toMatchObject({ failures: 3000, read: 200, usage: { calls: 261 } });
  const [{ share, ids }] = explanation.kinds;
  // Within three standard errors of the true 60%, and drawn from the whole run.
  expect(Math.abs(share - 0.6)).toBeLessThan(3 * Math.sqrt(0.24 / 200));
  expect(Number(ids.at(-1).slice(1))).toBeGreaterThan(2700);
});

test("at the cost cap it keeps what was sorted, and below the first calls it rejects", async () => {
  const log = logOf(failures(100));
  const capped = await explain(log, { model: priced(), prices, maxCost: 0.6 });
  expect(capped.incomplete.code).toBe("max-cost");
  expect(capped.usage.cost).toBeLessThanOrEqual(0.6 + 0.011);
  expect(capped.read).toBeGreaterThan(25);
  await expect(explain(log, { model: priced(), prices, maxCost: 0.01 })).rejects.toMatchObject({ code: "max-cost" });
  expect(storedExplanation(log)).toEqual(capped);
});

test("a failure whose answer can't be used is left out, never called other", async () => {
  const model = (request) =>
    request.schema.properties.kind && request.prompt.includes("Ugh") ? '{"kind":"made up"}' : answer(request);
  const explanation = await explain(logOf(failures(20)), { model });
  expect(counts(explanation)).toEqual([
    ["Vague date", 12],
    ["other", 2],
  ]);
  expect(explanation.incomplete.message).toMatch(/^6 of 20 failures got no kind.*"kind" must be one of/);
});

test("a model that can't answer is given up on after one batch, and one with a small context gets less to read", async () => {
  const broken = recording(() => "Sorry.");
  await expect(explain(logOf(failures(100)), { model: broken.model })).rejects.toMatchObject({
    code: "explain-failed",
  });
  expect(broken.requests.length).toBeLessThanOrEqual(40);

  const small = (request) => {
    if (request.prompt.length < 1500) return answer(request);
    throw Object.assign(new Error("maximum context length exceeded"), {
      statusCode: 400,
      code: "context_length_exceeded",
    });
  };
  const long = failures(20).map((trial) => ({ ...trial, input: "word ".repeat(5000) }));
  expect((await explain(logOf(long), { model: small })).read).toBe(20);
});

test("a run with no failure makes no call", async () => {
  const { requests, model } = recording();
  expect(await explain(logOf([{ measurements: { ok: true } }]), { model })).toMatchObject({ failures: 0, kinds: [] });
  expect(requests).toEqual([]);
});

test("in the CLI each kind leads to its trials, and the printed classify runs as it is", async () => {
  const evalFile = (more = "", gates = "") => `import { classify, defineEvaluation } from "plumbline";
    import model from "./model.js";
    export default defineEvaluation({ name: "replies", dataset: ${JSON.stringify(times(20, (n) => ({ id: n, input: n, output: outputOf(n) })))} })
      .evaluators({ ok: () => false, ${more} })${gates};`;
  const app = project({ "model.js": `export default ${answer};`, "a.eval.ts": evalFile() });
  await app.cli("run");
  const { stdout, code } = await app.cli("explain", "latest", "--model", "model.js");
  expect(code).toBe(0);
  expect(stdout).toContain("names written by a model");
  expect(stdout).toContain("12 failures · 60.0% (95% interval 38.7% to 78.1%)");
  expect((await app.cli("explain", "latest", "--stored")).stdout).toBe(stdout);
  const [, command] = /plumbline (show .*)/.exec(stdout);
  expect((await app.json(...command.split(" "))).trials.map(({ output }) => output)).toEqual(times(12, () => "Soon."));

  const [source] = /failureKind: classify.*\n {2}\}\),/s.exec(stdout);
  const [first] = app.logs();
  app.write({ "a.eval.ts": evalFile(source, '.gates((m) => [m.failureKind.share("vagueDate").atMost(0.1)])') });
  expect((await app.json("run")).runs[0].gates).toMatchObject([{ value: 0.6, passed: false }]);

  const stored = first.replace(/jsonl$/, "explanation.json");
  expect(existsSync(stored)).toBe(true);
  await app.cli("prune", "--keep", "1");
  expect(existsSync(stored)).toBe(false);
  expect(await app.json("explain", "latest", "--model", "gpt-5")).toMatchObject({
    code: 2,
    error: expect.stringContaining("no file gpt-5"),
  });
});

test("it reads an agent's steps, even when a result answers no call", async () => {
  const messages = [
    { role: "assistant", text: "", toolCalls: [{ name: "cancel", args: { order: 7 } }] },
    { role: "tool", callId: "lost", result: "No such order." },
  ];
  const { requests, model } = recording();
  await explain(logOf([{ messages, measurements: { ok: false } }]), { model });
  expect(requests[0].prompt).toMatch(/calls "cancel".*"order":7.*No such order/s);
});
