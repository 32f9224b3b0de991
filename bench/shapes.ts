// Runs of unusual shapes, at three sizes, through the CLI, the library and Vitest. Words narrow it: `deep 1000`.
import { rmSync } from "node:fs";
import { join } from "node:path";
import { cliPath, LIBRARY_AND_VITEST, race, report, runNode, scratchProject } from "./support/measure.ts";
import { evalFile, SHAPES, tabulate } from "./support/shapes.ts";

async function timeInterfaces(source: string): Promise<number[]> {
  const root = scratchProject({ "a.eval.js": source, ...LIBRARY_AND_VITEST.files }, ["vitest"]);
  const { library, Vitest } = LIBRARY_AND_VITEST.args;
  const once = (args: string[]) => () => runNode(root, args);
  const times = await race({ cli: once([cliPath, "run"]), library: once(library), vitest: once(Vitest) }, 1);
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
