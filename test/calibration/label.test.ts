import { existsSync, readFileSync, rmSync } from "node:fs";
import { join } from "node:path";
import { expect, test, vi } from "vitest";
import { project } from "../support/project.ts";

const evalFile = (instructions = "Rate it.") => `import { defineEvaluation, file, judge } from "plumbline";
const model = async ({ prompt }) => JSON.stringify({ rationale: "Secret reasons.", score: 1 + (Number(/Answer (\\d+)/.exec(prompt)[1]) % 4) });
export const app = [defineEvaluation({
  name: "app",
  dataset: Array.from({ length: 80 }, (_, n) => ({ id: "s" + n, input: { n, day: new Date(n) } })),
  holdout: 0.1,
  subject: ({ n }) => ({ text: "Answer " + n, seen: new Map([[n, 1n]]), note: file(Buffer.from("a note"), "text/plain") }),
}).evaluators({
  quality: judge({
    model,
    instructions: "${instructions}",
    scale: { 4: "All.", 3: "Most.", 2: "Some.", 1: "None." },
    target: ({ input, output }) => [output.text, input.day.getTime(), output.seen.get(input.n) + 1n, output.note.bytes().length].join(),
  }),
})];`;

const [LABELS, CALIBRATION] = ["evals/app.labels.jsonl", "evals/app.calibration.eval.ts"];

async function labelled(...flags) {
  const app = project({ "evals/app.eval.ts": evalFile() });
  const [run] = (await app.json("run")).runs;
  const first = await app.cli("label", run.id, ...flags);
  const read = (name) => readFileSync(join(app.root, name), "utf8");
  const rows = () =>
    read(LABELS)
      .trim()
      .split("\n")
      .map((line) => JSON.parse(line));
  const save = (all) => app.write({ [LABELS]: all.map((row) => JSON.stringify(row)).join("\n") });
  const rate = (rating) =>
    save(rows().map((row, at) => ({ ...row, labels: { quality: rating(1 + (row.input.n % 4), at) } })));
  return { ...app, run, first, read, rows, save, rate };
}

test("from a run to a judge's standing on a clean checkout", async () => {
  const app = await labelled();
  expect(app.run.metrics.quality.calibration).toEqual({ status: "uncalibrated" });
  expect(app.run.warnings).toEqual([]);
  expect(app.first).toMatchObject({ code: 0, stdout: expect.stringContaining("Drew 50 outputs") });
  expect(app.read(LABELS)).not.toContain("Secret");

  const waiting = { stderr: expect.stringContaining(`rated yet. Rate them with "plumbline label ${app.run.id}"`) };
  const unrated = await app.cli("run", "--json");
  expect(unrated).toMatchObject({ code: 0, ...waiting });
  expect(JSON.parse(unrated.stdout).runs.map(({ evaluation }) => evaluation)).toEqual(["app"]);
  expect(await app.cli("run", CALIBRATION)).toMatchObject({ code: 2, ...waiting });
  expect((await app.json("list")).runs).toHaveLength(2);
  app.rate((score, at) => (at === 0 ? 5 - score : score));
  rmSync(join(app.root, ".plumbline"), { recursive: true });
  await app.cli("run", CALIBRATION, "--limit", "10");
  expect(existsSync(join(app.root, "plumbline.calibrations.json"))).toBe(false);

  const { code, stdout } = await app.cli("run", CALIBRATION);
  expect(code).toBe(0);
  expect(stdout).toMatch(/exact agreement +98\.0%.*Confusion.*Secret reasons.*calibrations\.json has changed/s);
  expect((await app.cli("run", CALIBRATION)).stdout).not.toContain("has changed");

  rmSync(join(app.root, ".plumbline"), { recursive: true });
  const standing = async () => (await app.json("run", "evals/app.eval.ts")).runs[0];
  expect((await standing()).metrics.quality.calibration).toMatchObject({
    status: "calibrated",
    n: 50,
    kappa: expect.closeTo(0.97, 1),
  });
  app.write({ "evals/app.eval.ts": evalFile("Rate it harshly.") });
  expect(await standing()).toMatchObject({
    metrics: { quality: { calibration: { status: "changed" } } },
    warnings: [{ code: "judge-changed" }],
  });
  app.write({ "plumbline.calibrations.json": "<<<<<<< ours" });
  expect(await standing()).toMatchObject({ status: "passed", warnings: [{ code: "calibrations-unusable" }] });
}, 60_000);

test("a draw is seeded, grows without losing a rating, and leaves out held-out samples", async () => {
  const app = await labelled("--count", "5", "--seed", "7");
  app.rate(() => 2);
  const before = app.rows();
  await app.cli("label", app.run.id, "--count", "500");
  expect(app.rows().slice(0, 5)).toEqual(before);
  expect(app.rows()).toHaveLength(app.run.slices.find(({ slice }) => slice.holdout === false).samples);
  await app.cli("label", app.run.id, "--count", "5", "--seed", "7", "--out", "other.jsonl");
  expect(app.read("other.jsonl").match(/"id":"\w+"/g)).toEqual(before.map(({ id }) => `"id":"${id}"`));
  expect(app.read("other.calibration.eval.ts")).toContain('"app-calibration-2"');
  expect(await app.cli("label", app.run.id, "--seed", "8")).toMatchObject({
    code: 2,
    stderr: expect.stringContaining("seed 7"),
  });
}, 60_000);

test("an edited output and a label off the scale are refused with file and line", async () => {
  const app = await labelled("--count", "3");
  const [first, second, third] = app.rows();
  app.save([
    first,
    { ...second, output: { ...second.output, text: "Answer 1000" } },
    { ...third, labels: { quality: 0 } },
  ]);
  const { code, stderr } = await app.cli("run", CALIBRATION);
  expect(code).toBe(2);
  expect(stderr).toMatch(
    /app\.labels\.jsonl:2: The output.* was edited.*app\.labels\.jsonl:3: The label 0 is off the scale/s,
  );
}, 60_000);

test("a mean is corrected only by enough labels drawn at random from that run", async () => {
  const app = await labelled("--count", "60");
  const report = async (id = app.run.id) => (await app.json("report", id, "--labels", LABELS)).runs[0];
  const whyNot = async (id?) => {
    const { metrics, notes } = await report(id);
    expect(metrics.quality.corrected).toBeUndefined();
    return notes.find(({ code }) => code === "not-corrected").message;
  };
  app.rate((score, at) => (at < 29 ? score : null));
  expect(await whyNot()).toContain("it has 29");
  app.rate((score, at) => (at < 20 || at >= 30 ? score : null));
  expect(await whyNot()).toContain("30 more labels don't count");

  // The raters skip what the judge gave a 4, which they would have given a 1: their mean is 1.75.
  app.rate((score) => (score < 4 ? score : null));
  const skipping = await report();
  expect(skipping.metrics.quality.corrected.interval[0]).toBeLessThan(1.75);
  expect(skipping.notes[0]).toMatchObject({ code: "skipped-labels", message: expect.stringContaining("skipped rows") });

  // People give a point less than the judge where they can, so their mean over the run is 1.75.
  app.rate((score) => Math.max(1, score - 1));
  const { mean, corrected } = (await report()).metrics.quality;
  expect([mean, corrected.labels]).toEqual([2.5, 60]);
  expect(corrected.interval[0]).toBeLessThan(1.75);
  expect(corrected.interval[1]).toBeGreaterThan(1.75);
  expect(corrected.interval[1]).toBeLessThan(2.2);
  expect(await whyNot((await app.json("run", "evals/app.eval.ts")).runs[0].id)).toContain("this run's own outputs");
}, 60_000);

test("a calibrations file of a newer format is refused before any run, and a damaged one is a warning", async () => {
  const app = project({ "app.eval.ts": evalFile(), "plumbline.calibrations.json": '{ "format": 2 }' });
  expect(await app.cli("run")).toMatchObject({ code: 2, stderr: expect.stringContaining("Upgrade plumbline") });
  expect((await app.json("list")).runs).toEqual([]);
  app.write({ "plumbline.calibrations.json": "<<<<<<< HEAD" });
  expect((await app.json("run")).runs[0].warnings).toMatchObject([{ code: "calibrations-unusable" }]);
});

test("a sheet shows errors, bytes and files with nothing of the machine that it was made on", async () => {
  const app = project({
    "app.eval.ts": `import { defineEvaluation, file } from "plumbline";
export default defineEvaluation({
  name: "app",
  dataset: [{ input: "Q" }],
  subject: () => ({ failure: new RangeError("sold out"), raw: new Uint8Array(2), note: file(Buffer.from("a"), "image/png") }),
}).evaluators({ fine: () => true });`,
  });
  await app.cli("run");
  await app.cli("label", "latest", "--export", "sheet.csv");
  const sheet = readFileSync(join(app.root, "sheet.csv"), "utf8");
  const [, attachment] = /RangeError: sold out.*\[raw bytes\].*attachment 1: (blobs\/\w+)/s.exec(sheet);
  expect(readFileSync(join(app.root, attachment), "utf8")).toBe("a");
  expect(sheet).not.toMatch(/\.js:\d/);
  expect(sheet).not.toContain(app.root);
});

test("a kappa reads the same beside its gate, and one just short of 0.6 never reads as 0.6", async () => {
  const shown = async (agreed, missed) => {
    const rows = [true, false].flatMap((output) =>
      Array.from({ length: agreed + missed }, (_, n) => ({
        input: [output, n],
        output,
        labels: { fine: n < agreed === output },
      })),
    );
    const app = project({
      "app.eval.ts": `import { defineEvaluation } from "plumbline";
export default defineEvaluation({ name: "app", dataset: ${JSON.stringify(rows)} })
  .evaluators({ fine: ({ output }) => output })
  .gates((m) => [m.fine.kappa.atLeast(0.6)]);`,
    });
    return (await app.cli("run")).stdout;
  };
  expect(await shown(5, 1)).toMatch(/≥ 0\.6 +0\.667.*kappa +0\.667 /s);
  expect(await shown(999, 250)).toMatch(/kappa +0\.599 /);
});

test("--no-open serves the page and prints its address, with no terminal", async () => {
  const app = await labelled("--count", "3");
  const { child, output, done } = app.start(["label", app.run.id, "--no-open"]);
  const [url] = await vi.waitUntil(() => /http:\S+/.exec(output.stdout + output.stderr), 10_000);
  expect((await fetch(url)).status).toBe(200);
  child.kill("SIGINT");
  await done;
}, 60_000);

test("a metric that is rated later gets its own calibration, and later commands offer it", async () => {
  const app = project({
    "app.eval.ts": `import { defineEvaluation } from "plumbline";
export default defineEvaluation({ name: "app", dataset: [0, 1].map((n) => ({ id: "s" + n, input: n })), subject: (n) => n })
  .evaluators({ odd: ({ output }) => output === 1, even: ({ output }) => output === 0 });`,
    "first.csv": "id,odd\ns0,no\ns1,yes",
    "second.csv": "id,even\ns0,yes\ns1,no",
  });
  const [{ id }] = (await app.json("run")).runs;
  const calibrated = async () =>
    (await app.json("run")).runs.flatMap(({ gates }) => gates.map(({ gate, passed }) => [gate.metric, passed])).sort();
  await app.cli("label", id, "--metric", "odd");
  await app.cli("label", id, "--import", "first.csv");
  await app.cli("label", id, "--metric", "even");
  expect(await calibrated()).toEqual([["odd", true]]);
  await app.cli("label", id, "--import", "second.csv");
  expect(await calibrated()).toEqual([
    ["even", true],
    ["odd", true],
  ]);
}, 60_000);
