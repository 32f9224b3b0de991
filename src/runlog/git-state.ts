import { execFile } from "node:child_process";
import type { RunHeader } from "./format.ts";

/** Where CI services name the branch, since they check out a bare commit. */
const CI_BRANCH_VARIABLES = ["GITHUB_HEAD_REF", "CI_MERGE_REQUEST_SOURCE_BRANCH_NAME", "CI_COMMIT_BRANCH"];

/** The working folder's commit and branch, and whether a tracked file differs. Undefined outside a repository. */
export async function readGitState(): Promise<RunHeader["git"]> {
  const [commit, branch, changes] = await Promise.all([
    git("rev-parse", "--verify", "--quiet", "HEAD"),
    git("symbolic-ref", "--quiet", "--short", "HEAD"),
    git("--no-optional-locks", "status", "--porcelain", "--untracked-files=no"),
  ]);
  if (!commit) return undefined;
  const name = branch || CI_BRANCH_VARIABLES.map((variable) => process.env[variable]).find(Boolean);
  return { commit, ...(name && { branch: name }), ...(changes && { dirty: true }) };
}

/** What git printed, which is nothing if it failed or isn't installed. */
function git(...args: string[]): Promise<string> {
  return new Promise((resolve) => execFile("git", args, (_error, stdout) => resolve(stdout.trim())));
}
