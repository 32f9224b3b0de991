import { statSync } from "node:fs";
import { asMeasuredBy } from "../../analysis/compare/same-measure.ts";
import { RunTable } from "../../analysis/run-table.ts";
import { summarize, summaryOf } from "../../analysis/summarize.ts";
import { locateBaseline } from "../../baselines/locate-baseline.ts";
import { RefusalError } from "../../evaluation/errors.ts";
import { type LogEnds, listingOf } from "../../reporters/run-listing.ts";
import { explanationPath } from "../../runlog/explanation-file.ts";
import { writerOf } from "../../runlog/lock.ts";
import { LogReader } from "../../runlog/reader.ts";
import { idsMatching, runOfBaseline } from "../shared/run-ids.ts";
import type { HistoryPoint, RunListing, RunView } from "../shared/source.ts";
import { pointOf, viewOf } from "./describe-run.ts";
import type { LogPaths } from "./log-paths.ts";
import { Recent } from "./recent.ts";
import { ShownTrials } from "./shown-trials.ts";

export type Digest = { listing: RunListing; point: HistoryPoint | undefined } | { id: string; problem: string };

/** Enough for a comparison and a run beside it. */
const OPEN_RUNS = 3;

/** The logs that the viewer may show, by id. A log is read again only when it has changed. */
export class Catalog {
  readonly #paths: LogPaths;
  readonly #digests = new Map<string, { revision: string; digest: Digest }>();
  /** By the state of a file, what was found wrong between the two ends that a summary is read from. */
  readonly #damage = new Map<string, RefusalError>();
  readonly #baselinePaths = new Recent<string>(OPEN_RUNS);
  readonly #views = new Recent<RunView>(OPEN_RUNS);
  readonly #tables = new Recent<RunTable>(OPEN_RUNS);
  readonly #trials = new Recent<ShownTrials>(OPEN_RUNS);

  constructor(paths: LogPaths) {
    this.#paths = paths;
  }

  ids(): string[] {
    return this.#paths.ids();
  }

  /** The id that `name` is the start of. */
  resolve(name: string): string {
    const matches = idsMatching(name, this.ids());
    if (matches.length <= 1) return matches[0] ?? name;
    throw new RefusalError(`"${name}" starts ${matches.length} run ids. Give more of it.`, {
      code: "ambiguous-run",
      data: { name, ids: matches },
    });
  }

  /** Changes when the log does, when its writer dies, when it is found to be damaged, and when a model explains it. */
  revision(id: string): string {
    const state = this.#stateOf(id);
    const explanation = statSync(explanationPath(this.#pathOf(id)), { throwIfNoEntry: false });
    return `${state} ${this.#damage.has(state)} ${explanation?.mtimeMs}`;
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
      const run = runOfBaseline(id);
      return new ShownTrials(run === undefined ? table : asMeasuredBy(table, this.trials(run).table));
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

  #pathOfBaseline(run: string): string {
    const log = this.log(run);
    const id = log.summary()?.baseline?.before.id;
    const path = id && (this.ids().includes(id) ? this.#pathOf(id) : locateBaseline(log, id));
    if (path) return path;
    const why = id
      ? `was kept from run ${id}, and has since been replaced or can't be found from this folder`
      : "is not known";
    throw new RefusalError(`The baseline of run ${run} ${why}.`, { code: "no-baseline", data: { run } });
  }

  #pathOf(id: string): string {
    const run = runOfBaseline(id);
    if (run !== undefined && !this.ids().includes(id))
      return this.#baselinePaths.get(this.#stateOf(run), () => this.#pathOfBaseline(run));
    // A separator could lead out of the folder.
    const path = /[/\\\0]/.test(id) && !this.ids().includes(id) ? undefined : this.#paths.pathOf(id);
    if (path === undefined) throw noSuchRun(id);
    return path;
  }
}

function noSuchRun(id: string): RefusalError {
  return new RefusalError(`There is no run "${id}". It may have been pruned.`, {
    code: "unknown-run",
    data: { name: id },
  });
}

function endsOf(id: string, log: LogReader): LogEnds {
  const summary = log.summary();
  return { id, path: log.path, header: log.header, summary, running: !summary && writerOf(log.path) !== undefined };
}
