import { existsSync, realpathSync } from "node:fs";
import type { Command } from "commander";
import { changedKeys } from "../analysis/compare/changed-keys.ts";
import { listed } from "../analysis/remarks/wording.ts";
import { RunTable } from "../analysis/run-table.ts";
import { type KeptBaseline, keepBaseline, whyNotBaseline } from "../baselines/keep-baseline.ts";
import { PlumblineError, RefusalError } from "../evaluation/errors.ts";
import { sourceOf } from "../project/source.ts";
import { formatRunName } from "../reporters/format.ts";
import { plainLine } from "../reporters/terminal/plain.ts";
import type { RunHeader } from "../runlog/format.ts";
import { readGitState } from "../runlog/git-state.ts";
import { LogReader } from "../runlog/reader.ts";
import { RunStore } from "../runlog/store.ts";
import { changedOnDisk } from "../values/files-read.ts";
import { jsonOption } from "./arguments.ts";
import { newCommand } from "./command.ts";
import { EXIT_STATUS } from "./exit-status.ts";
import { print, printJson, tell } from "./output.ts";

export function define(): Command {
  return newCommand("baseline", "keep a run beside its eval file, for later runs to be compared with", [
    "plumbline baseline",
    "plumbline baseline 3f9a",
  ])
    .argument("[runs...]", "ids, id prefixes or paths (default: the latest run of each evaluation and variant)")
    .addOption(jsonOption());
}

export async function execute(command: Command): Promise<number> {
  const store = new RunStore();
  const logs = command.args.length > 0 ? command.args.map((name) => store.open(name)) : latestRuns(store);
  const baselines: KeptBaseline[] = [];
  const refusals: string[] = [];
  const git = await readGitState();
  for (const [at, log] of logs.entries()) {
    try {
      if ((command.args[at] ?? "latest") === "latest") refuseIfOutdated(log, git);
      baselines.push(keepBaseline(log));
    } catch (error) {
      if (!PlumblineError.is(error)) throw error;
      refusals.push(error.message);
    }
  }
  const status = refusals.length > 0 ? "invalid" : "passed";
  if (command.opts<{ json?: boolean }>().json)
    printJson({ status, error: refusals.join("\n") || undefined, baselines });
  else for (const baseline of baselines) print(plainLine(describe(baseline)));
  for (const refusal of refusals) tell(`plumbline: ${refusal}`);
  return EXIT_STATUS[status];
}

/** Leaves out evaluations and variants that the project no longer has. */
function latestRuns(store: RunStore): LogReader[] {
  const wanted = new Map<string, Set<string>>();
  const latest = store.readable().filter(({ header: { evaluation, variant, variants = [variant], file } }) => {
    if (!wanted.has(evaluation)) wanted.set(evaluation, new Set(file && existsSync(file) ? variants : []));
    return wanted.get(evaluation)?.delete(variant);
  });
  if (latest.length === 0)
    throw new RefusalError('There is no run to keep. Make one with "plumbline run".', { code: "unknown-run" });
  return latest.map(({ path }) => new LogReader(path));
}

/** The latest run may be another branch's, or older than an edit. Whoever names a run by its id has chosen it. */
function refuseIfOutdated(log: LogReader, git: RunHeader["git"]): void {
  const { id, evaluation, variant, file, source, datasetFiles, rescoredFrom, git: then } = log.header;
  // Keeping it is refused for these anyway.
  if (!file || !existsSync(file) || whyNotBaseline(log.summary())) return;
  // A rescored run stands for files of two times, and a run from the library doesn't know its imports.
  const knowsSource = source && !rescoredFrom;
  const changed = [
    ...(knowsSource ? changedKeys(source, sourceOf(realpathSync(file))) : []),
    ...(rescoredFrom ? [] : changedOnDisk({ ...datasetFiles, ...RunTable.read(log).files.hashes() })),
  ];
  const isElsewhere = then && git && then.branch !== git.branch && then.commit !== git.commit;
  if (changed.length === 0 && (knowsSource || !isElsewhere)) return;
  const why = [
    isElsewhere && `it was made on ${then.branch ?? then.commit.slice(0, 8)}`,
    changed.length > 0 && `there has been a change in ${listed(changed)}`,
  ].filter(Boolean);
  throw new RefusalError(
    `The latest run of "${evaluation}" (${variant}) doesn't match the working tree: ${why.join(", and ")}. Run it again, or keep that run all the same with "plumbline baseline ${id}".`,
    { code: "outdated-run", data: { id, changed } },
  );
}

function describe(baseline: KeptBaseline): string {
  const { id, path, status, changed } = baseline;
  const run = status === "failed" ? `${id}, which failed a gate,` : id;
  const outcome = changed
    ? `kept run ${run} in ${path}. Commit it.`
    : `${path} already holds the results of run ${id}.`;
  return `${formatRunName(baseline)}: ${outcome}`;
}
