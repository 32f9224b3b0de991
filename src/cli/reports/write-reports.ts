import { rmSync, statSync } from "node:fs";
import { appendFile, mkdir, writeFile } from "node:fs/promises";
import { dirname } from "node:path";
import { parseArgs } from "node:util";
import type { Command } from "commander";
import { RefusalError } from "../../evaluation/errors.ts";
import type { Report } from "../../reporters/report.ts";
import { refusal, tell } from "../output.ts";
import {
  checkDestination,
  type Destination,
  destinationOf,
  destinationsOf,
  type ReportFlags,
  unwritable,
} from "./destinations.ts";
import { FORMATS } from "./formats.ts";

type Flags = ReportFlags & { format?: string; dryRun?: boolean; watch?: boolean };

const UNFINISHED = "The command has not finished: it is still going, or it was stopped. Its output says more.";

/**
 * Checks a command's report files before it does anything, and has them say "invalid" until it writes them, so that no
 * refusal, misuse, crash or kill leaves an earlier pass behind. `wanted` tells which reports its flags ask for.
 */
export function guardReports(command: Command, wanted = (flags: Flags): ReportFlags => flags): Command {
  const setAction = command.action.bind(command);
  command.action = (action) =>
    setAction(async (...args) => {
      try {
        await claim(destinationsOf(wanted(command.opts())), command.opts());
        await action.apply(command, args);
      } catch (error) {
        const report = refusal(error);
        // The refusal is what the user must hear of, not a failure to record it.
        await Promise.allSettled(filesNamed(wanted).map((file) => writeReport(report, file)));
        await addToStepSummary(report);
        throw error;
      }
    });
  return command.exitOverride((misuse) => {
    // This can't wait for a renderer to load.
    if (misuse.exitCode !== 0) for (const { path } of filesNamed(wanted)) rmSync(path, { force: true });
    throw misuse;
  });
}

async function claim(destinations: readonly Destination[], { dryRun, watch }: Flags): Promise<void> {
  if (watch && destinations.length > 0)
    throw new RefusalError("--watch reruns one eval file at a time, so it can't keep a --report of them all.", {
      code: "bad-flags",
    });
  destinations.forEach(checkDestination);
  if (dryRun) return;
  for (const file of destinations.filter(isFile))
    await writeReport(refusal(new RefusalError(UNFINISHED, { code: "unfinished" })), file);
}

/** A pipe or a device can't take back what it was given. */
function isFile({ path }: Destination): boolean {
  return statSync(path, { throwIfNoEntry: false })?.isFile() ?? true;
}

/** The sound report files on the command line, however wrong the rest of it is. */
function filesNamed(wanted: (flags: Flags) => ReportFlags): Destination[] {
  const text = { type: "string" } as const;
  const options = { report: { ...text, multiple: true }, out: text, format: text } as const;
  const { report = [], out } = orNothing(() => wanted(parseArgs({ options, strict: false }).values as Flags)) ?? {};
  return report.flatMap(
    (each) =>
      orNothing(() => {
        const destination = destinationOf(each, out);
        checkDestination(destination);
        return isFile(destination) ? destination : undefined;
      }) ?? [],
  );
}

function orNothing<T>(attempt: () => T): T | undefined {
  try {
    return attempt();
  } catch {
    return undefined;
  }
}

export async function writeReport(report: Report, { format, path }: Destination): Promise<void> {
  try {
    await mkdir(dirname(path), { recursive: true });
    await writeFile(path, await FORMATS[format].render(report));
  } catch (error) {
    throw unwritable(path, (error as Error).message);
  }
}

/** On GitHub Actions, adds the report to the job's summary. Nobody asked for it, so a failure changes no exit status. */
export async function addToStepSummary(report: Report): Promise<void> {
  const path = process.env.GITHUB_STEP_SUMMARY;
  if (!path) return;
  await appendFile(path, `\n${await FORMATS.markdown.render(report)}`).catch((error: Error) =>
    tell(`The job summary could not be written: ${error.message}`),
  );
}
