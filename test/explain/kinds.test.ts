import fc from "fast-check";
import { describe, expect, test } from "vitest";
import { Failures } from "../../src/analysis/failures/failures.ts";
import { patternOf, splitParticulars } from "../../src/analysis/failures/mask.ts";
import { measureRun } from "../../src/analysis/measured-run.ts";
import { RunTable } from "../../src/analysis/run-table.ts";
import { explain } from "../../src/index.ts";
import { errored, ignored, logOf, summaryFor, times, valuesOf } from "../analysis/support.ts";

const failing = (rationale, rest = {}) => ({ measurements: { ok: { value: false, rationale } }, ...rest });
const kindsOf = async (trials, header?) =>
  (await explain(logOf(trials, header))).kinds.map(({ name, count }) => [name, count]);
const failedIds = (trials, header?) =>
  new Failures(measureRun(RunTable.read(logOf(trials, header)))).sampleIds().join();

const CITIES = ["Paris", "Lyon", "São Paulo", "Oslo", "Cairo", "Lima", "Perth"];
const fourCauses = [
  ...times(17, (n) => failing(`is ${200 + n} characters long, over the limit of 160`)),
  ...times(24, (n) =>
    failing(`expected ${CITIES[n % 7]}, got ${CITIES[(n + 1) % 7]}`, {
      expected: CITIES[n % 7],
      output: CITIES[(n + 1) % 7],
    }),
  ),
  ...times(13, (n) => failing(`lacks the ${n % 2 ? `keys "a${n}", "b"` : 'keys "c"'}`)),
  ...times(8, (n) => ({ error: { name: "TypeError", message: `no order req_${n}f3a`, at: "app.ts:3:9" } })),
  ...times(38, () => ({ measurements: { ok: true } })),
];

describe("a trial fails", () => {
  test("on an error, or the bad side of a pass/fail metric, and not when it is ignored", () => {
    expect(failedIds(valuesOf([true, false, errored(), ignored()]))).toBe("s1,s2");
    expect(failedIds(valuesOf([true, false]), { metrics: { x: { better: "lower" } } })).toBe("s0");
  });

  test("on the wrong side of a gate, or else at the worst end of a range", () => {
    const metrics = { x: { better: "higher", range: [1, 4] } };
    expect(failedIds(valuesOf([1, 2, 3, 4]), { metrics, gates: (m) => [m.x.mean.atLeast(3)] })).toBe("s0,s1");
    expect(failedIds(valuesOf([1, 2, 3, 4]), { metrics })).toBe("s0");
    expect(failedIds(valuesOf([1, 2, 3, 4]))).toBe("");
  });

  test("by a gate on a slice, a category or the time taken", () => {
    const sliced = ["a", "b"].map((genre) => ({ metadata: { genre }, measurements: { x: 1 } }));
    expect(failedIds(sliced, { gates: (m) => [m.x.slice({ genre: "b" }).mean.atLeast(2)] })).toBe("s1");
    const categories = valuesOf([..."abc"].map((value) => ({ value })));
    expect(failedIds(categories, { gates: (m) => [m.x.share("b").atMost(0.1)] })).toBe("s1");
    expect(failedIds(categories, { gates: (m) => [m.x.share("b").atLeast(0.9)] })).toBe("s0,s2");
    const timed = [10, 900].map((durationMs) => ({ durationMs, measurements: { x: true } }));
    expect(failedIds(timed, { gates: (m) => [m.usage.durationMs.max.atMost(500)] })).toBe("s1");
  });

  test("in a calibration, when its score differs from its label", () => {
    const trials = [
      [false, false],
      [true, false],
      [false, true],
    ].map(([x, label]) => ({ measurements: { x }, labels: { x: label } }));
    expect(failedIds(trials, { recorded: true })).toBe("s1,s2");
  });
});

describe("explain without a model", () => {
  test("finds the four causes of 62 failures, and keeps what they share", async () => {
    const { failures, kinds } = await explain(logOf(fourCauses));
    expect(failures).toBe(62);
    expect(kinds.map(({ name, count }) => [name, count])).toEqual([
      ["ok failed: expected …, got …", 24],
      ["ok failed: is … characters long, over the limit of 160", 17],
      ["ok failed: lacks the keys …", 13],
      ["the subject errored: TypeError: no order … (app.ts:3:9)", 8],
    ]);
    expect(kinds[0].ids).toEqual(times(24, (n) => `s${17 + n}`));
    // Wilson's interval for 24 of 62.
    expect(kinds[0].interval.map((end) => end.toFixed(3))).toEqual(["0.276", "0.512"]);
  });

  test("and the worst trials are one of each", () => {
    const { worst } = summaryFor(fourCauses, { maxErrorRate: 0.1 });
    expect(worst.map(({ id, kind }) => [id, kind.count])).toEqual([
      ["s17", 24],
      ["s0", 17],
      ["s41", 13],
      ["s54", 8],
    ]);
  });

  test("tells HTTP statuses apart, and no other numbers", async () => {
    const thrown = (message) => ({ error: { name: "Error", message } });
    const trials = ["HTTP 429 from a1", "HTTP 429 from b2", "HTTP 500 from c3", "no order 404", "no order 500"].map(
      thrown,
    );
    expect((await kindsOf(trials)).map(([, count]) => count)).toEqual([2, 2, 1]);
  });

  test("doesn't split a reason whose own word is one trial's value", async () => {
    const trials = ["refund", "return", "swap"].map((expected) => failing("omits the refund policy", { expected }));
    expect(await kindsOf(trials)).toEqual([["ok failed: omits the refund policy", 3]]);
  });

  test("puts free text, such as a judge's, in one kind", async () => {
    expect(await kindsOf(CITIES.map((city) => failing(`Rambles about ${city}.`)))).toEqual([
      ["ok failed, for reasons that all differ", 7],
    ]);
  });

  test("counts held-out failures, and shows nothing of them", async () => {
    const explanation = await explain(
      logOf([failing("plain"), failing("secret", { id: "hidden", holdout: true })], { holdout: 0.5 }),
    );
    expect(explanation).toMatchObject({ failures: 1, heldOut: 1 });
    expect(JSON.stringify(explanation)).not.toMatch(/secret|hidden/);
  });

  test("takes a sample's repeats as one piece of evidence", async () => {
    const samples = times(10, (n) => failing(n < 5 ? "early" : "late", { id: `s${n}` }));
    const [once] = (await explain(logOf(samples))).kinds;
    const [thrice] = (
      await explain(
        logOf(
          samples.flatMap((trial) => times(3, (repeat) => ({ ...trial, repeat }))),
          { repeats: 3 },
        ),
      )
    ).kinds;
    expect(thrice).toMatchObject({ count: 15, ids: once.ids, repeats: times(5, () => [0, 1, 2]) });
    expect(thrice.interval[0]).toBeCloseTo(once.interval[0]);
  });

  test("puts every failure in exactly one of at most 20 kinds", async () => {
    const reason = fc.array(fc.constantFrom("too", "long", "short", '"a"', "12", "{", "'", "…", "\n"), {
      maxLength: 3,
    });
    const partitions = async (reasons) => {
      const { kinds } = await explain(logOf(reasons.map((words) => failing(words.join(" ")))));
      expect(kinds.flatMap(({ ids }) => ids).sort()).toEqual(reasons.map((_, n) => `s${n}`).sort());
      expect(new Set(kinds.map(({ key }) => key)).size).toBe(kinds.length);
      expect(kinds.length).toBeLessThanOrEqual(20);
    };
    await fc.assert(fc.asyncProperty(fc.array(reason, { minLength: 1, maxLength: 200, size: "max" }), partitions), {
      seed: 1,
      numRuns: 40,
    });
  });
});

test.each([
  ["missed 1 call", "missed 12 calls"],
  ["due on 2026-01-02, not at 3:15", "due on 02/03/2027, not at 4"],
  ["can't reach https://a.example/x?y", "can't reach https://b.example/"],
  ["wrote to a@b.example about 'it'", "wrote to c.d@e.example about 'that one'"],
  ['got {"a":{"b":1}}', "got [1, [2]]"],
  ["costs $12.50", "costs $1,200"],
])("%s is like %s", (a, b) => {
  expect(patternOf(splitParticulars(a))).toBe(patternOf(splitParticulars(b)));
});

test("failures that give no reason come with a note on how to tell them apart", async () => {
  const codesOf = async (trials) => (await explain(logOf(trials))).notes.map(({ code }) => code);
  expect(await codesOf(valuesOf([false, false, true]))).toContain("no-shared-reason");
  expect(await codesOf(fourCauses)).not.toContain("no-shared-reason");
});
