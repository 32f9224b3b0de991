import type { Command } from "commander";
import { shownPath } from "../dataset/paths.ts";
import type { Report } from "../reporters/report.ts";
import { styleFor } from "../reporters/terminal/style.ts";
import { renderText } from "../reporters/text.ts";
import type { Outcome } from "../runner/outcome.ts";
import { jsonOption, repeated } from "./arguments.ts";
import { EXIT_STATUS, worstStatus } from "./exit-status.ts";
import { print, printJson, tell } from "./output.ts";
import { destinationsOf, type ReportFlags } from "./reports/destinations.ts";
import { FORMAT_NAMES } from "./reports/formats.ts";
import { addToStepSummary, guardReports, writeReport } from "./reports/write-reports.ts";
import { describeFailed } from "./unchanged-calibrations.ts";

/** The flags of every command that ends in runs. */
export interface OutcomeFlags extends ReportFlags {
  json?: boolean;
}

export function addOutcomeFlags(command: Command): Command {
  return guardReports(command)
    .addOption(jsonOption())
    .option(
      "--report <file>",
      `also write a report: FILE, FORMAT=FILE or FORMAT, one of ${FORMAT_NAMES.join(", ")} (repeatable)`,
      repeated,
    )
    .option("--out <file>", "where --report FORMAT goes (default: in .plumbline/reports)");
}

/** Prints finished runs, writes their reports, and gives the exit status. */
export async function showOutcome(
  { runs, comparisons, best, stopped, unchanged = [] }: Outcome & Pick<Report, "unchanged">,
  flags: OutcomeFlags,
): Promise<number> {
  const report: Report = {
    status: stopped || best?.settled === false ? "invalid" : worstStatus([...runs, ...unchanged]),
    error: stopped ? `Some evaluations were not begun. ${stopped.message}` : describeFailed(unchanged),
    runs,
    comparisons,
    best,
    unchanged: unchanged.length > 0 ? unchanged : undefined,
  };
  if (!flags.json) print(renderText(report, styleFor(process.stdout)));
  for (const destination of destinationsOf(flags)) {
    await writeReport(report, destination);
    tell(`Wrote the ${destination.format} report to ${shownPath(destination.path)}`);
  }
  await addToStepSummary(report);
  // Last, since a report that can't be written is a refusal, which prints a document of its own.
  if (flags.json) printJson(report);
  if (report.error) tell(report.error);
  return EXIT_STATUS[report.status];
}
