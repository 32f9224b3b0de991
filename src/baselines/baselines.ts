import { existsSync, statSync } from "node:fs";
import { basename, join } from "node:path";
import { isAboutBaseline } from "../analysis/compare/why-not-compare.ts";
import type { Baseline } from "../analysis/gates/regression-gate.ts";
import { RunTable } from "../analysis/run-table.ts";
import { PlumblineError, RefusalError } from "../evaluation/errors.ts";
import { baselinePath } from "../runlog/baseline-path.ts";
import { LINES_CHANGED, LOST_LINES } from "../runlog/check-summary.ts";
import type { RunHeader } from "../runlog/format.ts";
import { LogReader } from "../runlog/reader.ts";
import type { RunStore } from "../runlog/store.ts";
import { copyInCommit, copyOf } from "./copies.ts";
import { commitOf } from "./git.ts";
import { whyNotBaseline } from "./keep-baseline.ts";

const REPLACE = 'Restore it from git, or delete it, run again, and keep that run with "plumbline baseline".';
const NAME_ANOTHER = "Name another with --baseline.";

/** Somewhere that baselines are kept. */
interface Source {
  /** Follows "there is no baseline". */
  where(path: string): string;
  read(path: string, evaluation: string): RunTable | undefined;
}

/** Finds the baselines of one command's runs. Each is read once, and whole, so that damage shows before any call. */
export class Baselines {
  readonly #store: RunStore;
  readonly #given: string | undefined;
  readonly #sources = new Map<string | undefined, Source>();
  readonly #tables = new Map<string, RunTable | undefined>();

  /** `given` is a file, a folder, a git ref or a run's id. It must be of one of `evaluations`. */
  constructor(store: RunStore, given: string | undefined, evaluations: readonly string[]) {
    this.#store = store;
    this.#given = given;
    this.#sources.set(given, sourceNamed(given, store, evaluations));
  }

  /** A variant with none of its own has the first variant's. A run that is resumed or merged looks where it began to. */
  of(header: RunHeader): Baseline {
    const name = this.#given ?? header.baseline;
    const source = this.#sources.get(name) ?? sourceNamed(name, this.#store, [header.evaluation]);
    this.#sources.set(name, source);
    for (const path of baselinePathsOf(header)) {
      const key = JSON.stringify([name, path]);
      if (!this.#tables.has(key)) this.#tables.set(key, source.read(path, header.evaluation));
      const table = this.#tables.get(key);
      if (table) return table;
    }
    return { missingFrom: source.where(baselinePath(header, header.variant)) };
  }
}

/** Where a run's baseline may be kept: its own variant's, and then the first variant's. */
export function baselinePathsOf(header: RunHeader): string[] {
  return [header.variant, ...(header.variants?.slice(0, 1) ?? [])].map((variant) => baselinePath(header, variant));
}

export function placesIn(folder: string, path: string): string[] {
  return folder === "." ? [path] : [join(folder, path), join(folder, basename(path))];
}

function sourceNamed(name: string | undefined, store: RunStore, evaluations: readonly string[]): Source {
  if (name === undefined) return inFolder(".");
  const found = statSync(name, { throwIfNoEntry: false });
  const commit = commitOf(name);
  if (found && commit)
    throw new RefusalError(`The baseline "${name}" is both a path and a git ref. Write ./${name} or ${name}~0.`, {
      code: "unusable-baseline",
    });
  if (commit) return inCommit(name, commit);
  if (found?.isDirectory()) return inFolder(name);
  if (found || store.ids().some((id) => id.startsWith(name))) return oneRun(store.open(name), evaluations);
  throw new RefusalError(
    `The baseline "${name}" is no file, folder, git ref or run id here. A shallow clone lacks other branches: fetch it, and name it like origin/main.`,
    { code: "unusable-baseline" },
  );
}

/** A copy of the project, or a folder with the files side by side. */
function inFolder(folder: string): Source {
  return {
    where: (path) => `at ${join(folder, path)}`,
    read(path, evaluation) {
      const place = placesIn(folder, path).find((other) => existsSync(other));
      return place === undefined ? undefined : readBaseline(() => copyOf(place), place, evaluation);
    },
  };
}

function inCommit(ref: string, commit: string): Source {
  return {
    where: (path) => `at ${path} in ${ref}`,
    read(path, evaluation) {
      const copy = copyInCommit(commit, path);
      return copy === undefined ? undefined : readBaseline(() => copy, `${ref}:${path}`, evaluation);
    },
  };
}

/** One run, for every variant of its evaluation. */
function oneRun({ path, header }: LogReader, evaluations: readonly string[]): Source {
  if (!evaluations.includes(header.evaluation))
    throw new RefusalError(`The baseline ${path} is of "${header.evaluation}", which is not being run.`, {
      code: "unusable-baseline",
    });
  const table = readBaseline(() => path, path, header.evaluation);
  return {
    where: () => `in ${path}, which is of "${header.evaluation}"`,
    read: (_path, evaluation) => (evaluation === header.evaluation ? table : undefined),
  };
}

function readBaseline(locate: () => string, name: string, evaluation: string): RunTable {
  const refusal = (why: string): RefusalError => {
    const cause = why.replace(/\.$/, "");
    return new RefusalError(
      `The baseline ${name} can't be used: ${cause}. ${name.endsWith(".baseline.jsonl") ? REPLACE : NAME_ANOTHER}`,
      { code: "unusable-baseline", data: { name, cause } },
    );
  };
  let table: RunTable;
  try {
    table = scoresIn(new LogReader(locate()));
  } catch (error) {
    throw refusal(PlumblineError.is(error) ? causeOf(error) : String(error));
  }
  const summary = table.log.summary();
  const wasEdited = summary?.problems.some(({ code }) => code === LOST_LINES);
  const why = wasEdited ? `it is invalid (${LINES_CHANGED})` : (whyNotBaseline(summary) ?? mismatch(table, evaluation));
  if (why) throw refusal(why);
  return table;
}

function causeOf({ code, data: { line, cause }, message }: PlumblineError): string {
  if (code === "damaged-log") return `line ${line} is damaged: ${cause}`;
  if (code === "not-a-log") return `it is not a run log: ${cause}`;
  return code === "newer-format" ? `${cause}. Upgrade plumbline to open it` : message;
}

/** Today's samples choose the slices, so a baseline's table is spared the memory for its own. */
function scoresIn(log: LogReader): RunTable {
  const table = new RunTable(log);
  for (const entry of log.entries()) {
    if (entry.record.type === "trial") entry.record.metadata = undefined;
    table.take(entry);
  }
  return table;
}

function mismatch({ header, size, earlier }: RunTable, evaluation: string): string | undefined {
  if (header.evaluation !== evaluation) return `it is of "${header.evaluation}", not of "${evaluation}"`;
  const isWhole = size === header.selection.samples * header.repeats && !(header.isBaseline && earlier.size > 0);
  return isWhole ? undefined : "it has lost or gained lines";
}

/** The latest run of this evaluation and variant whose figures are sound, for watch mode. */
export function runBefore({ evaluation, variant }: RunHeader, store: RunStore): RunTable | undefined {
  const run = store
    .readable()
    .find(
      ({ header, summary }) =>
        header.evaluation === evaluation && header.variant === variant && summary?.problems.every(isAboutBaseline),
    );
  return run && RunTable.read(new LogReader(run.path));
}
