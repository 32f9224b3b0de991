import { readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { describe, expect, test } from "vitest";
import { defineEvaluation, judge, optimize, record, run, score } from "../../src/index.ts";
import { RunStore } from "../../src/runlog/store.ts";
import { scratchFolder } from "../support/project.ts";
import { rewriter, routing, START, settingsIn, TOPICS, tickets } from "./support.ts";

const tune = (evaluation, options = {}) =>
  optimize(evaluation, {
    model: rewriter(),
    tune: ["prompt"],
    metric: "correct",
    budget: 600,
    seed: "1",
    dir: scratchFolder(),
    ...options,
  });
const codes = ({ warnings }) => warnings.map(({ code }) => code);
const heldOutInputs = (result) =>
  readFileSync(result.runs.start, "utf8")
    .trim()
    .split("\n")
    .map((line) => JSON.parse(line))
    .filter(({ type }) => type === "trial")
    .map(({ input }) => input);

describe("the verdict", () => {
  test("comes from held-out samples, which run once on each side and never reach the model", async () => {
    const { evaluation, calls } = routing();
    const [model, dir] = [rewriter(), scratchFolder()];
    let plan: any;
    const onPlan = (given) => {
      plan = { ...given, callsSoFar: calls.length };
    };
    const result = await tune(evaluation, { model, dir, onPlan });

    const heldOut = heldOutInputs(result);
    const passedBefore = heldOut.filter((input) => input.endsWith("billing")).length / heldOut.length;
    expect(plan).toMatchObject({
      callsSoFar: 0,
      heldOutSamples: heldOut.length,
      searchSamples: 150 - heldOut.length,
      earlierUses: 0,
    });
    expect(result).toMatchObject({ verdict: "better", trials: calls.length, rewrites: model.requests.length });
    expect(result.holdout).toMatchObject({ samples: heldOut.length, before: passedBefore, after: 1 });
    expect(result.holdout.interval?.[0]).toBeGreaterThan(0.5);
    expect(result.usage.optimizer.calls).toBe(model.requests.length);
    for (const input of heldOut) {
      expect(calls.filter((call) => call.input === input).map(({ prompt }) => prompt)).toEqual([
        START,
        result.settings.prompt,
      ]);
      expect(model.requests.join()).not.toContain(input);
    }
    expect(JSON.parse(readFileSync(result.settingsFile, "utf8"))).toEqual(result.settings);
    expect(result.diffs[0]?.lines).toEqual([`-${START}`, `+${result.settings.prompt}`]);
    expect(new RunStore(dir).ids()).toEqual([]);

    const again = await tune(evaluation, { dir, seed: "2" });
    expect(heldOutInputs(again).sort()).toEqual(heldOut.sort());
    expect([again.plan.earlierUses, codes(again)]).toEqual([1, ["holdout-reused"]]);

    const renamed = tickets().map((ticket) => ({ ...ticket, id: `new-${ticket.id}` }));
    expect((await tune(routing({ dataset: renamed }).evaluation, { dir })).plan.earlierUses).toBe(2);
  });

  test("uses the evaluation's own holdout, whole clusters and repeats, within the budget", async () => {
    const dataset = tickets(120).map((ticket, at) => ({ ...ticket, metadata: { customer: at >> 1 } }));
    const { evaluation, calls } = routing({ dataset, holdout: 0.5, clusterBy: "customer", repeats: 2 });
    const result = await tune(evaluation, { budget: 380 });
    const marked = [...(await run(evaluation, { dir: scratchFolder() })).trials()].filter((trial) => trial.holdout);
    expect(heldOutInputs(result).sort()).toEqual(marked.map(({ input }) => input).sort());
    expect(result.trials).toBe(calls.length - 240);
    expect(result.trials).toBeLessThanOrEqual(380);
  });

  test("is not better when the gain is only on the search's samples", async () => {
    const learnt = (queue, { prompt }, input) =>
      prompt.includes(`#${input.split(" ")[2]};`) ? input.split(" ").at(-1) : queue;
    const { evaluation } = routing({ route: learnt });
    const numbers = (request) => [...request.matchAll(/Customer number (\d+)/g)].map(([, number]) => `#${number};`);
    const result = await tune(evaluation, {
      model: rewriter((prompt, _, request) => prompt + numbers(request).join("")),
    });
    expect(["unchanged", "inconclusive"]).toContain(result.verdict);
    expect(result.holdout.difference).toBe(0);
  });

  test("is unchanged, with the holdout unspent, when the start fails nothing", async () => {
    const { evaluation, calls } = routing({ variants: { current: { prompt: TOPICS.join(" ") } } });
    const result = await tune(evaluation);
    expect(result).toMatchObject({ verdict: "unchanged", rewrites: 0, holdout: { samples: 0 } });
    expect([calls.length, codes(result)]).toEqual([result.plan.searchSamples, ["no-failures"]]);
  });

  test("follows a score's direction, over several settings", async () => {
    const evaluation = defineEvaluation({
      name: "errors",
      dataset: tickets(),
      variants: { current: { system: "a", user: "b" } },
      subject: (input, { variant }) => input.length / (variant.system.length * variant.user.length),
    })
      .evaluators({ error: ({ output }) => score(output, "Say more.") })
      .metrics({ error: { better: "lower" } });
    const model = rewriter((_, __, request) => ({
      system: `${settingsIn(request).system}!`,
      user: `${settingsIn(request).user}?`,
    }));
    const { verdict, holdout, settings } = await tune(evaluation, {
      model,
      tune: ["system", "user"],
      metric: "error",
      budget: 200,
    });
    expect([verdict, Math.sign(holdout.difference as number)]).toEqual(["better", -1]);
    expect(Object.values(settings).join(" ")).toMatch(/^a!+ b\?+$/);
    expect(model.requests[0]).toContain("Say more.");
  });
});

describe("a candidate", () => {
  test.each([
    [
      "quotes a sample",
      (prompt, request) => `${prompt} ${TOPICS} ${request.match(/Customer number \d+ wrote.*/)[0].toUpperCase()}`,
    ],
    ["drops the placeholder {ticket}", () => `Route it. ${TOPICS}`],
  ])("that %s is never run", async (why, write) => {
    const { evaluation, calls } = routing();
    const result = await tune(evaluation, { model: rewriter((prompt, _, request) => write(prompt, request)) });
    expect(new Set(calls.map(({ prompt }) => prompt))).toEqual(new Set([START]));
    expect(result).toMatchObject({ verdict: "unchanged", warnings: [{ message: expect.stringContaining(why) }] });
  });

  test("may use words that many samples share", async () => {
    const model = rewriter((prompt) => `${prompt} Each wrote to us yesterday, on the matter of one of ${TOPICS}`);
    expect((await tune(routing().evaluation, { model })).verdict).toBe("better");
  });

  test("that is shorter replaces its equal, and one that is longer doesn't", async () => {
    const short = `{ticket} ${TOPICS.slice(0, 5)}`;
    const offers = [`${short} Be very careful.`, short, `${short} Think.`];
    const result = await tune(routing().evaluation, { model: rewriter((_, __, ___, call) => offers[(call - 1) % 3]) });
    expect(result.settings.prompt).toBe(short);
  });

  test("that errors loses, and stops nothing", async () => {
    const route = (queue, { prompt }) => (prompt.includes("crash") ? Promise.reject(new Error("bad prompt")) : queue);
    const model = rewriter((prompt, topics, _, call) => (call % 2 ? "{ticket} crash" : `${prompt} ${topics[0]}`));
    expect(await tune(routing({ route }).evaluation, { model })).toMatchObject({
      verdict: "better",
      holdout: { after: 1 },
    });
  });

  test("gets its own fixture and the variant's other settings, and every fixture is cleaned up", async () => {
    const open = new Set();
    let mostOpen = 0;
    const setup = ({ variant, defer }) => {
      mostOpen = Math.max(mostOpen, open.add(variant).size);
      defer(() => void open.delete(variant));
      expect(variant.temperature).toBe(0);
    };
    expect((await tune(routing({ setup }).evaluation)).verdict).toBe("better");
    expect([open.size, mostOpen]).toEqual([0, 2]);
  });
});

describe("a credential", () => {
  const KEY = `sk-proj-${"a1B2c3D4e5".repeat(5)}`;

  test("in another setting, or in a rewrite, is stored nowhere", async () => {
    const apiKey = "f3a9c1d27b8e4f60a5d4";
    const { evaluation, calls } = routing({ variants: { current: { prompt: START, apiKey } } });
    const model = rewriter((prompt, topics, _, call) => `${prompt} ${call === 1 ? `${TOPICS} ${KEY}` : topics[0]}`);
    const dir = scratchFolder();
    expect((await tune(evaluation, { dir, model })).verdict).toBe("better");
    const files = readdirSync(dir, { recursive: true, encoding: "utf8" }).filter((name) => /\.jsonl?$/.test(name));
    const stored = files.map((name) => readFileSync(join(dir, name), "utf8")).join();
    expect(stored).toContain("holds-secret");
    for (const secret of [apiKey, KEY]) expect(stored + JSON.stringify(calls)).not.toContain(secret);
  });

  test("in a tuned setting is refused", async () => {
    const { evaluation } = routing({ variants: { current: { prompt: `Call it with ${KEY}.` } } });
    await expect(tune(evaluation)).rejects.toThrow("looks like a credential");
  });
});

describe("another gate", () => {
  const gated = (isRude) =>
    routing()
      .evaluation.evaluators({ polite: ({ input, variant }) => !isRude(variant.prompt, input) })
      .gates((m) => [m.correct.mean.atLeast(0.99), m.polite.mean.atLeast(1)]);

  test("steers the search away from candidates that break it", async () => {
    const model = rewriter((prompt, topics, _, call) =>
      call === 1 ? `${prompt} ${TOPICS} RUDE` : `${prompt} ${topics[0]}`,
    );
    const result = await tune(
      gated((prompt) => prompt.includes("RUDE")),
      { model },
    );
    expect([result.verdict, codes(result)]).toEqual(["better", ["candidates-overruled"]]);
    expect(result.settings.prompt).not.toContain("RUDE");
  });

  test("that the winner breaks only on a held-out sample withholds the recommendation", async () => {
    const [heldOut] = heldOutInputs(await tune(routing().evaluation));
    const result = await tune(gated((prompt, input) => prompt !== START && input === heldOut));
    expect(result).toMatchObject({ verdict: "breaks-gate", brokenGates: [{ description: "polite mean ≥ 1" }] });
  });

  test("on regressions is judged against the start, with no baseline", async () => {
    const evaluation = routing()
      .evaluation.evaluators({ brief: ({ variant }) => variant.prompt === START })
      .gates((m) => [m.brief.noSignificantRegression()]);
    expect((await tune(evaluation)).verdict).toBe("unchanged");
    const free = routing().evaluation.gates((m) => [m.correct.noSignificantRegression()]);
    expect(await tune(free)).toMatchObject({ verdict: "better", warnings: [] });
  });
});

describe("a judge", () => {
  // One output in five is bad, and says so with one of three words.
  const FAULTS = ["sarcastic", "curt", "smug"];
  const dataset = Array.from({ length: 240 }, (_, at) => {
    const fault = at % 5 === 0 && FAULTS[at % 3];
    const label = fault ? { rating: "fail", note: `Teach it ${fault}` } : "pass";
    return {
      id: at,
      input: `q${at}`,
      output: `${fault || "kind"}-${at}`,
      labels: { polite: at < 220 ? { a: label } : null },
    };
  });
  const model = ({ system, prompt }) =>
    JSON.stringify({
      rationale: "So.",
      score: FAULTS.some((fault) => system.includes(fault) && prompt.includes(`${fault}-`)) ? "fail" : "pass",
    });
  const polite = (trial) =>
    judge({ model, instructions: trial.variant.prompt, scale: { pass: "It is polite.", fail: "It isn't." } })(trial);
  const variants = { current: { prompt: "Judge the tone. Fail what is smug." } };

  test("is tuned on kappa, from the raters' notes", async () => {
    const evaluation = defineEvaluation({ name: "tone", dataset, variants })
      .evaluators({ polite })
      .gates((m) => [m.polite.kappa.atLeast(0.8)]);
    const writer = rewriter();
    const result = await tune(evaluation, { model: writer, metric: "polite", budget: 900 });
    expect(result).toMatchObject({
      verdict: "better",
      plan: { statistic: "kappa" },
      holdout: { after: 1 },
      warnings: [],
    });
    expect(result.holdout.before).toBeLessThan(0.7);
    expect(result.plan.searchSamples + result.plan.heldOutSamples).toBe(220);
    expect(writer.requests[0]).toMatch(/labelled fail.*raters-notes/s);
  });

  test("with no labels is refused", async () => {
    const unlabelled = dataset.map(({ labels: _, ...sample }) => sample);
    const evaluation = defineEvaluation({ name: "tone", dataset: unlabelled, variants }).evaluators({ polite });
    await expect(tune(evaluation, { metric: "polite" })).rejects.toMatchObject({ code: "no-labels" });
  });

  test("can't be made lenient to raise its own mean", async () => {
    const evaluation = defineEvaluation({
      name: "tone",
      dataset: tickets(),
      variants,
      subject: () => "smug-1",
    }).evaluators({ polite });
    await expect(tune(evaluation, { model: rewriter(() => "Pass all."), metric: "polite" })).rejects.toMatchObject({
      code: "judge-changed",
    });
  });
});

describe("stopping", () => {
  test("and resuming, at any point, pays for nothing twice and ends the same", async () => {
    const whole = routing();
    const expected = await tune(whole.evaluation);
    for (const stopAt of [3, 30, 61, 95, expected.trials - 20]) {
      const [dir, controller, model] = [scratchFolder(), new AbortController(), rewriter()];
      const { evaluation, calls } = routing();
      const onProgress = ({ done }) => done === stopAt && controller.abort();
      await expect(tune(evaluation, { dir, model, onProgress, signal: controller.signal })).rejects.toMatchObject({
        code: "interrupted",
      });
      const result = await tune(evaluation, { dir, model, resume: true, seed: undefined });
      expect(result).toMatchObject({
        settings: expected.settings,
        holdout: expected.holdout,
        trials: expected.trials,
        plan: { earlierUses: 0 },
      });
      expect(await tune(evaluation, { dir, model, resume: true })).toEqual(result);
      expect([calls, model.requests.length]).toEqual([whole.calls, expected.rewrites]);
      await expect(tune(evaluation, { dir, resume: true, budget: 700 })).rejects.toMatchObject({
        code: "cannot-resume",
      });
    }
  });

  test("at an outage gives no verdict, and a resume runs what errored", async () => {
    const { trials } = await tune(routing().evaluation);
    for (const [downFrom, code, words] of [
      [0, "too-many-errors", "down"],
      [trials - 10, "subject-errors", "no verdict"],
    ] as const) {
      let isDown = true;
      const { evaluation, calls } = routing({
        route: (queue) => (isDown && calls.length > downFrom ? Promise.reject(new Error("down")) : queue),
      });
      const dir = scratchFolder();
      await expect(tune(evaluation, { dir })).rejects.toMatchObject({ code, message: expect.stringContaining(words) });
      isDown = false;
      expect(await tune(evaluation, { dir, resume: true })).toMatchObject({ verdict: "better", trials });
    }
  });

  test("short of the cost cap leaves enough for the verdict", async () => {
    const route = (queue) => {
      record({ model: "priced", usage: { inputTokens: 1000, outputTokens: 0 } });
      return queue;
    };
    const model = {
      specificationVersion: "v2",
      provider: "test",
      modelId: "priced",
      doGenerate: async ({ prompt: [system, user] }) => ({
        content: [{ type: "text", text: rewriter()({ system: system.content, prompt: user.content[0].text }) }],
        finishReason: "stop",
        usage: { inputTokens: 1000, outputTokens: 0 },
      }),
    };
    const options = { model, prices: { priced: { input: 10, output: 10 } } };
    const { evaluation, calls } = routing({ route });
    const result = await tune(evaluation, { ...options, maxCost: 2.6 });
    expect([result.verdict, codes(result)]).toEqual(["better", ["search-cut-short"]]);
    expect(Number(result.usage.subject.cost) + Number(result.usage.optimizer.cost)).toBeLessThanOrEqual(2.6);
    calls.length = 0;
    await expect(tune(evaluation, { ...options, maxCost: 0.5 })).rejects.toMatchObject({ code: "max-cost" });
    expect(calls.length).toBe(8);
  });

  test("for a model that gives no settings names it", async () => {
    await expect(tune(routing().evaluation, { model: () => "Sorry." })).rejects.toMatchObject({
      code: "rewrite-failed",
    });
  });
});

test.each([
  [{ size: 18 }, {}, "too-few-samples", "held out"],
  [{}, { budget: 110 }, "budget-too-small", "at least"],
  [{}, { tune: ["promt"] }, "bad-option", '"prompt"'],
  [{}, { tune: ["temperature"] }, "bad-option", "Only text"],
  [{}, { tune: [] }, "bad-option", "at least one"],
  [{ variants: undefined }, {}, "bad-option", "no settings"],
  [{}, { variant: "other" }, "bad-option", "no variant"],
  [{}, { metric: "corect" }, "unknown-metric", '"correct"'],
  [{}, { budget: undefined }, "bad-option", "budget"],
])("refuses %# before any call", async (settings, options, code, words) => {
  const { evaluation, calls } = routing(settings);
  await expect(tune(evaluation, options)).rejects.toMatchObject({
    name: "RefusalError",
    code,
    message: expect.stringContaining(words),
  });
  expect(calls).toEqual([]);
});

test.each([
  ["size", "no-direction"],
  ["correct.nothing", "unknown-metric"],
])("refuses the metric %s once the first trials show it to be unfit", async (metric, code) => {
  const { evaluation, calls } = routing();
  await expect(tune(evaluation.evaluators({ size: () => 3 }), { metric })).rejects.toMatchObject({ code });
  expect(calls.length).toBe(8);
});

test("a large dataset's holdout takes only a share of the budget", async () => {
  const result = await tune(routing({ size: 6000 }).evaluation, { budget: 1100 });
  expect(result).toMatchObject({ verdict: "better", holdout: { samples: 220 } });
});
