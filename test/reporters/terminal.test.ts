import stringWidth from "string-width";
import { afterEach, describe, expect, test, vi } from "vitest";
import { widthOf } from "../../src/reporters/terminal/layout.ts";
import { createProgress } from "../../src/reporters/terminal/progress.ts";
import { renderRace } from "../../src/reporters/terminal/render-race.ts";
import { renderRun } from "../../src/reporters/terminal/render-run.ts";
import { styleFor } from "../../src/reporters/terminal/style.ts";
import { PLAIN_STYLE, renderText } from "../../src/reporters/text.ts";
import { summaryFor, times } from "../analysis/support.ts";
import { project } from "../support/project.ts";

afterEach(() => {
  vi.unstubAllEnvs();
  vi.useRealTimers();
});

function render(summary, columns = 80) {
  vi.stubEnv("NO_COLOR", "1");
  return renderRun(summary, styleFor({ columns }));
}

const busyRun = (n, text = "科幻 🏚️ a long text ".repeat(30)) =>
  summaryFor(
    times(n, (i) => ({
      id: `${text}${i >> 1}`,
      repeat: i % 2,
      input: text,
      output: { text },
      metadata: { genre: `${text}${(i >> 1) % (n / 10)}` },
      messages: [{ role: "assistant", toolCalls: [{ name: text, args: text }] }],
      measurements: {
        [`q.${text}`]: { value: i % 3 > 0, rationale: text },
        size: (i * 7919) % 10_007,
        kind: { value: `${text}${i}` },
      },
    })),
    { evaluation: text, info: { text }, repeats: 2, sliceBy: ["genre"], gates: (m) => [m.size.mean.atMost(1)] },
  );

describe("a run's report", () => {
  test("gives the verdict, the metrics, the gates and the worst trials", () => {
    const trials = times(40, (i) => ({
      durationMs: 800 + i,
      usage: { calls: 1, inputTokens: 100, outputTokens: 20, cost: 0.001 },
      measurements: { correct: i === 7 ? { value: false, rationale: "off by one" } : true, count: 3 + (i % 3) },
    }));
    const summary = summaryFor(trials, { gates: (m) => [m.correct.mean.atLeast(1), m.count.max.atMost(8)] });
    expect(render(summary)).toMatchInlineSnapshot(`
      "FAILED  test
              1 of 2 gates failed · 40 samples · 1.2 s

      Gates
        ✗ correct mean ≥ 1  97.5%, below 100%
        ✓ count max ≤ 8     5

      Metrics     mean  95% interval    scored  distribution
        correct  97.5%  87.1% to 99.6%      40  █████████·
        count     3.98  3.71 to 4.24        40  █████████  3–5

      Worst trials
        s7
          input     input s7
          output    output s7
          • correct failed: off by one

      Note     With no declared range, the interval of count holds only if these
               samples missed no rare, extreme score.
      Latency  median 820 ms · p95 837 ms
      Subject  40 calls · 4,000 tokens in, 800 out · $0.040
      Run      0123456789ab

      "
    `);
  });

  test.each([60, 80, 120])("fits in %i columns", (columns) => {
    const tooWide = render(busyRun(200), columns)
      .split("\n")
      .filter((line) => stringWidth(line) > columns);
    expect(tooWide).toEqual([]);
  });

  test("doesn't grow with the dataset", () => {
    const [small, large] = [200, 4000].map((n) => render(busyRun(n, "t")).split("\n").length);
    expect(large).toBeLessThanOrEqual(small + 1);
  });

  test("shows each disagreement with a label once", () => {
    const missed = (name) => ({ labels: { a: true, b: true }, measurements: { a: true, b: true, [name]: false } });
    const report = render(summaryFor([..."aaab"].map(missed), { recorded: true }));
    expect(
      report
        .match(/Agreement of .|Worst \w+|^ +s\d/gm)
        .map((text) => text.trim())
        .join(", "),
    ).toBe("Agreement of a, Agreement of b, Worst disagreements, s3, Worst trials, s0, s1, s2");
  });

  test("says once what is wrong with several metrics, or with one slice on several", () => {
    const trials = times(200, (i) => ({
      metadata: { genre: i < 100 ? "a" : "b" },
      measurements: { x: 7, y: 7, p: i >= 60, q: i >= 60 },
    }));
    expect(summaryFor(trials, { sliceBy: ["genre"] }).warnings.map(({ message }) => message)).toEqual([
      expect.stringMatching(/^x, y are 7 in all 200 trials\./),
      expect.stringMatching(
        /^p is significantly worse where genre is a: 40.0% over 100 samples, against 100% .* So is q\./,
      ),
    ]);
  });

  test("gives a gate's figure in its metric's unit, and never as its threshold", () => {
    const trials = times(3000, (i) => ({ durationMs: 2500, measurements: { x: i > 1000 } }));
    const gates = (m) => [m.usage.durationMs.median.atMost(2000), m.x.mean.atLeast(0.6664)];
    expect(render(summaryFor(trials, { gates }))).toMatch(/≤ 2000 +2\.5 s, above 2\.0 s\n.*≥ 0\.6664 +0\.666\n/);
  });

  test("doesn't end a histogram of whole numbers past the highest", () => {
    expect(render(summaryFor(times(13, (x) => ({ measurements: { x } }))))).toContain("██████▄    0–12");
  });

  test("prints users' text as text", () => {
    const report = render(busyRun(20, "\x1b[2J\r\x07\u202e\x9b\n::error::x ##[error]"));
    expect(report.replaceAll("\n", "")).not.toMatch(/[\p{Cc}\u202e]|##\[/u);
    expect(report).not.toMatch(/^\s*::/m);
    expect(report).toContain("\\x1b[2J");
  });
});

test.each(["naïve", "e\u0301", "科幻小说", "한국어", "👩‍👩‍👧 🇫🇷 🏚️ 1️⃣", "Привет", "ｶﾞ"])(
  "%s is as wide as string-width says",
  (text) => {
    expect(widthOf(text)).toBe(stringWidth(text));
  },
);

test("colour follows the terminal, NO_COLOR and FORCE_COLOR", () => {
  const isColored = (isTTY, env = {}) => {
    for (const name of ["NO_COLOR", "FORCE_COLOR", "TERM"]) vi.stubEnv(name, env[name]);
    return styleFor({ isTTY }).colors.isColorSupported;
  };
  expect([isColored(true), isColored(false, { FORCE_COLOR: "1" })]).toEqual([true, true]);
  expect([isColored(false), isColored(true, { NO_COLOR: "1" }), isColored(true, { TERM: "dumb" })]).toEqual([
    false,
    false,
    false,
  ]);
});

describe("progress", () => {
  /** Moves the clock without letting a timer fire, as a busy event loop would. */
  function written(isTTY, trials, msEach) {
    vi.stubEnv("CI", undefined).stubEnv("TERM", "xterm").stubEnv("NO_COLOR", "1").useFakeTimers();
    const writes = [];
    const progress = createProgress({ isTTY, columns: 80, write: (text) => writes.push(text) });
    for (let done = 1; done <= trials; done++) {
      vi.setSystemTime(Date.now() + msEach);
      progress.update({ done, total: trials, errored: 0 });
    }
    progress.stop();
    return writes;
  }

  test("is silent for a run that ends at once", () => {
    expect(written(true, 100, 1)).toEqual([]);
  });

  test("is a bar on a terminal, erased at the end", () => {
    const writes = written(true, 100, 100);
    expect(writes).toContainEqual(expect.stringMatching(/█{13}·{13} 50\/100 trials · 10\/s · 5 s left/));
    expect(writes.at(-1)).toBe("\r\x1b[K");
  });

  test("is a few plain lines elsewhere", () => {
    const writes = written(false, 600, 1000);
    expect(writes[0]).toBe("5/600 trials · 1/s · 9 min 55 s left\n");
    expect(writes.length).toBeLessThan(15);
  });
});

test("the CLI reports an invalid run's cause, and lists a partial run as such", async () => {
  const app = project({
    "a.eval.ts": `import { defineEvaluation } from "plumbline";
      export default defineEvaluation({ name: "halve", dataset: [1, 2, 3].map((input) => ({ id: input, input })),
        subject(input) { if (input === 2) throw new RangeError("even"); return input; } })
        .evaluators({ same: ({ input, output }) => input === output });`,
  });
  const { code, stdout } = await app.cli("run", "--limit", "2");
  expect(code).toBe(2);
  expect(stdout).toMatch(/^INVALID {2}halve\n.*only 2 of 3 samples \(--limit 2\)/);
  expect(stdout).toMatch(/1× RangeError: even \(a.eval.ts:3:\d+\) \[sample 2\]/);
  app.write({ ".plumbline/runs/junk.jsonl": "junk\n" });
  expect((await app.cli("list")).stdout).toMatch(
    /halve +invalid +2 of 3 .*is not a run log.*2 runs listed · [\d.]+ kB/s,
  );
});

test("long ids and slices that differ only at their end can be told apart", () => {
  const long = "customer-support-ticket-of-the-year-2026-".repeat(3);
  const trials = times(8, (i) => ({
    id: long + (i >> 1),
    repeat: i % 2,
    metadata: { queue: long + (i >> 2) },
    measurements: { correct: i % 2 === 0 },
  }));
  const text = render(summaryFor(trials, { repeats: 2, sliceBy: ["queue"] }));
  expect(text).toMatch(/flaky.*2026-0 .*2026-1 /);
  expect(text).toMatch(/Worst trials.*\n.*2026-0/);
  expect(text).toMatch(/queue=.*2026-0 .*\n.*queue=.*2026-1 /);
});

test("errors stand beside the means of variants, and of a race", () => {
  const error = { name: "Error", message: "down" };
  const runs = Object.entries({ steady: 0, shaky: 3 }).map(([variant, errors]) =>
    summaryFor(
      times(20, (i) => (i < errors ? { error, measurements: {} } : { measurements: { correct: i > 2 } })),
      { variant, maxErrorRate: 0.2 },
    ),
  );
  expect(renderText({ status: "passed", runs, comparisons: [] }, PLAIN_STYLE)).toMatch(
    /Variants .*errored.*\n +steady +85\.0%.* 0\b.*\n +shaky +100%.* 3\b/,
  );
  const best = { metric: "correct", variant: "steady", settled: true, samples: 20, message: "" };
  expect(renderRace(best, runs, PLAIN_STYLE)).toMatch(/steady .*85\.0% +best\n +shaky .*100% +3 errored/);
});
