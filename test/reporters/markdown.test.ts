import fc from "fast-check";
import { marked } from "marked";
import { expect, test } from "vitest";
import { prose } from "../../src/reporters/markdown/inert.ts";
import { renderMarkdown } from "../../src/reporters/markdown/render-markdown.ts";
import { awkwardText, failedRun, reportOf, withText } from "./report-support.ts";

/** The page's tags, and the text that GitHub searches for mentions and issue numbers. */
function rendered(markdown) {
  const page = marked.parse(markdown, { async: false }).replace(/<code[^>]*>.*?<\/code>/gs, "");
  return { tags: page.match(/<[^>]*>/g), prose: page.replace(/<[^>]*>|&#39;/g, "") };
}

test("users' text adds no tag, link or mention", async () => {
  const run = await failedRun();
  const report = (text) => reportOf([withText(run, text, "invalid"), withText(run, text)], { error: `${text}.` });
  const { tags } = rendered(renderMarkdown(report("word")));
  const staysText = (text) => {
    const page = rendered(renderMarkdown(report(text)));
    expect(page.tags).toEqual(tags);
    expect(page.prose).not.toMatch(/[@#]/);
  };
  fc.assert(fc.property(awkwardText, staysText), { seed: 1, numRuns: 300 });
});

test.each([1, 30, 2000])("%i large runs fit a comment, with the failed one in it", async (amount) => {
  const run = await failedRun();
  const long = withText(run, "長`|".repeat(2000), "passed");
  const metrics = Object.fromEntries(Array.from({ length: 300 }, (_, n) => [`m${n}`, run.metrics.correct]));
  const large = { ...long, metrics, gates: Array(200).fill(long.gates[0]), warnings: Array(50).fill(long.warnings[0]) };
  const markdown = renderMarkdown(reportOf([...Array(amount).fill(large), run], { status: "failed" }));
  expect(Buffer.byteLength(markdown)).toBeLessThanOrEqual(65_536);
  expect(markdown).toContain(`1 failed, ${amount.toLocaleString("en")} passed.`);
  expect(markdown).toContain("| `correct mean ≥ 0.9` | 66.7%, below 90.0% | ❌ failed");
  expect(markdown).toContain("left out for length");
});

test("shows counts, intervals, a partial run, agreement, a corrected mean and the baseline", async () => {
  const run = await failedRun();
  const agreement = { n: 40, kappa: 0.61, interval: [0.4, 0.8], quadraticKappa: 0.7, accuracy: 0.85, bias: 0.05 };
  const corrected = { mean: 0.6, interval: [0.5, 0.7], labels: 40 };
  const shift = { before: 0.9, after: 0.6, difference: -0.3, interval: [-0.5, -0.1] };
  const change = { ...shift, kind: "passFail", better: "higher", adjustedPValue: 0.01, improved: 1, regressed: 9 };
  const baseline = {
    ...{ paired: 6, onlyBefore: 2, onlyAfter: 0, changedSamples: 0, changed: [], warnings: [], notes: [] },
    metrics: { correct: { ...change, verdict: "worse" } },
    notCompared: { tone: "its judge changed" },
  };
  const markdown = renderMarkdown(
    reportOf([
      {
        ...run,
        metrics: { correct: { ...run.metrics.correct, interval: [0.3, 0.9], agreement, corrected } },
        partial: { samples: 6, of: 40, reason: "--limit 6" },
        baseline,
      },
    ]),
  );
  for (const line of [
    "1 of 2 gates met · **only 6 of 40 samples",
    "| `correct` | 66.7% | 30.0% to 90.0% | 6 | 0 | 0 |",
    "| `correct` | 60.0% | 50.0% to 70.0% | 40 |",
    "| `correct` | 0.610 | 0.400 to 0.800 | 0.700 | 85.0% | 0.0500 | 40 |",
    "6 paired samples · 2 only before",
    "| 90.0% | 60.0% | -30.0 pts | -50.0 to -10.0 | 🔻 **worse** | 0.010 | 1 improved, 9 regressed |",
    "tone was not compared: its judge changed",
  ])
    expect(markdown).toContain(line);
});

test("a continuous judge stands by its quadratic kappa, and slices that are left out are counted", async () => {
  const run = await failedRun();
  const calibration = { status: "calibrated", n: 40, kappa: null, interval: null, quadraticKappa: 0.5999 };
  const slices = Array.from({ length: 130 }, (_, n) => ({ slice: { n }, samples: 1, trials: 1, metrics: {} }));
  const markdown = renderMarkdown(
    reportOf([{ ...run, slices, metrics: { x: { ...run.metrics.correct, calibration } } }]),
  );
  expect(markdown).toContain("judge's quadratic kappa 0.599 on 40 labels");
  expect(markdown).toMatch(/`n=99`.*\n\n_And 30 more/);
});

test("the arrow of a change stays prose", () => {
  expect(prose("setting k: 10 → 5")).toBe("setting k: 10 → 5");
});

test.each([
  ["Add some with .gates().", "Add some with `.gates()`."],
  ["failed (app.ts:3:9), twice", "failed (`app.ts:3:9`), twice"],
  ['Run it with "--resume".', 'Run it with "`--resume`".'],
  ["worse (p = 2.3e-10); see q.tone, q.fit: both", "worse (p = 2.3e-10); see `q.tone`, `q.fit`: both"],
])("punctuation stays outside the code in: %s", (text, markdown) => {
  expect(prose(text)).toBe(markdown);
});
