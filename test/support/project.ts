import { spawn } from "node:child_process";
import {
  mkdirSync,
  mkdtempSync,
  readdirSync,
  readFileSync,
  realpathSync,
  rmSync,
  symlinkSync,
  writeFileSync,
} from "node:fs";
import { tmpdir } from "node:os";
import { dirname, join } from "node:path";
import { fileURLToPath } from "node:url";
import { onTestFinished } from "vitest";

export const repoRoot = fileURLToPath(new URL("../..", import.meta.url));
export const cliPath = join(repoRoot, "dist/cli.js");

/** An empty folder that is removed when the test ends. */
export function scratchFolder() {
  const folder = realpathSync(mkdtempSync(join(tmpdir(), "plumbline-")));
  onTestFinished(() => rmSync(folder, { recursive: true, force: true, maxRetries: 3 }));
  return folder;
}

/** A user's project, with the built package and any `packages` of ours linked into it. */
export function project(files = {}, { packages = [] as string[], root = scratchFolder() } = {}) {
  const write = (added) => {
    for (const [name, content] of Object.entries<any>(added)) {
      mkdirSync(dirname(join(root, name)), { recursive: true });
      writeFileSync(join(root, name), content);
    }
  };
  write({ "package.json": '{ "type": "module" }', ...files });
  for (const name of ["plumbline", ...packages]) {
    const link = join(root, "node_modules", name);
    mkdirSync(dirname(link), { recursive: true });
    symlinkSync(name === "plumbline" ? repoRoot : join(repoRoot, "node_modules", name), link, "junction");
  }

  /** Starts Node in the project. `done` resolves when it exits; `output` grows as it prints. */
  const node = (args, { env = {} } = {}) => {
    const { GITHUB_STEP_SUMMARY: _summary, FORCE_COLOR: _colour, ...inherited } = process.env;
    const child = spawn(process.execPath, args, { cwd: root, env: { ...inherited, NO_COLOR: "1", ...env } });
    const output = { stdout: "", stderr: "" };
    for (const name of ["stdout", "stderr"]) {
      child[name].setEncoding("utf8").on("data", (text) => {
        output[name] += text;
      });
    }
    const done = new Promise<any>((resolve) => {
      child.on("close", (code, signal) => resolve({ code, signal, ...output, text: output.stdout + output.stderr }));
    });
    return { child, output, done };
  };
  const start = (args, options?) => node([cliPath, ...args], options);
  const cli = (...args) => start(args).done;

  return {
    root,
    write,
    read: (name) => readFileSync(join(root, name), "utf8"),
    node,
    start,
    cli,
    /** Runs a command with --json, and gives its document with the exit `code`. */
    async json(...args) {
      const { code, stdout, stderr } = await cli(...args, "--json");
      if (stdout === "") throw new Error(`no JSON was printed (exit ${code}): ${stderr}`);
      return { code, ...JSON.parse(stdout) };
    },
    logs() {
      const folder = join(root, ".plumbline/runs");
      return readdirSync(folder)
        .filter((name) => name.endsWith(".jsonl"))
        .map((name) => join(folder, name));
    },
  };
}
