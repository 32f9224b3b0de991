import fc from "fast-check";
import { describe, expect, test } from "vitest";
import { readRating } from "../../src/calibration/labels/ratings.ts";
import { calibrationOf, category, defineEvaluation, ignore, judge, pairwiseJudge } from "../../src/index.ts";
import { agreement } from "../../src/stats/index.ts";
import { failureOf, runHere } from "../support/run.ts";

const SCALE = { 4: "All.", 3: "Most.", 2: "Some.", 1: "None." };
const times = (count, pair) => Array.from({ length: count }, () => pair);
const samples = (pairs) =>
  pairs.map(([x, score], n) => ({ id: `s${n}`, input: n, output: `<${score}>`, labels: { x } }));
const valueIn = (text) => JSON.parse(/<([\d.]+|true|false|null|"\w+")>/.exec(text)?.[1] as string);
const plain = ({ output }) => valueIn(output);

/** Scores what the output says to. */
function echoJudge(options = {}, calls: unknown[] = []): any {
  const model = async ({ prompt }) => {
    calls.push(prompt);
    return JSON.stringify({ rationale: `It says ${valueIn(prompt)}.`, score: valueIn(prompt) });
  };
  return judge({ model, instructions: "Rate it.", scale: SCALE, ...options });
}

const calibration = (pairs, x: any = plain, settings = {}): any =>
  defineEvaluation({ name: "cal", dataset: samples(pairs), ...settings }).evaluators({ x });
const agreementIn = async (evaluation) => (await runHere(evaluation)).metrics.x.agreement;
const codes = (remarks) => remarks.map(({ code }) => code);

describe("figures", () => {
  test("pass/fail, with labels as people type them", async () => {
    const pairs = [...times(20, [" Yes", true]), ...times(5, ["PASS", false]), ...times(10, ["0", true])];
    const figures = await agreementIn(calibration([...pairs, ...times(15, [false, false]), [null, true], ["", true]]));
    expect(figures).toMatchObject({ n: 50, unrated: 2, kappa: 0.4, accuracy: 0.7, chance: 0.5, bias: 0.1 });
    expect(figures).toMatchObject({
      sensitivity: 0.8,
      specificity: 0.6,
      confusion: [
        [15, 10],
        [5, 20],
      ],
    });
  });

  test("a judge that always gives the top score has a kappa of 0, and the skew is explained", async () => {
    const run = await runHere(
      calibration([...times(24, [4, 4]), ...times(5, [3, 4]), [1, 4]], echoJudge()).gates((m) => [
        m.x.kappa.atLeast(0.6),
      ]),
    );
    expect(run.status).toBe("failed");
    expect(run.metrics.x.agreement).toMatchObject({ kappa: 0, accuracy: 0.8, levels: [1, 2, 3, 4] });
    expect(run.metrics.x.agreement.disagreements[0]).toEqual({
      id: "s29",
      label: 1,
      score: 4,
      rationale: "It says 4.",
    });
    expect(run.warnings.find(({ code }) => code === "skewed-labels").message).toContain("80% are 4, and none is 2");
  });

  test("any ratings give the statistics' own figures", async () => {
    const level = fc.integer({ min: 1, max: 4 });
    await fc.assert(
      fc.asyncProperty(fc.array(fc.tuple(level, level), { minLength: 1, maxLength: 30 }), async (pairs) => {
        const expected = agreement(
          pairs.map(([label]) => label),
          pairs.map(([, score]) => score),
          [1, 2, 3, 4],
        );
        expect(await agreementIn(calibration(pairs).metrics({ x: { range: [1, 4] } }))).toMatchObject({
          kappa: expected.kappa?.value ?? null,
          quadraticInterval: expected.quadraticKappa?.interval ?? null,
          confusion: expected.confusion,
        });
      }),
      { seed: 7, numRuns: 10 },
    );
  });

  test("categories match whatever their case, and have no weighted kappa", async () => {
    const evaluation = calibration(
      [
        ["Spam", '"spam"'],
        ["ham", '"ham"'],
        ["other", '"ham"'],
      ],
      (t) => category(plain(t)),
    );
    expect(await agreementIn(evaluation)).toMatchObject({ levels: ["ham", "other", "spam"], kappa: 0.5, bias: null });
    const { message } = await failureOf(evaluation.gates((m) => [m.x.linearKappa.atLeast(0)]));
    expect(message).toContain("has no distances");
  });

  test("a pairwise judge is labelled win, tie or loss", async () => {
    const model = async ({ prompt }) => {
      const [good, rival] = [prompt.indexOf("good"), prompt.indexOf("rival")];
      return JSON.stringify({ rationale: "So.", winner: good < 0 ? "tie" : good < rival ? "A" : "B" });
    };
    const dataset = [
      ["good", "win"],
      ["good", "Loss"],
      ["plain", "0,5"],
    ].map(([output, label], n) => ({
      input: n,
      output,
      expected: "rival",
      labels: { "x.winRate": label },
    }));
    const run = await runHere(
      defineEvaluation({ name: "pairs", dataset }).evaluators({ x: pairwiseJudge({ model, instructions: "Pick." }) }),
    );
    expect(run.metrics["x.winRate"].agreement.confusion).toEqual([
      [0, 0, 1],
      [0, 1, 0],
      [0, 0, 1],
    ]);
  });

  test("several raters come to their median, and their own agreement is the ceiling", async () => {
    const pairs = [
      [{ a: 1, b: 1, c: 4 }, 1],
      [{ a: 2, b: 3 }, 2],
      [{ a: 4, b: 4, c: null }, 4],
      [{ c: "3" }, 3],
    ];
    const run = await runHere(calibration(pairs, echoJudge()));
    const { kappa, bias, raters } = run.metrics.x.agreement;
    expect({ kappa, bias }).toEqual({ kappa: 1, bias: -1.5 / 4 });
    expect(raters).toMatchObject({ names: ["a", "b", "c"], split: 1, kappa: expect.any(Number) });
    expect(codes(run.notes)).toEqual(expect.arrayContaining(["raters-differ", "raters-split"]));
  });

  test("a label counts once, against the first repeat that has a score", async () => {
    const x = (t) => (t.repeat === 0 || t.input === 2 ? ignore("not yet") : t.repeat === 1 ? plain(t) : 9);
    const figures = await agreementIn(
      calibration(
        [
          [1, 1],
          [2, 2],
          [2, 2],
          [null, 1],
        ],
        x,
        { repeats: 3 },
      ),
    );
    expect(figures).toMatchObject({ n: 2, kappa: 1, unrated: 1, unscored: 1 });
  });

  test("continuous scores have weighted kappas alone", async () => {
    const evaluation = calibration(
      [
        [1, 1.2],
        [2, 2.4],
        [3, 2.9],
        [4, 3.7],
      ],
      echoJudge({ scoring: "continuous" }),
    );
    const run = await runHere(evaluation.gates((m) => [m.x.quadraticKappa.atLeast(0.9)]));
    // One less the mean squared gap, 0.075, over that of all sixteen pairings, 2.075.
    expect(run.metrics.x.agreement).toMatchObject({
      kappa: null,
      quadraticKappa: expect.closeTo(1 - 0.075 / 2.075, 6),
    });
    expect((await failureOf(evaluation.gates((m) => [m.x.kappa.atLeast(0.6)]))).message).toContain("continuous");
  });

  test("held-out samples form a slice, are never listed, and show a fitted prompt", async () => {
    const pairs = Array.from({ length: 120 }, (_, n) => [1 + (n % 4), 1 + (n % 4)]);
    const hidden = new Set<string>();
    for await (const trial of (await runHere(calibration(pairs, plain, { holdout: 0.4 }))).trials())
      if (trial.holdout) hidden.add(trial.id);
    const fitted = calibration(pairs, (t) => (hidden.has(t.id) ? 5 - plain(t) : plain(t)), { holdout: 0.4 });
    const run = await runHere(fitted.gates((m) => [m.x.slice({ holdout: true }).kappa.atLeast(0.6)]));
    const side = (holdout) => run.slices.find(({ slice }) => slice.holdout === holdout).metrics.x.agreement;
    expect([side(false).kappa, side(true).n, side(true).accuracy]).toEqual([1, hidden.size, 0]);
    expect(run.gates[0]).toMatchObject({ passed: false, value: side(true).kappa });
    expect([run.metrics.x.agreement.disagreements, side(true).disagreements]).toEqual([[], []]);
    expect(codes(run.warnings)).toContain("holdout-gap");
  });

  test("an allowed error counts against a kappa gate", async () => {
    const pairs = [...times(5, [true, true]), ...times(4, [false, false]), [false, null]];
    const run = await runHere(calibration(pairs, plain, { maxErrorRate: 0.2 }).gates((m) => [m.x.kappa.atLeast(0.9)]));
    expect(run.metrics.x.agreement.kappa).toBe(1);
    expect(run.gates[0]).toMatchObject({ value: 0.8, passed: false, detail: "counts 1 error as the worst case" });
  });
});

describe("bad labels", () => {
  test.each([0, 5, 2.5, "good", true, [3], { a: 3, b: 7 }].map((label) => [label]))(
    "%j is refused before any call",
    async (label) => {
      const calls = [];
      const error = await failureOf(
        calibration(
          [
            [1, 1],
            [label, 2],
          ],
          echoJudge({}, calls),
        ),
      );
      expect(error.message).toMatch(/sample 2: The label .* is off the scale of x\. Give one of 1, 2, 3, 4/);
      expect(calls).toEqual([]);
    },
  );

  test("so is a label for an unknown metric", async () => {
    const evaluation = defineEvaluation({ name: "cal", dataset: samples([[1, 1]]) }).evaluators({ y: plain });
    expect((await failureOf(evaluation)).message).toContain(`sample 1: has a label for the unknown metric 'x'`);
  });

  test("what only the run can show makes it invalid", async () => {
    const hidden = echoJudge();
    const wrapped = calibration(
      [
        [1, 1],
        [2, 2],
        [7, 2],
      ],
      (t) => hidden(t),
    ).gates((m) => [m.x.kappa.atLeast(0)]);
    const { run } = await failureOf(wrapped);
    expect(run).toMatchObject({ status: "invalid", gates: [{ passed: false }], problems: [{ code: "bad-label" }] });
    expect(run.problems[0].message).toContain("Sample 3 (id 's2')");
    expect((await failureOf(calibration([[1, 1]], () => ({ a: 1 })))).run.problems).toMatchObject([
      { code: "unknown-label" },
    ]);
  });

  test("an undefined kappa has its cause, and a gate on it can't be judged", async () => {
    const constant = calibration(times(3, [4, 4]), echoJudge());
    expect(await agreementIn(constant)).toMatchObject({
      kappa: null,
      undefinedBecause: expect.stringContaining("is 4"),
    });
    const gated = (evaluation) => failureOf(evaluation.gates((m) => [m.x.kappa.atLeast(0.6)]));
    expect((await gated(constant)).run.problems).toMatchObject([{ code: "kappa-undefined" }]);
    expect((await gated(calibration(times(3, [null, 4])))).message).toContain("none of its 3 samples is rated");
  });

  test("a rating reads the same as a number, as text or by name", () => {
    const levels = [
      { name: "Unsafe", value: -1, description: "" },
      { name: "safe", value: 0.5, description: "" },
    ];
    const read = (rating) => readRating("x", { kind: "score", levels }, rating);
    expect([-1, "-1", "unsafe ", "0,5", ".50", "SAFE", " "].map(read)).toEqual([-1, -1, -1, 0.5, 0.5, 0.5, undefined]);
    expect(() => readRating("x", { kind: "score" }, "1,000")).toThrow("off the scale");
  });
});

test("calibrationOf keeps the chosen evaluators, their options and a variant, and refuses unknown ones", async () => {
  const original = defineEvaluation({ name: "app", dataset: [{ input: 1 }], variants: { a: 0, b: 1 }, subject: String })
    .evaluators({ x: (t) => plain(t) + t.variant, other: () => true })
    .metrics({ x: { range: [1, 3] }, other: { group: "Other" } })
    .gates((m) => [m.other.mean.atLeast(1)]);
  const dataset = samples([
    [2, 1],
    [3, 2],
  ]);
  const run = await runHere(calibrationOf(original, { dataset, evaluators: ["x"], variant: "b" }));
  expect(run).toMatchObject({ evaluation: "app-calibration", gates: [] });
  expect(Object.keys(run.metrics)).toEqual(["x"]);
  expect(run.metrics.x.agreement).toMatchObject({ kappa: 1, levels: [1, 2, 3] });
  // @ts-expect-error: no such evaluator
  expect(() => calibrationOf(original, { dataset, evaluators: ["othre"] })).toThrow('Did you mean "other"?');
});
