import { execFileSync } from "node:child_process";
import { describe, expect, onTestFinished, test } from "vitest";
import { compareRuns } from "../../src/analysis/compare/compare-runs.ts";
import { RunTable } from "../../src/analysis/run-table.ts";
import { shortHash } from "../../src/values/hash.ts";
import { logOf, times } from "../analysis/support.ts";
import { project } from "../support/project.ts";

const compared = ([before, after], [a, b] = [{}, {}]) =>
  compareRuns(RunTable.read(logOf(before, a)), RunTable.read(logOf(after, { id: "ba9876543210", ...b })));
const diffsBetween = (a, b) => compared([[{}], [{}]], [a, b]).changed.flatMap(({ diffs = [] }) => diffs);

describe("regressions", () => {
  const passes = times(12, (n) => ({ output: `right ${n}`, measurements: { ok: true } }));

  test("include new errors, give one example of each kind first, and hide held-out samples", () => {
    const after = passes.map((trial, n) => {
      if (n === 0) return { output: "secret", holdout: true, measurements: { ok: false } };
      if (n === 9) return { output: undefined, error: { name: "Error", message: "timed out" } };
      return n < 9 ? { output: "Soon.", measurements: { ok: { value: false, rationale: "no date" } } } : trial;
    });
    const { regressions } = compared([passes, after]);
    expect(regressions).toMatchObject({ count: 10, heldOut: 1, commonOutput: { text: "Soon.", count: 8, read: 9 } });
    expect(regressions.examples.slice(0, 2)).toMatchObject([
      { id: "s1", before: "right 1", output: "Soon." },
      { id: "s9", before: "right 9", reasons: [{ text: "timed out", errored: true }] },
    ]);
    expect(JSON.stringify(regressions)).not.toMatch(/secret|s0|right 0/);
  });

  test("show long outputs from where they part, and what a score was", () => {
    const trial = (end, x) => [{ output: "The same start. ".repeat(100) + end, measurements: { x } }];
    const header = { metrics: { x: { better: "higher" } } };
    const [example] = compared([trial("Monday.", 4), trial("Soon.", 2)], [header, header]).regressions.examples;
    expect(example).toMatchObject({
      before: expect.stringMatching(/^….*Monday\.$/),
      output: expect.stringMatching(/^….*Soon\.$/),
      reasons: [{ text: "was 4, and now scored 2" }],
    });
  });
});

describe("a diff", () => {
  test("is made of a long setting, however deep, and of info, sentence by sentence", () => {
    const prompt = (middle) =>
      `${"Be kind to every customer. ".repeat(5)}${middle} ${"Be exact in all things. ".repeat(5)}`;
    const header = (middle) => ({
      settings: { k: middle, agent: { system: prompt(middle) } },
      info: { prompt: `a\n${middle}` },
    });
    expect(diffsBetween(header("Give dates."), header("Be brief."))).toEqual([
      {
        name: "setting agent.system",
        lines: [" Be kind to every customer.", "-Give dates.", "+Be brief.", " Be exact in all things."],
        leftOut: 0,
      },
      { name: "info prompt", lines: [" a", "-Give dates.", "+Be brief."], leftOut: 0 },
    ]);
  });

  describe("of a file", () => {
    /** Commits `before` on a branch that is then left, and leaves `after` in the working tree. */
    function repository(before, after) {
      const app = project();
      const git = (...args) =>
        execFileSync("git", ["-c", "user.name=t", "-c", "user.email=t@example.com", ...args], {
          cwd: app.root,
          stdio: "pipe",
        });
      git("init");
      app.write(before);
      git("add", ...Object.keys(before));
      git("commit", "-m", "Before");
      app.write(after);
      const home = process.cwd();
      process.chdir(app.root);
      onTestFinished(() => process.chdir(home));
      const hashes = (files) =>
        Object.fromEntries(
          Object.entries<string>(files).map(([path, text]) => [path, shortHash(text.replaceAll("\r\n", "\n"))]),
        );
      return [before, after].map((files) => ({ source: hashes(files) }));
    }

    test("comes from git and the working tree, prose first, with keys blanked and no .env file", () => {
      const [a, b] = repository(
        { "app.ts": "const n = 1;\n", "prompt.md": "One.\nTwo.\n", ".env.local": "A=1\n" },
        { "app.ts": 'const key = "sk-abcdefghijklmnop";\n', "prompt.md": "One.\r\nThree.\r\n", ".env.local": "A=2\n" },
      );
      expect(diffsBetween(a, b).map(({ name, lines }) => [name, ...lines])).toEqual([
        ["prompt.md", " One.", "-Two.", "+Three."],
        ["app.ts", "-const n = 1;", '+const key = "[redacted]";'],
      ]);
    });

    test("is never of a file of credentials, nor shows a key that a file holds alone", () => {
      const files = (n) => ({ "secrets/db.txt": `swordfish${n}\n`, "model.txt": `${n}q7Lw2Zr9Xb4Tn8Vk3Hd6\n` });
      const [a, b] = repository(files(1), files(2));
      expect(diffsBetween(a, b)).toEqual([]);
    });

    test("is never of a text that the run didn't read, nor shows held-out samples", () => {
      const [a, b] = repository({ "a.ts": "sample\nOne.\n" }, { "a.ts": "sample\nTwo.\n" });
      expect(diffsBetween({ source: { "a.ts": shortHash("never committed") } }, b)).toEqual([]);
      expect(diffsBetween(a, { ...b, holdout: 0.2 })[0].lines).toEqual(["-One.", "+Two."]);
      expect(
        diffsBetween(a, { ...b, holdout: 0.2, dataset: { fingerprint: "g", samples: 1, repeatedInputs: 0 } }),
      ).toEqual([]);
    });
  });
});
