// Runs of unusual shapes, at three sizes, through the CLI, the library and Vitest. Words narrow it: `deep 1000`.
import { rmSync, symlinkSync } from "node:fs";
import { join } from "node:path";
import { cliPath, race, repoRoot, report, runNode, scratchProject } from "./support/measure.ts";
import { evalFile, SHAPES, tabulate } from "./support/shapes.ts";

async function timeInterfaces(source: string): Promise<number[]> {
  const root = scratchProject({
    "a.eval.js": source,
    "library.js": 'import { run } from "plumbline"; import evaluation from "./a.eval.js"; await run(evaluation);',
    "a.test.js":
      'import { evaluates } from "plumbline/vitest"; import evaluation from "./a.eval.js"; evaluates(evaluation);',
    // Vitest would compile a linked package, which it never does to an installed one.
    "vitest.config.js": "export default { test: { server: { deps: { external: [/dist/] } } } };",
  });
  symlinkSync(join(repoRoot, "node_modules/vitest"), join(root, "node_modules/vitest"), "junction");
  const once =
    (...args: string[]) =>
    (): void =>
      void runNode(root, args);
  const times = await race(
    { cli: once(cliPath, "run"), library: once("library.js"), vitest: once("node_modules/vitest/vitest.mjs", "run") },
    1,
  );
  rmSync(join(root, ".plumbline"), { recursive: true });
  return Object.values(times);
}

await tabulate("CLI / library (first variant) / Vitest", process.argv.slice(2), (name, size, shape) =>
  timeInterfaces(evalFile(name, size, shape)),
);

const many = scratchProject(
  Object.fromEntries(Array.from({ length: 200 }, (_, n) => [`e${n}.eval.js`, evalFile(`e${n}`, 30, SHAPES.trivial)])),
);
report(
  "200 eval files of 30 samples, through the CLI",
  (await race({ run: () => runNode(many, [cliPath, "run"]) })).run / 1000,
  " s",
);
report(
  "listing the 1,000 runs that this stored",
  (await race({ list: () => runNode(many, [cliPath, "list"]) })).list / 1000,
  " s",
);
