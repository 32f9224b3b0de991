import { existsSync } from "node:fs";
import { userInfo } from "node:os";
import { resolve } from "node:path";
import { type Command, InvalidArgumentError } from "commander";
import { type MeasuredRun, measureRun } from "../analysis/measured-run.ts";
import { RunTable } from "../analysis/run-table.ts";
import { DEFAULT_COUNT, drawLabels } from "../calibration/labels/draw-labels.ts";
import { openLabelling } from "../calibration/labels/labelling.ts";
import { defaultLabelsPath, ratedMetrics, readLabelRows } from "../calibration/labels/labels-file.ts";
import { exportSheet } from "../calibration/sheets/export-sheet.ts";
import { importSheets } from "../calibration/sheets/import-sheets.ts";
import { shownPath } from "../dataset/paths.ts";
import { RefusalError } from "../evaluation/errors.ts";
import type { MetricSpec } from "../evaluation/metric.ts";
import type { RunHeader } from "../runlog/format.ts";
import { RunStore } from "../runlog/store.ts";
import { suggest } from "../values/text.ts";
import { envFileOption, jsonOption, RUN_NAME, repeated, wholeNumber } from "./arguments.ts";
import { newCommand } from "./command.ts";
import { EXIT_STATUS } from "./exit-status.ts";
import { calibrationFor } from "./label-calibration.ts";
import { showLabelOutcome } from "./label-outcome.ts";
import { type ServeFlags, serveUntilInterrupted, withServeFlags } from "./view.ts";

interface Flags extends ServeFlags {
  count?: number;
  seed?: string;
  byLevel?: string | true;
  out?: string;
  metric?: string[];
  rater?: string;
  export?: string;
  import?: string[];
  encoding?: string;
  overwrite?: boolean;
  envFile?: string[];
  json?: boolean;
}

type Specs = Record<string, MetricSpec>;

export function define(): Command {
  const command = newCommand("label", "draw a run's outputs for people to rate, to check a judge against", [
    "plumbline label latest",
    "plumbline label latest --by-level",
    "plumbline label 3f9a --count 100 --export first.csv",
    "plumbline label 3f9a --import first.csv second.xlsx",
  ])
    .argument("<run>", RUN_NAME)
    .option("--count <n>", `how many of the run's outputs to have in all (default: ${DEFAULT_COUNT})`, wholeNumber)
    .option("--seed <seed>", "the seed of the draw (default: the run's id)")
    .option("--by-level [metric]", "draw equally from each level of a metric's scores (default: the first to rate)")
    .option("--out <file>", "the labels file (default: NAME.labels.jsonl beside the eval file)")
    .option("--metric <name>", "a metric to rate (repeatable; default: the judged ones)", repeated)
    .option("--rater <name>", "who rates (default: the sheet's file name, or your user name)", raterName)
    .option("--export <file>", "write a CSV file to rate in a spreadsheet")
    .option("--import <files...>", "add the ratings in CSV, TSV or XLSX files, one for each rater")
    .option("--encoding <name>", "the encoding of imported CSV that isn't Unicode, such as windows-1252")
    .option("--overwrite", "let an imported rating replace a different one by the same rater")
    .option("--open", "serve the labelling page even when this is no terminal");
  return withServeFlags(command).addOption(envFileOption()).addOption(jsonOption());
}

export async function execute(command: Command): Promise<number> {
  const flags = command.opts<Flags>();
  const store = new RunStore();
  const log = store.openEnded(command.args[0] as string);
  const run = measureRun(RunTable.read(log));
  refuseCalibration(run.table);
  const path = labelsPath(log.header, flags);
  const metrics = metricsToRate(run, path, flags);
  const sheet = { path, metrics, rater: flags.rater, encoding: flags.encoding, overwrite: flags.overwrite };
  const names = Object.keys(metrics);
  const byLevel = flags.byLevel === true ? names[0] : flags.byLevel;
  const drawn = drawLabels(run, { path, metrics: names, count: flags.count, seed: flags.seed, byLevel });
  const imported =
    flags.import &&
    (await importSheets(
      flags.import.map((file) => resolve(file)),
      sheet,
    ));
  if (flags.export) exportSheet(resolve(flags.export), sheet);
  const calibration = await calibrationFor(log.header, path, metrics, flags);
  const serves = wantsPage(flags);
  showLabelOutcome({ run: log.header.id, path, drawn, imported, calibration, serves }, flags);
  if (!serves) return EXIT_STATUS.passed;
  const labelling = openLabelling(path, flags.rater ?? userInfo().username, metrics);
  return serveUntilInterrupted({ store, labelling }, flags);
}

function raterName(text: string): string {
  if (text.trim() === "") throw new InvalidArgumentError("It must be a name.");
  return text.trim();
}

/** After a plain `plumbline run`, "latest" may well be the calibration. */
function refuseCalibration(table: RunTable): void {
  const { run, evaluation } = table.drawn(table.rows()[0] ?? 0) ?? {};
  if (run === undefined) return;
  throw new RefusalError(
    `Run ${table.header.id} is a calibration, whose outputs are already in a labels file. Name a run of "${evaluation}", such as ${run}.`,
    { code: "nothing-to-rate", data: { run: table.header.id } },
  );
}

function wantsPage({ open, port, json, export: exported, import: imported }: Flags): boolean {
  if (open || port !== undefined) return true;
  return (process.stdout.isTTY || open === false) && !json && !exported && !imported;
}

function labelsPath(header: RunHeader, { out, import: sheets }: Flags): string {
  const path = resolve(out ?? defaultLabelsPath(header));
  if (!path.toLowerCase().endsWith(".jsonl"))
    throw new RefusalError(`--out names the labels file, which must end in .jsonl. For a spreadsheet, use --export.`, {
      code: "bad-option",
    });
  if (sheets && !existsSync(path))
    throw new RefusalError(`There is no ${shownPath(path)} to import into. Name the labels file with --out.`, {
      code: "unreadable-file",
      data: { path },
    });
  return path;
}

/** Those asked for, or else those that the file has labels for, or else the judged ones, or else all. */
function metricsToRate({ table, metrics }: MeasuredRun, path: string, { metric: asked = [], byLevel }: Flags): Specs {
  const specs: Specs = Object.fromEntries([...metrics].map(([name, { spec }]) => [name, spec]));
  const all = Object.keys(specs);
  const unknown = [...asked, ...(typeof byLevel === "string" ? [byLevel] : [])].find((name) => !all.includes(name));
  if (unknown !== undefined)
    throw new RefusalError(`The run has no metric "${unknown}". ${suggest(unknown, all)}`, {
      code: "unknown-metric",
      data: { metric: unknown },
    });
  const rows = existsSync(path) ? readLabelRows(path, all) : [];
  ratedMetrics(path, rows, specs);
  const inFile = all.filter((name) => rows.some(({ labels }) => Object.hasOwn(labels, name)));
  const names = [asked, inFile, all.filter((name) => specs[name]?.judge), all].find((some) => some.length > 0);
  if (!names)
    throw new RefusalError(`Run ${table.header.id} has no metric to rate. Add an evaluator, and run it again.`, {
      code: "nothing-to-rate",
      data: { run: table.header.id },
    });
  return Object.fromEntries(names.map((name) => [name, specs[name] as MetricSpec]));
}
