import { existsSync } from "node:fs";
import type { Command } from "commander";
import { type KeptBaseline, keepBaseline } from "../baselines/keep-baseline.ts";
import { PlumblineError, RefusalError } from "../evaluation/errors.ts";
import { formatRunName } from "../reporters/format.ts";
import { plainLine } from "../reporters/terminal/plain.ts";
import { LogReader } from "../runlog/reader.ts";
import { RunStore } from "../runlog/store.ts";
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

export function execute(command: Command): number {
  const store = new RunStore();
  const logs = command.args.length > 0 ? command.args.map((name) => store.open(name)) : latestRuns(store);
  const baselines: KeptBaseline[] = [];
  const refusals: string[] = [];
  for (const log of logs) {
    try {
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

function describe(baseline: KeptBaseline): string {
  const { id, path, status, changed } = baseline;
  const run = status === "failed" ? `${id}, which failed a gate,` : id;
  const outcome = changed
    ? `kept run ${run} in ${path}. Commit it.`
    : `${path} already holds the results of run ${id}.`;
  return `${formatRunName(baseline)}: ${outcome}`;
}
