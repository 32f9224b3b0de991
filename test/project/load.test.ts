import { join } from "node:path";
import { expect, test } from "vitest";
import { project } from "../support/project.ts";
import { evalFile, expectToPass, refusalOf } from "./support.ts";

test("one refusal lists every file that fails, with the cause and its place", async () => {
  const broken = {
    throws: ['type A = 1;\nthrow new TypeError("no key");', /TypeError: no key \(throws.eval.ts:2:7\)/],
    syntax: ['import "./typo";', /SyntaxError: Unexpected token \(typo.ts:2:11\)/],
    shared: ['import "./typo";', /typo.ts:2:11/],
    twice: ["interface A {}\nconst a = 1;\nconst a = 2;", /already been declared \(twice.eval.ts:3:7\)/],
    file: ['\nimport "./gone";', /Cannot find module '.\/gone'.*\(file.eval.ts:2\)/],
    package: ['import "gone";', /Cannot find module 'gone'. No installed package.*\(package.eval.ts:1\)/],
    name: [
      '\nimport { promt } from "./prompt"; use(promt);',
      /'\.\/prompt' does not provide an export named 'promt' \(name.eval.ts:2\)/,
    ],
    barrel: ['import { promt } from "./barrel"; use(promt);', /'\.\/barrel' does not provide an export named 'promt'/],
    builtin: ['import { reed } from "node:fs"; reed();', /an export named 'reed'/],
    json: ['import "./bad.json";', /SyntaxError.*\(bad.json:3\)/],
    text: ['import "./prompt.md";', /must be saved as UTF-8 \(prompt.md\)/],
    await: ['require("./waits");', /top-level await/],
    exits: ["process.exit(0);", /calls process.exit\(0\) \(exits.eval.ts:1:/],
    hangs: ["await new Promise(() => {}); export {};", /top-level await never settles/],
    string: ['throw "just text";', /just text/],
    empty: ["export const a = 1;", /exports no evaluation/],
  };
  const app = project({
    ...Object.fromEntries(Object.entries(broken).map(([name, [source]]) => [`${name}.eval.ts`, source])),
    "good.eval.ts": evalFile({ actual: 'console.log("subject ran")' }),
    "same.eval.ts": evalFile(),
    "typo.ts": "const a = 1;\nconst b = ;",
    "prompt.ts": "export const prompt = 1;",
    "barrel.ts": 'export { promt } from "./prompt";',
    "prompt.md": Buffer.from("é", "latin1"),
    "waits.ts": "await 1; export {};",
    "bad.json": '{\n"a": 1,\n}',
  });
  const text = await refusalOf(app);
  for (const [name, [, cause]] of Object.entries(broken))
    expect.soft(text.split("\n").find((line) => line.includes(`${name}.eval.ts `))).toMatch(cause);
  expect(text).toContain('Two evaluations are named "probe", in good.eval.ts and same.eval.ts');
  expect(text).not.toContain("subject ran");
});

test("default, named and listed exports each run once", async () => {
  const app = project({
    "a.eval.ts": `import { defineEvaluation } from "plumbline";
      const make = (name) => defineEvaluation({ name, dataset: [{ input: 1 }], subject: (n) => n }).evaluators({ ok: () => true });
      export const named = make("named"), list = [named, make("listed"), 3], other = {};
      export default make("default");`,
    "b.eval.ts": 'export { named } from "./a.eval";',
  });
  const { runs } = await app.json("run");
  expect(runs.map((run) => run.evaluation).sort()).toEqual(["default", "listed", "named"]);
});

test("the environment wins over .env, and a later --env-file over an earlier", async () => {
  const variables = (expected) =>
    evalFile({ head: "const { A, B, NO_COLOR } = process.env;", actual: "[A, B ?? null, NO_COLOR]", expected });
  const app = project({
    ".env": '\uFEFFA="a b" # comment\r\n  \r\nexport B=b\rNO_COLOR=file\r\n',
    "one.env": "A=one",
    "two.env": Buffer.from("\uFEFFA=two", "utf16le"),
    "default.eval.ts": variables(["a b", "b", "1"]),
    "named.eval.ts": variables(["two", null, "1"]),
  });
  await Promise.all([
    expectToPass(app, "default.eval.ts"),
    expectToPass(app, "named.eval.ts", "--env-file", "one.env", "--env-file=two.env"),
  ]);
});

test("a missing --env-file is refused", async () => {
  const app = project({ "a.eval.ts": evalFile() });
  // Without "--", Node looks for the file itself, and stops with its own message.
  const { code, text } = await app.node([
    "--",
    join(app.root, "node_modules/plumbline/dist/cli.js"),
    "run",
    "--env-file",
    "gone.env",
  ]).done;
  expect([code, text]).toEqual([2, expect.stringContaining("gone.env")]);
});
