import { once } from "node:events";
import { RefusalError } from "../evaluation/errors.ts";
import type { Usage } from "../evaluation/usage.ts";
import { type LoadedEvaluation, sameName } from "../project/load.ts";
import { reportUsedFiles, type UsedFile } from "../project/used-files.ts";
import { define, runCommand } from "./run.ts";
import { loadProject } from "./targets.ts";

export interface WatchJob {
  evalFile: string;
  argv: readonly string[];
  /** Those given with --name, which `argv` leaves out: most belong to other eval files. */
  wantedNames: readonly string[];
  /** The evaluations of the other eval files: each name with its file. */
  takenNames: [string, string][];
}

/** Sent as it happens, so that a run that crashes has still told what it read. */
export type WatchNews = UsedFile | { names: string[] } | { costsMoney: boolean };

/** The process behind one run of `--watch`. It waits, with plumbline loaded, to be given an eval file. */
export async function watchChild(): Promise<number> {
  const given = process.connected ? Promise.race([once(process, "message"), once(process, "disconnect")]) : [];
  await import(import.meta.resolve("plumbline"));
  const [job] = (await given) as [WatchJob?];
  if (!job) return 0;
  // When the parent goes, the run ends as it does on Ctrl-C.
  process.once("disconnect", () => process.emit("SIGINT", "SIGINT") || process.kill(process.pid));
  // The channel must not keep the process alive, or a promise that never settles would go unnoticed.
  process.channel?.unref();
  const reportCompilerFiles = reportUsedFiles(tell);
  try {
    return await runJob(job, reportCompilerFiles);
  } finally {
    reportCompilerFiles();
    process.channel?.ref();
    await sent;
  }
}

async function runJob({ evalFile, argv, wantedNames, takenNames }: WatchJob, onLoaded: () => void): Promise<number> {
  const args = [evalFile, ...argv];
  if (wantedNames.length > 0) {
    const names = namesOf(await loadProject([evalFile], define().parse(args, { from: "user" }).opts()));
    const wanted = names.filter((name) => wantedNames.includes(name));
    tell({ names });
    if (wanted.length === 0) return 0;
    args.unshift(...wanted.map((name) => `--name=${name}`));
  }
  const loaded = (evaluations: LoadedEvaluation[]): void => {
    onLoaded();
    const names = namesOf(evaluations);
    const taken = takenNames.find(([name]) => names.includes(name));
    tell({ names: taken ? [] : names });
    if (taken) throw new RefusalError(sameName(...taken, evalFile), { code: "load-failed" });
  };
  const { exitCode, runs } = await runCommand(args, { previous: true, loaded });
  const costsMoney = runs.some(({ usage }) => Object.values(usage).some(mayCost));
  // A run that broke before it reached its model says nothing about what the next will cost.
  if (costsMoney || (runs.length > 0 && runs.every(({ status }) => status !== "invalid"))) tell({ costsMoney });
  return exitCode;
}

const namesOf = (loaded: readonly LoadedEvaluation[]): string[] => loaded.map(({ evaluation }) => evaluation.name);

/** What the cache answered last time may miss it after a change. */
function mayCost({ calls, cost, cachedCalls = 0 }: Usage): boolean {
  return calls > 0 && (cost !== 0 || cachedCalls > 0);
}

let sent: Promise<unknown> = Promise.resolve();

function tell(news: WatchNews): void {
  sent = new Promise((resolve) => process.send?.({ plumbline: news }, resolve));
}
