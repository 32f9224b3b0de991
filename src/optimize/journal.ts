// Each optimisation has a folder, apart from the runs: a journal, its candidates' logs, and the winning settings.

import { closeSync, existsSync, openSync, readdirSync } from "node:fs";
import { join } from "node:path";
import { PlumblineError, RefusalError } from "../evaluation/errors.ts";
import { FORMAT_VERSION, type RunHeader } from "../runlog/format.ts";
import { readLines } from "../runlog/lines.ts";
import type { RunStore } from "../runlog/store.ts";
import { LogWriter } from "../runlog/writer.ts";
import { Redactor } from "../values/secrets/redactor.ts";
import { tryParseJson } from "../values/try-parse-json.ts";
import type {
  ClimbPoint,
  Optimization,
  OptimizationPlan,
  OptimizationUsage,
  RaceOutcome,
  Rewrite,
  Settings,
} from "./optimization.ts";

interface Beginning {
  format: number;
  id: string;
  plan: OptimizationPlan;
  start: Settings;
  heldOutInputs: readonly string[];
  /** What a run of the start would record, so that a resume can tell what has changed. */
  run: RunHeader;
}

/** The end of the search. From here on the held-out samples count as used, unless the start won. */
export interface SearchEnd {
  winner: number;
  trials: number;
  usage: Omit<OptimizationUsage, "optimizer">;
  /** The cost cap ended it before the budget did. */
  isCutShort: boolean;
}

type Line =
  | { begun: Beginning }
  | { rewrite: Rewrite }
  | { race: RaceOutcome }
  | { point: ClimbPoint }
  | { searched: SearchEnd }
  | { result: Optimization };

/** All that an optimisation has done so far. */
export class Journal {
  readonly folder: string;
  readonly begun: Beginning;
  /** By candidate. */
  readonly rewrites = new Map<number, Rewrite>();
  readonly races = new Map<number, RaceOutcome>();
  /** By round. */
  readonly climb: ClimbPoint[] = [];
  searched: SearchEnd | undefined;
  result: Optimization | undefined;
  #writer: LogWriter | undefined;

  private constructor(folder: string, begun: Beginning) {
    this.folder = folder;
    this.begun = begun;
  }

  static create(store: RunStore, beginning: Omit<Beginning, "format">): Journal {
    const begun = { format: FORMAT_VERSION, ...beginning };
    const journal = new Journal(optimizationFolder(store, begun.id), begun);
    journal.append({ begun });
    return journal;
  }

  /** Throws a `RefusalError` if the journal is damaged. */
  static read(folder: string): Journal {
    const path = journalPath(folder);
    const fd = openSync(path, "r");
    try {
      const [first, ...rest] = Array.from(readLines(fd), ({ text }) => tryParseJson(text) as Line | undefined);
      const begun = first && "begun" in Object(first) ? (first as { begun: Beginning }).begun : undefined;
      if (begun?.format !== FORMAT_VERSION || rest.some((line) => typeof line !== "object" || line === null))
        throw new RefusalError(`${path} is damaged, or of a newer format. Restore it, or delete its folder.`, {
          code: "damaged-log",
          data: { path },
        });
      const journal = new Journal(folder, begun);
      for (const line of rest as Line[]) journal.#take(line);
      return journal;
    } finally {
      closeSync(fd);
    }
  }

  /** Takes the lock, which it keeps until `close`. */
  open(): LogWriter {
    this.#writer ??= new LogWriter(journalPath(this.folder));
    return this.#writer;
  }

  append(line: Line): void {
    this.open().append(JSON.stringify(new Redactor().value(line)));
    this.#take(line);
  }

  settingsOf(candidate: number): Settings | undefined {
    return candidate === 0 ? this.begun.start : this.rewrites.get(candidate)?.settings;
  }

  close(): void {
    this.#writer?.close();
  }

  #take(line: Line): void {
    if ("rewrite" in line) this.rewrites.set(line.rewrite.candidate, line.rewrite);
    if ("race" in line) this.races.set(line.race.candidate, line.race);
    if ("point" in line) this.climb[line.point.round] = line.point;
    if ("searched" in line) this.searched = line.searched;
    if ("result" in line) this.result = line.result;
  }
}

const optimizationFolder = (store: RunStore, id = ""): string => join(store.folder, "optimizations", id);

export const journalPath = (folder: string): string => join(folder, "journal.jsonl");

export function optimizationFolders(store: RunStore): string[] {
  const root = optimizationFolder(store);
  const folders = existsSync(root) ? readdirSync(root).map((id) => join(root, id)) : [];
  return folders.filter((folder) => existsSync(journalPath(folder)));
}

/** Newest first. Those that can't be read are named apart. */
export function readJournals(store: RunStore): { journals: Journal[]; problems: string[] } {
  const [journals, problems]: [Journal[], string[]] = [[], []];
  for (const folder of optimizationFolders(store)) {
    try {
      journals.push(Journal.read(folder));
    } catch (error) {
      if (!PlumblineError.is(error)) throw error;
      problems.push(error.message);
    }
  }
  return { journals: journals.sort((a, b) => (a.begun.run.startedAt < b.begun.run.startedAt ? 1 : -1)), problems };
}
