import { execFileSync, spawnSync } from "node:child_process";
import { mkdirSync, mkdtempSync, readFileSync, rmSync, symlinkSync, writeFileSync } from "node:fs";
import { availableParallelism, cpus, loadavg, tmpdir, totalmem } from "node:os";
import { dirname, join } from "node:path";
import { fileURLToPath } from "node:url";
import ts from "typescript";

export const repoRoot = fileURLToPath(new URL("../..", import.meta.url));
export const cliPath = join(repoRoot, "dist/cli.js");

/** A file of this repository as JavaScript, which Node runs with no loader. */
export function compiled(path: string, kind: "CommonJS" | "ESNext"): string {
  const source = readFileSync(join(repoRoot, path), "utf8");
  return ts.transpile(source, { module: ts.ModuleKind[kind], target: ts.ScriptTarget.ES2023 });
}

const compiledProbe = compiled("bench/support/probe.ts", "CommonJS");

export function median(values: readonly number[]): number {
  return values.toSorted((a, b) => a - b)[values.length >> 1] as number;
}

/** The median milliseconds of each contender. They take turns, so that a busy spell hits all alike. */
export async function race<Name extends string>(
  contenders: Record<Name, () => unknown>,
  rounds = 5,
): Promise<Record<Name, number>> {
  const entries = Object.entries<() => unknown>(contenders).map(([name, work]) => ({
    name,
    work,
    times: [] as number[],
  }));
  for (let round = 0; round < rounds; round++) {
    for (const { work, times } of entries) {
      const start = performance.now();
      await work();
      times.push(performance.now() - start);
    }
  }
  return Object.fromEntries(entries.map(({ name, times }) => [name, median(times)])) as Record<Name, number>;
}

export type Target = { atMost: number } | { atLeast: number };

/** Prints one figure, and whether it meets its target. */
export function report(what: string, value: number, unit: string, target?: Target): void {
  const figure = `${Number(value.toPrecision(3))}${unit}`;
  const [bound, met] =
    target && "atMost" in target
      ? [`≤ ${target.atMost}`, value <= target.atMost]
      : [`≥ ${target?.atLeast}`, value >= (target?.atLeast ?? 0)];
  console.log(
    `${what.padEnd(76)}${figure.padStart(12)}${target ? `  ${met ? "met   " : "MISSED"} (${bound}${unit})` : ""}`,
  );
}

export function describeMachine(): string {
  const hardware = `${availableParallelism()} cores of ${cpus()[0]?.model}, ${Math.round(totalmem() / 2 ** 30)} GB`;
  return `${hardware}, ${process.platform} ${process.arch}, Node ${process.versions.node}, load ${loadavg()[1]?.toFixed(1)}`;
}

export function npm(cwd: string, ...args: string[]): string {
  return execFileSync("npm", ["--loglevel=error", ...args], { cwd, encoding: "utf8" });
}

let scratchRoot: string | undefined;

/** An empty folder that is removed at exit. */
export function scratchFolder(): string {
  if (!scratchRoot) {
    const root = mkdtempSync(join(tmpdir(), "plumbline-bench-"));
    process.on("exit", () => rmSync(root, { recursive: true, force: true }));
    scratchRoot = root;
  }
  return mkdtempSync(join(scratchRoot, "p"));
}

/** A temporary project with the built package linked in, and any `packages` of this repository's. It is removed at exit. */
export function scratchProject(files: Record<string, string | Uint8Array> = {}, packages: string[] = []): string {
  const root = scratchFolder();
  mkdirSync(join(root, "node_modules"));
  symlinkSync(repoRoot, join(root, "node_modules/plumbline"), "junction");
  for (const name of packages)
    symlinkSync(join(repoRoot, "node_modules", name), join(root, "node_modules", name), "junction");
  for (const [name, content] of Object.entries({ "package.json": '{ "type": "module" }', ...files })) {
    mkdirSync(dirname(join(root, name)), { recursive: true });
    writeFileSync(join(root, name), content);
  }
  return root;
}

/** The files and Node's arguments that run a project's `a.eval.js` through the two interfaces besides the CLI. */
export const LIBRARY_AND_VITEST = {
  files: {
    "library.js": 'import { run } from "plumbline"; import evaluation from "./a.eval.js"; await run(evaluation);',
    "a.test.js":
      'import { evaluates } from "plumbline/vitest"; import evaluation from "./a.eval.js"; evaluates(evaluation);',
    // Vitest would compile a linked package, which it never does to an installed one.
    "vitest.config.js": "export default { test: { server: { deps: { external: [/dist/] } } } };",
  },
  args: { library: ["library.js"], Vitest: ["node_modules/vitest/vitest.mjs", "run"] },
};

/** Runs Node to its end, and throws unless it exits with one of `codes`. */
export function runNode(
  cwd: string,
  args: readonly string[],
  codes: readonly number[] = [0],
  env = process.env,
): string {
  const { status, stdout, stderr } = spawnSync(process.execPath, args, {
    cwd,
    env,
    encoding: "utf8",
    maxBuffer: 1 << 28,
  });
  if (!codes.includes(status ?? -1))
    throw new Error(`node ${args.join(" ")} exited with ${status}:\n${stdout}${stderr}`);
  return stdout;
}

/** An environment that keeps Node processes on loopback and notes their memory, and the largest one's peak after. */
export function withProbe(): { env: Record<string, string>; peakMb(): number } {
  const folder = scratchFolder();
  const [peaks, probe] = [join(folder, "peaks.txt"), join(folder, "probe.cjs")];
  writeFileSync(probe, compiledProbe);
  return {
    env: { NODE_OPTIONS: `--require ${JSON.stringify(probe)}`, BENCH_PEAKS: peaks },
    peakMb: () => Math.max(...readFileSync(peaks, "utf8").split("\n").map(Number)) / 1024,
  };
}

/** The peak resident memory of the largest Node process of a command, in MB. */
export function peakMemory(cwd: string, args: readonly string[], codes?: readonly number[]): number {
  const probe = withProbe();
  runNode(cwd, args, codes, { ...process.env, ...probe.env });
  return probe.peakMb();
}
