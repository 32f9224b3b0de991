import { readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import fc from "fast-check";
import { expect, test } from "vitest";
import { measureRun } from "../../src/analysis/measured-run.ts";
import { RunTable } from "../../src/analysis/run-table.ts";
import { drawLabels } from "../../src/calibration/labels/draw-labels.ts";
import { openLabelling } from "../../src/calibration/labels/labelling.ts";
import { notesOfRun } from "../../src/calibration/labels/rater-notes.ts";
import { withCorrectedMeans } from "../../src/cli/corrected-means.ts";
import { calibrationOf, defineEvaluation, loadSamples, run } from "../../src/index.ts";
import { RunStore } from "../../src/runlog/store.ts";
import { agreement, correctedMean } from "../../src/stats/index.ts";
import { scratchFolder } from "../support/project.ts";

const metrics = { good: { kind: "passFail" } } as const;

/** Runs an evaluation, and draws its outputs to be rated. */
async function drawn(evaluation, options) {
  const store = new RunStore(scratchFolder());
  const log = store.open((await run(evaluation, { dir: store.folder })).id);
  const path = join(store.folder, "labels.jsonl");
  const draw = (more) => drawLabels(measureRun(RunTable.read(log)), { path, metrics: ["good"], ...more });
  draw(options);
  const rows = () =>
    readFileSync(path, "utf8")
      .trim()
      .split("\n")
      .map((line) => JSON.parse(line));
  return {
    log,
    path,
    draw,
    rows,
    rate: (rating) =>
      writeFileSync(
        path,
        rows()
          .map((row) => JSON.stringify({ ...row, labels: { good: rating(row) } }))
          .join("\n"),
      ),
    async calibrate(): Promise<any> {
      const calibration = calibrationOf(evaluation, { dataset: loadSamples(path), evaluators: ["good"] });
      return store.open((await run(calibration, { dir: store.folder })).id).summary();
    },
  };
}

/** The judge fails 40 of 400 outputs. */
const mostlyPassed = defineEvaluation({
  name: "app",
  dataset: Array.from({ length: 400 }, (_, n) => ({ input: n })),
  subject: (n) => ({ n, large: 1e20 }),
}).evaluators({ good: ({ output }) => output.n >= 40 });

test("a draw by level is even, hides the levels' order, and grows as the same draw", async () => {
  const { rows, draw } = await drawn(mostlyPassed, { count: 50, byLevel: "good", seed: "1" });
  const levels = () =>
    rows()
      .map(({ input }) => (input >= 40 ? "p" : "f"))
      .join("");
  const first = levels();
  expect(first.match(/f/g)).toHaveLength(25);
  expect(first).toMatch(/ff.*pp/);
  expect(draw({ count: 100 })).toBe(50);
  expect([levels().slice(0, 50), levels().match(/f/g)?.length]).toEqual([first, 40]);
  const plain = await drawn(mostlyPassed, { count: 5 });
  expect(() => plain.draw({ byLevel: "good" })).toThrow("Leave out --by-level");
});

test("labels drawn by level are weighted back to their run", async () => {
  const { log, path, rate, calibrate } = await drawn(mostlyPassed, { count: 50, byLevel: "good" });
  // People differ on 10 of the judge's 25 fails and 1 of its 25 passes. Of the run, that is 4% and 3.6%.
  const seen = [0, 0];
  rate(({ input }) => (input >= 40 ? ++seen[1] > 1 : ++seen[0] <= 10));
  const { metrics, notes } = await calibrate();
  const chance = 0.9 * 0.904 + 0.1 * 0.096;
  expect(metrics.good.agreement).toMatchObject({
    weighted: true,
    confusion: [
      [15, 1],
      [10, 24],
    ],
    kappa: expect.closeTo((0.924 - chance) / (1 - chance), 9),
    sensitivity: expect.closeTo(0.864 / 0.904, 9),
    specificity: expect.closeTo(0.06 / 0.096, 9),
    bias: expect.closeTo(-0.004, 9),
  });
  expect(notes.map(({ code }) => code)).not.toContain("labels-not-drawn");
  const report = await withCorrectedMeans(log.summary() as any, log, path);
  expect(report.metrics.good?.corrected?.mean).toBeCloseTo(0.904, 9);

  rate(({ input }) => (input >= 40 ? input % 2 === 0 : null));
  expect((await calibrate()).metrics.good.agreement).toMatchObject({
    kappa: null,
    specificity: null,
    undefinedBecause: expect.stringContaining("some level has none that is rated"),
  });
});

test("labels that weren't drawn hold for their own mix, and their names are read in any case", async () => {
  const path = join(scratchFolder(), "labels.csv");
  writeFileSync(path, "INPUT,OUTPUT,LABELS.POLITE,LABELS.TONE.WARM\na,yes,pass,pass\nb,no,fail,pass\nc,no,fail,fail");
  const evaluation = defineEvaluation({ name: "app", dataset: loadSamples(path) }).evaluators({
    polite: ({ output }) => output === "yes",
    tone: ({ output }) => ({ warm: output === "yes" }),
  });
  const { metrics, notes }: any = await run(evaluation, { dir: scratchFolder() });
  expect([metrics.polite.agreement.kappa, metrics["tone.warm"].agreement.n]).toEqual([1, 3]);
  expect(notes.find(({ code }) => code === "labels-not-drawn").message).toContain("only for this mix");
});

test("clusterBy reaches a calibration's kappa and a corrected mean", async () => {
  async function widths(clusterBy) {
    const dataset = Array.from({ length: 120 }, (_, n) => ({ input: n, metadata: { document: n % 12 } }));
    const evaluation = defineEvaluation({ name: "app", dataset, subject: (n) => n % 12, clusterBy });
    const labelled = await drawn(evaluation.evaluators({ good: ({ output }) => output < 6 }), { count: 120 });
    labelled.rate(({ output }) => output < 5 || output === 11);
    const { metrics } = await withCorrectedMeans(labelled.log.summary() as any, labelled.log, labelled.path);
    const intervals = [(await labelled.calibrate()).metrics.good.agreement.interval, metrics.good?.corrected?.interval];
    return intervals.map(([lower, upper]) => upper - lower);
  }
  const [independent, clustered] = [await widths(undefined), await widths("document")];
  for (const [at, width] of clustered.entries()) expect(width).toBeGreaterThan(2 * independent[at]);
});

test("a run's notes are found for the very outputs that they were written on", async () => {
  const { log, path, rows } = await drawn(mostlyPassed, { count: 1 });
  const [{ id }] = rows();
  openLabelling(path, "me", metrics).answer(id, "good", { rating: false, note: "No date." });
  const notes = notesOfRun(log, path);
  const table = RunTable.read(log);
  const noted = [...table.records(table.rows())].filter((record) => notes.of(record).length > 0);
  expect(noted.map((record) => [record.id, notes.of(record)])).toEqual([
    [id, [{ metric: "good", rater: "me", rating: false, note: "No date." }]],
  ]);
  expect(notes.of({ ...noted[0], output: "Another." } as any)).toEqual([]);
});

const bit = fc.integer({ min: 0, max: 1 });

test("a weight counts as that many copies of its row", () => {
  const rows = fc.array(fc.tuple(bit, bit, fc.integer({ min: 1, max: 4 })), { minLength: 1, maxLength: 20 });
  fc.assert(
    fc.property(rows, (all) => {
      const column = (some, at) => some.map((row) => row[at]);
      const copies = all.flatMap((row) => Array(row[2]).fill(row));
      const weighted = agreement(column(all, 0), column(all, 1), [0, 1], { weights: column(all, 2) });
      const plain = agreement(column(copies, 0), column(copies, 1), [0, 1]);
      expect([weighted.kappa?.value, weighted.accuracy, weighted.weightedConfusion]).toEqual([
        plain.kappa?.value,
        plain.accuracy,
        plain.confusion,
      ]);
    }),
    { seed: 3, numRuns: 25 },
  );
});

test("with skipped rows, the interval holds the estimate from any ratings of them", () => {
  fc.assert(
    fc.property(fc.array(fc.tuple(bit, bit), { minLength: 40, maxLength: 40 }), fc.nat(10), (rows, skipped) => {
      const [labels, scores] = [rows.map(([label]) => label), rows.map(([, score]) => score)];
      const allScores = [...scores, ...scores, ...scores];
      const whole = correctedMean({ labels, scores, allScores }, [0, 1])?.value as number;
      const given = labels.map((label, at) => (at < skipped ? null : label));
      const [lower, upper] = correctedMean({ labels: given, scores, allScores }, [0, 1])?.interval ?? [];
      expect(lower).toBeLessThanOrEqual(whole);
      expect(upper).toBeGreaterThanOrEqual(whole);
    }),
    { seed: 3, numRuns: 50 },
  );
});
