import { execFileSync, spawnSync } from "node:child_process";
import { copyFileSync, existsSync, mkdirSync, readFileSync, rmSync } from "node:fs";
import { dirname, join } from "node:path";
import { npm, repoRoot } from "../support/measure.ts";

export const peersRoot = join(repoRoot, "bench/peers");
export const venv = join(peersRoot, ".cache/inspect");
export const python = join(venv, "bin/python");

/** A Node that every peer runs on: this one if it is new enough for promptfoo, or else one from conda-forge. */
export function nodeForPeers(): string {
  if (process.versions.node.localeCompare("22.22.0", "en", { numeric: true }) >= 0) return process.execPath;
  const prefix = join(peersRoot, ".cache/node");
  const node = join(prefix, "bin/node");
  if (!existsSync(node))
    spawnSync("micromamba", ["create", "-qy", "-p", prefix, "-c", "conda-forge", "nodejs=24"], { stdio: "inherit" });
  if (!existsSync(node))
    throw new Error(
      "The peers need Node 22.22 or later. Run this on one, or install micromamba so that it can get one.",
    );
  return node;
}

/** Installs what one folder's package.json or requirements.txt pins, unless that is done. No install script is run. */
export function installPackages(folder: string): void {
  const cwd = join(peersRoot, folder);
  const isPython = existsSync(join(cwd, "requirements.txt"));
  const [wanted, done] = isPython
    ? [join(cwd, "requirements.txt"), join(venv, "installed.txt")]
    : [join(cwd, "package.json"), join(cwd, "node_modules/.installed.json")];
  if (existsSync(done) && readFileSync(done).equals(readFileSync(wanted))) return;
  console.log(`Installing bench/peers/${folder}`);
  if (isPython) {
    execFileSync("python3", ["-m", "venv", venv]);
    execFileSync(python, ["-m", "pip", "install", "--quiet", "--only-binary=:all:", "--requirement", wanted]);
  } else install(cwd);
  copyFileSync(wanted, done);
}

/** Evalite's one native module is downloaded or, failing that, compiled, for the Node that is running. */
export function buildSqlite(): void {
  const cwd = join(peersRoot, "evalite");
  if (spawnSync(process.execPath, ["-e", 'require("better-sqlite3")()'], { cwd }).status === 0) return;
  console.log("Building better-sqlite3, which can take minutes");
  const prefix = dirname(dirname(process.execPath));
  const headers = existsSync(join(prefix, "include/node")) ? { npm_config_nodedir: prefix } : {};
  execFileSync("nice", ["npm", "rebuild", "better-sqlite3", "--loglevel=error"], {
    cwd,
    env: { ...process.env, ...headers },
  });
}

/** Installs the built package as a user gets it: from its tarball, with its dependencies alone. */
export function installPlumbline(): void {
  const [cwd, packed] = [join(peersRoot, "plumbline"), join(peersRoot, ".cache")];
  mkdirSync(packed, { recursive: true });
  const tarball = npm(repoRoot, "pack", "--ignore-scripts", "--pack-destination", packed).trim().split("\n").at(-1);
  rmSync(join(cwd, "node_modules"), { recursive: true, force: true });
  install(cwd, "--no-save", "--prefer-offline", join(packed, tarball as string));
}

function install(cwd: string, ...args: string[]): void {
  npm(cwd, "install", "--no-package-lock", "--ignore-scripts", "--no-audit", "--no-fund", ...args);
}
