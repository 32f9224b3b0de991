import { execFileSync, spawnSync } from "node:child_process";
import {
  closeSync,
  copyFileSync,
  existsSync,
  mkdirSync,
  openSync,
  readdirSync,
  readFileSync,
  symlinkSync,
} from "node:fs";
import { join } from "node:path";
import { stripVTControlCharacters } from "node:util";
import { scratchFolder, withProbe } from "../support/measure.ts";
import type { Contender, Tuning, WorkName } from "./contenders.ts";
import { peersRoot } from "./install.ts";

const SCORERS = { trivial: 3, model: 1 };
const LONGEST_RUN_MS = 240_000;

/** Evalite, vitest-evals and Inspect have nothing to turn off, and Braintrust is told to send no logs where it is run. */
const OFFLINE = {
  PROMPTFOO_DISABLE_TELEMETRY: "1",
  PROMPTFOO_DISABLE_UPDATE: "1",
  PROMPTFOO_DISABLE_SHARING: "1",
  PROMPTFOO_DISABLE_REMOTE_GENERATION: "1",
};

export interface Outcome {
  ms: number;
  /** The peak of its largest process. */
  mb: number;
  /** Samples that don't have every score. */
  lost: number;
}

/** A user's project for one contender and one kind of work, in a home folder of its own. */
export function createProject(contender: Contender, work: WorkName, tuning?: Tuning) {
  const home = scratchFolder();
  const cwd = join(home, "project");
  linkPackages("", home);
  linkPackages(contender.folder, cwd);
  const files = {
    "package.json": "plumbline/package.json",
    "settings.ts": "work/settings.ts",
    "work.ts": `work/${work}.ts`,
    ...contender.files(tuning),
  };
  for (const [name, source] of Object.entries(files)) copyFileSync(join(peersRoot, source), join(cwd, name));
  // Real projects are in Git, and some contenders spend time asking it.
  execFileSync("git", ["init", "--quiet"], { cwd });

  return (samples: number, server?: { url: string; maxInFlight: number }): Outcome => {
    const probe = withProbe();
    // Nothing else of the environment is passed on, so no key or proxy of the user's is seen.
    const env = {
      ...OFFLINE,
      ...probe.env,
      PATH: process.env.PATH,
      HOME: home,
      BENCH_WORK: work,
      BENCH_SAMPLES: String(samples),
      BENCH_CONCURRENCY: tuning?.concurrency.toString(),
      BENCH_RETRIES: tuning?.retries?.toString(),
      BENCH_URL: server?.url,
      BENCH_LIMIT: server?.maxInFlight.toString(),
    };
    const outputFile = join(home, "output.txt");
    const sink = openSync(outputFile, "w");
    const start = performance.now();
    const { error } = spawnSync(contender.program ?? process.execPath, contender.args(tuning), {
      cwd,
      env,
      stdio: ["ignore", sink, sink],
      timeout: LONGEST_RUN_MS,
    });
    const ms = performance.now() - start;
    closeSync(sink);
    const output = stripVTControlCharacters(readFileSync(outputFile, "utf8"));
    try {
      if (error) throw error;
      const scored = contender.scored(cwd, SCORERS[work], output);
      if (!(scored > 0 && scored <= samples)) throw new Error(`It scored ${scored} of ${samples} samples.`);
      return { ms, mb: probe.peakMb(), lost: samples - scored };
    } catch (cause) {
      throw new Error(`${contender.name} did not do the ${work} work:\n${output.slice(-2000)}`, { cause });
    }
  };
}

/** One link a package, because some contenders keep their results or caches in node_modules. */
function linkPackages(folder: string, into: string): void {
  const installed = join(peersRoot, folder, "node_modules");
  mkdirSync(join(into, "node_modules"), { recursive: true });
  for (const name of existsSync(installed) ? readdirSync(installed) : [])
    if (!name.startsWith(".")) symlinkSync(join(installed, name), join(into, "node_modules", name));
}
