import { renameSync } from "node:fs";
import { join } from "node:path";
import { expect, onTestFinished, test, vi } from "vitest";
import { project } from "../support/project.ts";

const evalFile = (name, { head = "", dataset = "[{ input: 1 }]", says = "input", body = "" } = {}) => `${head}
import { defineEvaluation, loadSamples, file, record } from "plumbline";
export default defineEvaluation({ name: "${name}", dataset: ${dataset}, subject: async (input) => { ${body}; console.log("<${name}:" + ${says} + ">"); return 1 } })
  .evaluators({ ok: () => true });`;

/** `after(change)` gives what was printed from the change until the watcher was next at rest. */
function watching(app, ...args) {
  const { child, output, done } = app.start(["run", "--watch", ...args]);
  onTestFinished(() => void child.kill());
  const after = async (change: object = {}) => {
    Object.assign(output, { stdout: "", stderr: "" });
    if (typeof change === "function") change();
    else app.write(change);
    await vi.waitFor(() => expect(output.stderr).toContain("Watching for changes"), { timeout: 30_000 });
    const text = output.stdout + output.stderr;
    return { text, said: [...text.matchAll(/<(\w+:.*?)>/g)].map(([, said]) => said) };
  };
  return { after, child, output, done };
}

test("only the eval files that used a changed file run again", async () => {
  const app = project({
    "a.eval.ts": evalFile("a", {
      head: 'import { word } from "./app"; import { readFile, writeFile } from "node:fs/promises";',
      body: 'await readFile("own.log").catch(() => {}); await writeFile("own.log", String(Math.random()))',
      says: 'word + await readFile("prompt.txt") + (process.env.MOOD ?? "")',
    }),
    "b.eval.ts": evalFile("b", { head: 'const photo = file("photo.png");', dataset: 'loadSamples("rows.jsonl")' }),
    "app.ts": 'export const word = "one";',
    "prompt.txt": "!",
    "photo.png": "1",
    "rows.jsonl": '{"input":1}',
  });
  const { after, child, done } = watching(app);
  expect((await after()).said).toEqual(["a:one!", "b:1"]);
  const saveByRename = () => {
    app.write({ "app.tmp": 'export const word = "two";' });
    renameSync(join(app.root, "app.tmp"), join(app.root, "app.ts"));
  };
  expect(await after(saveByRename)).toEqual({ said: ["a:two!"], text: expect.stringContaining("app.ts changed") });
  expect((await after({ "unrelated.ts": "", "rows.jsonl": '{"input":2}' })).said).toEqual(["b:2"]);
  expect((await after({ "photo.png": "2" })).said).toEqual(["b:2"]);
  expect((await after({ "prompt.txt": "?" })).said).toEqual(["a:two?"]);
  expect((await after({ ".env": "MOOD=calm" })).said).toEqual(["a:two?calm", "b:2"]);
  expect((await after({ ".env.test.local": "MOOD=glad" })).said).toEqual(["a:two?glad", "b:2"]);
  expect((await after({ "new/c.eval.ts": evalFile("c") })).said).toEqual(["c:1"]);
  expect(await after({ "new/c.eval.ts": evalFile("a") })).toEqual({
    said: [],
    text: expect.stringContaining('Two evaluations are named "a"'),
  });
  child.kill("SIGINT");
  expect((await done).code).toBe(0);
});

test("a file that fails to import runs again once it is mended", async () => {
  const app = project({
    "a.eval.ts": evalFile("a", { head: 'import word from "@/word";', says: "word" }),
    "tsconfig.json": "{}",
  });
  const { after } = watching(app);
  expect((await after()).text).toContain("Cannot find module '@/word'");
  expect((await after({ "tsconfig.json": '{ "compilerOptions": { "paths": { "@/*": ["./*"] } } }' })).said).toEqual([]);
  expect((await after({ "word.ts": "export default ;" })).text).toContain("word.ts:1:16");
  expect((await after({ "word.ts": 'export default "mended";' })).said).toEqual(["a:mended"]);
});

test("--name passes over the other eval files", async () => {
  const { said, text } = await watching(
    project({ "a.eval.ts": evalFile("a"), "b.eval.ts": evalFile("b") }),
    "--name",
    "b",
  ).after();
  expect(said).toEqual(["b:1"]);
  expect(text).not.toContain('"b"');
});

test("with no terminal to ask on, a run that may cost money is not repeated", async () => {
  const paid = evalFile("a", { body: "record({ usage: { inputTokens: 5, outputTokens: 5 } })" });
  const { after } = watching(project({ "a.eval.ts": paid }));
  expect((await after()).said).toEqual(["a:1"]);
  expect(await after({ "a.eval.ts": `${paid}\n` })).toEqual({
    said: [],
    text: expect.stringContaining("may cost money"),
  });
});

test("stopping the watcher stops the run, which cleans up", async () => {
  const app = project({
    "a.eval.ts": `import { defineEvaluation } from "plumbline";
      export default defineEvaluation({ name: "a", dataset: [{ input: 1 }], setup: ({ defer }) => defer(() => console.log("cleaned")),
        subject: (_, { signal }) => (console.log("started"), require("node:timers/promises").setTimeout(50_000, 1, { signal })) }).evaluators({ ok: () => true });`,
  });
  const { child, output, done } = watching(app);
  await vi.waitFor(() => expect(output.stdout + output.stderr).toContain("started"), { timeout: 30_000 });
  child.kill("SIGTERM");
  expect((await done).text).toContain("cleaned");
});
