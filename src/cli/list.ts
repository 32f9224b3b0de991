import type { Command } from "commander";
import { plain } from "../reporters/terminal/plain.ts";
import { renderList } from "../reporters/terminal/render-list.ts";
import { styleFor } from "../reporters/terminal/style.ts";
import { type ListedRun, RunStore } from "../runlog/store.ts";
import { suggest } from "../values/text.ts";
import { jsonOption, wholeNumber } from "./arguments.ts";
import { newCommand } from "./command.ts";
import { EXIT_STATUS } from "./exit-status.ts";
import { print, printJson } from "./output.ts";

export function define(): Command {
  return newCommand("list", "list the stored runs, newest first, with their figures and disk use", [
    "plumbline list",
    "plumbline list --name book-tags --limit 5",
  ])
    .option("--name <evaluation>", "list only this evaluation's runs")
    .option("--limit <n>", "list only the newest n", wholeNumber)
    .addOption(jsonOption());
}

export function execute(command: Command): number {
  const { name, limit, json } = command.opts<{ name?: string; limit?: number; json?: boolean }>();
  const store = new RunStore();
  const stored = store.list();
  const runs = stored
    .filter((run) => name === undefined || ("header" in run && run.header.evaluation === name))
    .slice(0, limit);
  const bytes = store.diskUse();
  if (!json && name !== undefined && runs.length === 0) print(noRunsOf(name, stored));
  if (json) printJson({ runs: runs.map(asJson), bytes });
  else print(renderList(runs, bytes, styleFor(process.stdout)));
  return EXIT_STATUS.passed;
}

function noRunsOf(name: string, stored: readonly ListedRun[]): string {
  const known = [...new Set(stored.flatMap((run) => ("header" in run ? run.header.evaluation : [])))];
  return plain(`There are no runs of "${name}".${known.length > 0 ? ` ${suggest(name, known)}` : ""}`);
}

function asJson(run: ListedRun): object {
  if (!("header" in run)) return { ...run, status: "unreadable" };
  const { id, path, bytes, header, summary, running } = run;
  const { evaluation, variant, startedAt, info, git } = header;
  return {
    id,
    path,
    evaluation,
    variant,
    status: running ? "running" : "interrupted",
    info,
    git,
    startedAt,
    ...summary,
    bytes,
  };
}
