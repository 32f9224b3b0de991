import { randomBytes } from "node:crypto";
import { existsSync, readdirSync, statSync } from "node:fs";
import { join, resolve } from "node:path";
import { RefusalError } from "../evaluation/errors.ts";
import { isPromiseLike } from "../values/json.ts";
import { preview } from "../values/text.ts";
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

/** What `run` or `loadRun` gave, or anything that `RunStore.open` takes. */
export type RunName = string | { readonly path: string };

/** Checks a run that a program passed. `usage` begins the message: "compare() takes two runs". */
export function runNameOf(run: RunName, usage: string): string {
  const name: unknown = typeof run === "string" ? run : (run as { path?: unknown } | null)?.path;
  if (typeof name === "string") return name;
  const given = isPromiseLike(run) ? "a promise: await it first" : preview(run);
  throw new RefusalError(`${usage}, and was given ${given}.`, { code: "bad-option" });
}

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

  /**
   * Opens a run by path, id or id prefix. "latest" is the newest run, and a git branch's name the newest made on that
   * branch. "previous" is the run before the latest, of the same evaluation and variant.
   */
  open(name: string): LogReader {
    return this.#open(name, undefined);
  }

  /** Opens runs that are to be compared. A branch's name then means its newest run like the others that are named. */
  openTogether(names: readonly string[]): LogReader[] {
    const anchor = names.findLast((name) => this.#onBranch(name).length === 0) ?? names.at(-1);
    const like = anchor === undefined ? undefined : this.open(anchor).header;
    return names.map((name) => this.#open(name, like));
  }

  /** Like `open`, but refuses a run that is still being written. */
  openEnded(name: string): LogReader {
    const log = this.open(name);
    if (!writerOf(log.path)) return log;
    const { id } = log.header;
    throw new RefusalError(`Run ${id} is still going. Wait for it to end.`, { code: "run-in-progress", data: { id } });
  }

  #open(name: string, like: RunHeader | undefined): LogReader {
    if (statSync(name, { throwIfNoEntry: false })?.isFile()) return new LogReader(name);
    const ids = this.ids();
    if (ids.includes(name)) return new LogReader(this.pathOf(name));
    if (name === "previous") return this.#previous();
    const runs = name === "latest" ? this.#logs() : this.#onBranch(name);
    const wanted = name === "latest" ? undefined : like;
    const newest =
      runs.find(({ header }) => wanted && isSameVariant(header, wanted)) ??
      runs.find(({ header }) => header.evaluation === wanted?.evaluation) ??
      runs[0];
    const prefixed = ids.filter((id) => name !== "" && id.startsWith(name));
    const [only] = prefixed;
    if (newest && !only) return newest;
    if (only && !newest && prefixed.length === 1) return new LogReader(this.pathOf(only));
    if (!only) {
      throw new RefusalError(
        `No run is named "${name}": it is no file, and no id or branch of a run in ${this.runsFolder}. "plumbline list" shows the runs.`,
        { code: "unknown-run", data: { name } },
      );
    }
    const message = newest
      ? `"${name}" is a branch, whose latest run is ${newest.header.id}, and also starts the id ${only}. Give the whole id.`
      : `"${name}" starts ${prefixed.length} run ids (${prefixed.slice(0, 5).join(", ")}). Give more of it.`;
    throw new RefusalError(message, { code: "ambiguous-run", data: { name, ids: prefixed } });
  }

  #previous(): LogReader {
    const [latest, ...earlier] = this.#logs();
    const previous = latest && earlier.find(({ header }) => isSameVariant(header, latest.header));
    if (previous) return previous;
    const why = latest
      ? `the latest, ${latest.header.id}, is the first of its evaluation and variant`
      : "there are no runs";
    throw new RefusalError(`There is no previous run: ${why}.`, { code: "unknown-run", data: { name: "previous" } });
  }

  #onBranch(name: string): LogReader[] {
    return this.#logs().filter(({ header }) => header.git?.branch === name);
  }

  /** The logs whose headers can be read, newest first. */
  #logs(): LogReader[] {
    const logs = this.ids().flatMap((id) => {
      try {
        return new LogReader(this.pathOf(id));
      } catch {
        return [];
      }
    });
    return logs.sort((a, b) => (a.header.startedAt < b.header.startedAt ? 1 : -1));
  }
}

function isSameVariant(a: RunHeader, b: RunHeader): boolean {
  return a.evaluation === b.evaluation && a.variant === b.variant;
}
