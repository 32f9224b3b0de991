import { statSync } from "node:fs";
import { RunTable } from "../../analysis/run-table.ts";
import { summarize, summaryOf } from "../../analysis/summarize.ts";
import { RefusalError } from "../../evaluation/errors.ts";
import { writerOf } from "../../runlog/lock.ts";
import { LogReader } from "../../runlog/reader.ts";
import type { RunStore } from "../../runlog/store.ts";
import type { HistoryPoint, RunListing, RunView } from "../shared/source.ts";
import { type LogEnds, listingOf, pointOf, viewOf } from "./describe-run.ts";
import { Recent } from "./recent.ts";
import { ShownTrials } from "./shown-trials.ts";

export type Digest = { listing: RunListing; point: HistoryPoint | undefined } | { id: string; problem: string };

/** Enough for a comparison and a run beside it. */
const OPEN_RUNS = 3;

/** The logs that the viewer may show, by id. A log is read again only when it has changed. */
export class Catalog {
  readonly #store: RunStore;
  readonly #named: Map<string, string>;
  readonly #digests = new Map<string, { revision: string; digest: Digest }>();
  /** By the state of a file, what was found wrong between the two ends that a summary is read from. */
  readonly #damage = new Map<string, RefusalError>();
  readonly #views = new Recent<RunView>(OPEN_RUNS);
  readonly #tables = new Recent<RunTable>(OPEN_RUNS);
  readonly #trials = new Recent<ShownTrials>(OPEN_RUNS);

  /** `named` are logs that the user gave by path. */
  constructor(store: RunStore, named: readonly LogReader[]) {
    this.#store = store;
    this.#named = new Map(named.map((log) => [log.header.id, log.path]));
  }

  ids(): string[] {
    return [...new Set([...this.#store.ids(), ...this.#named.keys()])];
  }

  /** Changes when the log does, when its writer dies, and when it is found to be damaged. */
  revision(id: string): string {
    const state = this.#stateOf(id);
    return `${state} ${this.#damage.has(state)}`;
  }

  log(id: string): LogReader {
    const path = this.#pathOf(id);
    if (!statSync(path, { throwIfNoEntry: false })) throw noSuchRun(id);
    const damage = this.#damage.get(this.#stateOf(id));
    if (damage) throw damage;
    return new LogReader(path);
  }

  digests(): Digest[] {
    return this.ids().map((id) => {
      const revision = this.revision(id);
      const known = this.#digests.get(id);
      if (known?.revision === revision) return known.digest;
      const digest = this.#digest(id);
      this.#digests.set(id, { revision, digest });
      return digest;
    });
  }

  view(id: string): RunView {
    return this.#views.get(this.revision(id), () => {
      const log = this.log(id);
      const ends = endsOf(id, log);
      if (!ends.running) return viewOf(ends, ends.summary ?? summaryOf(log));
      const durationMs = Date.now() - Date.parse(log.header.startedAt);
      return viewOf(ends, summarize(this.trials(id).table, { durationMs }));
    });
  }

  trials(id: string): ShownTrials {
    return this.#trials.get(this.revision(id), () => {
      const log = this.log(id);
      // Only a writer's appends can be read on from where the table left off. Any other change is an edit.
      const writer = writerOf(log.path);
      const key = writer === undefined ? this.revision(id) : `${id} ${writer}`;
      const table = this.#tables.get(key, () => new RunTable(log));
      try {
        table.catchUp();
      } catch (error) {
        if (error instanceof RefusalError) this.#damage.set(this.#stateOf(id), error);
        throw error;
      }
      return new ShownTrials(table);
    });
  }

  #digest(id: string): Digest {
    try {
      const ends = endsOf(id, this.log(id));
      return { listing: listingOf(ends), point: pointOf(ends) };
    } catch (error) {
      const { message } = error as Error;
      return { id, problem: error instanceof RefusalError ? message : `${this.#pathOf(id)} can't be read: ${message}` };
    }
  }

  #stateOf(id: string): string {
    const path = this.#pathOf(id);
    const file = statSync(path, { throwIfNoEntry: false });
    const isLocked = statSync(`${path}.lock`, { throwIfNoEntry: false }) !== undefined;
    return `${id} ${file?.size} ${file?.mtimeMs} ${isLocked && writerOf(path)}`;
  }

  #pathOf(id: string): string {
    if (/[/\\\0]/.test(id) && !this.#named.has(id)) throw noSuchRun(id);
    return this.#named.get(id) ?? this.#store.pathOf(id);
  }
}

function noSuchRun(id: string): RefusalError {
  return new RefusalError(`There is no run "${id}". It may have been pruned.`);
}

function endsOf(id: string, log: LogReader): LogEnds {
  const summary = log.summary();
  return { id, header: log.header, summary, running: !summary && writerOf(log.path) !== undefined };
}
