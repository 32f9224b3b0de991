import { readFileSync } from "node:fs";
import { join } from "node:path";
import { describe, expect, test } from "vitest";
import manifest from "../../package.json" with { type: "json" };
import { project, repoRoot } from "../support/project.ts";

const read = (path) => readFileSync(join(repoRoot, path), "utf8");
const matches = (text, pattern) => [...text.matchAll(pattern)].map(([, found]) => found);
const distinct = (names) => [...new Set(names)].sort();

/** The text under a heading, up to the next heading. */
function section(page, title) {
  const found = page
    .split(/^#+ /m)
    .find((text) => text.replaceAll("`", "").toLowerCase().startsWith(`${title.toLowerCase()}\n`));
  if (!found) throw new Error(`no section is headed "${title}"`);
  return found;
}

/** The names that start a code span in the first column of a section's tables. */
function namesIn(text) {
  const rows = text.split("\n").filter((line) => line.startsWith("| "));
  return distinct(rows.flatMap((row) => matches(row.split("|")[1], /`([\w-]+)[^`]*`/g)));
}

describe("the API reference", () => {
  const page = read("docs/api.md");
  const entries = Object.entries(manifest.exports).filter(([, file]) => file.endsWith(".js"));

  test.each(entries)("lists exactly the values and types that %s exports", (entry, file) => {
    const lists = matches(read(file.replace(/\.js$/, ".d.ts")), /^export (?:type )?\{(.*)\}/gm);
    const exported = lists.flatMap((list) => matches(list, /(\w+)\s*(?:,|$)/g));
    const text = section(page, entry.replace(".", "plumbline"));
    expect(namesIn(text)).toEqual(distinct(exported));
  });

  test.each([
    ["defineEvaluation", "src/evaluation/check-definition.ts", "SETTINGS"],
    ["run", "src/runner/run.ts", "(?:SHARED_)?OPTIONS"],
  ])("lists exactly the options of %s", (name, file, constant) => {
    const rules = matches(read(file), new RegExp(`^const ${constant}\\b(.*?)^};`, "gms")).join("");
    expect(namesIn(section(page, name))).toEqual(distinct(matches(rules, /^ {2}(\w+):/gm)));
  });
});

test("the CLI reference lists exactly the commands, and each one's flags", async () => {
  const page = read("docs/cli.md");
  const app = project();
  const { stdout } = await app.cli("--help");
  const commands = matches(stdout.split(/^(?:Commands|Examples):/m)[1], /^ {2}(?!help\b)([a-z-]+)/gm);
  expect(namesIn(section(page, "CLI"))).toEqual(distinct(commands));

  const withoutJson = matches(matches(page, /all but (.*) take \[`--json`\]/g)[0], /`(\w+)`/g);
  const actual = {};
  const listed = {};
  for (const command of commands) {
    const help = await app.cli(command, "--help");
    const own = section(page, command);
    const shared = matches(own, /\[(\w+ flags)\]/g).map((title) => section(page, title));
    actual[command] = distinct(matches(help.stdout, /^ {2}(?!-h,)(?:-\w, )?(--[\w-]+)/gm));
    const json = withoutJson.includes(command) ? [] : ["--json"];
    listed[command] = distinct([...namesIn([own, ...shared].join("\n")), ...json]);
  }
  expect(listed).toEqual(actual);
});
