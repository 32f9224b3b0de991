import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { toRemarks } from "../analysis/remarks/wording.ts";
import { addUsage, noUsage } from "../evaluation/usage.ts";
import { inContext } from "../execution/context.ts";
import { PaceMemory } from "../execution/pacing/pace-memory.ts";
import { guardProcess } from "../execution/process-guard.ts";
import { Session } from "../execution/session.ts";
import { watchCalls } from "../models/capture/watch-calls.ts";
import type { Model } from "../models/model.ts";
import type { RunStore } from "../runlog/store.ts";
import { writeFailure } from "../runlog/writer.ts";
import type { ExecuteOptions } from "../runner/run-plans.ts";
import { createStepRunners } from "../runner/step-runners.ts";
import { replaceFile } from "../values/replace-file.ts";
import { count } from "../values/text.ts";
import type { Shared } from "./candidate-runs.ts";
import { judgeOnHoldout, UNCHANGED } from "./holdout.ts";
import { Journal } from "./journal.ts";
import type { Optimization, Settings } from "./optimization.ts";
import type { Prepared } from "./prepare.ts";
import { runSearch, totalUsage } from "./run-search.ts";
import { diffSettings } from "./settings-diff.ts";

export interface RunningOptions extends Omit<ExecuteOptions, "onEvent" | "fresh"> {
  /** The model that rewrites the settings. */
  readonly model: Model;
}

/** Searches, and then judges the winner. Whatever stops it short throws a `PlumblineError`, and can be resumed. */
export async function runOptimization(
  prepared: Prepared,
  store: RunStore,
  options: RunningOptions,
  { ownsProcess = false } = {},
): Promise<Optimization> {
  const { plan, target, start, header, split, resumes } = prepared;
  if (resumes?.result) return resumes.result;
  const { prices, maxCost, onProgress, signal = new AbortController().signal } = options;
  const paces = new PaceMemory(join(store.folder, "pace.json"));
  const session = new Session({
    paces,
    cacheDir: options.cache ? store.cacheFolder : undefined,
    prices,
    maxCost,
    signal,
  });
  const { heldOutInputs } = split;
  const journal = resumes ?? Journal.create(store, { id: header.id, plan, start, heldOutInputs, run: header });
  journal.open();

  let [done, errored] = [journal.searched?.trials ?? journal.climb.at(-1)?.trials ?? 0, 0];
  const trialEnded = (hasError: boolean): void => {
    const total = journal.searched ? journal.searched.trials + plan.heldOutTrials : plan.budget;
    errored += Number(hasError);
    onProgress?.({ done: Math.min(++done, total), total, errored });
  };
  const runners = createStepRunners(target.definition, session, options);
  const shared = { prepared, folder: journal.folder, session, signal, runners, trialEnded };
  const stopWatching = watchCalls(session);
  const liftGuard = guardProcess({ session, ownsProcess, report: (problem) => session.stop(problem) });
  try {
    return await inContext({ session }, () => searchAndJudge(shared, journal, options.model));
  } finally {
    liftGuard();
    stopWatching();
    journal.close();
    paces.save();
  }
}

async function searchAndJudge(shared: Shared, journal: Journal, model: Model): Promise<Optimization> {
  const { plan, start } = shared.prepared;
  const searched = journal.searched ?? (await runSearch(shared, journal, model));
  if (!journal.searched) journal.append({ searched });
  const settings = journal.settingsOf(searched.winner) ?? start;
  const { summaries, warnings, ...judged } = searched.winner === 0 ? UNCHANGED : await judgeOnHoldout(shared, settings);
  const rewrites = [...journal.rewrites.values()];
  const discarded = rewrites.flatMap((rewrite) => rewrite.discarded ?? []);
  const overruled = [...journal.races.values()].flatMap((race) => race.overruled ?? []);
  const result: Optimization = {
    id: journal.begun.id,
    ...judged,
    settings,
    settingsFile: writeSettings(join(journal.folder, "settings.json"), settings),
    diffs: diffSettings(start, settings),
    trials: summaries.reduce((sum, { trials }) => sum + trials, searched.trials),
    rewrites: rewrites.length,
    usage: {
      ...totalUsage([searched.usage, ...summaries.map(({ usage }) => usage)]),
      optimizer: rewrites.reduce((sum, { usage }) => addUsage(sum, usage ?? noUsage()), noUsage()),
    },
    plan,
    warnings: [
      ...plan.warnings.filter(({ code }) => code !== "small-holdout" || judged.verdict === "inconclusive"),
      ...warnings,
      ...toRemarks({
        "search-cut-short":
          searched.isCutShort && "The search ended early, to leave enough of the cost cap for the held-out samples.",
        "no-failures": rewrites.length === 0 && "The search found no failure of the start to learn from.",
        "rewrites-discarded":
          searched.winner === 0 &&
          discarded.length > rewrites.length / 2 &&
          `${discarded.length} of ${count(rewrites.length, "rewrite")} could not be run. The first: ${discarded[0]?.message}`,
        "candidates-overruled":
          overruled.length > 0 &&
          `${count(overruled.length, "candidate")} won a race and didn't take the lead. Of the first, ${overruled[0]}.`,
      }),
    ],
  };
  journal.append({ result });
  return result;
}

export function writeSettings(path: string, settings: Settings): string {
  try {
    replaceFile(path, (draft) => writeFileSync(draft, `${JSON.stringify(settings, null, 2)}\n`));
    return path;
  } catch (error) {
    throw writeFailure(path, error);
  }
}
