import { execFileSync } from "node:child_process";
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { expect } from "vitest";

/**
 * Does what a page tells its reader to do, in a git repository: applies each `diff` block to its file, and runs each
 * command of a `console` block. A block's last command must exit with the block's `exit`, and the others with 0.
 */
export async function followSession({ blocks }, app, env) {
  app.write({ ".gitignore": "node_modules\n.plumbline\n" });
  const git = (...args) =>
    execFileSync("git", ["-c", "user.name=test", "-c", "user.email=test@example.com", ...args], { cwd: app.root });
  git("init", "--quiet");
  git("add", ".");
  git("commit", "--quiet", "--no-gpg-sign", "--message", "Start");

  for (const { language, text, file, exit } of blocks) {
    if (language === "diff" && file) applyDiff(app, file, text);
    if (language !== "console") continue;
    const commands = text.split(/^\$ /m).slice(1);
    for (const [at, command] of commands.entries()) {
      const [line, ...shown] = command.split("\n");
      expect(line).toMatch(/^npx plumbline /);
      const { code, text: printed } = await app.start(line.split(" ").slice(2), { env }).done;
      expect(code, printed).toBe(at === commands.length - 1 ? exit : 0);
      expect(missingOutput(shown.join("\n"), printed), printed).toBeUndefined();
    }
  }
}

function applyDiff(app, file, diff) {
  const side = (otherMark) => diff.replace(otherMark, "").replace(/^./gm, "");
  const [before, after] = [side(/^\+.*\n/gm), side(/^-.*\n/gm)];
  const text = readFileSync(join(app.root, file), "utf8");
  expect(text).toContain(before);
  app.write({ [file]: text.replace(before, () => after) });
}

/** The first passage that wasn't printed in its turn. A line of "…" cuts a passage. Times, run ids and spacing may differ. */
export function missingOutput(shown, printed) {
  let rest = steady(printed);
  for (const passage of shown.split(/^…$/m).filter((passage) => passage.trim())) {
    const at = rest.indexOf(steady(passage));
    if (at < 0) return passage.trim();
    rest = rest.slice(at + steady(passage).length - 1);
  }
}

function steady(text) {
  const lines = text
    .trim()
    .replace(/<?[\d.,]+ m?s\b/g, "TIME")
    .replace(/\b[0-9a-f]{12}\b/g, "RUN")
    .split("\n");
  return `\n${lines.map((line) => line.trim().replace(/ +/g, " ")).join("\n")}\n`;
}
