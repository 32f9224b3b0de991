import { accessSync, closeSync, constants, existsSync, openSync, readSync, statSync } from "node:fs";
import { dirname, extname, join, resolve } from "node:path";
import { shownPath } from "../../dataset/paths.ts";
import { RefusalError } from "../../evaluation/errors.ts";
import { FORMAT_NAMES, FORMATS, type FormatName, formatNamed, formatOfFile } from "./formats.ts";

export interface ReportFlags {
  report?: string[];
  out?: string;
}

/** A file that a report goes to. */
export interface Destination {
  readonly format: FormatName;
  readonly path: string;
}

/** Taken now, since users' code may change the working folder. */
const ROOT = process.cwd();
const DEFAULT_NAME = join(".plumbline", "reports", "report");
/** A file of these kinds may be a dataset, labels or a run log, unless it starts as our JSON or CSV does. */
const DATA_EXTENSIONS = [".csv", ".json", ".jsonl"];
const OUR_DATA = /^\s*(?:\{\s*"status":|evaluation,variant,run,runStatus,|$)/;

/** Reads `--report FILE`, `--report FORMAT=FILE` and `--report FORMAT [--out FILE]`. */
export function destinationsOf({ report = [], out }: ReportFlags): Destination[] {
  const destinations = report.map((text) => destinationOf(text, out));
  if (out !== undefined && FORMAT_NAMES.filter((name) => report.includes(name)).length !== 1)
    throw new RefusalError("--out goes with exactly one --report FORMAT. For any other, write --report FORMAT=FILE.", {
      code: "bad-flags",
    });
  const twice = destinations.find(({ path }, at) => destinations.findIndex((other) => other.path === path) < at);
  if (twice)
    throw new RefusalError(`Two reports would go to ${shownPath(twice.path)}. Give each its own file.`, {
      code: "bad-flags",
    });
  return destinations;
}

export function destinationOf(text: string, out: string | undefined): Destination {
  const [, name, named] = /^(\w+)(?:=(.*))?$/s.exec(text) ?? [];
  const format = name === undefined ? formatOfFile(text, "write --report FORMAT=FILE") : formatNamed(name);
  const file = name === undefined ? text : (named ?? out ?? DEFAULT_NAME + FORMATS[format].extensions[0]);
  if (/(?:^-?|[\\/])$/.test(file))
    throw new RefusalError(`The ${format} report needs a file's name, not "${file}".`, { code: "bad-flags" });
  return { format, path: resolve(ROOT, file) };
}

/** Refuses a place that can't be written, or that holds the user's data. Changes nothing. */
export function checkDestination({ path }: Destination): void {
  let nearest = path;
  while (!existsSync(nearest)) nearest = dirname(nearest);
  const found = statSync(nearest);
  if (nearest === path && found.isDirectory()) throw unwritable(path, "it is a folder");
  if (nearest !== path && !found.isDirectory()) throw unwritable(path, `${shownPath(nearest)} is no folder`);
  try {
    accessSync(nearest, constants.W_OK);
  } catch (error) {
    throw unwritable(path, (error as Error).message);
  }
  if (found.isFile() && DATA_EXTENSIONS.includes(extname(path).toLowerCase()) && !OUR_DATA.test(startOf(path)))
    throw unwritable(path, "it holds data that is no report. Choose another name, or delete it first");
}

export function unwritable(path: string, why: string): RefusalError {
  return new RefusalError(`A report can't be written to ${shownPath(path)}: ${why.replace(/\.$/, "")}.`, {
    code: "write-failed",
    data: { path },
  });
}

function startOf(path: string): string {
  const bytes = Buffer.alloc(256);
  const fd = openSync(path, "r");
  try {
    return bytes.toString("utf8", 0, readSync(fd, bytes));
  } finally {
    closeSync(fd);
  }
}
