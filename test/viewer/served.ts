import { execFileSync } from "node:child_process";
import { once } from "node:events";
import { onTestFinished } from "vitest";

/** Runs `plumbline view` in a project until the test ends, or until `stop`. */
export async function view(app, ...args) {
  const { child, done } = app.start(["view", ...args]);
  const stop = () => child.kill("SIGINT") && done;
  onTestFinished(stop);
  const printed = await Promise.race([once(child.stdout, "data"), done.then(({ text }) => Promise.reject(text))]);
  return { url: String(printed).trim(), stop };
}

export const git = (app, ...args) =>
  execFileSync("git", ["-c", "user.name=test", "-c", "user.email=test@example.com", ...args], {
    cwd: app.root,
    stdio: "pipe",
  });

export function commitAll(app) {
  app.write({ ".gitignore": "node_modules\n.plumbline\n" });
  for (const args of ["init -b main", "add .", "commit -m all"]) git(app, ...args.split(" "));
}
