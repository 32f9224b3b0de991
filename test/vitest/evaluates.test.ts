import { cpSync, readFileSync, rmSync, symlinkSync } from "node:fs";
import { join } from "node:path";
import { describe, expect, test } from "vitest";
import { evalFile } from "../support/eval-file.ts";
import { project, repoRoot } from "../support/project.ts";
import { JEST, TYPESCRIPT, VITEST } from "../support/test-runners.ts";
import { typecheck } from "../support/typecheck.ts";

/** The folder of another version of Vitest to test with, such as 3, which can't be installed beside ours. */
const OTHER_VITEST = process.env.PLUMBLINE_TEST_VITEST;
const IMPORTS = `import { evaluates } from "plumbline/vitest";\nimport { describe, expect, test, vi } from "vitest";\n`;
const GATES = ".gates((m) => [m.correct.mean.atLeast(0.5), m.correct.mean.atLeast(0.9)])";
const VARIANTS = "variants: { right: 99, wrong: 4 },";
const COUNTED = `(n, { variant }) => (fs.appendFileSync("calls", variant + "\\n"), n < variant ? n : -1)`;

function vitestProject(files, config = {}) {
  // The package is linked, so Vitest would otherwise compile it as the project's own code.
  const settings = `{ test: { ...${JSON.stringify(config)}, server: { deps: { external: [/\\/dist\\//] } } } }`;
  const all = { "vitest.config.js": `export default ${settings};`, ...files };
  if (!OTHER_VITEST) return project(all, { packages: ["vitest"] });
  const app = project(all);
  // A link would lead the package back to the Vitest beside it.
  const [installed, linked] = ["plumbline", "vitest"].map((name) => join(app.root, "node_modules", name));
  rmSync(installed);
  for (const name of ["dist", "package.json"]) cpSync(join(repoRoot, name), join(installed, name), { recursive: true });
  symlinkSync(join(repoRoot, "node_modules/acorn"), join(app.root, "node_modules/acorn"));
  symlinkSync(join(repoRoot, "node_modules/@oxc-node"), join(app.root, "node_modules/@oxc-node"));
  symlinkSync(OTHER_VITEST, linked);
  return app;
}

async function vitest(app, ...args) {
  const { code, text } = await app.node([...VITEST, "--reporter=json", "--outputFile=result.json", ...args]).done;
  const files = JSON.parse(readFileSync(join(app.root, "result.json"), "utf8")).testResults;
  const tests = files.flatMap((file) => file.assertionResults);
  const by = (pick) => Object.fromEntries(tests.map((each) => [each.fullName, pick(each)]));
  return { code, text, statuses: by(({ status }) => status), failures: by((each) => each.failureMessages.join()) };
}

const headers = (app) => app.logs().map((path) => JSON.parse(readFileSync(path, "utf8").split("\n")[0]));

test.each(["forks", "threads"])("in %s: a test for each gate, and none passes in an invalid run", async (pool) => {
  const app = vitestProject(
    {
      "sums.eval.ts": evalFile({ subject: COUNTED, options: VARIANTS, rest: GATES }),
      "broken.eval.ts": evalFile({ name: "broken", subject: "() => { throw new Error('no key') }", rest: GATES }),
      "slow.eval.ts": evalFile({ name: "slow", subject: "(n) => new Promise((done) => setTimeout(done, 150, n))" }),
      "setup.js": `import { vi } from "vitest";\nvi.useFakeTimers({ now: 1000 });`,
      "all.test.ts": `${IMPORTS}import broken from "./broken.eval.ts";
        import slow from "./slow.eval.ts";
        import sums from "./sums.eval.ts";
        evaluates(sums, (run) => expect([...run.trials()].at(-1).output).toBe(5));
        evaluates(broken, {}, () => {});
        evaluates(slow);
        describe("misspelt", () => evaluates(slow, { variant: "defualt" }));
        test("timers are fake again", () => expect(Date.now()).toBe(1000));`,
    },
    { pool, testTimeout: 100, retry: 1, setupFiles: ["setup.js"] },
  );
  const { code, statuses, failures } = await vitest(app);
  expect(statuses).toEqual({
    "sums › right correct mean ≥ 0.5": "passed",
    "sums › right correct mean ≥ 0.9": "passed",
    "sums › right check": "passed",
    "sums › wrong correct mean ≥ 0.5": "passed",
    "sums › wrong correct mean ≥ 0.9": "failed",
    "sums › wrong check": "failed",
    "broken correct mean ≥ 0.5": "failed",
    "broken correct mean ≥ 0.9": "failed",
    "broken check": "failed",
    "slow the run is valid": "passed",
    "misspelt slow › defualt the run is valid": "failed",
    "timers are fake again": "passed",
  });
  expect(code).toBe(1);
  expect(failures["sums › wrong correct mean ≥ 0.9"]).toMatch(
    /Expected correct mean ≥ 0.9, and got 66.7%, below 90.0% \(within noise.*\)\n.*s4.*correct: mean 66.7%, 95% interval .* 6 scored.*all.test.ts:6/s,
  );
  expect(failures["broken check"]).toMatch(/is invalid.*no key/s);
  expect(failures["misspelt slow › defualt the run is valid"]).toContain('Did you mean "default"?');
  expect(readFileSync(join(app.root, "calls"), "utf8")).toBe("99\n".repeat(6) + "4\n".repeat(6));
  expect(app.logs()).toHaveLength(4);
});

test("a variant that is filtered out or skipped makes no call", async () => {
  const app = vitestProject({
    "sums.eval.ts": evalFile({ subject: COUNTED, options: VARIANTS, rest: GATES }),
    "all.test.ts": `${IMPORTS}import sums from "./sums.eval.ts";
      evaluates(sums);
      describe.skip("skipped", () => evaluates(sums));`,
  });
  expect((await vitest(app, "-t", "right")).code).toBe(0);
  expect(readFileSync(join(app.root, "calls"), "utf8")).toBe("99\n".repeat(6));
});

test("check and options are typed", async () => {
  const app = vitestProject({
    "sums.eval.ts": evalFile({ options: VARIANTS }),
    "all.test.ts": `${IMPORTS}import sums from "./sums.eval.ts";
      evaluates(sums, { variant: "right" }, (run) => [...run.trials()][0]?.output.toFixed(run.metrics.correct.scored));
      // @ts-expect-error
      evaluates(sums, (run) => run.metrics.corect);
      // @ts-expect-error
      evaluates(sums, { variant: "rigth" });`,
  });
  expect(await typecheck(app)).toBe("");
});

/** Each picker is written in a way that some compiler rewrites. */
const JUDGED = (typed) => `import { defineEvaluation, judge } from "plumbline";
import { limit, shout, tidy } from "./helpers.js";
const output = "shadowed";
const model = () => JSON.stringify({ rationale: "Fine.", score: "pass" });
const by = (target${typed ? ": (trial: any) => unknown" : ""}) =>
  judge({ model, instructions: "Is it polite?", scale: { pass: "Polite.", fail: "Rude." }, target });
export default defineEvaluation({ name: "judged", dataset: [{ input: "hi" }], subject: () => output }).evaluators({
  imports: by((trial) => shout(tidy(trial.output)).slice(0, limit)),
  shorthand: by((trial) => ({ limit, text: trial.output })),
  literals: by((trial) => trial.output === undefined ? 'it\\'s "none"' : trial.output.slice(0, 1000) + 0.50 + 1_000 + "é…\\n"),
  shadowing: by(({ output }) => output.trim()),
  templates: by((trial) => \`\${tidy(trial.output)} and \${'b'}\` + \`plain\`),
  brackets: by(async function (trial) {
    // A comment.
    const parts = (trial.output${typed ? " as string" : ""}).split(/[ ']/);
    if (parts.length > 9) { return (parts[0]); }
    return { 'all': parts.map(part => part), first: parts[0]${typed ? "!" : ""}, };
  }),
});`;
const HELPERS = "export const shout = (s) => s + '!'; export const tidy = (s) => s.trim(); export const limit = 9;";
const asserting = (file) => `import { run } from "plumbline";
import judged from "./evals/${file}";
test("passes", async () => (await run(judged)).assert());`;

test("judges' fingerprints and the eval file's path are the same under the CLI, Vitest, Node and Jest", async () => {
  const app = vitestProject({
    "evals/typed.eval.ts": JUDGED(true),
    "evals/plain.eval.js": JUDGED(false),
    "evals/helpers.js": HELPERS,
    "tests/vitest.test.ts": `${IMPORTS}import judged from "../evals/typed.eval.ts";\nevaluates(judged);`,
    "node.js": `import { test } from "node:test";\n${asserting("plain.eval.js")}`,
    "node.ts": `import { test } from "node:test";\n${asserting("typed.eval.ts")}`,
    "jest.test.js": asserting("plain.eval.js"),
  });
  const runs = await Promise.all([
    app.cli("run", "evals/typed.eval.ts"),
    app.cli("run", "evals/plain.eval.js"),
    ...[[...VITEST, "tests"], ["node.js"], [...TYPESCRIPT, "node.ts"], [...JEST, "jest.test.js"]].map(
      (args) => app.node(args).done,
    ),
  ]);
  for (const { code, text } of runs) expect(code, text).toBe(0);
  const all = headers(app);
  expect(all.map(({ file }) => file).sort()).toEqual([
    ...Array(3).fill("evals/plain.eval.js"),
    ...Array(3).fill("evals/typed.eval.ts"),
  ]);
  const fingerprints = Object.keys(all[0].metrics).map((name) => [
    name,
    new Set(all.map(({ metrics }) => metrics[name].judge.fingerprint)).size,
  ]);
  expect(fingerprints.filter(([, distinct]) => distinct !== 1)).toEqual([]);
  expect(new Set(Object.values<any>(all[0].metrics).map(({ judge }) => judge.fingerprint)).size).toBe(6);
});

describe("assert()", () => {
  const files = {
    "rows.csv": "input,expected\na,a\nb,b\n",
    "good.eval.mjs": `import { defineEvaluation, loadSamples } from "plumbline";
      export default defineEvaluation({
        name: "good",
        dataset: loadSamples(new URL("./rows.csv", import.meta.url)),
        // structuredClone makes its objects outside Jest's realm.
        subject: (text) => structuredClone({ text, at: new Date(0), seen: new Map([[1, [2]]]), bytes: new Uint8Array(1) }),
      })
        .evaluators({ correct: ({ output, expected }) => structuredClone({ text: output.text === expected }) })
        .gates((m) => [m.correct.text.mean.atLeast(1)]);`,
    "failed.eval.mjs": evalFile({ name: "failed", subject: "() => 0", rest: GATES }),
    "invalid.eval.mjs": evalFile({ name: "invalid", subject: "() => fs.readFileSync('gone.txt')" }),
  };
  const tests = `for (const name of ["good", "failed", "invalid"]) test(name, async () => {
    const { run } = await import("plumbline");
    const result = await run((await import(\`./\${name}.eval.mjs\`)).default);
    result.assert();
    if ([...result.trials()][0].output.seen.get(1)[0] !== 2) throw new Error("The output was not kept.");
  });`;

  test.each([
    ["node:test", "module", `import { test } from "node:test";`, ["--test", "--test-reporter=tap"], /pass 1\n# fail 2/],
    ["Jest, in ES modules", "module", "", JEST, /2 failed, 1 passed/],
    ["Jest, in CommonJS", "commonjs", "", JEST, /2 failed, 1 passed/],
  ])("fails a test under %s", async (_runner, type, imports, args, tally) => {
    const app = project({ ...files, "package.json": JSON.stringify({ type }), "all.test.js": imports + tests });
    const { code, text } = await app.node([...args, "all.test.js"]).done;
    expect(text).toMatch(tally);
    expect(text).toContain("correct mean ≥ 0.9: got 0.1");
    expect(text).toMatch(/is invalid.*ENOENT/s);
    expect(code).toBe(1);
  });
});

test("a warning about the change against the baseline is printed, though every test passes", async () => {
  const sums = (evaluators) => ({ "sums.eval.ts": evalFile({ samples: 10, evaluators }) });
  const app = vitestProject({
    ...sums("correct: () => false"),
    "all.test.ts": `${IMPORTS}import sums from "./sums.eval.ts";\nevaluates(sums);`,
  });
  await app.cli("run");
  await app.cli("baseline");
  app.write(sums("correct: () => true"));
  const { code, text } = await app.node(VITEST).done;
  expect({ code, text }).toEqual({ code: 0, text: expect.stringContaining("The evaluator of correct was edited") });
});

test("the regression gates of a file share one correction, which a filter narrows and an option widens", async () => {
  const file = (name, passing) => ({
    [`${name}.eval.ts`]: evalFile({
      name,
      samples: 50,
      subject: `(n) => n < ${passing} ? n : -1`,
      rest: ".gates((m) => [m.correct.noSignificantRegression()])",
    }),
  });
  const imports = `${IMPORTS}import a from "./a.eval.ts";\nimport b from "./b.eval.ts";\n`;
  const app = vitestProject({
    ...file("a", 50),
    ...file("b", 50),
    "both.test.ts": `${imports}evaluates(a);\nevaluates(b);`,
    "one.test.ts": `${imports}evaluates(a, { regressionGates: 10 });`,
  });
  await app.cli("run");
  await app.cli("baseline");
  app.write(file("a", 44));
  expect((await vitest(app)).code).toBe(0);
  expect((await vitest(app, "both", "-t", "^a ")).failures["a correct has no significant regression"]).toContain(
    "significantly worse",
  );
});
