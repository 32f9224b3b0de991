import { readFileSync } from "node:fs";
import { join } from "node:path";
import { build } from "tsdown";
import { expect, test } from "vitest";
import { changedOnDisk, recordFilesRead } from "../../src/values/files-read.ts";
import { project, repoRoot } from "../support/project.ts";
import { evalFile } from "./support.ts";

/** A project with the recorder as a module of its own, like a second installed copy of the package. */
async function projectWithRecorder(files) {
  const app = project(files);
  const entry = { index: join(repoRoot, "src/values/files-read.ts") };
  await build({ config: false, entry, outDir: join(app.root, "node_modules/recorder"), dts: false, logLevel: "error" });
  return app;
}

const RECORDER = 'import { changedOnDisk, recordFilesRead } from "./node_modules/recorder/index.mjs";';
const resultOf = ({ text }) => JSON.parse(/RESULT (.*)/.exec(text)?.[1] ?? expect.fail(text));

test("every way to read a project file is recorded, and nothing else is", async () => {
  const reads = {
    sync: 'readFileSync("sync")',
    url: 'fs.readFileSync(new URL("url", import.meta.url), "utf8")',
    buffer: 'fs.readFileSync(Buffer.from("buffer"))',
    callback: 'promisify(fs.readFile)("callback")',
    promise: 'readFile("promise")',
    handle: '(await fs.promises.open("handle")).close()',
    descriptor: 'fs.closeSync(fs.openSync("descriptor", "r"))',
    stream: 'fs.createReadStream("stream").toArray()',
    blob: 'fs.openAsBlob("blob")',
    copied: 'fs.promises.copyFile("copied", "copy")',
  };
  const others = [".env", ".env.local", "ci.env", "node_modules/a.txt", ".plumbline/a.txt", "rewritten"];
  const app = await projectWithRecorder({
    ...Object.fromEntries([...Object.keys(reads), ...others, "probed"].map((name) => [name, name])),
    "main.js": `${RECORDER} import fs, { readFileSync } from "node:fs"; import { readFile } from "node:fs/promises"; import { promisify } from "node:util";
      const { files, stop } = recordFilesRead();
      ${Object.values(reads)
        .map((read) => `await (async () => ${read})();`)
        .join("\n")}
      for (const name of [...${JSON.stringify(others)}, "copy", process.execPath, "missing", "."]) await readFile(name).catch(() => {});
      fs.writeFileSync("rewritten", "new"); fs.statSync("probed");
      stop(); readFileSync("probed");
      console.log("RESULT", JSON.stringify([Object.keys(files.hashes()), files.follow()().rewritten]));`,
  });
  const names = Object.keys(reads);
  expect(resultOf(await app.node(["main.js"]).done)).toEqual([names.toSorted(), null]);
});

test("a file has changed if it differs from when it was first read, but for its line ends", async () => {
  const long = `${"a".repeat(65_535)}\nb`;
  const app = await projectWithRecorder({
    ...{ same: "1", edited: "1", gone: "1", long },
    "main.js": `${RECORDER} import { readFileSync } from "node:fs"; import { execFileSync } from "node:child_process";
      const { files, stop } = recordFilesRead();
      for (const name of ["same", "edited", "gone", "long"]) readFileSync(name);
      execFileSync(process.execPath, ["edit.cjs"]); readFileSync("edited");
      console.log("RESULT", JSON.stringify(changedOnDisk(files.hashes())));`,
    "edit.cjs": `const fs = require("node:fs"); fs.writeFileSync("edited", "2"); fs.rmSync("gone");
      fs.writeFileSync("long", fs.readFileSync("long", "utf8").replace("\\n", "\\r\\n"));`,
  });
  expect(resultOf(await app.node(["main.js"]).done)).toEqual(["edited", "gone"]);
});

test("it works inside Vitest", () => {
  const { files, stop } = recordFilesRead();
  readFileSync(join(repoRoot, "LICENSE"));
  stop();
  expect(Object.keys(files.hashes())).toEqual(["LICENSE"]);
  expect(changedOnDisk(files.hashes())).toEqual([]);
});

test("under the CLI it has computed imports too, and no env file of any name", async () => {
  const app = await projectWithRecorder({
    "record.js": `${RECORDER} globalThis.files = recordFilesRead().files;`,
    "keys.txt": "KEY=secret",
    ...{ "one.ts": "export {};", "two.md": "", "three.json": "1", "four.cjs": "", "five.txt": "" },
    "a.eval.ts": evalFile({
      head: 'import { readFileSync } from "node:fs"; readFileSync("five.txt");',
      actual: `(await Promise.all(["one", "two.md", "three.json"].map((name) => import("./" + name))), require("./fo" + "ur.cjs"),
        console.log("RESULT", JSON.stringify(Object.keys(files.hashes()))), 1)`,
    }),
  });
  const cli = join(repoRoot, "dist/cli.js");
  expect(resultOf(await app.node(["--import", "./record.js", cli, "run", "--dotenv", "keys.txt"]).done)).toEqual([
    ...["a.eval.ts", "five.txt", "four.cjs", "one.ts", "three.json", "two.md"],
  ]);
});
