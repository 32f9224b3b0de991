import { createHash } from "node:crypto";
import { cpSync, readdirSync, readFileSync, renameSync } from "node:fs";
import { join } from "node:path";
import { describe, expect, test } from "vitest";
import { compare, loadRun, loadSamples, RefusalError } from "../../src/index.ts";
import { project, repoRoot } from "../support/project.ts";

const fixtures = join(repoRoot, "test/formats/fixtures");
const RUN = "e390aafc07cc";
const LOG = `.plumbline/runs/${RUN}.jsonl`;
const BASELINE = "shop.baseline.jsonl";
const LABELS = "shop.labels.jsonl";
const CALIBRATIONS = "plumbline.calibrations.json";

const CALIBRATION = `import { calibrationOf, loadSamples } from "plumbline";
import shop from "./shop.eval.ts";
export default calibrationOf(shop, { dataset: loadSamples("${LABELS}"), evaluators: ["polite"] }).evaluators({
  revived: ({ output }) => output.due instanceof Date && String(output.cover.bytes()) === "<svg/>",
});`;

/** A project that an earlier release left these files in. */
function shop() {
  const app = project({
    "shop.eval.ts": readFileSync(join(fixtures, "shop.ts")),
    "rated.eval.ts": CALIBRATION,
    ".plumbline/.keep": "",
  });
  const path = (name) => join(app.root, name);
  const read = (name) => readFileSync(path(name), "utf8");
  cpSync(join(fixtures, "v1"), app.root, { recursive: true });
  renameSync(path("runs"), path(".plumbline/runs"));
  const raiseVersion = (name) => app.write({ [name]: read(name).replace(/"format": ?1\b/g, '"format":2') });
  return { ...app, path, read, raiseVersion };
}

async function trialsOf(path): Promise<any> {
  return Object.fromEntries([...(await loadRun(path)).trials()].map((trial) => [trial.id, trial]));
}

const METRICS = {
  polite: { kind: "passFail", scored: 7, ignored: 0, errored: 1, mean: 5 / 7 },
  detail: {
    kind: "score",
    scored: 7,
    errored: 1,
    mean: 12 / 7,
    range: [1, 2],
    judge: { models: ["scripted/by-keyword"] },
  },
  exact: { scored: 2, ignored: 5, errored: 1, mean: 1 },
  "text.length": { mean: 115 / 7, min: 10, max: 20 },
  "text.opening": { kind: "category", categories: { other: 5, yes: 2 } },
};
const SUMMARY = {
  evaluation: "shop",
  status: "passed",
  samples: 8,
  trials: 8,
  errored: 1,
  info: { build: 7 },
  metrics: METRICS,
  aggregates: { longest: { value: 20 } },
  gates: [
    { value: 5 / 8, passed: true },
    { value: 20, passed: true },
  ],
};
const VALUES = {
  hours: [1, 2, 1, 17, "other"],
  returns: [1, 2, 1, 20, "yes"],
  delivery: [0, 1, null, 10, "other"],
  stock: [1, 2, null, 17, "other"],
  order: [1, 2, null, 19, "other"],
  parking: [0, 1, null, 14, "other"],
  gifts: [1, 2, null, 18, "yes"],
  vouchers: [null, null, null, null, null],
};

function valuesOf(trials) {
  const row = ({ id, values }) => [id, Object.keys(METRICS).map((name) => values[name])];
  return Object.fromEntries(Object.values<any>(trials).map(row));
}

function expectEveryTag({ price, cover, ...rest }) {
  expect(rest).toStrictEqual({
    text: "It is due in March.",
    nothing: undefined,
    numbers: [Number.NaN, -0, Number.POSITIVE_INFINITY, Number.NEGATIVE_INFINITY],
    isbn: 9780141439556n,
    due: new Date("2026-03-25T09:30:00Z"),
    pattern: /bront[eë]/iu,
    link: new URL("https://example.com/books?id=7"),
    stock: new Map([[1847, new Set(["hardback"])]]),
    bytes: new Uint16Array([1, 258]),
    lookalike: { $type: "Date", value: "not one" },
    failure: expect.objectContaining({ name: "RangeError", message: "out of print" }),
    callback: "[function reorder]",
  });
  expect(price.cents).toBe(450);
  expect(() => price.format).toThrow("is stored by its fields");
  expect(cover).toMatchObject({ mediaType: "image/svg+xml", size: 6 });
}

describe("a run log", () => {
  test("gives every trial's last attempt to the library", async () => {
    const trials = await trialsOf(shop().path(LOG));
    expect(Object.keys(trials)).toEqual(Object.keys(VALUES));
    expect(valuesOf(trials)).toEqual(VALUES);
    expect(trials.vouchers.error).toMatchObject({ name: "RangeError", message: "no such department" });
    expect(trials.returns.earlierErrors).toMatchObject([{ message: "the order system is down" }]);
    expect(trials.hours.earlierErrors[0]).toMatchObject({ metric: "polite", reply: "I would rather not say." });
    expect(trials.parking).toMatchObject({ holdout: true, metadata: { channel: "mail" } });
    expect(trials.delivery.measurements).toMatchObject({
      polite: { value: false, rationale: "It mocks.", details: { prompt: expect.stringContaining("Obviously.") } },
      exact: { status: "ignored", rationale: "no expected answer" },
    });
  });

  test("gives back tagged values, a file, and a transcript from a blob", async () => {
    const { order, stock } = await trialsOf(shop().path(LOG));
    expectEveryTag(order.output);
    expect(String(order.output.cover.bytes())).toBe("<svg/>");
    expect(stock.usage).toEqual({ calls: 1, inputTokens: 120, outputTokens: 8, cost: 0.25 });
    expect(stock.messages).toMatchObject([
      { role: "user", text: "Tell me about stock." },
      { role: "assistant", toolCalls: [{ id: "call_1", name: "search", args: { title: "Emma" } }] },
      { role: "tool", callId: "call_1", result: "Emma. ".repeat(11_000) },
      { role: "assistant", text: "We have one copy." },
    ]);
  });

  test("is listed, reported in each format and rescored by the CLI", async () => {
    const app = shop();
    const shown = { terminal: "71.4%", markdown: "71.4%", junit: "polite mean", csv: "It mocks.", html: "It mocks." };
    const formats = Object.keys(shown);
    const [list, report, ...texts] = await Promise.all([
      app.json("list"),
      app.json("report", RUN),
      ...formats.map((format) => app.cli("report", RUN, "--format", format)),
    ]);
    expect(list.runs).toMatchObject([{ id: RUN, status: "passed" }]);
    expect(report).toMatchObject({ code: 0, runs: [SUMMARY] });
    for (const [at, { code, stdout }] of texts.entries())
      expect([formats[at], code, stdout.includes(shown[formats[at]])]).toEqual([formats[at], 0, true]);
    expect(await app.json("rescore", RUN)).toMatchObject({ code: 0, runs: [SUMMARY] });
  });

  test("gives the same figures from its trials alone, as an unfinished run", async () => {
    const app = shop();
    app.write({ [LOG]: app.read(LOG).slice(0, -100) });
    const { run } = await loadRun(app.path(LOG)).catch((error) => error);
    expect(run).toMatchObject({
      status: "invalid",
      metrics: METRICS,
      usage: { subject: { calls: 1, cost: 0.25 }, evaluators: { calls: 18, cost: 2.25 } },
    });
  });
});

describe("a baseline", () => {
  test("gives every trial to the library, and pairs with its run", async () => {
    const app = shop();
    const trials = await trialsOf(app.path(BASELINE));
    expect(valuesOf(trials)).toEqual(VALUES);
    expectEveryTag(trials.order.output);
    expect(trials.parking).toMatchObject({ holdout: true, input: null, output: undefined });
    expect(compare(app.path(BASELINE), app.path(LOG))).toMatchObject({ paired: 8, changedSamples: 0, changed: [] });
  });

  test("that has a checksum still matches it", async () => {
    const path = join(fixtures, "v1-hashed", BASELINE);
    expect(readFileSync(path, "utf8")).toContain('"bodyHash"');
    expect(await loadRun(path)).toMatchObject({ status: "passed", metrics: { polite: { mean: 5 / 7 } } });
  });

  test("is reported by the CLI, and judges today's run", async () => {
    const app = shop();
    expect(await app.json("report", BASELINE)).toMatchObject({ code: 0, runs: [SUMMARY] });
    app.write({ "shop.eval.ts": app.read("shop.eval.ts").replace("We have one copy.", "Obviously we do.") });
    const [{ baseline }] = (await app.json("run", "shop.eval.ts")).runs;
    expect(baseline).toMatchObject({ before: { id: RUN }, paired: 8, changedSamples: 0 });
    expect(baseline.notCompared).toEqual({});
    expect(baseline.metrics.polite).toMatchObject({ before: 5 / 7, after: 4 / 7, regressedIds: ["stock"] });
  });
});

describe("a labels file", () => {
  test("gives each rater's ratings to the library", async () => {
    const ratings = {};
    for await (const { id, labels } of loadSamples(shop().path(LABELS))) ratings[id] = labels.polite;
    expect(ratings).toEqual({
      order: { "model-a": false },
      gifts: null,
      returns: { "model-a": true },
      delivery: { "model-a": false, "model-b": false },
      hours: { "model-a": true, "model-b": true },
    });
  });

  test("calibrates a judge on the values that were drawn, and can be added to", async () => {
    const app = shop();
    const [{ path, metrics }] = (await app.json("run", "rated.eval.ts")).runs;
    expect(metrics.polite.agreement).toMatchObject({ n: 4, unrated: 1, kappa: 0.5, raters: { kappa: 1 } });
    const { order, gifts } = await trialsOf(path);
    expectEveryTag(order.output);
    expect(order.values.revived).toBe(1);
    expect(gifts.messages).toEqual([{ role: "assistant", text: "Yes, at no charge." }]);

    const before = app.read(LABELS);
    expect(await app.json("label", RUN, "--count", "6")).toMatchObject({ code: 0, rows: 6, drawn: 1, rated: 4 });
    expect(app.read(LABELS).startsWith(before)).toBe(true);
  });
});

test("a calibrations file says where today's judge stands", async () => {
  const [{ metrics, warnings }] = (await shop().json("run", "shop.eval.ts")).runs;
  expect(warnings).toEqual([]);
  expect(metrics.polite.calibration).toMatchObject({
    status: "calibrated",
    n: 4,
    kappa: 0.5,
    interval: [-0.2453, 0.9769],
  });
  expect(metrics.detail.calibration).toEqual({ status: "uncalibrated" });
});

describe("a newer version", () => {
  const NEWER_LOG = "has format version 2, and this plumbline reads up to 1. Upgrade plumbline";
  const NEWER_ROW = `${LABELS}:1: This row has the labels format 2, and this plumbline reads up to 1. Upgrade plumbline`;

  test.each([
    [LOG, NEWER_LOG, [`report ${RUN}`, `rescore ${RUN}`, `baseline ${RUN}`, `compare ${BASELINE} ${RUN}`]],
    [BASELINE, NEWER_LOG, ["run shop.eval.ts", `report ${BASELINE}`]],
    [LABELS, NEWER_ROW, ["run rated.eval.ts", `label ${RUN} --count 6`, `report ${RUN} --labels ${LABELS}`]],
  ])("of %s is refused by the CLI, and left as it is", async (name, message, commands) => {
    const app = shop();
    app.raiseVersion(name);
    const before = app.read(name);
    for (const result of await Promise.all(commands.map((command) => app.json(...command.split(" ")))))
      expect(result).toMatchObject({ code: 2, error: expect.stringContaining(message), runs: [] });
    expect(app.read(name)).toBe(before);
    expect(app.logs()).toEqual([app.path(LOG)]);
  });

  test.each([LOG, BASELINE])("of %s is refused by the library", async (name) => {
    const app = shop();
    app.raiseVersion(name);
    await expect(loadRun(app.path(name))).rejects.toThrow(RefusalError);
    expect(() => compare(app.path(BASELINE), app.path(LOG))).toThrow(NEWER_LOG);
  });

  test("of the calibrations file is refused by the CLI, and left as it is", async () => {
    const app = shop();
    app.raiseVersion(CALIBRATIONS);
    const before = app.read(CALIBRATIONS);
    expect(await app.cli("run")).toMatchObject({ code: 2, stderr: expect.stringContaining("Upgrade plumbline") });
    expect(app.read(CALIBRATIONS)).toBe(before);
  });
});

describe("the specification", () => {
  const page = readFileSync(join(repoRoot, "docs/formats.md"), "utf8");
  const sha256 = (content) => createHash("sha256").update(content).digest("hex");
  const recordsOf = (text) =>
    text
      .trim()
      .split("\n")
      .map((line) => JSON.parse(line));

  test("names every field and tag that is written today", async () => {
    const app = shop();
    await app.cli("run");
    const texts = [...app.logs().map((log) => readFileSync(log, "utf8")), app.read(BASELINE), app.read(LABELS)];
    const records = [...texts.flatMap(recordsOf), ...JSON.parse(app.read(CALIBRATIONS)).calibrations];
    const parts = records.flatMap((record) => [record, record.drawn ?? {}, ...Object.values(record.metrics ?? {})]);
    const tags = texts.flatMap((text) => [...text.matchAll(/"\$type":"(\w+)"/g)].map(([, tag]) => tag));
    const named = new Set(page.match(/`[^`\n]+`/g)?.flatMap((code) => code.match(/\w+/g)));
    expect([...new Set([...parts.flatMap(Object.keys), ...tags])].filter((name) => !named.has(name))).toEqual([]);
  });

  test("is enough to work out the hashes", () => {
    const sorted = (_, value) =>
      value?.constructor === Object
        ? Object.fromEntries(Object.entries(value).sort(([a], [b]) => (a < b ? -1 : 1)))
        : value;
    const hashOf = (value) => sha256(JSON.stringify(value, sorted)).slice(0, 16);
    const app = shop();
    const trials = recordsOf(app.read(LOG)).filter(({ type }) => type === "trial");
    expect(trials.map(({ input }) => hashOf(input))).toEqual(trials.map(({ inputHash }) => inputHash));
    for (const { input, output, expected, messages, drawn } of recordsOf(app.read(LABELS)))
      expect(hashOf({ input, output, expected, messages })).toBe(drawn.hash);
    const blobs = app.path(".plumbline/runs/blobs");
    expect(readdirSync(blobs).map((name) => sha256(readFileSync(join(blobs, name))))).toEqual(readdirSync(blobs));
  });
});
