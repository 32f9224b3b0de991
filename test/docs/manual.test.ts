import { execFileSync, spawnSync } from "node:child_process";
import { cpSync, mkdtempSync, readFileSync, realpathSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join, relative } from "node:path";
import { afterAll, describe, expect, test } from "vitest";
import { cliPath, project, repoRoot } from "../support/project.ts";
import { JEST, TYPESCRIPT, VITEST } from "../support/test-runners.ts";
import { typecheck } from "../support/typecheck.ts";
import { brokenLinks, linkedFiles, pages, readPage, unknownCommands, unnamedExamples } from "./pages.ts";
import { followSession, missingOutput } from "./session.ts";
import { startStandIns } from "./stand-ins.ts";

const packages = ["zod", "ai", "@ai-sdk/openai", "openai", "vitest", "fast-check"];
const model = readFileSync(join(repoRoot, "test/support/scripted-model.ts"), "utf8");

const standIns = await startStandIns();
const { env } = standIns;
afterAll(() => standIns.close());

const filesOf = ({ blocks }) => blocks.filter(({ file, language }) => file && language !== "diff");
const firstEvaluation = filesOf(pages.find(({ name }) => name === "docs/getting-started.md"));

// Each page is a project of its own, and all lie in one folder so that the compiler starts once.
const root = realpathSync(mkdtempSync(join(tmpdir(), "plumbline-manual-")));
afterAll(() => rmSync(root, { recursive: true, force: true, maxRetries: 3 }));
const all = project({}, { root });
const examples = pages.map((page) => {
  const files = filesOf(page);
  // A page that links to the first evaluation may build on its files.
  const inherited = page.links.includes("getting-started.md") ? firstEvaluation : [];
  const texts = [...inherited, ...files].map(({ file, text }) => [file, text]);
  const written = { ...Object.fromEntries(texts), "model.ts": model };
  const session = page.blocks.filter(({ language }) => language === "console");
  return { ...page, files, written, session, app: project(written, { packages, root: join(root, page.name) }) };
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

  if (page.session.length > 0)
    test(
      "prints what its console blocks show",
      () => followSession(page, project(page.written, { packages }), env),
      180_000,
    );

  const isInSession = ({ file }) => page.session.some(({ text }) => text.includes(`plumbline run ${file}`));
  for (const example of page.files.filter((example) => commandFor(example) && !isInSession(example))) {
    test(`${example.file} exits ${example.exit}`, async () => {
      const { code, text } = await page.app.node(commandFor(example), { env }).done;
      expect(code, text).toBe(example.exit);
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

test("the guide's test for node:test passes under Jest too", async () => {
  const { written } = examples.find(({ name }) => name === "docs/ci.md");
  // These files have types only in their parameters, so without those Jest needs no transform.
  const asJavaScript = (name) => written[name].replaceAll(": string", "").replaceAll('.ts"', '.js"');
  const app = project(
    {
      ...written,
      "route.js": asJavaScript("route.ts"),
      "routing.eval.js": asJavaScript("routing.eval.ts"),
      "routing.test.js": asJavaScript("routing.node.test.ts").replace("node:test", "@jest/globals"),
    },
    { packages },
  );
  const { code, text } = await app.node([...JEST, "routing.test.js"], { env }).done;
  expect(code, text).toBe(0);
});

test("every link leads to a file that the package ships", () => {
  // npm runs `prepare` even when told to ignore scripts, so it lists a copy that has none.
  const manifest = JSON.parse(readFileSync(join(repoRoot, "package.json"), "utf8"));
  const copy = project({ "package.json": JSON.stringify({ ...manifest, scripts: {} }) }).root;
  for (const name of [...manifest.files, "README.md", "LICENSE"])
    cpSync(join(repoRoot, name), join(copy, name), { recursive: true });
  const [{ files }] = JSON.parse(execFileSync("npm", ["pack", "--dry-run", "--json"], { cwd: copy, encoding: "utf8" }));
  const isShipped = (name) => files.some(({ path }) => `${path}/`.startsWith(`${name}/`));
  const linked = pages.flatMap(linkedFiles).map((path) => relative(repoRoot, path));
  expect(linked.filter((name) => !isShipped(name))).toEqual([]);
}, 60_000);

test("these checks find the faults of a faulty page", async () => {
  const text = [
    "# A `page`, twice\n\n# A `page`, twice",
    "[a](#a-page-twice-1) [b](#gone) [c](gone.md) [d](page.md#a-page-twice) [e](https://example.com/gone)",
    "`plumbline run --limit 3 --lim 3` `plumbline walk`",
    "```sh\nnpx plumbline list \\\n  --gone | sort --unique\n```",
    "```ts\nlet unnamed;\n```",
  ].join("\n\n");
  const page = readPage(join(project({ "page.md": text }).root, "page.md"));
  expect(brokenLinks(page)).toEqual(["#gone", "gone.md"]);
  expect(await unknownCommands(page, helpOf)).toEqual(["list --gone", "run --lim", "walk"]);
  expect(unnamedExamples(page)).toEqual(["let unnamed;\n"]);
  const printed = "PASSED\n  took 12 ms\nmean 50%\nRun 0123456789ab";
  expect(missingOutput("PASSED\ntook 1.5 s\n…\nRun ba9876543210", printed)).toBeUndefined();
  expect(missingOutput("PASSED\n…\nmean 51%", printed)).toBe("mean 51%");
  expect(missingOutput("PASSED\nmean 50%", printed)).toBe("PASSED\nmean 50%");
  expect(missingOutput("mean 50%\n…\nPASSED", printed)).toBe("PASSED");
});
