import { randomBytes } from "node:crypto";
import { existsSync, readdirSync, statSync } from "node:fs";
import { join, resolve } from "node:path";
import { RefusalError } from "../evaluation/errors.ts";
import type { RunHeader } from "./format.ts";
import { writerOf } from "./lock.ts";
import { LogReader } from "./reader.ts";
import type { RunSummary } from "./summary.ts";

const EXTENSION = ".jsonl";

export interface ReadableRun {
  id: string;
  path: string;
  bytes: number;
  header: RunHeader;
  /** Missing while the run goes on, and when it was interrupted. */
  summary: RunSummary | undefined;
  running: boolean;
}

export type ListedRun = ReadableRun | { id: string; path: string; bytes: number; problem: string };

/** The `.plumbline` folder of a project. */
export class RunStore {
  readonly folder: string;
  readonly runsFolder: string;
  readonly cacheFolder: string;

  constructor(folder = ".plumbline") {
    this.folder = resolve(folder);
    this.runsFolder = join(this.folder, "runs");
    this.cacheFolder = join(this.folder, "cache");
  }

  newId(): string {
    return randomBytes(6).toString("hex");
  }

  pathOf(id: string): string {
    return join(this.runsFolder, id + EXTENSION);
  }

  ids(): string[] {
    const names = existsSync(this.runsFolder) ? readdirSync(this.runsFolder) : [];
    return names.filter((name) => name.endsWith(EXTENSION)).map((name) => name.slice(0, -EXTENSION.length));
  }

  /** Every run, newest first, then the logs that can't be read. Reads only the two ends of a log that is as it was written. */
  list(): ListedRun[] {
    const startedAt = (run: ListedRun): string => ("header" in run ? run.header.startedAt : "");
    return this.ids()
      .map((id) => this.describe(id))
      .sort((a, b) => (startedAt(a) < startedAt(b) ? 1 : -1));
  }

  /** The readable runs, newest first. */
  readable(): ReadableRun[] {
    return this.list().filter((run) => "header" in run);
  }

  /** The bytes of the logs, the blobs beside them and the cache. */
  diskUse(): number {
    const names = existsSync(this.folder) ? readdirSync(this.folder, { recursive: true, encoding: "utf8" }) : [];
    return names
      .map((name) => statSync(join(this.folder, name), { throwIfNoEntry: false }))
      .reduce((sum, file) => sum + (file?.isFile() ? file.size : 0), 0);
  }

  describe(id: string): ListedRun {
    const path = this.pathOf(id);
    const bytes = statSync(path, { throwIfNoEntry: false })?.size ?? 0;
    try {
      const log = new LogReader(path);
      const summary = log.summary();
      return { id, path, bytes, header: log.header, summary, running: !summary && writerOf(path) !== undefined };
    } catch (error) {
      return { id, path, bytes, problem: (error as Error).message };
    }
  }

  /** Opens a run by path, id or id prefix. "latest" is the newest run. */
  open(name: string): LogReader {
    if (statSync(name, { throwIfNoEntry: false })?.isFile()) return new LogReader(name);
    const matches =
      name === "latest"
        ? this.readable()
            .slice(0, 1)
            .map((run) => run.id)
        : this.ids().filter((id) => name !== "" && id.startsWith(name));
    const id = matches.length === 1 ? matches[0] : matches.find((match) => match === name);
    if (id) return new LogReader(this.pathOf(id));
    if (matches.length > 1)
      throw new RefusalError(
        `"${name}" starts ${matches.length} run ids (${matches.slice(0, 5).join(", ")}). Give more of it.`,
      );
    throw new RefusalError(
      `No run is named "${name}": it is no file, and no id in ${this.runsFolder}. "plumbline list" shows the runs.`,
    );
  }

  /** Like `open`, but refuses a run that is still being written. */
  openEnded(name: string): LogReader {
    const log = this.open(name);
    if (writerOf(log.path)) throw new RefusalError(`Run ${log.header.id} is still going. Wait for it to end.`);
    return log;
  }
}
