import { spawnSync } from "node:child_process";
import { closeSync, openSync } from "node:fs";
import { RefusalError } from "../evaluation/errors.ts";

/** The commit that `ref` names in the working folder's repository, if it names one. */
export function commitOf(ref: string): string | undefined {
  const args = ["rev-parse", "--verify", "--quiet", "--end-of-options", `${ref}^{commit}`];
  const { status, stdout } = spawnSync("git", args, { encoding: "utf8" });
  return status === 0 ? stdout.trim() : undefined;
}

/** Copies a file as it was in `commit` to `target`. False if the commit doesn't have it. */
export function copyFromCommit(commit: string, path: string, target: string): boolean {
  if (git(["--literal-pathspecs", "ls-tree", commit, "--", path], "pipe") === "") return false;
  const fd = openSync(target, "w");
  try {
    git(["cat-file", "blob", `${commit}:./${path}`], fd);
    return true;
  } finally {
    closeSync(fd);
  }
}

function git(args: readonly string[], output: "pipe" | number): string {
  const { status, stdout, stderr, error } = spawnSync("git", args, {
    encoding: "utf8",
    stdio: ["ignore", output, "pipe"],
  });
  if (status !== 0)
    throw new RefusalError(`git could not read the baseline: ${error?.message ?? stderr.trim()}`, {
      code: "unusable-baseline",
    });
  return stdout;
}
