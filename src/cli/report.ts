import type { Command } from "commander";
import { summaryOf } from "../analysis/summarize.ts";
import { RefusalError } from "../evaluation/errors.ts";
import type { Report } from "../reporters/report.ts";
import { styleFor } from "../reporters/terminal/style.ts";
import { renderText } from "../reporters/text.ts";
import type { LogReader } from "../runlog/reader.ts";
import { RunStore } from "../runlog/store.ts";
import type { RunSummary } from "../runlog/summary.ts";
import { jsonOption, RUN_NAME } from "./arguments.ts";
import { newCommand } from "./command.ts";
import { EXIT_STATUS, worstStatus } from "./exit-status.ts";
import { print, printJson } from "./output.ts";
import { destinationsOf, type ReportFlags } from "./reports/destinations.ts";
import { FORMAT_NAMES, FORMATS, type FormatName, formatNamed, formatOfFile } from "./reports/formats.ts";
import { printAll } from "./reports/print-all.ts";
import { addToStepSummary, guardReports, writeReport } from "./reports/write-reports.ts";

interface Flags {
  format?: string;
  out?: string;
  json?: boolean;
  labels?: string;
}

export function define(): Command {
  const command = newCommand("report", "show stored runs, or write them as one report", [
    "plumbline report latest",
    "plumbline report 3f9a 77c1 --out report.html",
    "plumbline report 3f9a --format csv > trials.csv",
  ])
    .argument("<runs...>", RUN_NAME)
    .option("--format <format>", `${FORMAT_NAMES.join(", ")} (default: as --out ends, or terminal)`)
    .option("--out <file>", "write to this file, not to standard output")
    .option("--labels <file>", "correct judged means with the ratings that plumbline label saved")
    .addOption(jsonOption());
  return guardReports(command, asReportFlags);
}

export async function execute(command: Command): Promise<number> {
  const flags = command.opts<Flags>();
  const format = formatOf(flags);
  const [file] = destinationsOf(asReportFlags(flags));
  if (flags.json && !file && format !== "json")
    throw new RefusalError(`--json and --format ${format} both need standard output. Add --out FILE, or drop one.`, {
      code: "bad-flags",
    });
  if (flags.labels !== undefined && format === "csv")
    throw new RefusalError(`The ${format} report shows no corrected mean. Drop --labels, or choose another format.`, {
      code: "bad-flags",
    });
  const logs = [...new Map(new RunStore().openTogether(command.args).map((log) => [log.path, log])).values()];
  if (flags.labels !== undefined && logs.length > 1)
    throw new RefusalError("A labels file is drawn from one run, so --labels takes only one.", { code: "bad-flags" });
  const runs = await Promise.all(logs.map((log) => figuresOf(log, flags)));
  const report: Report = { status: worstStatus(runs), runs, comparisons: [] };
  if (file) await writeReport(report, file);
  if (format === "markdown") await addToStepSummary(report);
  if (flags.json) printJson(report);
  else if (!file) await printReport(report, format);
  return EXIT_STATUS[report.status];
}

async function figuresOf(log: LogReader, { labels }: Flags): Promise<RunSummary> {
  const summary = summaryOf(log);
  return labels === undefined
    ? summary
    : (await import("./corrected-means.ts")).withCorrectedMeans(summary, log, labels);
}

function formatOf({ format, out, json }: Flags): FormatName {
  if (format !== undefined) return formatNamed(format);
  if (out !== undefined) return formatOfFile(out, "add --format FORMAT");
  return json ? "json" : "terminal";
}

function asReportFlags(flags: Flags): ReportFlags {
  return { report: flags.out === undefined ? [] : [`${formatOf(flags)}=${flags.out}`] };
}

async function printReport(report: Report, format: FormatName): Promise<void> {
  const text =
    format === "terminal" ? renderText(report, styleFor(process.stdout)) : await FORMATS[format].render(report);
  if (typeof text === "string") print(text);
  else await printAll(text);
}
