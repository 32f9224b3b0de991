// Each case runs under plain Node and under the CLI. Both must give the stated result.
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { describe, expect, test } from "vitest";
import { cliPath, project } from "../support/project.ts";
import { evalFile, linkRealPackages, realPackages } from "./support.ts";

type Case = [expected: unknown, main: string, files?: Record<string, string>];

const CASES: Record<string, Case> = {
  "an installed package and the project share a project file": [
    ["tool"],
    'import { tools } from "./registry.js"; import { load } from "host"; await load(new URL("plugin.js", import.meta.url)); export default tools;',
    {
      "registry.js": "export const tools = [];",
      "plugin.js": 'import { tools } from "./registry.js"; tools.push("tool");',
      "node_modules/host/package.json": '{ "type": "module" }',
      "node_modules/host/index.js": "export const load = (url) => import(url);",
    },
  ],
  "import and createRequire give one CommonJS object": [
    true,
    'import { createRequire } from "node:module"; import a from "./a.cjs"; export default a === createRequire(import.meta.url)("./a.cjs");',
    { "a.cjs": "module.exports = {};" },
  ],
  "import and createRequire give one ES module": [
    true,
    'import { createRequire } from "node:module"; import { a } from "./a.js"; const require = createRequire(import.meta.url); export default a === require("./a.js").a;',
    { "a.js": "export const a = {};" },
  ],
  "import and require give one JSON object": [
    true,
    'import a from "./a.json" with { type: "json" }; import b from "./b.cjs"; export default a === b;',
    { "a.json": "{}", "b.cjs": 'module.exports = require("./a.json");' },
  ],
  "two export * give one name": [
    "SyntaxError",
    'import { x } from "./both.js"; export default x;',
    {
      "both.js": 'export * from "./a.js"; export * from "./b.js";',
      "a.js": "export const x = 1;",
      "b.js": "export const x = 2;",
    },
  ],
  "a misspelt import from a CommonJS package": [
    "SyntaxError",
    'import { colour } from "old"; export default typeof colour;',
    { "node_modules/old/index.js": "exports.color = 1;" },
  ],
  "a misspelt re-export": ["SyntaxError", 'export { b } from "./a.js"; export default 1;', { "a.js": "export {};" }],
  "a cycle through a barrel calls a hoisted function": [
    "hoisted",
    'export { early as default } from "./index.js";',
    {
      "index.js": 'export * from "./a.js"; export * from "./b.js";',
      "a.js": 'import { late } from "./index.js"; export const early = late();',
      "b.js": 'export function late() { return "hoisted" }',
    },
  ],
  "a cycle reads a constant too early": [
    "ReferenceError",
    'import "./a.js"; export const late = 1; export default 1;',
    { "a.js": 'import { late } from "./main.js"; String(late);' },
  ],
  "a link error comes before any module runs": [
    false,
    'await import("./a.js").catch(() => {}); export default "hasRun" in globalThis;',
    { "a.js": 'import "./b.js"; import { no } from "./b.js"; no();', "b.js": "globalThis.hasRun = true; export {};" },
  ],
  "a sibling doesn't wait for a top-level await": [
    ["quick", "slow"],
    'import "./slow.js"; import "./quick.js"; export { default } from "./order.js";',
    {
      "order.js": "export default [];",
      "slow.js": 'import order from "./order.js"; await 0; order.push("slow");',
      "quick.js": 'import order from "./order.js"; order.push("quick");',
    },
  ],
  "bindings are live": [
    1,
    'import { n, add } from "./a.js"; add(); export default n;',
    { "a.js": "export let n = 0; export const add = () => n++;" },
  ],
  "a namespace is a real one": [
    [true, ["a", "b"], false],
    'import { types } from "node:util"; import * as ns from "./a.js"; export default [types.isModuleNamespaceObject(ns), Object.getOwnPropertyNames(ns), Reflect.set(ns, "c", 1)];',
    { "a.js": "export const b = 1, a = 2;" },
  ],
  "a query makes a second copy": [
    false,
    'import a from "./a.js"; import b from "./a.js?again"; export default a === b;',
    { "a.js": "export default {};" },
  ],
  "a failed module fails again with the same error": [
    true,
    'const error = () => import("./a.js").catch((e) => e); export default (await error()) === (await error());',
    { "a.js": 'throw new Error("no");' },
  ],
  "a missing module has Node's code": [
    ["ERR_MODULE_NOT_FOUND", "MODULE_NOT_FOUND"],
    'import b from "./b.cjs"; export default [await import("absent").catch((e) => e.code), b];',
    { "b.cjs": 'try { require("absent") } catch (e) { module.exports = e.code }' },
  ],
  "import.meta.resolve names a file that is missing": [
    true,
    'export default import.meta.resolve("./absent.js") === new URL("absent.js", import.meta.url).href;',
  ],
  "require.cache can be emptied": [
    false,
    'export { default } from "./a.cjs";',
    {
      "a.cjs":
        'const b = require("./b.cjs"); delete require.cache[require.resolve("./b.cjs")]; module.exports = b === require("./b.cjs");',
      "b.cjs": "",
    },
  ],
  "CommonJS has a whole module object": [
    [true, 1, true],
    'export { default } from "./a.cjs";',
    {
      "a.cjs":
        'require("./b.cjs"); module.exports = [module.filename === __filename, module.children.length, this === exports];',
      "b.cjs": "",
    },
  ],
  "a function keeps its text and name": [
    ["( a )=>/* kept */a", "default"],
    'import f from "./a.js"; export default [String(f), f.name];',
    { "a.js": "export default ( a )=>/* kept */a" },
  ],
  "--conditions": [
    ["custom", "custom", "custom"],
    'import a from "built"; import b from "./b.cjs"; import c from "#mode"; export default [a, b, c];',
    {
      "package.json": '{ "type": "module", "imports": { "#mode": { "custom": "./c.js", "default": "./d.js" } } }',
      "c.js": 'export default "custom";',
      "d.js": 'export default "default";',
      "b.cjs": 'module.exports = require("built");',
      "node_modules/built/package.json": '{ "exports": { "custom": "./a.js", "default": "./b.js" } }',
      "node_modules/built/a.js": 'module.exports = "custom";',
      "node_modules/built/b.js": 'module.exports = "default";',
    },
  ],
  "the user's own resolve and load hooks": [
    ["rewritten", "virtual", "own markdown"],
    'import a from "./a.js"; import b from "virtual:b"; import c from "./own.md"; export default [a, b, c];',
    { "a.js": 'export default "TO_REWRITE";', "own.md": "" },
  ],
};

const USER_HOOKS = `
export const resolve = (specifier, context, next) =>
  specifier === "virtual:b" ? { url: "data:text/javascript,export default 'virtual'", shortCircuit: true } : next(specifier, context);
export async function load(url, context, next) {
  if (url.endsWith("own.md")) return { format: "module", source: "export default 'own markdown'", shortCircuit: true };
  const loaded = await next(url, context);
  return loaded.format === "module" ? { ...loaded, source: String(loaded.source).replace("TO_REWRITE", "rewritten") } : loaded;
}`;
const register = (hooks) => `import { register } from "node:module"; register("${hooks}", import.meta.url);`;

/** What `file` prints after "RESULT", when Node runs it and when the CLI imports it. */
async function underBoth(app, file, nodeFlags: string[]) {
  app.write({ "a.eval.js": evalFile({ head: `import "./${file}";` }) });
  const results = [[file], [cliPath, "run", "a.eval.js"]].map(async (args) => {
    const { code, text } = await app.node([...nodeFlags, ...args]).done;
    expect(code, text).toBe(0);
    return JSON.parse(/RESULT (.*)/.exec(text)[1]);
  });
  const [node, cli] = await Promise.all(results);
  return { node, cli };
}

test.each([
  ["with no other hooks", []],
  ["beside the user's hooks", ["--import", "./register.js"]],
])("modules behave as under plain Node, %s", async (_, flags) => {
  const cases = Object.entries(CASES).filter(([name]) => flags.length > 0 || !name.includes("hooks"));
  const files = cases.flatMap(([, [, main, others]], n) =>
    Object.entries({ "main.js": main, ...others }).map(([path, text]) => [`case${n}/${path}`, text]),
  );
  const app = project({
    ...Object.fromEntries(files),
    "hooks.js": USER_HOOKS,
    "register.js": register("./hooks.js"),
    "all.js": `const results = {};
      for (const [n, name] of ${JSON.stringify(cases.map(([name]) => name))}.entries())
        results[name] = await import("./case" + n + "/main.js").then((module) => module.default, (error) => error.name);
      console.log("RESULT", JSON.stringify(results));`,
  });
  const expected = Object.fromEntries(cases.map(([name, [result]]) => [name, result]));
  expect(await underBoth(app, "all.js", ["--conditions=custom", ...flags])).toEqual({ node: expected, cli: expected });
});

test("TypeScript heeds --conditions and the user's hooks, and fails to link as JavaScript does", async () => {
  const names = ["--conditions", "the user's own resolve and load hooks", "a misspelt import from a CommonJS package"];
  const files = names.flatMap((name, n) =>
    Object.entries({ "main.ts": CASES[name][1], ...CASES[name][2] }).map(([path, text]) => [`${n}/${path}`, text]),
  );
  const app = project({
    ...Object.fromEntries(files),
    "hooks.js": USER_HOOKS,
    "register.js": register("./hooks.js"),
    "a.eval.ts": evalFile({
      actual: 'Promise.all([0, 1, 2].map((n) => import("./" + n + "/main").then((m) => m.default, (e) => e.name)))',
      expected: names.map((name) => CASES[name][0]),
    }),
  });
  const { code, text } = await app.node(["-C", "custom", "--import", "./register.js", cliPath, "run"]).done;
  expect(code, text).toBe(0);
});

const GRADE = `export function grade(score: number): string {
  if (score > 0) {
    return "pass";
  }
  const reason: string = "never reached";
  return reason;
}
`;

test("a debugger is given each TypeScript file's source map", async () => {
  const head = `import { Session } from "node:inspector"; import "./grade";
    const session = new Session(); session.connect(); let map;
    session.on("Debugger.scriptParsed", ({ params }) => params.url.endsWith("/grade.ts") && (map = params.sourceMapURL));
    session.post("Debugger.enable"); session.disconnect();`;
  const actual = 'JSON.parse(atob(map.split(",")[1])).sourcesContent';
  const { code, text } = await project({
    "grade.ts": GRADE,
    "a.eval.ts": evalFile({ head, actual, expected: [GRADE] }),
  }).cli("run");
  expect(code, text).toBe(0);
});

describe.skipIf(!realPackages)("with real tools", () => {
  test("c8 finds the same lines unreached, in JavaScript and in TypeScript", async () => {
    const app = project({
      "plain.js": GRADE.replace(/: (number|string)/g, ""),
      "typed.ts": GRADE,
      "main.js": 'import { grade } from "./plain.js"; grade(1);',
      "a.eval.ts": evalFile({ head: 'import "./main.js"; import { grade } from "./typed"; grade(1);' }),
    });
    const unreached = async (...args) => {
      const c8 = join(realPackages, "node_modules/c8/bin/c8.js");
      const { code, text } = await app.node([c8, "--reporter=json", process.execPath, ...args]).done;
      expect(code, text).toBe(0);
      const report = JSON.parse(readFileSync(join(app.root, "coverage/coverage-final.json"), "utf8"));
      return (file) =>
        Object.entries(report[join(app.root, file)].s).flatMap(([at, count]) => (count ? [] : Number(at) + 1));
    };
    const node = await unreached("main.js");
    const cli = await unreached(cliPath, "run");
    // The source map ends the unreached range at the closing brace.
    expect([node("plain.js"), cli("plain.js"), cli("typed.ts")]).toEqual([
      [5, 6],
      [5, 6],
      [5, 6, 7],
    ]);
  });

  test("OpenTelemetry instruments ES module and CommonJS packages", async () => {
    const main = `import { ask } from "modern"; import { ask as old } from "old"; console.log("RESULT", JSON.stringify([ask(), old()]));`;
    const app = project({
      "node_modules/modern/package.json":
        '{ "name": "modern", "version": "1.0.0", "type": "module", "main": "index.js" }',
      "node_modules/modern/index.js": 'export const ask = () => "answer";',
      "node_modules/old/package.json": '{ "name": "old", "version": "1.0.0", "main": "index.js" }',
      "node_modules/old/index.js": 'exports.ask = () => "answer";',
      "telemetry.js": `${register("@opentelemetry/instrumentation/hook.mjs")}
        import { InstrumentationBase, InstrumentationNodeModuleDefinition as Definition } from "@opentelemetry/instrumentation";
        new (class extends InstrumentationBase {
          init() {
            return ["modern", "old"].map((name) => new Definition(name, ["*"], (exports) => {
              this._wrap(exports, "ask", (ask) => () => "traced " + ask());
              return exports;
            }));
          }
        })("probe", "1", {});`,
      "main.js": main,
      "typed.ts": main,
    });
    linkRealPackages(app, "@opentelemetry");
    const flags = ["--import", "./telemetry.js"];
    const traced = ["traced answer", "traced answer"];
    expect(await underBoth(app, "main.js", flags)).toEqual({ node: traced, cli: traced });
    app.write({ "a.eval.js": evalFile({ head: 'import "./typed.ts";' }) });
    expect((await app.node([...flags, cliPath, "run"]).done).text).toContain(JSON.stringify(traced));
  });
});
