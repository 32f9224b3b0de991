import type { Command } from "commander";
import { rankRuns } from "../analysis/compare/rank-runs.ts";
import { summaryOf } from "../analysis/summarize.ts";
import { shownPath } from "../dataset/paths.ts";
import { renderComparison, renderRanking } from "../reporters/terminal/render-comparison.ts";
import { styleFor } from "../reporters/terminal/style.ts";
import { RunStore } from "../runlog/store.ts";
import { compareStored } from "../runner/compare.ts";
import { jsonOption, RUN_NAME } from "./arguments.ts";
import { newCommand } from "./command.ts";
import { EXIT_STATUS, worstStatus } from "./exit-status.ts";
import { print, printJson, tell } from "./output.ts";
import { destinationsOf, type ReportFlags } from "./reports/destinations.ts";
import { formatOfFile } from "./reports/formats.ts";
import { guardReports, writeReport } from "./reports/write-reports.ts";

interface Flags {
  out?: string;
  json?: boolean;
}

export function define(): Command {
  const command = newCommand("compare", "tell whether the difference between runs is real", [
    "plumbline compare previous latest",
    "plumbline compare main latest --out change.html",
    "plumbline compare tags.baseline.jsonl latest",
    "plumbline compare 3f9a 77c1 b204",
  ])
    .argument("<before>", RUN_NAME)
    .argument("<after...>", "the runs to compare with it; with more than one, all are ranked")
    .option("--out <file>", "also write the runs and their comparisons as one report, such as an HTML file")
    .addOption(jsonOption());
  return guardReports(command, asReportFlags);
}

function asReportFlags({ out }: Flags): ReportFlags {
  return { report: out === undefined ? [] : [`${formatOfFile(out, "drop --out")}=${out}`] };
}

export async function execute(command: Command): Promise<number> {
  const flags = command.opts<Flags>();
  const { tables, comparisons } = compareStored(command.args, new RunStore());
  const rankings = tables.length > 2 ? rankRuns(tables) : [];
  const style = styleFor(process.stdout);
  const runs = tables.map(({ log }) => summaryOf(log));
  for (const file of destinationsOf(asReportFlags(flags))) {
    await writeReport({ status: worstStatus(runs), runs, comparisons, isComparison: true }, file);
    tell(`Wrote the ${file.format} report to ${shownPath(file.path)}`);
  }
  if (flags.json) printJson(tables.length > 2 ? { comparisons, rankings } : comparisons[0]);
  else {
    for (const comparison of comparisons)
      print(renderComparison(comparison, style, runs.find(({ id }) => id === comparison.after.id)?.gates));
    for (const ranking of rankings) print(renderRanking(ranking, style));
  }
  return EXIT_STATUS.passed;
}
