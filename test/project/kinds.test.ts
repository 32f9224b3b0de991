import { mkdirSync, rmSync, symlinkSync } from "node:fs";
import { join } from "node:path";
import { describe, expect, test } from "vitest";
import { project, scratchFolder } from "../support/project.ts";
import { evalFile, expectToPass, refusalOf } from "./support.ts";

const tsconfig = (compilerOptions, rest = {}) => JSON.stringify({ compilerOptions, ...rest });

describe.each(["module", "commonjs"])("a project of type %s", (type) => {
  const manifest = { "package.json": JSON.stringify({ type, imports: { "#conf": "./src/conf.js" } }) };

  test("loads as TypeScript reads it", async () => {
    const app = project(
      {
        ...manifest,
        "tsconfig.json": `// comment\n${tsconfig(
          {
            paths: { "@/*": ["./src/*"] },
            jsx: "preserve",
            jsxImportSource: "preact",
            experimentalDecorators: true,
            emitDecoratorMetadata: true,
          },
          { include: ["src"] },
        )}`,
        "vitest.config.ts": 'throw new Error("the test configuration was read")',
        "vitest.workspace.ts": 'throw new Error("the test configuration was read")',
        "src/index.ts":
          'export { Level, Shape } from "./level.js"; export * from "./view"; export { default as late } from "@/late";',
        "src/level.ts": "export enum Level { Low, High }\nexport interface Shape { sides: number }",
        "src/view.tsx": "export const view = <b>bold</b>;",
        "src/late.mts": "export default await new Promise<string>((done) => setTimeout(done, 5, 'late'));",
        "src/conf.ts":
          'import { Shape } from "./level"; const mark = (c) => { c.marked = true };\n@mark export class Conf { constructor(shape: Shape) {} }',
        "src/data.json": '\uFEFF{ "size": 3 }',
        "src/legacy.cjs": 'module.exports = { high: require("@/level").Level.High, main: require.main === module };',
        "src/own.ts":
          'import { createRequire } from "node:module"; const require = createRequire(import.meta.url); const __dirname = "own"; export const own = __dirname + require("node:path").posix.sep;',
        "evals/a.eval.tsx": evalFile({
          head: `import { Level, view, late } from "@/index"; import { Conf } from "#conf"; import data, { size } from "../src/data.json";
          import { high, main } from "../src/legacy.cjs"; import { own } from "../src/own";`,
          actual: `[Level.High, view.type, late, Conf.marked, data.size, size, high, main, own, require("../src/level").Level === Level,
          __dirname === import.meta.dirname && __filename.endsWith("a.eval.tsx")]`,
          expected: [1, "b", "late", true, 3, 3, 1, false, "own/", true, true],
        }),
      },
      { packages: ["preact"] },
    );
    await expectToPass(app);
  });

  test("sees a CommonJS package as its own toolchain would", async () => {
    const app = project({
      ...manifest,
      "node_modules/compiled/index.js":
        'Object.defineProperty(exports, "__esModule", { value: true }); exports.default = "declared";',
      "node_modules/computed/index.js":
        'module.exports = new (class { method() { return 2 } })(); module.exports["a" + "b"] = 1;',
      "a.eval.ts": evalFile({
        head: 'import compiled from "compiled"; import { ab, method } from "computed";',
        actual: "[compiled, ab, method()]",
        expected: [type === "module" ? { default: "declared" } : "declared", 1, 2],
      }),
    });
    await expectToPass(app);
  });
});

test.each(["module", "commonjs"])("a type may be re-exported without `type`, in a project of type %s", async (type) => {
  const app = project({
    "package.json": JSON.stringify({ type }),
    "types.ts": "export interface A {} export type B = 1; export const one = 1; export default interface D {}",
    "only-types.ts": "export type C = 1;",
    "inner.ts": `import { B, one } from "./types"; export { B as Renamed, one };
      export { A, default as D } from "./types"; export { C } from "./only-types"; export { Stats, constants } from "node:fs"; export { PathLike } from "node:fs";
      export { Options, two } from "modern"; export { Settings, three } from "old";`,
    "star.ts": 'export * from "./inner";',
    "outer.ts": 'export { A, Renamed, C, Options, PathLike, one as first, two, three } from "./star";',
    "node_modules/modern/package.json": '{ "type": "module", "exports": "./index.js" }',
    "node_modules/modern/index.js": 'export * from "./two.js";',
    "node_modules/modern/two.js": "export const two = 2;",
    "node_modules/old/index.js": "exports.three = 3;",
    "a.eval.ts": evalFile({
      head: 'import { first, two, three } from "./outer";',
      actual: "[first, two, three]",
      expected: [1, 2, 3],
    }),
  });
  await expectToPass(app);
});

test("require reaches TypeScript that nothing has imported yet, and so does an installed package's source", async () => {
  const app = project({
    "package.json": "{}",
    "tsconfig.json": tsconfig({ paths: { "@/*": ["./*"] } }),
    "old.cjs": 'module.exports = require("./first").sum;',
    "first.ts": `import "server-only"; import { two } from "@/second"; import { three } from "typed"; import { sep } from "node:path";
      import one from "./one.json"; import { ten } from "./ten.cjs"; export const sum: number = one + two + three + ten + sep.length;`,
    "one.json": "1",
    "ten.cjs": "module.exports = { ten: 10 };",
    "second.ts": "export const two: number = 2;",
    "node_modules/typed/package.json": '{ "main": "index.ts" }',
    "node_modules/typed/index.ts": 'export { three } from "./three";',
    "node_modules/typed/three.ts": "export const three: number = 3;",
    "a.eval.ts": evalFile({ head: 'import sum from "./old.cjs";', actual: "sum", expected: 17 }),
  });
  await expectToPass(app);
});

test("a CommonJS file may require a module that the eval file imports after it", async () => {
  const app = project({
    "old.cjs": 'module.exports = require("./shared").state;',
    "shared.ts": 'import "./deep"; export const state: object = {};',
    "deep.ts": "export {};",
    "a.eval.ts": evalFile({
      head: 'import old from "./old.cjs"; import { state } from "./shared";',
      actual: "old === state",
      expected: true,
    }),
  });
  await expectToPass(app);
});

test("an eval file may be plain CommonJS", async () => {
  const source = `const { defineEvaluation } = require("plumbline");
    module.exports = defineEvaluation({ name: "old", dataset: [{ input: 1 }], subject: (n) => n }).evaluators({ one: ({ output }) => output === 1 });`;
  await expectToPass(project({ "package.json": "{}", "a.eval.js": source }));
});

test("each package of a monorepo has its own paths, and a linked package is source", async () => {
  const app = project({
    "tsconfig.base.json": tsconfig({ strict: true }),
    "packages/app/tsconfig.json": tsconfig({ paths: { "@/*": ["./src/*"] } }, { extends: "../../tsconfig.base.json" }),
    "packages/app/src/name.ts": 'export default "app";',
    "packages/app/a.eval.ts": evalFile({
      head: 'import app from "@/name"; import { lib } from "@acme/lib";',
      actual: "[app, lib]",
      expected: ["app", "lib"],
    }),
    "packages/lib/package.json": '{ "name": "@acme/lib", "exports": "./lib/index.ts" }',
    "packages/lib/tsconfig.json": tsconfig({ paths: { "@/*": ["./lib/*"] } }),
    "packages/lib/lib/index.ts": 'export { default as lib } from "@/name";',
    "packages/lib/lib/name.ts": 'export default "lib";',
  });
  mkdirSync(join(app.root, "node_modules/@acme"));
  symlinkSync(join(app.root, "packages/lib"), join(app.root, "node_modules/@acme/lib"), "junction");
  await expectToPass(app);
});

test("a path may hold spaces, brackets, URL syntax and what looks like a drive letter", async () => {
  const root = join(scratchFolder(), "my évals (1) #2 100%");
  const folder = process.platform === "win32" ? "[id]" : "C:/[id]";
  const app = project(
    {
      [`${folder}/a b.eval.ts`]: evalFile({ head: 'import one from "./o ne";', actual: "one" }),
      [`${folder}/o ne.ts`]: "export default 1;",
    },
    { root },
  );
  await Promise.all([expectToPass(app), expectToPass(app, `${folder}/a b.eval.ts`)]);
});

test("a project that has not installed plumbline gets the running one", async () => {
  const app = project({ "a.eval.ts": evalFile() });
  rmSync(join(app.root, "node_modules/plumbline"));
  await expectToPass(app);
});

test("concurrent dynamic imports all get a finished module, which ran once", async () => {
  const pause = "await new Promise((done) => setTimeout(done, 20));";
  const app = project({
    "slow.ts": `export const first = (globalThis.runs = (globalThis.runs ?? 0) + 1); ${pause} export const last = 2;`,
    "x.ts": `import "./y"; ${pause} export const x = "x";`,
    "y.ts": 'import { x } from "./x"; export const readX = () => x;',
    "a.eval.ts": evalFile({
      actual: `Promise.all([...[1, 2, 3].map(() => import("./slow").then((m) => m.first + m.last)),
        import("./x").then((m) => m.x), import("./y").then((m) => m.readX())])`,
      expected: [3, 3, 3, "x", "x"],
    }),
  });
  await expectToPass(app);
});

test("TypeScript files may form cycles, and their bindings are live", async () => {
  const app = project({
    "index.ts": 'export * from "./a"; export * from "./b";',
    "a.ts": 'import { b } from "./index"; export let n = 0; export function a() { n++; return b() }',
    "b.ts": 'export const b = () => "b"; export const later = import("./c"); export const ready = "ready";',
    "c.ts": 'import { ready } from "./b"; export const seen = ready;',
    "a.eval.ts": evalFile({
      head: 'import { a, n, later } from "./index";',
      actual: "[a(), n, (await later).seen]",
      expected: ["b", 1, "ready"],
    }),
  });
  await expectToPass(app);
});

test("require loads a cycle of TypeScript files, or says which Node can", async () => {
  const app = project({
    "a.ts": 'import { b } from "./b"; export const name = "a"; export const both = () => b();',
    "b.ts": 'import { name } from "./a"; export const b = () => name + "b";',
    "required.eval.ts": evalFile({ actual: "both()", head: 'const { both } = require("./a");', expected: "ab" }),
    "imported.eval.ts": evalFile({ actual: 'require("./a").both()', head: 'import "./a";', expected: "ab" }),
  });
  await expectToPass(app, "imported.eval.ts");
  const [major, minor] = process.versions.node.split(".").map(Number);
  if (major > 24 || minor >= { 22: 19, 24: 5 }[major]) await expectToPass(app, "required.eval.ts");
  else expect(await refusalOf(app, "required.eval.ts")).toMatch(/b\.ts and a\.ts import each other.*Use import/);
});

test.each(['import { one } from "./outer";', 'const { one } = require("./outer");'])(
  "a type may be re-exported from a declaration file: %s",
  async (head) => {
    const app = project({
      "types.d.ts": "export interface A {} export type B = 1;",
      "models/index.d.ts": "export type C = 1;",
      "inner.ts": `export { A } from "./types"; import { B } from "./types.js"; export { C } from "./models";
        const one = 1; export { B, one };`,
      "outer.ts": 'export { A, B, C, one } from "./inner";',
      "a.eval.ts": evalFile({ head, actual: "one" }),
    });
    await expectToPass(app);
    app.write({ "outer.ts": 'export { one } from "./misspelt";' });
    expect(await refusalOf(app)).toContain("Cannot find module './misspelt'");
  },
);

test("a stack trace gives the line and column in the source", async () => {
  const app = project({
    "app.ts":
      'interface A {\n  a: 1;\n}\nexport function boom(a?: A): never {\n  throw new Error("boom");\n}\nexport * from "./other";',
    "other.ts": "export {};",
    "a.eval.ts": evalFile({ head: 'import { boom } from "./app";', actual: "boom()" }),
  });
  expect(await refusalOf(app)).toContain("app.ts:5:9");
});

test("a CommonJS project has one copy of a package with two builds, and may mix import with require", async () => {
  const app = project({
    "package.json": "{}",
    "node_modules/dual/package.json": '{ "exports": { "import": "./a.mjs", "require": "./a.cjs" } }',
    "node_modules/dual/a.mjs": "export const settings = {};",
    "node_modules/dual/a.cjs": "exports.settings = {};",
    "node_modules/old/package.json": '{ "exports": { "require": "./a.cjs" } }',
    "node_modules/old/a.cjs": "exports.one = 1;",
    "node_modules/new/package.json": '{ "exports": { "import": "./a.mjs" } }',
    "node_modules/new/a.mjs": "export const two = 2;",
    "setup.js": 'require("dual").settings.model = "large"; sloppy = " @home";\nreturn;',
    "three.ts": "const three: number = 3;\nexport = three;",
    "five.cts": 'import type { A } from "./a";\nimport four = require("./four.cjs");\nexport = four.four + 1;',
    "six.ts": 'import { four } from "./four.cjs";\nexport = four + 2;',
    "four.cts": "export const four: number = 4;",
    "a.eval.ts": evalFile({
      head: `import "./setup"; import { settings } from "dual"; import { one } from "old"; import { two } from "new";
      import three = require("./three");
      import { four } from "./four.cjs"; import five from "./five.cjs"; import six from "./six";`,
      actual: "[settings.model, one, two, three, four, five, six]",
      expected: ["large", 1, 2, 3, 4, 5, 6],
    }),
  });
  await expectToPass(app);
});

test("a CommonJS project may use Vitest's assertions", async () => {
  const source = evalFile({ head: 'import { expect } from "vitest";', actual: "typeof expect", expected: "function" });
  await expectToPass(project({ "package.json": "{}", "a.eval.ts": source }, { packages: ["vitest"] }));
});

describe("standard decorators and accessor fields", () => {
  const files = {
    "shop.ts": `interface Unused { a: 1 }
const twice = (method: any, { kind }: DecoratorContext) => function (this: any) { return kind + method.call(this) * 2 };
// @see the accessor below
export class Shop {
  accessor size: number = 3;
  @twice double() { return this.size }
  boom(): never {
    throw new Error("boom");
  }
}`,
    "plain.ts": "export class Plain { static accessor one: number = 1 }",
    "a.eval.ts": evalFile({
      head: 'import { Shop } from "./shop"; import { Plain } from "./plain";',
      actual: '[new Shop().double(), Plain.one, require("./shop").Shop === Shop]',
      expected: ["method6", 1, true],
    }),
  };

  test("load through the project's TypeScript, and stack traces still give the source", async () => {
    const boom = evalFile({ name: "b", head: 'import { Shop } from "./shop";', actual: "new Shop().boom()" });
    const app = project({ ...files, "b.eval.ts": boom }, { packages: ["typescript"] });
    const { runs } = await app.json("run");
    expect(runs.map(({ status }) => status)).toEqual(["passed", "invalid"]);
    expect(runs[1].problems[0].message).toContain("shop.ts:8:11");
  });

  test("are the older kind where the nearest tsconfig.json says so, though it doesn't include the file", async () => {
    const head = "let given; const mark = (...all) => void (given = all[1]);\nclass A { @mark method() {} }";
    const app = project(
      {
        "base.json": tsconfig({ experimentalDecorators: true }),
        "tsconfig.json": tsconfig({}, { extends: "./base.json", include: ["src"] }),
        "a.eval.ts": evalFile({ head, actual: "given", expected: "method" }),
      },
      { packages: ["typescript"] },
    );
    await expectToPass(app);
  });

  test("are refused, with the place and the remedy, where TypeScript can't compile them", async () => {
    const app = project({ ...files, "node_modules/typescript/index.js": 'exports.version = "7.0.0";' });
    const { code, text } = await app.start(["run"], { env: { NODE_PATH: "" } }).done;
    expect([code, text]).toEqual([2, expect.stringMatching(/Decorators and accessor.*typescript6" \(shop\.ts:5\)/)]);
  });

  test("are not seen in text", async () => {
    await expectToPass(project({ "a.eval.ts": evalFile({ actual: '"an accessor x; @y".length', expected: 17 }) }));
  });
});
