import { spawnSync } from "node:child_process";
import { mkdtempSync, readFileSync, realpathSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { afterAll, describe, expect, test } from "vitest";
import { cliPath, project, repoRoot } from "../support/project.ts";
import { JEST, TYPESCRIPT, VITEST } from "../support/test-runners.ts";
import { typecheck } from "../support/typecheck.ts";
import { brokenLinks, pages, readPage, shownOutput, unknownCommands, unnamedExamples } from "./pages.ts";

const packages = ["zod", "ai", "@ai-sdk/openai", "openai", "vitest", "fast-check"];
const model = readFileSync(join(repoRoot, "test/support/scripted-model.ts"), "utf8");

// Each page is a project of its own, and all lie in one folder so that the compiler starts once.
const root = realpathSync(mkdtempSync(join(tmpdir(), "plumbline-manual-")));
afterAll(() => rmSync(root, { recursive: true, force: true, maxRetries: 3 }));
const all = project({}, { root });
const examples = pages.map((page) => {
  const files = page.blocks.filter(({ file }) => file);
  const written = { ...Object.fromEntries(files.map(({ file, text }) => [file, text])), "model.ts": model };
  return { ...page, files, app: project(written, { packages, root: join(root, page.name) }) };
});

const helps = new Map();
async function helpOf(command) {
  if (!helps.has(command)) helps.set(command, all.cli(command, "--help"));
  const { stdout } = await helps.get(command);
  return stdout.startsWith(`Usage: plumbline ${command} `) ? stdout : undefined;
}

/** What to give Node to run an example, if it is one that runs. */
function commandFor({ file, text, run }) {
  if (/\.eval\.\w+$/.test(file)) return [cliPath, "run", file];
  if (/\.test\.\w+$/.test(file) && /"(plumbline\/)?vitest"/.test(text)) return [...VITEST, file];
  if (text.includes('"@jest/globals"')) return [...JEST, file];
  return run ? [...TYPESCRIPT, file] : undefined;
}

test("the examples compile strictly against the built declarations", async () => {
  expect(await typecheck(all)).toBe("");
}, 180_000);

describe.each(examples)("$name", (page) => {
  test("names each TypeScript example's file, once", () => {
    const names = page.files.map(({ file }) => file);
    expect(unnamedExamples(page)).toEqual([]);
    expect(names).toEqual([...new Set(names)]);
  });

  test("links to what exists", () => expect(brokenLinks(page)).toEqual([]));

  test("shows only commands and flags that exist", async () => expect(await unknownCommands(page, helpOf)).toEqual([]));

  for (const example of page.files.filter(commandFor)) {
    test(`${example.file} exits ${example.exit}`, async () => {
      const { code, text } = await page.app.node(commandFor(example)).done;
      expect(code, text).toBe(example.exit);
      for (const line of shownOutput(page, example.file)) expect(text.split("\n")).toContain(line);
    });
  }

  for (const { file } of page.files.filter(({ file }) => file.startsWith(".github/workflows/"))) {
    test(`${file} passes actionlint`, ({ skip }) => {
      const { error, status, stdout, stderr } = spawnSync("actionlint", [file], {
        cwd: page.app.root,
        encoding: "utf8",
      });
      if (error && !process.env.CI) {
        console.warn(`Skipped: actionlint is not on PATH, so ${file} was not checked.`);
        skip();
      }
      expect(status, error?.message ?? stdout + stderr).toBe(0);
    });
  }
});

test("these checks find the faults of a faulty page", async () => {
  const text = [
    "# A `page`, twice\n\n# A `page`, twice",
    "[a](#a-page-twice-1) [b](#gone) [c](gone.md) [d](page.md#a-page-twice) [e](https://example.com/gone)",
    "`plumbline run --limit 3 --lim 3` `plumbline walk`",
    "```sh\nnpx plumbline list \\\n  --gone | sort --unique\n```",
    "```ts\nlet unnamed;\n```",
    "```console from=a.eval.ts\n$ run\nPASSED\n  3 ms\n\n  …\n```",
  ].join("\n\n");
  const page = readPage(join(project({ "page.md": text }).root, "page.md"));
  expect(brokenLinks(page)).toEqual(["#gone", "gone.md"]);
  expect(await unknownCommands(page, helpOf)).toEqual(["list --gone", "run --lim", "walk"]);
  expect(unnamedExamples(page)).toEqual(["let unnamed;\n"]);
  expect(shownOutput(page, "a.eval.ts")).toEqual(["PASSED"]);
});
