import { readFileSync, symlinkSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { project } from "../support/project.ts";
import { evalFile } from "./support.ts";

async function sourcesOf(changes = {}) {
  const app = project({
    "a.eval.ts": evalFile({
      name: "a",
      head: 'import "./shared.js"; import type { T } from "./types"; import "installed"; import "linked";',
      actual: 'import(/* lazy */ "./lazy")',
    }),
    "b.eval.ts": evalFile({ name: "b", head: 'import "./shared";' }),
    "shared.ts": 'import "./deep/data.json";\nimport "./shared";\n',
    "deep/data.json": "[1]",
    "types.ts": "export type T = 1;",
    "lazy.ts": 'require("./old.cjs"); require("./absent");',
    "old.cjs": "",
    "node_modules/installed/index.js": "",
    "packages/linked/index.js": "",
    ...changes,
  });
  symlinkSync(join(app.root, "packages/linked"), join(app.root, "node_modules/linked"), "junction");
  await app.cli("run");
  const headers = app.logs().map((log) => JSON.parse(readFileSync(log, "utf8").split("\n")[0]));
  return ["a", "b"].map((name) => headers.find(({ evaluation }) => evaluation === name).source);
}

test("the source of an eval file is every project file that it can import", async () => {
  expect((await sourcesOf()).map(Object.keys)).toEqual([
    ["a.eval.ts", "deep/data.json", "lazy.ts", "old.cjs", "packages/linked/index.js", "shared.ts"],
    ["b.eval.ts", "deep/data.json", "shared.ts"],
  ]);
});

test("it follows content, and not the folder or the line ends", async () => {
  const [a, b] = await sourcesOf();
  expect(await sourcesOf({ "shared.ts": 'import "./deep/data.json";\r\nimport "./shared";\r\n' })).toEqual([a, b]);
  const [changedA, sameB] = await sourcesOf({ "old.cjs": "1" });
  expect(Object.keys(a).filter((path) => a[path] !== changedA[path])).toEqual(["old.cjs"]);
  expect(sameB).toEqual(b);
});
